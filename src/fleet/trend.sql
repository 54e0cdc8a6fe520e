-- A function's share in each group of profiles: by the label $by, or by day if that is empty.
WITH places AS MATERIALIZED (
  SELECT batch, location, bool_or(depth = 1) AS is_innermost
  FROM steps.frames SEMI JOIN (FROM functions WHERE name = $function) USING (batch, hash)
  GROUP BY ALL
), hits AS (
  SELECT batch, path, bool_or(is_innermost AND location = leaf) AS is_self
  FROM (FROM (SELECT batch, path, locations[1] AS leaf, unnest(locations) AS location
              FROM steps.paths) WHERE location >= 0)
  JOIN places USING (batch, location)
  GROUP BY ALL
), weights AS (
  SELECT batch, series, sum(weight) FILTER (is_self) AS self, sum(weight) AS inclusive
  FROM stored_samples JOIN stacks USING (batch, stack) JOIN hits USING (batch, path)
  GROUP BY ALL
), sums AS (
  SELECT CASE $by::TEXT WHEN '' THEN day::TEXT ELSE coalesce(label(labels, $by::TEXT), '') END AS key,
         event, measure, unit, count(DISTINCT id) AS profiles, sum(total) AS total,
         sum(coalesce(self, 0)::DECIMAL(19, 0) * factor) AS self,
         sum(coalesce(inclusive, 0)::DECIMAL(19, 0) * factor) AS inclusive
  FROM series JOIN profiles USING (batch, id) LEFT JOIN weights USING (batch, series)
  GROUP BY ALL
)
SELECT key, profiles, coalesce(100 * self::DOUBLE / nullif(total, 0)::DOUBLE, 0) AS self_percent,
       coalesce(100 * inclusive::DOUBLE / nullif(total, 0)::DOUBLE, 0) AS inclusive_percent,
       self, inclusive, total, unit, event, measure
FROM sums
-- Numbers in a label count as numbers, so that 1.10 follows 1.9.
ORDER BY event, measure, unit,
         list_transform(regexp_extract_all(key, '\d+|\D+'),
                        lambda part: CASE WHEN part ~ '\d+' THEN lpad(part, 20, '0') ELSE part END),
         key
