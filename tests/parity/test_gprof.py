import csv
import random
import re

import pytest
from support import PROGRAMS, proflens, run, tool
from support import histograms as h

TICK = 10**7  # nanoseconds


def build(folder, *flags):
    run(tool("cc"), "-pg", *flags, "-o", folder / "program", PROGRAMS / "gprof_workload.c")
    return folder / "program"


def gprof_rows(program, data):
    """Self ticks and calls by function."""
    rows = re.findall(
        r"(?m)^ *[\d.]+ +[\d.]+ +([\d.]+) +(?:(\d+) +[\d.]+ +[\d.]+ +)?(\w+)$",
        run(tool("gprof"), "-b", "-p", program, data).stdout,
    )
    return {name: (float(seconds) * 100, int(calls or 0)) for seconds, calls, name in rows}


def flat(data, *flags):
    table = proflens("top", data, "--format", "csv", "--nodefraction", "0", *flags).stdout
    return {row["name"]: int(row["flat"]) for row in csv.DictReader(table.splitlines())}


def check_self_times(program, data):
    theirs = gprof_rows(program, data)
    ours = flat(data, "--binary", program)
    assert sum(ours.values()) > 0
    for name in {*theirs, *ours}:
        assert abs(ours.get(name, 0) / TICK - theirs.get(name, [0])[0]) <= 1.001, name
    return theirs


@pytest.mark.parametrize("flags", [[], ["-no-pie", "-fuse-ld=gold"]], ids=["pie", "gold"])
def test_real_run(tmp_path, flags):
    program = build(tmp_path, *flags)
    run(program, cwd=tmp_path)
    theirs = check_self_times(program, tmp_path / "gmon.out")
    calls = flat(tmp_path / "gmon.out", "--binary", program, "--sample-index", "calls")
    assert calls == {"main": 0, "outer": 3000, "inner": 4000, "tiny": 1500000}
    assert all(calls[name] == count for name, (_, count) in theirs.items() if count)


@pytest.mark.parametrize("width", [4, 16])
def test_buckets_over_two_functions(tmp_path, width):
    program = build(tmp_path, "-no-pie")
    starts = {row[-1]: row[0] for row in map(str.split, run("nm", program).stdout.splitlines())}
    low, high = int(starts["frame_dummy"], 16) & -width, int(starts["main"], 16) & -width
    counts = random.Random(width).choices(range(60000), k=(high - low) // width + 1)
    data = h.write(tmp_path / "gmon.out", h.gmon(low, high + width, counts))
    assert len(check_self_times(program, data)) >= 5
