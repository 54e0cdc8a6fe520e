-- The tables of `proflens fleet sql` in Spark SQL, from a view stored_NAME of each table of the
-- store and chosen_series. src/fleet/views.sql is its twin.

-- Counts of samples are here only where they are a profile's weight, and so are scaled.
CREATE TEMPORARY VIEW series AS
SELECT event_family AS event, unit, total, batch, profile, series,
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

-- What `proflens fleet changes --tables` reads: see src/views/costs/cost_history.h. Idle time is
-- left out, by the names of src/views/groups/idle_time.cpp.
CACHE TABLE busy_leaves AS
SELECT batch, stack, f.name AS function, substring_index(f.file, '/', -1) AS file
FROM (SELECT batch, stack, try_element_at(locations, 1) AS location FROM stored_stacks)
JOIN (SELECT batch, location, element_at(functions, 1) AS function, element_at(functions, -1) AS outer_function
      FROM stored_locations) USING (batch, location)
JOIN stored_functions f USING (batch, function)
JOIN (SELECT batch, function AS outer_function FROM (SELECT batch, function, name AS symbol, module FROM stored_functions)
      JOIN stored_modules USING (batch, module)
      WHERE symbol <> '(idle)' AND NOT (
        kind IN ('kernel', 'kernel_module', 'unknown') AND substring_index(symbol, '.', 1) IN (
          'acpi_idle_do_entry', 'acpi_processor_ffh_cstate_enter', 'acpi_safe_halt',
          'amd_e400_idle', 'arch_cpu_idle', 'cpu_do_idle', 'cpu_idle_poll', 'cpuidle_enter_state',
          'default_idle', 'default_idle_call', 'intel_idle', 'intel_idle_ibrs', 'intel_idle_irq',
          'intel_idle_xstate', 'io_idle', 'mwait_idle', 'mwait_idle_with_hints',
          'native_safe_halt', 'poll_idle', 'psw_idle', 'pv_native_safe_halt', 'snooze_loop',
          'tdx_safe_halt', 'xen_safe_halt')))
  USING (batch, outer_function);

CACHE TABLE profile_functions AS
SELECT batch, profile, function, file, CAST(sum(CAST(weight AS DECIMAL(19, 0)) * factor) AS DOUBLE) AS weight
FROM stored_samples JOIN series USING (batch, series) JOIN busy_leaves USING (batch, stack)
WHERE weight > 0 GROUP BY ALL;

-- Where samples were not counted, each unit of weight is taken for one.
CACHE TABLE busy_profiles AS
SELECT batch, profile, event, measure, unit, CAST(day AS STRING) AS day,
       coalesce(try_element_at(map_from_arrays(label_keys, label_values), 'service'), '') AS service,
       coalesce(busy, 0) AS total, CAST(scale AS DOUBLE) AS scale, duration_ns / 1e9 AS seconds,
       coalesce(busy / nullif(whole, 0) * coalesce(counted, whole / CAST(scale AS DOUBLE)), 0) AS samples
FROM (SELECT batch, profile, event, measure, unit,
             CAST(sum(CAST(total AS DECIMAL(19, 0)) * factor) AS DOUBLE) AS whole
      FROM series GROUP BY ALL)
JOIN stored_profiles USING (batch, profile)
LEFT JOIN (SELECT batch, profile, sum(weight) AS busy FROM profile_functions GROUP BY ALL) USING (batch, profile)
LEFT JOIN (SELECT batch, profile, sum(total) AS counted FROM stored_series
           WHERE measure = 'samples' AND is_default_event GROUP BY ALL) USING (batch, profile);

CREATE TEMPORARY VIEW daily_profiles AS
SELECT event, measure, unit, service, day, total, scale, seconds, samples FROM busy_profiles;

CREATE TEMPORARY VIEW daily_functions AS
SELECT event, measure, unit, service, day, function, file, sum(weight) AS weight,
       sum(weight * weight) AS squares, sum(weight * total) AS products
FROM profile_functions JOIN busy_profiles USING (batch, profile) GROUP BY ALL;
