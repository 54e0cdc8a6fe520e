"""fleet sql and fleet trend."""

import pytest
from support import corpus, proflens
from support.fleet import (
    expected_tables,
    fleet,
    needs_fleet,
    random_profiles,
    rows,
    sql,
    sql_tables,
    stored_stacks,
    total,
    write_folded,
)
from support.formats import pprof_file, saved

pytestmark = [needs_fleet, pytest.mark.usefixtures("each_duckdb")]
AWKWARD = "x' OR '1'='1\"; --{}"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    for day, version, scale, stacks in (
        (1, "1.9", 1, {"main;f;g;f": 10, "main;f;g": 20, "main": 70}),
        (1, "1.10", 3, {"main;f": 50, "main;h": 50}),
        (2, AWKWARD, 1, {"main;h": 8}),
    ):
        file = write_folded(folder / "input", stacks, day)
        fleet("add", folder / "store", file, f"--label=version={version}", f"--scale={scale}")
    return folder / "store"


def test_the_three_tables_equal_arithmetic(tmp_path):
    profiles = random_profiles(tmp_path, 12)
    fleet("add", tmp_path / "store", *profiles)
    assert sql_tables(tmp_path / "store") == expected_tables(total(profiles.values()))
    third_day = total(list(profiles.values())[2::3])
    assert sql_tables(tmp_path / "store", "--since=2026-01-03") == expected_tables(third_day)


def test_inlined_frames_count_as_calls(tmp_path):
    samples = {"main;f+g;f+g+h": [5], "main+f;g": [7], "g+g": [11]}
    fleet("add", tmp_path / "store", saved(tmp_path, pprof_file(samples)))
    stacks = {stack.replace("+", ";"): weight for stack, [weight] in samples.items()}
    assert sql_tables(tmp_path / "store") == expected_tables(stacks)


def test_recursion_counts_once(store):
    query = "SELECT inclusive_count, inclusive_count_fraction FROM inclusive_weights"
    assert sql(store, query + " WHERE function = 'f';", "--where=version=1.9") == [(30, 0.3)]


@pytest.mark.parametrize(
    "flags, weight",
    [
        (["--where", "version=1.9", "--where", "version = 1.10"], 400),
        (["--where", "version!=1.9"], 308),
        (["--where", f"version={AWKWARD}"], 8),
        (["--until", "2026-01-01"], 400),
        (["--since", "2026-01-01T12:00:01Z"], 8),
        (
            ["--since", "2026-01-01 12:00", "--until", "2026-01-01T12:00", "--where=version=1.9"],
            100,
        ),
    ],
)
def test_selection(store, flags, weight):
    assert sql(store, "SELECT sum(weight) FROM samples", *flags) == [(weight,)]
    assert sum(stored_stacks(store, *flags).values()) == weight


def test_an_event_means_the_same_in_sql_and_in_views(tmp_path):
    fleet("add", tmp_path / "perf", corpus("perf/pipe-hw-sw-3.4.data"))
    types = (("samples", "count"), ("cpu", "nanoseconds"))
    fleet("add", tmp_path / "pprof", saved(tmp_path, pprof_file({"f": [2, 50]}, types)))
    for name, event in (("perf", "cpu-clock"), ("pprof", "samples")):
        weight = sum(stored_stacks(tmp_path / name, "--event", event).values())
        assert sql(tmp_path / name, "SELECT sum(total) FROM series", "--event", event) == [
            (weight,)
        ]
    for command in (["top"], ["fleet", "list"]):
        flags = ["--event=samples", "--sample-index=cpu"]
        assert "different" in proflens(*command, tmp_path / "pprof", *flags, code=2).stderr


def test_an_empty_selection_says_what_there_is(store):
    flags = ["--where=version=1.9", "--since=2026-01-02"]
    message = fleet("sql", store, "SELECT 1", *flags, code=1).stderr
    assert "from 2026-01-01 to 2026-01-02; version is one of 1.10, 1.9" in message


def test_values_reach_sql_as_parameters(store):
    query = "SELECT day, label(labels, 'version') AS v FROM profiles WHERE v = $wanted -- why"
    assert sql(store, query, "--param", f"wanted={AWKWARD}") == [("2026-01-02", AWKWARD)]
    assert "$typo" in fleet("sql", store, query, "--param", "typo=1", code=2).stderr


def test_results_keep_their_types(store):
    query = "SELECT 1 AS a, 0.5 AS b, '7' AS c, NULL AS d, [1, 2] AS e, 9007199254740993::HUGEINT"
    assert sql(store, query) == [(1, 0.5, "7", None, "[1, 2]", 9007199254740993)]
    assert ("call_pairs",) in sql(store, "SHOW TABLES")


@pytest.mark.parametrize("end", ["; -- note", " -- a; b", ";;\n/* a; b */ ;\r\n", "; -- it's; so"])
def test_a_query_may_end_in_semicolons_and_comments(store, end):
    assert sql(store, "/* first; */ SELECT 'a; -- b', ['c;']" + end) == [("a; -- b", "[c;]")]


def test_large_fractional_sums_keep_their_digits(tmp_path):
    file = write_folded(tmp_path / "a", {"f": 24_691_357_802_469})
    fleet("add", tmp_path / "store", file, "--scale=0.5")
    for form in "text", "csv", "json":
        query = "SELECT sum(weight) FROM samples"
        assert (
            "12345678901234.5" in fleet("sql", tmp_path / "store", query, "--format", form).stdout
        )


def test_bad_queries(store):
    assert "nowhere" in fleet("sql", store, "FROM nowhere", code=1).stderr
    assert "extensions" in fleet("sql", store, "LOAD no_such_extension", code=2).stderr
    assert "samples" in fleet("sql", store, "SELECT 1", "--sample-index=bytes", code=1).stderr


def test_trend_by_day_and_by_label(store):
    def trend(key, *flags):
        table = rows("trend", store, "f", *flags)
        return [(r[key], r["profiles"], r["self_percent"], r["inclusive_percent"]) for r in table]

    assert trend("day") == [("2026-01-01", 2, 40, 45), ("2026-01-02", 1, 0, 0)]
    assert trend("label", "--by", "version") == [
        ("1.9", 1, 10, 30),
        ("1.10", 1, 50, 50),
        (AWKWARD, 1, 0, 0),
    ]


def test_trend_of_what_is_not_there(store):
    assert "there are main" in fleet("trend", store, "MAI", code=1).stderr
    assert "there are: version" in fleet("trend", store, "f", "--by", AWKWARD, code=1).stderr


@pytest.mark.parametrize("second", ["a=2", "A=2"])
def test_a_parameter_given_twice_is_refused(store, second):
    result = fleet("sql", store, "SELECT $a", "--param=a=1", "--param", second, code=2)
    assert "given twice" in result.stderr
