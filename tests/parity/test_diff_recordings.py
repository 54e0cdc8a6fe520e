"""`proflens diff` on real recordings, beside `perf diff` and `go tool pprof -diff_base`."""

import math
import re
from statistics import NormalDist

import pytest
from pytest import approx
from support import PROGRAMS, corpus, perf, record, run, tool
from support.tables import as_json, by

PERIOD = 250_000
MILLISECONDS = {
    "base": (900, 100),
    "hot_slower": (990, 100),
    "short": (100, 50),
    "twice": (200, 100),
}


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diff")
    program = folder / "timed_work"
    run(tool("gcc"), "-O1", "-g", "-o", program, PROGRAMS / "timed_work.c")
    return {
        name: record(folder / name, [program, *times], flags=("-c", PERIOD))
        for name, times in MILLISECONDS.items()
    }


@pytest.mark.statistical
def test_the_gate_catches_a_tenth_more_in_the_hot_function(recordings):
    pair = recordings["base"], recordings["hot_slower"]
    report = as_json("diff", *pair, "--fail-above", 3, code=3)
    assert [row["name"] for row in report["rows"] if row["fails_gate"]] == ["hot"]


@pytest.mark.statistical
def test_the_gate_catches_a_program_that_is_twice_as_slow(recordings):
    report = as_json("diff", recordings["short"], recordings["twice"], "--fail-above", 50, code=3)
    assert abs(by("name", report["rows"])["hot"]["self_percent_delta"]) < 15
    samples = (report["total_before"] + report["total_after"]) / PERIOD
    margin = NormalDist().inv_cdf(1 - 0.05 / 6) * math.sqrt(samples) * PERIOD
    assert report["total_margin"] == approx(margin)


def test_deltas_equal_perf_diff(recordings):
    pair = recordings["base"], recordings["short"]
    rows = by("name", as_json("diff", *pair)["rows"])
    for method, column in [("delta", "self_percent_delta"), ("wdiff:1,1", "self_delta")]:
        text = perf("diff", "-c", method, *pair).stdout
        found = re.findall(r"([-+]?[\d.]+)%? +timed_work +\[\.\] (hot|warm)\b", text)
        assert len(found) == 2, text
        for delta, name in found:
            assert rows[name][column] == approx(float(delta), abs=0.006)


def test_deltas_equal_pprof_diff_base():
    before, after = corpus("pprof/go-sample.pb.gz"), corpus("pprof/go-large.pb.gz")
    flags = ["-top", "-unit=ns", "-nodefraction=0", "-symbolize=none", f"-diff_base={before}"]
    text = run(tool("go"), "tool", "pprof", *flags, after).stdout
    line = r"^ *(-?\d+)(?:ns)? +\S+% +\S+% +(-?\d+)(?:ns)? +\S+% +(.*?)(?: \(\S*inline\))?$"
    theirs = {name: (int(flat), int(cum)) for flat, cum, name in re.findall(line, text, re.M)}
    rows = as_json("diff", before, after, "--ignore-files", "--short-names")["rows"]
    ours = {row["name"]: (row["self_delta"], row["inclusive_delta"]) for row in rows}
    assert len(theirs) > 10
    assert {name: pair for name, pair in ours.items() if pair != (0, 0)} == theirs
