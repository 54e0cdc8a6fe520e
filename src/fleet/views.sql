-- The views of `fleet sql`. Before this runs there is a view stored_NAME of each table of the
-- chosen batches, and the tables chosen_profiles and chosen_series. spark/views.sql is its twin.

CREATE MACRO label(labels, key) AS labels[key][1];

CREATE VIEW profiles AS
SELECT id, day, recorded, added, source, format, scale, map(label_keys, label_values) AS labels,
       duration_ns, lost_samples, batch, profile
FROM stored_profiles SEMI JOIN chosen_profiles USING (batch, profile);

CREATE VIEW series AS
SELECT id, event_family AS event, measure, unit, total::DECIMAL(19, 0) * factor AS total,
       factor, batch, series
FROM (SELECT *, (scale * power(10, -decimals)::DECIMAL(10, 9))::DECIMAL(18, 9) AS factor
      FROM stored_series JOIN profiles USING (batch, profile))
SEMI JOIN chosen_series USING (batch, series);

CREATE VIEW samples AS
SELECT id, event, measure, unit, weight::DECIMAL(19, 0) * factor AS weight, batch, stack, context
FROM stored_samples JOIN series USING (batch, series);

CREATE VIEW functions AS
SELECT hash, f.name, system_name, file, line, m.name AS dso, build_id, batch, function
FROM stored_functions f JOIN stored_modules m USING (batch, module);

CREATE VIEW stacks AS FROM stored_stacks;
CREATE VIEW locations AS FROM stored_locations;
CREATE VIEW contexts AS FROM stored_contexts;

-- Steps towards the three tables below.
CREATE SCHEMA steps;

CREATE VIEW steps.totals AS
SELECT event, measure, unit, nullif(sum(total), 0)::DOUBLE AS total FROM series GROUP BY ALL;

-- Readers of CWP tables skip a row that has an empty field.
CREATE VIEW steps.names AS
SELECT DISTINCT hash, name AS function, coalesce(nullif(file, ''), '[unknown]') AS file, dso
FROM functions;

CREATE VIEW steps.stack_weights AS
SELECT event, measure, unit, batch, stack, sum(weight) AS weight FROM samples GROUP BY ALL;

-- Depth 1 is the innermost of a location's inlined frames.
CREATE VIEW steps.frames AS
SELECT batch, location, depth, depth = frame_count AS is_outermost, hash
FROM (SELECT batch, location, unnest(functions) AS function,
             generate_subscripts(functions, 1) AS depth, len(functions) AS frame_count
      FROM locations)
JOIN stored_functions USING (batch, function);

-- DISTINCT, here and below, is what makes recursion count once.
CREATE VIEW steps.stack_functions AS
SELECT DISTINCT batch, stack, hash
FROM (SELECT batch, stack, unnest(locations) AS location FROM stacks)
JOIN steps.frames USING (batch, location);

CREATE VIEW steps.stack_calls AS
SELECT DISTINCT batch, stack, caller, callee FROM (
  SELECT s.batch, stack, above.hash AS caller, below.hash AS callee
  FROM (SELECT batch, stack, unnest(locations) AS location, unnest(locations[2:]) AS parent
        FROM stacks) s
  JOIN steps.frames below
    ON below.batch = s.batch AND below.location = s.location AND below.is_outermost
  JOIN steps.frames above ON above.batch = s.batch AND above.location = parent AND above.depth = 1
  UNION ALL
  SELECT batch, stack, caller, callee
  FROM (SELECT batch, stack, unnest(locations) AS location FROM stacks)
  JOIN (SELECT batch, location, above.hash AS caller, below.hash AS callee
        FROM steps.frames below JOIN steps.frames above USING (batch, location)
        WHERE above.depth = below.depth + 1) USING (batch, location))
WHERE caller <> callee;

CREATE VIEW self_weights AS
SELECT function, file, dso, weight AS self_count, weight::DOUBLE / total AS self_count_fraction,
       event, measure, unit
FROM (SELECT event, measure, unit, hash, sum(weight) AS weight
      FROM steps.stack_weights
      JOIN (SELECT batch, stack, locations[1] AS location FROM stacks) USING (batch, stack)
      JOIN steps.frames USING (batch, location)
      WHERE depth = 1 GROUP BY ALL)
JOIN steps.names USING (hash) JOIN steps.totals USING (event, measure, unit);

CREATE VIEW inclusive_weights AS
SELECT function, file, dso, weight AS inclusive_count,
       weight::DOUBLE / total AS inclusive_count_fraction, event, measure, unit
FROM (SELECT event, measure, unit, hash, sum(weight) AS weight
      FROM steps.stack_functions JOIN steps.stack_weights USING (batch, stack) GROUP BY ALL)
JOIN steps.names USING (hash) JOIN steps.totals USING (event, measure, unit);

CREATE VIEW call_pairs AS
SELECT parent.function || ';;' || child.function AS parent_child_functions,
       child.file AS child_function_file, weight AS inclusive_count,
       parent.function AS parent_function, parent.file AS parent_function_file,
       parent.dso AS parent_dso, child.function AS child_function, child.dso AS child_dso,
       event, measure, unit
FROM (SELECT event, measure, unit, caller, callee, sum(weight) AS weight
      FROM steps.stack_calls JOIN steps.stack_weights USING (batch, stack) GROUP BY ALL)
JOIN steps.names parent ON parent.hash = caller JOIN steps.names child ON child.hash = callee;
