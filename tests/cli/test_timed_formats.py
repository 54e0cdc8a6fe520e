"""`convert --to firefox` and `--to chrome`, read back by the rules of those formats."""

import collections
import json

import pytest
from support import proflens
from support.waits import MS, Threads

SLEEP = "main nap | nanosleep | do_nanosleep schedule"


@pytest.fixture
def recording(tmp_path):
    data = Threads(tmp_path)
    for tid, name in (1, "app"), (2, 'a "worker"'):
        data.starts(1000, tid, name)
    data.runs(1000, 1010, 1, "main parse")
    data.runs(1010, 1015, 1, "main parse | memcpy")
    data.waits(1015, 1045, 1, SLEEP)
    data.runs(1045, 1050, 1, "main parse")
    data.runs(1000, 1020, 2, "serve </script>")
    data.exits(1050, 1)
    data.exits(1020, 2)
    return data.arguments()


def converted(kind, *arguments):
    return json.loads(proflens("convert", "--to", kind, *arguments).stdout)


def firefox_samples(profile, thread):
    """Each one's time, weight, and frames from the root as (name, category)."""
    stacks, frames = thread["stackTable"], thread["frameTable"]
    for table in thread.values():
        if isinstance(table, dict):
            assert {len(column) for column in table.values() if isinstance(column, list)} == {
                table["length"]
            }
    for row, time, weight in zip(*(thread["samples"][key] for key in ("stack", "time", "weight"))):
        chain = []
        while row is not None:
            frame = stacks["frame"][row]
            name = thread["stringArray"][thread["funcTable"]["name"][frames["func"][frame]]]
            chain.insert(
                0, (name, profile["meta"]["categories"][frames["category"][frame]]["name"])
            )
            assert stacks["prefix"][row] is None or stacks["prefix"][row] < row
            row = stacks["prefix"][row]
        yield time, weight, tuple(chain)


def test_firefox(recording):
    profile = converted("firefox", *recording)
    main, worker = sorted(profile["threads"], key=lambda thread: thread["tid"])
    assert [(each["name"], each["pid"], each["isMainThread"]) for each in (main, worker)] == [
        ("app", "1", True),
        ('a "worker"', "1", False),
    ]
    assert "grey" in [category["color"] for category in profile["meta"]["categories"]]
    assert [(time, weight) for time, weight, _ in firefox_samples(profile, worker)] == [
        (n + 0.5, 1) for n in range(20)
    ]
    weights = collections.Counter()
    for _, weight, chain in firefox_samples(profile, main):
        weights[chain[-2:]] += weight
    assert weights == {
        (("main", "program"), ("parse", "program")): 15,
        (("parse", "program"), ("memcpy", "library")): 5,
        (("schedule", "kernel"), ("[wait: sleep]", "wait")): 30,
    }
    markers = main["markers"]
    assert (main["stringArray"][markers["name"][0]], markers["startTime"], markers["endTime"]) == (
        "sleep",
        [15],
        [45],
    )


def test_chrome(recording):
    events = converted("chrome", *recording)["traceEvents"]
    names = {
        (each["name"], each["tid"]): each["args"]["name"] for each in events if each["ph"] == "M"
    }
    assert (names["thread_name", 2], names["process_name", 2]) == ('a "worker"', "app")
    slices = [
        (e["tid"], e["name"], e["cat"], e["ts"] / 1000, (e["ts"] + e["dur"]) / 1000)
        for e in events
        if e["ph"] == "X"
    ]
    waiting = [
        ("nap", "program"),
        ("nanosleep", "library"),
        ("do_nanosleep", "kernel"),
        ("schedule", "kernel"),
        ("sleep", "wait"),
    ]
    assert sorted(slices, key=lambda each: each[0]) == [
        (1, "main", "program", 0.5, 45),
        (1, "parse", "program", 0.5, 15),
        (1, "memcpy", "library", 10.5, 15),
        *((1, name, kind, 15, 45) for name, kind in waiting),
        (1, "main", "program", 45.5, 50.5),
        (1, "parse", "program", 45.5, 50.5),
        (2, "serve", "program", 0.5, 20.5),
        (2, "</script>", "program", 0.5, 20.5),
    ]


def test_one_event_has_no_waits(recording):
    profile = converted("firefox", *recording, "--event", "cpu-clock")
    assert (
        sum(weight for thread in profile["threads"] for weight in thread["samples"]["weight"]) * MS
        == 40 * MS
    )
    assert [thread["markers"]["length"] for thread in profile["threads"]] == [0, 0]
