"""`diff STORE`: each stored profile is a run, of its own service and length."""

import random
import statistics

import pytest
from pytest import approx
from support import proflens
from support.fleet import fleet, needs_fleet, write_folded
from support.formats import pprof_file
from support.tables import as_json, by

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


WEB = {"main;parse": 300, "main;serve;sum": 100}  # samples a second, of a millisecond each
DB = {"main;scan": 500, "main;flush;sum": 100}


def add_windows(store, count, rates, seconds, *labels, scale=1):
    """Returns the samples of each of the profiles."""
    chance, lines, added = random.Random(" ".join(labels)), [], []
    for number in range(count):
        load = seconds * chance.uniform(0.995, 1.005)
        added.append({stack: round(load * n) + chance.randrange(20) for stack, n in rates.items()})
        values = {stack: [n, n * 10**6] for stack, n in added[-1].items()}
        path = store.with_name(f"{'-'.join(labels).replace('=', '')}-{number}")
        path.write_bytes(pprof_file(values, [("samples", "count"), ("cpu", "nanoseconds")]))
        lines.append(" ".join([str(path), *labels, f"duration={seconds}", f"scale={scale}"]))
    fleet("add", store, "--files-from=-", input="\n".join(lines))
    return added


def nanoseconds_a_second(profiles, seconds, scale=1):
    return [scale * sum(stacks.values()) * 1e6 / seconds for stacks in profiles]


def test_a_longer_recording_is_no_slower(tmp_path):
    store = tmp_path / "S"
    old = add_windows(store, 6, WEB, 10, "v=1", "service=web")
    new = add_windows(store, 6, WEB, 30, "v=2", "service=web")
    report = as_json("diff", store, *VERSIONS, "--fail-above=2")
    assert (report["verdict"], report["per"]) == ("No significant change.", "second")
    assert report["total_before"] == approx(statistics.mean(nanoseconds_a_second(old, 10)))
    assert report["total_after"] == approx(statistics.mean(nanoseconds_a_second(new, 30)))
    assert "Total `cpu` per second recorded: " in proflens("diff", store, *VERSIONS).stdout


@pytest.mark.parametrize(
    "labels, flags, verdict",
    [
        ([], [], "cannot_tell"),
        ([], ["--before-work=1", "--after-work=1"], "failed"),
        (["benchmark=b"], [], "failed"),
    ],
)
def test_a_benchmark_that_runs_longer_never_passes(tmp_path, labels, flags, verdict):
    add_windows(tmp_path / "S", 6, WEB, 10, "v=1", *labels)
    add_windows(tmp_path / "S", 6, WEB, 12, "v=2", *labels)
    gate = [*VERSIONS, "--fail-above=2", *flags]
    report = as_json("diff", tmp_path / "S", *gate, code=CODES[verdict])
    assert ("1.2 times as long" in report["gate_reason"]) == (verdict == "cannot_tell")


def test_services_add_up_however_often_each_was_profiled(tmp_path):
    store, rates = tmp_path / "S", []
    for version, of_web, of_db in (1, 8, 3), (2, 4, 12):
        web = add_windows(store, of_web, WEB, 100, f"v={version}", "service=web", scale=40)
        db = add_windows(store, of_db, DB, 100, f"v={version}", "service=db", scale=10)
        rates.append([nanoseconds_a_second(web, 100, 40), nanoseconds_a_second(db, 100, 10)])
    report = as_json("diff", store, *VERSIONS, "--fail-above=1")
    assert (report["verdict"], report["odd_runs"]) == ("No significant change.", [])
    totals = [sum(map(statistics.mean, side)) for side in rates]
    assert [report["total_before"], report["total_after"]] == approx(totals)
    # The total has a third of the risk. Student's quantile is 2.5 to 5 for 25 to 3 degrees.
    variance = sum(statistics.variance(own) / len(own) for side in rates for own in side)
    assert 2.5 * variance**0.5 < report["total_margin"] < 0.01 * totals[0]
    parse = by("name", report["rows"])["parse"]
    for side in "before", "after":
        assert parse[f"self_percent_{side}"] == approx(100 * 40 * 300 / 22_000, abs=0.2)


def test_a_change_in_one_service_shows_among_the_others(tmp_path):
    store = tmp_path / "S"
    for version, slower in (1, {}), (2, {"main;flush;sum": 200}):
        add_windows(store, 5 * version, WEB, 100, f"v={version}", "service=web", scale=40)
        add_windows(store, 5, DB | slower, 100, f"v={version}", "service=db", scale=10)
    add_windows(store, 5, {"main;other;sum": 900}, 100, "v=2", "service=new", scale=90)
    result = proflens("diff", store, *VERSIONS, "--fail-above=2", code=3)
    assert "left out what has profiles only after: `new`" in result.stderr
    # 10 replicas with 100 more, beside 40 and 10 with 100 each.
    assert "`sum` is 20% slower" in result.stdout and "in calls from `flush`" in result.stdout


def test_two_services_can_be_the_sides(tmp_path):
    add_windows(tmp_path / "S", 3, WEB, 10, "v=1", "service=web")
    add_windows(tmp_path / "S", 3, WEB, 20, "v=2", "service=canary")
    assert as_json("diff", tmp_path / "S", *VERSIONS)["verdict"] == "No significant change."
