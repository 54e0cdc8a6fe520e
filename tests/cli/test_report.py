"""`report` and `info` where perf is no oracle: it is wrong there, or has no such flag."""

import csv
import io
import json
import re

import pytest

from support import EXAMPLES, proflens
from support.perf_data import USER_MARKER, PerfData


@pytest.fixture
def report(tmp_path):
    """Runs `report` on samples given as (command, "outer;inner", period)."""

    def run(samples, *flags, **options):
        functions = sorted({name for _, stack, _ in samples for name in stack.split(";")})
        address = {name: 0x1000 + 16 * number for number, name in enumerate(functions)}
        (tmp_path / "perf-5.map").write_text("".join(f"{a:x} 10 {n}\n" for n, a in address.items()))
        data = PerfData()
        data.mmap(1, 5, 0x1000, 0x10000, "//anon")
        tids = {comm: 5 + n for n, comm in enumerate(dict.fromkeys(c for c, _, _ in samples))}
        for comm, tid in tids.items():
            data.comm(1, 5, tid, comm)
        for time, (comm, stack, period) in enumerate(samples, 10):
            chain = [address[name] for name in reversed(stack.split(";"))]
            data.sample(time, 5, chain[0], [USER_MARKER, *chain], period, tid=tids[comm])
        path = data.write(tmp_path / "perf.data")
        return proflens("report", path, "--symfs", tmp_path, *flags, **options)

    return run


def shares(result, *keys):
    return {row["symbol"]: tuple(row[key] for key in keys) for row in json.loads(result.stdout)}


@pytest.mark.parametrize("order", [1, -1])
def test_filters_judge_each_sample(report, order):
    samples = [("app", "main;work", 10), ("other", "main;work", 90)][::order]
    result = report(samples, "--sort", "sym", "--comms", "app", "--format", "json")
    assert shares(result, "children", "self") == {"main": (10, 0), "work": (10, 10)}
    samples = [("app", "main;add", 10), ("app", "main;sub", 90)][::order]
    result = report(samples, "--symbols", "add", "--format", "json")
    assert shares(result, "children") == {"main": (10,), "add": (10,)}


def test_a_hierarchy_keeps_its_levels_and_hides_samples_in_all_of_them(report):
    samples = [("app", "main;add", 10), ("app", "main;sub", 90)]
    text = report(samples, "--hierarchy", "-s", "comm,sym", "-S", "add", "-g", "none", "-q").stdout
    assert text.split() == ["#", "symbol:", "add", "10.00%", "app", "10.00%", "[.]", "add"]


def test_counts_of_records_take_no_filter(report):
    assert "no filters" in report([("app", "main", 1)], "--stats", "--comms", "app", code=2).stderr


def test_threads_of_one_name_are_told_apart_only_when_asked(tmp_path):
    data = PerfData()
    for tid, period in (5, 1), (6, 3):
        data.comm(1, 5, tid, "worker")
        data.sample(10 + tid, 5, 0x1000, period=period, tid=tid)
    path = data.write(tmp_path / "perf.data")

    def selves(*flags):
        rows = json.loads(proflens("report", path, "--format", "json", *flags).stdout)
        return [row["self"] for row in rows]

    assert selves() == [100]
    assert selves("--sort", "tid") == [75, 25]
    assert selves("--tid", "6") == [75]


def test_recursion_counts_once_under_any_key(report):
    samples = [("app", "main;even;odd;even;odd", 3), ("app", "main", 1)]
    for keys in ("sym", "sym,time,cgroup"):
        result = report(samples, "--sort", keys, "--format", "json")
        assert shares(result, "children") == {"main": (100,), "even": (75,), "odd": (75,)}


def test_bars_stay_right_in_deep_graphs(report):
    depth = 70
    path = [f"f{level:02}" for level in range(depth)]
    samples = [("app", ";".join([*path[: n + 1], "end"]), 1) for n in range(depth)]
    text = report(samples, "-q", "--no-children", "-g", "graph,0,caller").stdout
    # At each level the heavier branch goes on and "end" is still to come, so its bar stays open.
    deepest = next(line for line in text.splitlines() if line.endswith(f"--f{depth - 2}"))
    assert re.fullmatch(r" {15}(\| {10}){%d}\|--[\d.]+%%--f\d+" % (depth - 3), deepest)


