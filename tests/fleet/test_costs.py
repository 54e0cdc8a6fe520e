"""Costs by label and over time: --by, --peek, `fleet trend`, `fleet changes` and `cover`."""

import re
import statistics

import pytest
from pytest import approx
from support import ROOT, proflens
from support.fleet import (
    SECONDS,
    average_cores,
    fleet,
    needs_fleet,
    rows,
    simulated_store,
    write_folded,
)
from support.formats import pprof_file, saved
from support.tables import as_json, by, folded

pytestmark = needs_fleet


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    return simulated_store(tmp_path_factory.mktemp("costs"))


def ends_in(name):
    return lambda stack: stack.split(";")[-1] == name


@pytest.mark.parametrize("key", ["service", "version", "day"])
def test_top_by_a_label_is_in_average_cores(simulated, key):
    store, profiles = simulated
    table = as_json("top", store, "--by", key)
    assert {row["label"] for row in table} == {labels[key] for labels, _ in profiles}
    for row in table:
        chosen = {key: row["label"]}
        assert row["label_weight"] == approx(average_cores(profiles, **chosen))
        assert row["flat"] == approx(average_cores(profiles, ends_in(row["name"]), **chosen))
        assert row["unit"] == "cores"


def test_the_costliest_service_comes_first(simulated):
    store, profiles = simulated
    text = proflens("top", store, "--by=service").stdout
    cores, name = re.search(r"^ *([\d.]+) cores +[\d.]+% +(\w+)$", text, re.M).groups()
    assert (float(cores), name) == (approx(average_cores(profiles, service="web"), abs=0.06), "web")
    assert "there are: service, version" in proflens("top", store, "--by=servce", code=1).stderr


@pytest.mark.parametrize("key", ["version", "day"])
def test_the_averages_of_one_service_are_not_added_up(simulated, key):
    store, profiles = simulated
    text = proflens("top", store, "--by", key).stdout
    assert text.startswith(f"average cpu by {key}\n") and "share" not in text
    assert {row["label_percent"] for row in as_json("top", store, "--by", key)} == {None}
    whole = re.match(
        r"cpu by service: ([\d.]+) cores", proflens("top", store, "--by=service").stdout
    )
    assert float(whole[1]) == approx(average_cores(profiles), abs=0.06)


def test_groups_and_flame_by_a_label(simulated):
    store, profiles = simulated
    table = [row for row in as_json("groups", store, "--by=service") if row["label"] == "db"]
    assert by("group", table)["allocation"]["self"] == approx(
        average_cores(profiles, ends_in("malloc"), service="db")
    )
    picture = proflens("flame", store, "--by=service").stdout
    cores = re.search(r"<title>service=db\D+([\d.]+) cores", picture)[1]
    assert float(cores) == approx(average_cores(profiles, service="db"), abs=0.006)


def test_without_durations_they_are_sums(tmp_path):
    for service, count in ("a", 3), ("b", 5):
        fleet(
            "add",
            tmp_path / "s",
            folded(tmp_path / "f", {"f": count}),
            f"--label=service={service}",
        )
    assert [(r["label"], r["flat"]) for r in as_json("top", tmp_path / "s", "--by=service")] == [
        ("b", 5),
        ("a", 3),
    ]
    assert "these are sums" in proflens("top", tmp_path / "s", "--by=service").stderr


def test_changes_warns_when_only_some_durations_are_known(tmp_path):
    store = tmp_path / "s"
    fleet("add", store, write_folded(tmp_path / "a", {"f": 1}))
    assert "duration" not in fleet("changes", store).stderr
    fleet("add", store, write_folded(tmp_path / "b", {"f": 2}), "--duration=5")
    assert "no duration is known for 1 of the profiles" in fleet("changes", store).stderr


def test_idle_time_takes_no_cores(tmp_path):
    file = saved(tmp_path, pprof_file({"f": [10**9], "(idle)": [3 * 10**9]}))
    fleet("add", tmp_path / "s", file, "--duration=4")
    assert as_json("top", tmp_path / "s", "--by=day")[0]["label_weight"] == 0.25
    assert rows("trend", tmp_path / "s")[0]["self_cost"] == approx(0.25)


