-- The views of `fleet sql`. Before this runs there is a view stored_NAME of each table of the
-- chosen batches, and the tables chosen_profiles and chosen_series. spark/views.sql is its twin.

-- Joins run in the order that they are written. DuckDB guesses a table's size from one batch, and
-- would often begin with two tables that share only `batch`, pairing each row with every other.
SET GLOBAL disabled_optimizers = 'join_order';

CREATE MACRO label(labels, key) AS labels[key];

CREATE VIEW profiles AS
SELECT id, day, recorded, added, source, format, scale, map(label_keys, label_values) AS labels,
       duration_ns, lost_samples, batch, profile
FROM stored_profiles SEMI JOIN chosen_profiles USING (batch, profile);

-- Counts of samples are never scaled. Where they are the only weight, it is named scaled_samples.
CREATE VIEW series AS
SELECT id, event_family AS event, measure, unit, total::DECIMAL(19, 0) * factor AS total,
       factor, batch, series
FROM (SELECT *, (if(measure = 'samples', 1, scale)::DECIMAL(19, 3)
                 * power(10, -decimals)::DECIMAL(10, 9))::DECIMAL(18, 9) AS factor
      FROM (SELECT * EXCLUDE (measure) FROM stored_series)
      JOIN chosen_series USING (batch, series) JOIN profiles USING (batch, profile));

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

-- The steps below have a row for each frame of each path. With a batch's name in it, such a row
-- would be twice as large, so they know a batch by its hash.
CREATE MACRO steps.numbered(name) AS TABLE
SELECT * REPLACE (hash(batch) AS batch) FROM query_table(name);

CREATE VIEW steps.path_weights AS
SELECT event, measure, unit, batch, path, sum(weight) AS weight
FROM steps.numbered('samples') JOIN steps.numbered('stacks') USING (batch, stack) GROUP BY ALL;

-- The stacks of a path have the same functions, so one stands for them all.
CREATE VIEW steps.paths AS
SELECT batch, path, locations FROM steps.numbered('stacks')
SEMI JOIN (SELECT batch, min(stack) AS stack FROM steps.numbered('stacks') GROUP BY batch, path)
USING (batch, stack);

-- DuckDB's unnest hands on the items of each list by themselves, which makes what follows slow.
-- Hence the filter, which gathers them, and no unnest below for a location that has one frame.
CREATE VIEW steps.path_locations AS
FROM (SELECT batch, path, unnest(locations) AS location FROM steps.paths) WHERE location >= 0;

-- Depth 1 is the innermost of a location's inlined frames.
CREATE VIEW steps.frames AS
SELECT batch, location, depth, depth = frame_count AS is_outermost, hash
FROM (SELECT batch, location, functions[1] AS function, 1 AS depth, len(functions) AS frame_count
      FROM steps.numbered('locations')
      UNION ALL
      SELECT batch, location, unnest(functions[2:]), unnest(range(2, len(functions) + 1)),
             len(functions)
      FROM steps.numbered('locations') WHERE len(functions) > 1)
JOIN steps.numbered('stored_functions') USING (batch, function);

CREATE VIEW steps.leaves AS
SELECT batch, path, hash FROM (SELECT batch, path, locations[1] AS location FROM steps.paths)
JOIN steps.frames USING (batch, location) WHERE depth = 1;

-- DISTINCT, here and below, is what makes recursion count once.
CREATE VIEW steps.path_functions AS
SELECT DISTINCT batch, path, hash FROM steps.path_locations JOIN steps.frames USING (batch, location);

CREATE VIEW steps.path_calls AS
SELECT DISTINCT batch, path, caller, callee FROM (
  SELECT s.batch, path, above.hash AS caller, below.hash AS callee
  FROM (FROM (SELECT batch, path, unnest(locations) AS location, unnest(locations[2:]) AS parent
              FROM steps.paths) WHERE parent >= 0) s
  JOIN steps.frames below
    ON below.batch = s.batch AND below.location = s.location AND below.is_outermost
  JOIN steps.frames above ON above.batch = s.batch AND above.location = parent AND above.depth = 1
  UNION ALL
  SELECT batch, path, caller, callee
  FROM steps.path_locations
  JOIN (SELECT batch, location, above.hash AS caller, below.hash AS callee
        FROM steps.frames below JOIN steps.frames above USING (batch, location)
        WHERE above.depth = below.depth + 1) USING (batch, location))
WHERE caller <> callee;

CREATE VIEW self_weights AS
SELECT function, file, dso, weight AS self_count, weight::DOUBLE / total AS self_count_fraction,
       event, measure, unit
FROM (SELECT event, measure, unit, hash, sum(weight) AS weight
      FROM steps.leaves JOIN steps.path_weights USING (batch, path) GROUP BY ALL)
JOIN steps.names USING (hash) JOIN steps.totals USING (event, measure, unit);

CREATE VIEW inclusive_weights AS
SELECT function, file, dso, weight AS inclusive_count,
       weight::DOUBLE / total AS inclusive_count_fraction, event, measure, unit
FROM (SELECT event, measure, unit, hash, sum(weight) AS weight
      FROM steps.path_functions JOIN steps.path_weights USING (batch, path) GROUP BY ALL)
JOIN steps.names USING (hash) JOIN steps.totals USING (event, measure, unit);

CREATE VIEW call_pairs AS
SELECT parent.function || ';;' || child.function AS parent_child_functions,
       child.file AS child_function_file, weight AS inclusive_count,
       parent.function AS parent_function, parent.file AS parent_function_file,
       parent.dso AS parent_dso, child.function AS child_function, child.dso AS child_dso,
       event, measure, unit
FROM (SELECT event, measure, unit, caller, callee, sum(weight) AS weight
      FROM steps.path_calls JOIN steps.path_weights USING (batch, path) GROUP BY ALL)
JOIN steps.names parent ON parent.hash = caller JOIN steps.names child ON child.hash = callee;
