"""Giving, listing, choosing by and mending a store's labels, scales and times."""

import datetime
import re

import pytest
from support.fleet import batches, fleet, needs_fleet, rows, stored_stacks, write_folded
from support.formats import pprof_file, saved

pytestmark = needs_fleet


def facts(store, *flags):
    listed = rows("list", store, *flags)
    return {
        row["source"].split("/")[-1]: (row["label"], row["scale"], row["recorded"])
        for row in listed
    }


@pytest.fixture
def store(tmp_path):
    for day, service in enumerate(["web", "db", "edge"], 1):
        file = write_folded(tmp_path / service, {f"main;{service}": 10 * day}, day)
        fleet(
            "add", tmp_path / "store", file, f"--label=service={service}", f"--label=v=1.{8 + day}"
        )
    return tmp_path / "store"


@pytest.mark.parametrize(
    "text",
    [
        "a b service=web scale=2.5 recorded=2026-02-03\nc=d service=db\n",
        "a b\tservice=web\tscale=2.5\trecorded=2026-02-03\r\n\r\nc=d\tservice=db\r\n",
        "a b\tservice=web scale=2.5 recorded=2026-02-03\nc=d service=db\tzone=x\n",
        'a b service="web" scale=2.5 recorded="2026-02-03"\nc=d service="db"\n',
        ",file,service,scale,recorded\n0,a b,web,2.5,2026-02-03\n1,c=d,db,,\n",
        "a b,service=web,scale=2.5,recorded=2026-02-03\nc=d,service=db",
        "file,service,scale,recorded\na b,web,2.5,2026-02-03\nc=d,db,,\n",
        "\ufeffProfiles\nService;File;Scale;Recorded\nweb;a b;2,5;2026-02-03\n\ndb;c=d;;\n",
    ],
)
def test_a_list_gives_each_file_its_labels(tmp_path, text):
    write_folded(tmp_path / "a b", {"f": 1})
    write_folded(tmp_path / "c=d", {"f": 2})
    (tmp_path / "list").write_text(text)
    fleet(
        "add", "store", "--files-from=list", "--label=service=none", "--label=zone=x", cwd=tmp_path
    )
    assert facts(tmp_path / "store") == {
        "a b": ({"service": "web", "zone": "x"}, 2.5, "2026-02-03T00:00:00Z"),
        "c=d": ({"service": "db", "zone": "x"}, 1, "2026-01-01T12:00:00Z"),
    }


@pytest.mark.parametrize(
    "words, labels",
    [
        (' flags="-O2 -march=x" v=1', {"flags": "-O2 -march=x", "v": "1"}),
        ("\tbuild id=a b\tflags=x=y", {"build id": "a b", "flags": "x=y"}),
    ],
)
def test_labels_with_blanks_and_equals_signs(tmp_path, words, labels):
    file = write_folded(tmp_path / "a", {"f": 1})
    fleet("add", tmp_path / "store", "--files-from=-", input=f"{file}{words}\n")
    assert facts(tmp_path / "store")["a"][0] == labels


@pytest.mark.parametrize("text", ["a\na scale=x\n", "file,recorded\na,soon\n", "file,v\na\n"])
def test_a_bad_list_adds_nothing(tmp_path, text):
    write_folded(tmp_path / "a", {"f": 1})
    (tmp_path / "list").write_text(text)
    assert "list: line 2" in fleet("add", "store", "--files-from=list", cwd=tmp_path, code=1).stderr
    assert not (tmp_path / "store").exists()


def test_labels(store):
    listed = [
        (row["key"], row["value"], row["profiles"], row["first_day"][-1])
        for row in rows("labels", store)
    ]
    assert listed[0] == ("service", "db", 1, "2")
    assert [value for key, value, *_ in listed if key == "v"] == ["1.9", "1.10", "1.11"]
    assert [row["value"] for row in rows("labels", store, "v", "--where=service=db")] == ["1.10"]
    assert "did you mean service" in fleet("labels", store, "servce", code=1).stderr
    assert "none of its 3" in fleet("labels", store, "v", "--since=2026-02-01", code=1).stderr


def test_a_list_of_values_unless_one_has_a_comma(store, tmp_path):
    assert set(facts(store, "--where=service=web,db")) == {"web", "db"}
    assert set(facts(store, "--where=service!=web,db")) == {"edge"}
    assert "did you mean edge" in fleet("remove", store, "--where=service=web,egde", code=1).stderr
    fleet("add", store, write_folded(tmp_path / "both", {"f": 1}), "--label=service=web,db")
    assert rows("remove", store, "--where=service=web,db") == [{"removed": 1}]


def test_ages_and_zones(store, tmp_path):
    now = datetime.datetime.now(datetime.timezone.utc)
    for days in 6, 8:
        time = (now - datetime.timedelta(days)).strftime("%Y-%m-%dT%H:%M")
        fleet("add", store, write_folded(tmp_path / f"{days}", {"f": days}), "--recorded", time)
    assert set(facts(store, "--since=7d")) == set(facts(store, "--since=1w")) == {"6"}
    assert set(facts(store, "--since=200h", "--until=7d")) == {"8"}
    assert set(
        facts(store, "--since=2026-01-02T14:00+02:00", "--until=2026-01-02 07:00 -0500")
    ) == {"db"}
    fleet("list", store, "--since=2026-01-02T14:00+2x", code=2)


def test_months_are_not_taken_for_minutes(store):
    assert "'6m' is not a time" in fleet("remove", store, "--until=6m", "--all", code=2).stderr
    assert len(facts(store)) == 3


def test_relabel_mends_facts_and_keeps_all_else(store):
    before = facts(store)
    change = [
        "--where=service=db",
        "--label=zone=x",
        "--unlabel=v",
        "--scale=3",
        "--recorded=2026-03-01",
    ]
    assert rows("relabel", store, *change, "--dry-run")[0]["labels"] == "service=db,zone=x"
    assert facts(store) == before
    assert rows("relabel", store, *change) == [{"relabelled": 1}]
    assert facts(store) == before | {
        "db": ({"service": "db", "zone": "x"}, 3, "2026-03-01T00:00:00Z")
    }
    assert stored_stacks(store) == {"main;web": 10, "main;db": 60, "main;edge": 30}
    assert set(facts(store, "--since=2026-02-01")) == {"db"} and len(batches(store)) == 3


@pytest.mark.parametrize(
    "flags, code",
    [
        ("--scale=2", 2),
        ("--all", 2),
        ("--all --scale=0", 2),
        ("--all --unlabel=zone", 1),
        ("--where=service=bd --scale=2", 1),
        ("--since=2027-01-01 --scale=2", 1),
    ],
)
def test_a_refused_relabel_changes_nothing(store, flags, code):
    before = batches(store)
    assert fleet("relabel", store, *flags.split(), code=code).stdout == ""
    assert batches(store) == before


def test_list_has_readable_weights(tmp_path):
    fleet("add", tmp_path / "store", saved(tmp_path, pprof_file({"f": [15_142_800_000]})))
    text = fleet("list", tmp_path / "store").stdout
    assert re.search(r" 15.1s ", text) and "nanoseconds" not in text