def test_a_trends_share_is_its_cost_over_the_total_cost(tmp_path):
    """Whatever is idle, and however often each service was profiled."""
    stacks = {"web": {"main;f": 3, "main;g": 1, "main;(idle)": 6}, "db": {"main;g": 8}}
    for number, service in enumerate(["web", "db", "db", "db"]):
        values = {stack: [n * 10**9 + number] for stack, n in stacks[service].items()}
        file = saved(tmp_path, pprof_file(values))
        fleet("add", tmp_path / "s", file, "--duration=10", f"--label=service={service}")
    assert rows("trend", tmp_path / "s", "f")[0]["self_percent"] == approx(100 * 3 / 12)
    assert rows("trend", tmp_path / "s", "main")[0]["inclusive_cost"] == approx(1.2)
    assert rows("trend", tmp_path / "s", "(idle)")[0]["self_cost"] == approx(0.6)


@pytest.mark.parametrize(
    "key, old, new",
    [("f", "f", "f.isra.0"), ("JS:f", "JS:~f /a.js:3:1", "JS:*f /a.js:4:1")],
)
def test_a_trend_follows_a_function_through_clones_and_tiers(tmp_path, key, old, new):
    days = [{f"main;{old}": 1, "main;g": 3}, {f"main;{old}": 1, f"main;{new}": 2, "main;g": 1}]
    for day, stacks in enumerate(days, 1):
        file = write_folded(tmp_path / "a", stacks)
        fleet("add", tmp_path / "s", file, f"--recorded=2026-01-0{day}")

    def shares(*words):
        return [row["self_percent"] for row in rows("trend", tmp_path / "s", *words)]

    assert shares(key) == shares(f"--pattern=^{key}$") == [25, 75]
    assert shares(new) == [0, 50]


def test_a_day_or_a_week_can_be_chosen_like_a_label(simulated):
    store, _ = simulated
    for where, since, until in [("day=2026-01-03", "03", "03"), ("week=2026-01-05", "05", "11")]:
        by_time = rows("list", store, f"--since=2026-01-{since}", f"--until=2026-01-{until}")
        assert rows("list", store, "--where", where) == by_time != []


def test_the_largest_scale_can_be_listed_and_viewed(tmp_path):
    profile = saved(tmp_path, pprof_file({"f": [9 * 10**9]}))
    fleet("add", tmp_path / "s", profile, "--scale=999999999")
    assert int(rows("list", tmp_path / "s")[0]["weight"]) == 999_999_999 * 9 * 10**9
    assert "2500000hrs" in fleet("list", tmp_path / "s").stdout
    assert as_json("top", tmp_path / "s")[0]["flat"] == 999_999_999 * 9 * 10**9


@pytest.mark.parametrize("scale", ["999999999", "999999.999"])
def test_a_scale_that_overflows_is_refused(tmp_path, scale):
    store, profile = tmp_path / "s", saved(tmp_path, pprof_file({"f": [10**10]}))
    cause = f"{profile}: its weight of {10**10} times the scale {scale} is more than 64 bits"
    assert cause in fleet("add", store, profile, f"--scale={scale}", code=1).stderr
    fleet("add", store, profile, "--label=v=1", "--scale=2")
    assert cause in fleet("relabel", store, "--where=v=1", f"--scale={scale}", code=1).stderr
    assert as_json("top", store)[0]["flat"] == 2 * 10**10


def test_a_sum_that_overflows_names_a_profile(tmp_path):
    files = [write_folded(tmp_path / name, {"f": 9 * 10**9, name: 1}) for name in "ab"]
    fleet("add", tmp_path / "s", *files, "--scale=999999999", "--recorded=2026-01-01")
    said = proflens("top", tmp_path / "s", code=1).stderr
    assert f"{files[1]} (" in said and "64 bits" in said and "fleet relabel" in said


def test_a_profiles_labels_are_its_samples(simulated, tmp_path):
    store, _ = simulated
    proflens("convert", store, "--to=pprof", "-o", tmp_path / "all.pb.gz")
    chosen = [row["flat"] for row in as_json("top", store, "--where=service=db")]
    for source in store, tmp_path / "all.pb.gz":
        assert [row["flat"] for row in as_json("top", source, "--tagfocus=service=db")] == chosen
    assert {row["label"] for row in as_json("top", tmp_path / "all.pb.gz", "--by=version")} == {
        "1.9",
        "1.10",
    }


def test_trend_of_a_function_a_pattern_a_group_and_the_total(simulated):
    store, profiles = simulated
    for words, holds in [
        (["checksum"], ends_in("checksum")),
        (["--pattern", "^only_"], lambda stack: "only_" in stack),
        (["--group", "allocation"], ends_in("malloc")),
        ([], lambda stack: True),
    ]:
        table = rows("trend", store, *words, "--by=day", "--by=service")
        assert [(row["label"], row["day"]) for row in table] == sorted(
            {(x["service"], x["day"]) for x, _ in profiles}
        )
        for row in table:
            assert row["self_cost"] == approx(
                average_cores(profiles, holds, service=row["label"], day=row["day"])
            )
    weeks = rows("trend", store, "serve", "--by=week")
    assert [row["week"] for row in weeks] == ["2025-12-29", "2026-01-05", "2026-01-12"]
    assert weeks[2]["inclusive_cost"] == approx(
        average_cores(profiles, lambda stack: "serve" in stack, day="2026-01-12")
    )


