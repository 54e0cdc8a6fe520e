-- The tables of `proflens fleet sql` in Spark SQL, from a view stored_NAME of each table of the
-- store and chosen_series. src/fleet/views.sql is its twin.

-- Counts of samples are here only where they are a profile's weight, and so are scaled.
CREATE TEMPORARY VIEW series AS
SELECT event_family AS event, unit, total, batch, series,
       if(measure = 'samples' AND (SELECT bool_or(scale <> 1) FROM chosen_series),
          'scaled_samples', measure) AS measure,
       CAST(scale * CAST(power(10, -decimals) AS DECIMAL(10, 9)) AS DECIMAL(18, 9)) AS factor
FROM chosen_series;

CACHE TABLE totals AS
SELECT event, measure, unit,
       CAST(nullif(sum(CAST(total AS DECIMAL(19, 0)) * factor), 0) AS DOUBLE) AS total
FROM series GROUP BY ALL;

CACHE TABLE names AS
SELECT DISTINCT hash, f.name AS function, coalesce(nullif(file, ''), '[unknown]') AS file, m.name AS dso
FROM stored_functions f JOIN stored_modules m USING (batch, module);

CACHE TABLE stack_weights AS
SELECT event, measure, unit, batch, stack, sum(CAST(weight AS DECIMAL(19, 0)) * factor) AS weight
FROM stored_samples JOIN series USING (batch, series) GROUP BY ALL;

-- Each stack as the hashes of its functions, leaf first, inlined ones included.
CACHE TABLE stack_functions AS
SELECT batch, stack, transform(array_sort(collect_list(struct(place, depth, hash))), f -> f.hash) AS hashes
FROM (SELECT batch, stack, posexplode(locations) AS (place, location) FROM stored_stacks)
JOIN (SELECT batch, location, posexplode(functions) AS (depth, function) FROM stored_locations)
  USING (batch, location)
JOIN stored_functions USING (batch, function)
GROUP BY batch, stack;

CREATE TEMPORARY VIEW weighted_stacks AS
SELECT event, measure, unit, hashes, weight FROM stack_functions JOIN stack_weights USING (batch, stack);

CREATE TEMPORARY VIEW self_weights AS
SELECT function, file, dso, weight AS self_count,
       CAST(weight AS DOUBLE) / total AS self_count_fraction, event, measure, unit
FROM (SELECT event, measure, unit, hashes[0] AS hash, sum(weight) AS weight
      FROM weighted_stacks GROUP BY ALL)
JOIN names USING (hash) JOIN totals USING (event, measure, unit);

-- array_distinct, here and below, is what makes recursion count once.
CREATE TEMPORARY VIEW inclusive_weights AS
SELECT function, file, dso, weight AS inclusive_count,
       CAST(weight AS DOUBLE) / total AS inclusive_count_fraction, event, measure, unit
FROM (SELECT event, measure, unit, hash, sum(weight) AS weight
      FROM (SELECT *, explode(array_distinct(hashes)) AS hash FROM weighted_stacks) GROUP BY ALL)
JOIN names USING (hash) JOIN totals USING (event, measure, unit);

CREATE TEMPORARY VIEW call_pairs AS
SELECT concat(parent.function, ';;', child.function) AS parent_child_functions,
       child.file AS child_function_file, weight AS inclusive_count,
       parent.function AS parent_function, parent.file AS parent_function_file,
       parent.dso AS parent_dso, child.function AS child_function, child.dso AS child_dso,
       event, measure, unit
FROM (SELECT event, measure, unit, caller, callee, sum(weight) AS weight
      FROM (SELECT *, inline(array_distinct(zip_with(hashes, slice(hashes, 2, size(hashes)),
                                                     (a, b) -> named_struct('callee', a, 'caller', b))))
            FROM weighted_stacks)
      WHERE caller <> callee GROUP BY ALL)
JOIN names parent ON parent.hash = caller JOIN names child ON child.hash = callee;
