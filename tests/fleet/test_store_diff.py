"""`diff STORE`: each stored profile is a run."""

import random

import pytest
from pytest import approx
from support import proflens
from support.fleet import fleet, needs_fleet, write_folded
from support.formats import pprof_file
from support.tables import as_json

pytestmark = needs_fleet

VERSIONS = ["--before-where=v=1", "--after-where=v=2"]
CODES = {"passed": 0, "failed": 3, "cannot_tell": 4}


def profiles(folder, version, count, f):
    chance = random.Random(version)
    stacks = [{"main;f": f + n, "main;g": chance.randint(19_950, 20_050)} for n in range(count)]
    return [write_folded(folder / f"{version}-{n}", own, version) for n, own in enumerate(stacks)]


@pytest.mark.parametrize("f, verdict", [(20_000, "passed"), (24_000, "failed")])
@pytest.mark.parametrize("before, after", [(1, 2), (3, 3), (7, 3), (3, 7)])
def test_the_number_of_profiles_decides_nothing(tmp_path, before, after, f, verdict):
    old, new = profiles(tmp_path, 1, before, 20_000), profiles(tmp_path, 2, after, f)
    fleet("add", tmp_path / "S", *old, "--label=v=1")
    fleet("add", tmp_path / "S", *new, "--label=v=2")
    stored = as_json("diff", tmp_path / "S", *VERSIONS, "--fail-above=2", code=CODES[verdict])
    assert (stored["runs_before"], stored["runs_after"]) == (before, after)
    files = ["--before", *old, "--after", *new]
    assert stored == as_json("diff", *files, "--fail-above=2", code=CODES[verdict])


def as_counts(f, g):
    return f"main;f {f}\nmain;g {g}\n".encode()


def as_periods(f, g):
    return as_counts(f * 250_000, g * 250_000)


def as_counted_time(f, g):
    types = [("samples", "count"), ("cpu", "nanoseconds")]
    return pprof_file({"main;f": [f, f * 10**7], "main;g": [g, g * 10**7]}, types)


@pytest.mark.parametrize("form", [as_counts, as_periods, as_counted_time])
@pytest.mark.parametrize("f, verdict", [(113, "cannot_tell"), (301, "failed")])
def test_the_scale_decides_nothing(tmp_path, form, f, verdict):
    (tmp_path / "1").write_bytes(form(101, 103))
    (tmp_path / "2").write_bytes(form(f, 103))
    margins = []
    for scale in (1, 400, 0.5):
        store = tmp_path / f"S{scale}"
        for version in "12":
            fleet("add", store, tmp_path / version, f"--label=v={version}", f"--scale={scale}")
        report = as_json("diff", store, *VERSIONS, "--fail-above=2", code=CODES[verdict])
        margins.append([report["total_margin"] / scale, report["rows"][0]["self_margin"] / scale])
    assert margins[1] == approx(margins[0]) and margins[2] == approx(margins[0], rel=0.01)


@pytest.mark.parametrize(
    "flags", [["--before-where=v=1"], ["--before-until=2026-01-02", "--after-since=2026-01-02"]]
)
def test_no_profile_is_on_both_sides(tmp_path, flags):
    for version in (1, 2):
        fleet("add", tmp_path / "S", *profiles(tmp_path, version, 2, 100), f"--label=v={version}")
    assert "both sides have 2" in proflens("diff", tmp_path / "S", *flags, code=2).stderr


def test_a_last_line_without_an_end_is_refused(tmp_path):
    (tmp_path / "cut").write_text("main;f 50001\nmain;h 900")
    assert "add the line end" in fleet("add", tmp_path / "S", tmp_path / "cut", code=1).stderr