def test_a_trends_interval_is_students(simulated):
    store, profiles = simulated
    row = rows("trend", store, "--where=service=db")[0]
    first = [stacks for labels, stacks in profiles if labels["service"] == "db"][:4]
    cores = [10 * sum(stacks.values()) / 1000 / SECONDS for stacks in first]
    assert row["self_cost_margin"] == approx(3.182 * statistics.stdev(cores) / 2, rel=1e-3)
    assert re.search(
        r"2026-01-01 +4 +[\d.]+ cores +[\d.]+ cores\n",
        fleet("trend", store, "--where=service=db").stdout,
    )


@pytest.mark.parametrize("flags, first", [([], "2026-01-09"), (["--by=version"], "1.10")])
def test_changes_finds_what_was_planted_and_nothing_else(simulated, flags, first):
    (change,) = rows("changes", simulated[0], *flags)
    assert [change[key] for key in ("service", "function", "shape", "first", "callers")] == [
        "db",
        "checksum",
        "step",
        first,
        "flush",
    ]
    # 1,000 ms more in 10 seconds, on 10 replicas.
    assert abs(change["delta"] - 1) < change["margin"] < 0.15 and change["unit"] == "cores"
    text = fleet("changes", simulated[0], *flags).stdout
    assert re.search(rf"`checksum` in `db` costs .* since \S*{first}", text) and "`flush` (" in text
    assert text == fleet("changes", simulated[0], *flags, "-j1").stdout


def test_changes_says_when_there_is_none_or_it_cannot_tell(simulated):
    store, _ = simulated
    assert fleet("changes", store, "--until=2026-01-08").stdout.startswith(
        "No change in 2 services"
    )
    assert fleet("changes", store, "--until=2026-01-01").stdout.startswith("Cannot tell")
    for flags, code in [
        ("--by=host", 1),
        ("--since=2027-01-01", 1),
        ("--by=service", 2),
        ("--tables=.", 1),
    ]:
        assert fleet("changes", store, flags, code=code).stdout == ""


def test_a_service_that_slows_evenly(tmp_path):
    files = []
    for day in range(1, 15):
        for run in range(3):
            total = (1300 if day >= 8 else 1000) + 7 * run + day
            files.append(
                write_folded(tmp_path / f"{day}-{run}", {"f": 2 * total + 1, "g": total}, day)
            )
    fleet("add", tmp_path / "store", *files)
    (change,) = rows("changes", tmp_path / "store")
    assert (change["function"], change["first"], change["delta"]) == (
        None,
        "2026-01-08",
        approx(921, abs=10),
    )


def test_spark_leaves_out_the_same_idle_time():
    ours = re.findall(r'"(\w+)"[,}]', (ROOT / "src/views/groups/idle_time.cpp").read_text())
    theirs = re.search(r"'\.', 1\) IN \((.*?)\)", (ROOT / "spark/views.sql").read_text(), re.S)[1]
    assert len(ours) > 20 and re.findall(r"\w+", theirs) == ours


def test_cover_by_service_and_with_a_store_of_benchmarks(simulated, tmp_path):
    store, profiles = simulated
    for name, stacks in {
        "parser": {"parse": 9001, "only_web": 999},
        "sums": {"checksum": 9999},
    }.items():
        fleet(
            "add", tmp_path / "suite", folded(tmp_path / name, stacks), f"--label=benchmark={name}"
        )
    report = as_json("cover", "--fleet", store, tmp_path / "suite")
    assert {row["benchmark"] for row in report["benchmarks"]} == {"parser", "sums"}
    db = by("label", report["labels"])["db"]
    runs = average_cores(
        profiles, lambda stack: stack.endswith(("parse", "checksum")), service="db"
    )
    assert db["overlap_percent"] == approx(100 * runs / average_cores(profiles, service="db"))
    missed = [(row["function"], row["labels"], row["callers"]) for row in report["missed"]]
    assert missed == [("malloc", "web;db", "parse"), ("only_db", "db", "main")]
    fleet("relabel", tmp_path / "suite", "--all", "--unlabel=benchmark")
    assert len(as_json("cover", "--fleet", store, tmp_path / "suite")["benchmarks"]) == 2