def test_names_stay_text(report):
    samples = [("a\x1b[2Jb", '=cmd|"x",y\x07', 1)]
    assert not re.search("[\x1b\x07]", report(samples).stdout)
    (row,) = csv.DictReader(io.StringIO(report(samples, "--format", "csv").stdout))
    assert (row["comm"], row["symbol"]) == ("a\\x1b[2Jb", '\'=cmd|"x",y\\x07')
    (row,) = json.loads(report(samples, "--format", "json").stdout)
    assert (row["comm"], row["symbol"]) == samples[0][:2]


def test_tid_key_and_row_limit(report):
    samples = [("one", "f", 1), ("two", "f", 6), ("three", "f", 3)]
    text = report(samples, "--sort", "tid", "--max-rows", "2", "-q", "--no-children", "-gnone")
    assert text.stdout.split() == ["60.00%", "6", "30.00%", "7"]


@pytest.mark.parametrize(
    "flags, message",
    [
        ("--itrace=i100", "--itrace is not supported"),
        ("--sort socket", "'socket' is not supported"),
        ("--percent-limt 1", "did you mean --percent-limit"),
        ("--percent-limit many", "not a percentage"),
        ("--format csv -g fractal", "only with --format text"),
        ("--hierarchy --fields sym", "exclude each other"),
        ("-x", "-x needs"),
        ("--jobs 0", "--jobs"),
        ("--kallsyms /no/such/file", "does not exist"),
    ],
)
def test_bad_usage_is_refused_by_name(report, flags, message):
    result = report([("app", "main", 1)], *flags.split(), code=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    "flags", ["-b", "--branch-history", "--sort symbol_from", "-g graph,branch"]
)
def test_branches_need_a_recording_of_them(report, flags):
    result = report([("app", "main", 1)], *flags.split(), code=1)
    assert "its samples have no branch stacks; use perf record -b" in result.stderr


def test_a_missing_or_empty_file(tmp_path):
    assert "perf.data: cannot open" in proflens("report", cwd=tmp_path, code=1).stderr
    (tmp_path / "perf.data").touch()
    assert "perf.data: the file is empty" in proflens("report", cwd=tmp_path, code=1).stderr


def test_the_demo_has_real_names():
    result = proflens("report", EXAMPLES / "demo.data", "--debug-dir", EXAMPLES)
    assert re.search(r"%--render_image\n", result.stdout)
    assert result.stderr == ""


def test_info(report, tmp_path):
    report([("app", "main;work", 10), ("app", "main", 5)])
    result = proflens("info", tmp_path / "perf.data", "--format", "json")
    facts = {(r["section"], r["name"], r["fact"]): r["value"] for r in json.loads(result.stdout)}
    assert facts["input", "", "format"] == "perf"
    assert (facts["event", "cycles", "samples"], facts["event", "cycles", "period"]) == (2, 15)
    assert facts["binary", "/tmp/perf-5.map", "symbols"] == "not found"


@pytest.mark.parametrize("flag", ["--event=a", "--sample-index=0", "--where=a=b", "--wall"])
def test_stats_take_no_choice_of_samples(flag):
    assert "no filters" in proflens("report", "--stats", flag, code=2).stderr


DEEP = ";".join(["main", *(f"f{number}" for number in range(299))])


def test_sums_take_whole_stacks_unless_told(report):
    def children(*flags):
        return shares(
            report([("app", DEEP, 1), ("app", "main", 1)], "--format=json", *flags), "children"
        )

    assert children()["main"] == (100,) and children()["f0"] == (50,)
    assert len(children()) == 300 and len(children("--max-stack=127")) <= 128


@pytest.mark.parametrize("mode", ["graph", "fractal", "flat", "folded"])
def test_only_the_printed_depth_is_bounded(report, tmp_path, mode):
    flags = "--no-children", "-g", f"{mode},0,caller"
    (tmp_path / "deep").write_text(f"{DEEP} 1\n")
    for result in report([("app", DEEP, 1)], *flags), proflens("report", tmp_path / "deep", *flags):
        assert re.search(r"\bf125[;\s]+\[deeper frames: see --max-stack\]", result.stdout)
        assert "f126" not in result.stdout
    assert re.search(
        r"f297[;\s]+f298", report([("app", DEEP, 1)], *flags, "--max-stack=300").stdout
    )


@pytest.mark.parametrize("flag", ["--pid", "--tid", "--comms"])
def test_a_filter_needs_its_field(flag):
    assert flag in proflens("report", "-", flag, "7", input="main 1\n", code=1).stderr


def test_fractions_keep_all_their_digits():
    words = "top", "-", "--format=csv"
    assert "1234567890123.5," in proflens(*words, input="f 1234567890123.5\n").stdout
