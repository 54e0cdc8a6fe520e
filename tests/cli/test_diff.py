"""`proflens diff` on profiles whose differences are known by arithmetic."""

import math
import re
from statistics import NormalDist

import pytest
from pytest import approx
from support import corpus, proflens, record, run, tool
from support.formats import pprof_file
from support.tables import as_json, by, csv_rows, folded, inclusive_table


@pytest.fixture
def pair(tmp_path):
    return (
        folded(tmp_path / "before", {"main;a": 6000, "main;b": 3000, "main;old": 1000}),
        folded(tmp_path / "after", {"main;a": 9000, "main;b": 3010, "main;new": 490}),
    )


def runs(folder, before, after):
    """Flags for runs of one function."""
    flags = []
    for side, counts in {"before": before, "after": after}.items():
        paths = [folded(folder / f"{side}{n}", {"f": count}) for n, count in enumerate(counts)]
        flags += [f"--{side}", *paths]
    return flags


def test_self_inclusive_absolute_and_share(pair):
    report = as_json("diff", *pair, "--period=1")
    assert (report["total_before"], report["total_delta"]) == (10000, 2500)
    assert [(r["name"], r["self_delta"], r["presence"]) for r in report["rows"]] == [
        ("a", 3000, "both"),
        ("old", -1000, "vanished"),
        ("new", 490, "appeared"),
        ("b", 10, "both"),
        ("main", 0, "both"),
    ]
    rows = by("name", report["rows"])
    assert rows["a"]["self_percent_delta"] == approx(72 - 60)
    assert (rows["main"]["inclusive_delta"], rows["main"]["inclusive_percent_delta"]) == (2500, 0)
    assert (rows["a"]["significant"], rows["b"]["significant"]) == (1, 0)
    assert as_json("diff", *pair, "--weight", "inclusive")["rows"][1]["name"] == "main"


def test_one_run_a_side_uses_sampling_error(pair):
    report = as_json("diff", *pair, "--period=1")
    assert report["total_margin"] == approx(NormalDist().inv_cdf(1 - 0.05 / 6) * math.sqrt(22500))
    # Four rows have self weight, and b's mean share of 27% earns it a second portion.
    alpha = 0.05 / 3 * 2 / 4
    margin = by("name", report["rows"])["b"]["self_margin"]
    assert margin == approx(NormalDist().inv_cdf(1 - alpha / 2) * math.sqrt(6010))
    assert "lower bound on noise" in proflens("diff", *pair).stdout


def test_periods_are_not_samples(tmp_path):
    sides = [folded(tmp_path / str(n), {"f": n * 250_000, "g": 750_000}) for n in (100, 110)]
    flags = [*sides, "--fail-above", 1]
    assert as_json("diff", *flags, code=4)["total_margin"] > 10 * 250_000
    assert as_json("diff", *flags, "--period", 1, code=3)["gate"] == "failed"


def test_several_runs_use_their_spread(tmp_path):
    flags = runs(tmp_path, [90_000, 100_000, 110_000], [105_000, 115_000, 125_000])
    # Tables give 2.776 for 95% and four degrees of freedom; the total has a third of the risk.
    report = as_json("diff", *flags, "--confidence", 85, "--fail-above", 1, code=4)
    assert report["total_margin"] == approx(2.776 * 10_000 * math.sqrt(2 / 3), rel=1e-3)
    assert (report["total_delta"], report["noise"]) == (15_000, "runs")


def test_equal_runs_still_have_sampling_error(tmp_path):
    proflens("diff", *runs(tmp_path, [3, 3], [4, 4]), "--fail-above", 0, code=4)
    proflens("diff", *runs(tmp_path, [3, 3], [3, 3]), "--fail-above", 50, code=4)


def test_the_gate_measures_growth_against_the_total_before(pair):
    pair = [*pair, "--period=1"]
    assert "the total and 1 function" in proflens("diff", *pair, "--fail-above", 24, code=3).stdout
    assert "as much as 27.47%" in proflens("diff", *pair, "--fail-above", 27, code=4).stdout
    assert "Gate passed" in proflens("diff", *pair, "--fail-above", 28).stdout
    limited = as_json("diff", *pair, "--fail-above", 4, "-n", 1, code=3)
    assert [(row["name"], row["fails_gate"]) for row in limited["rows"]] == [("a", 1), ("new", 1)]


def test_work_reveals_a_slower_fixed_time_benchmark(tmp_path):
    flags = runs(tmp_path, [9000, 9000], [9000, 4500]) + ["--fail-above", 5]
    proflens("diff", *flags, code=4)
    report = as_json("diff", *flags, "--before-work", 100, "--after-work", "50,25", code=3)
    assert (report["total_before"], report["total_after"]) == (90, 180)


def test_markdown_keeps_names_as_text(tmp_path):
    before = folded(tmp_path / "a", {"main;operator|<b>`@x`": 1000})
    after = folded(tmp_path / "b", {"main;operator|<b>`@x`": 2000})
    text = proflens("diff", before, after, "--format", "markdown", "--fail-above", 1, code=3).stdout
    assert text.startswith("**Gate failed: `` operator|<b>`@x` `` is 100% slower")
    assert "| FAIL | `` operator\\|<b>`@x` `` |" in text
    table = [line.replace("\\|", "") for line in text.splitlines() if line.startswith("|")]
    assert len(table) == 3 and len({line.count("|") for line in table}) == 1


def test_by_group(pair, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rule]]\ngroup = "letters"\non = "symbol"\nexact = ["a", "b"]\n')
    rows = csv_rows(proflens("diff", *pair, "--groups", rules, "--format", "csv").stdout)
    assert [(row["name"], row["self_delta"], row["inclusive_delta"]) for row in rows] == [
        ("letters", "3010", "3010"),
        ("other", "-510", "2500"),
    ]


@pytest.mark.parametrize("key", ["function", "module", "line", "group"])
def test_weight_is_conserved_by_every_key(key):
    profiles = [corpus("pprof/go-sample.pb.gz"), corpus("pprof/go-large.pb.gz")]
    report = as_json("diff", *profiles, "--by", key)
    assert report["total_delta"] != 0
    assert sum(row["self_delta"] for row in report["rows"]) == approx(report["total_delta"])


def test_across_formats_only_shares_compare(pair, tmp_path):
    counts = {("main", "/m.c"): 100, ("a.isra.0", "/m.c"): 80, ("b", "/m.c"): 19}
    table = inclusive_table(tmp_path / "table", counts, total=100)
    report = as_json("diff", pair[0], table)
    row = by("name", report["rows"])["a"]
    assert (report["weight"], row["inclusive_delta"]) == ("inclusive", None)
    assert row["inclusive_percent_delta"] == approx(20)
    notes = proflens("diff", pair[0], table).stderr
    assert "only shares compare" in notes and "by name alone" in notes and "is unknown" in notes
    assert "do not compare" in proflens("diff", pair[0], table, "--fail-above", 1, code=1).stderr
    assert as_json("diff", pair[0], table, "--same-unit")["total_delta"] == -9900


@pytest.mark.parametrize(
    "before, after, unit, meanings",
    [
        ("wall-clock", "cpu", "nanoseconds", ("elapsed time", "CPU time")),
        ("cpu", "delay", "nanoseconds", ("CPU time", "time spent blocked")),
        ("alloc_space", "inuse_space", "bytes", ("bytes allocated", "bytes in use")),
        ("cpu", "cpu-clock", "nanoseconds", None),
        ("cpu", "time", "nanoseconds", None),
    ],
)
def test_one_unit_may_count_different_things(tmp_path, before, after, unit, meanings):
    files = tmp_path / "before", tmp_path / "after"
    for file, name, weight in zip(files, (before, after), (9000, 3000)):
        file.write_bytes(pprof_file({"f": [weight]}, [(name, unit)]))
    assert as_json("diff", *files, "--same-unit")["total_delta"] == -6000
    assert as_json("diff", *files)["total_delta"] == (None if meanings else -6000)
    if meanings:
        said = proflens("diff", *files, "--fail-above=1", code=1).stderr
        assert f"counts {meanings[0]} and {files[1]} counts {meanings[1]}" in said


def test_listings_that_are_cut_short_say_so():
    listings = corpus("cwp/top1.txt"), corpus("cwp/top2.txt")
    assert "top1.txt lists 45.2% of its total" in proflens("diff", *listings).stderr
    assert "top1.txt lists 45.2% of its total" in proflens("cover", "--fleet", *listings).stderr


def test_a_renamed_file_is_a_near_miss(tmp_path):
    tables = [inclusive_table(tmp_path / s, {("f", f"/{s}.c"): 900}) for s in ("base", "head")]
    assert "try --ignore-files" in proflens("diff", *tables).stderr
    for flags in (["--rewrite", "/head=/base"], ["--ignore-files"]):
        assert [row["presence"] for row in as_json("diff", *tables, *flags)["rows"]] == ["both"]


@pytest.mark.parametrize(
    "flags, code, cause",
    [
        ("before", 2, "give BEFORE AFTER"),
        ("--before before", 2, "give BEFORE AFTER"),
        ("before after --before-work 5", 2, "both --before-work and --after-work"),
        ("before after --before-work 1,2 --after-work 1", 2, "2 amounts of work for 1 run"),
        ("before after --before-work 0 --after-work 1", 2, "above 0"),
        ("before after --confidence 100", 2, "from 50"),
        ("before after --by line --groups system", 2, "needs --by group"),
        ("before after --by line --sort dso", 2, "name different rows"),
        ("before after --by line", 1, "before: --by line needs source lines"),
        ("before after --by module", 1, "before: --by module needs modules"),
    ],
)
def test_refusals(pair, flags, code, cause):
    result = proflens("diff", *flags.split(), cwd=pair[0].parent, code=code)
    assert cause in result.stderr and result.stdout == ""


def test_filtered_weight_does_not_trip_the_gate(tmp_path):
    before = folded(tmp_path / "before", {"main;work": 50_001, "main;idle": 5000})
    after = folded(tmp_path / "after", {"main;work": 50_001, "main;idle": 9000})
    proflens("diff", before, after, "--fail-above", "2", code=3)
    proflens("diff", before, after, "--fail-above", "2", "--ignore", "idle", code=0)


@pytest.mark.statistical
def test_a_recording_equals_its_conversion_with_inlined_frames(tmp_path):
    source = (
        "static volatile long sink;"
        "static inline void spin(void) { for (long i = 0; i < 60000000; ++i) sink += i; }"
        "int main(void) { spin(); }"
    )
    run(tool("gcc"), "-O2", "-g", "-xc", "-", "-o", tmp_path / "app", input=source)
    recording = record(tmp_path / "perf.data", [tmp_path / "app"])
    proflens("convert", recording, "--to", "pprof", "-o", tmp_path / "app.pb.gz")
    assert "spin" in proflens("top", tmp_path / "app.pb.gz").stdout
    rows = as_json("diff", recording, tmp_path / "app.pb.gz")["rows"]
    assert {row["self_delta"] for row in rows} == {0}
    picture = proflens("flame", recording, "--base", tmp_path / "app.pb.gz").stdout
    assert float(re.search(r"([\d.]+)% is on paths that are gone", picture)[1]) < 2
