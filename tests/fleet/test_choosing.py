"""--where, --since and --until in every command, and fleet remove."""

import shutil

import pytest
from support import proflens
from support.fleet import (
    batches,
    fleet,
    needs_fleet,
    random_profiles,
    rows,
    sql,
    stored_stacks,
    total,
    write_folded,
)

pytestmark = needs_fleet


@pytest.fixture
def store(tmp_path):
    for day, service in enumerate(["edge", "web", "web"], 1):
        file = write_folded(tmp_path / f"day{day}", {"main;f": 10**day}, day)
        fleet("add", tmp_path / "store", file, f"--label=service={service}")
    return tmp_path / "store"


@pytest.mark.parametrize(
    "command",
    [
        "fleet remove store --all --where",
        "fleet remove store --dry-run --where",
        "fleet list store --where",
        "fleet sql store SHOW --where",
        "fleet trend store f --where",
        "top store --where",
        "top store --since=2026-01-02 --where",
        "report store --where",
        "flame store --where",
        "convert store --to=folded --where",
        "cover --fleet store day1 --where",
        "diff store day1 --where",
        "diff store --before-where=service=edge --after-where",
    ],
)
def test_a_mistyped_key_or_value_is_refused_with_the_nearest(store, command):
    before = batches(store)
    for condition, nearest in ("service!=egde", "mean edge?"), ("servce!=web", "mean service?"):
        result = proflens(*command.split(), condition, cwd=store.parent, code=1)
        assert result.stdout == ""
        assert "no profile has" in result.stderr and nearest in result.stderr
    assert batches(store) == before


def test_a_typo_among_alternatives_is_refused(store):
    flags = ["--where=service=edge", "--where=service=wbe"]
    assert "no profile has service=wbe" in proflens("top", store, *flags, code=1).stderr


def test_a_value_is_known_from_any_day(store):
    assert stored_stacks(store, "--since=2026-01-03", "--where=service!=edge") == {"main;f": 1000}


def test_an_empty_value_chooses_profiles_without_the_label(store, tmp_path):
    assert stored_stacks(store, "--where=service!=") == {"main;f": 1110}
    fleet("add", store, write_folded(tmp_path / "bare", {"g": 1}))
    assert stored_stacks(store, "--where=service=") == {"g": 1}


def test_a_profile_that_racing_writers_gave_two_days_counts_in_one(tmp_path):
    store, other, file = tmp_path / "a", tmp_path / "b", write_folded(tmp_path / "f", {"f": 1})
    fleet("add", store, file, "--recorded", "2026-06-01")
    fleet("add", other, file, "--recorded", "2025-01-01")
    fleet("add", other, write_folded(tmp_path / "g", {"g": 2}), "--recorded", "2025-01-01")
    shutil.copytree(other / "day=2025-01-01", store / "day=2025-01-01")
    assert stored_stacks(store, "--until=2025-12-31") == {"g": 2}
    assert sql(store, "SELECT sum(weight) FROM samples", "--until=2025-12-31") == [(2,)]
    assert stored_stacks(store, "--since=2026-01-01") == {"f": 1}
    assert rows("remove", store, "--until", "2025-12-31") == [{"removed": 1}]
    assert stored_stacks(store) == {"f": 1}
    assert rows("remove", store, "--since", "2026-01-01", "--all") == [{"removed": 1}]
    assert batches(store) == []


def test_remove_by_id_label_and_time(tmp_path):
    store, profiles = tmp_path / "store", random_profiles(tmp_path, 9)
    files = list(profiles)
    fleet("add", store, *files[:6], "--label", "service=web")
    fleet("add", store, *files[6:], "--label", "service=db")
    ids = {row["source"]: row["id"] for row in rows("list", store)}

    assert rows("remove", store, ids[str(files[1])][:8].upper()) == [{"removed": 1}]
    assert rows("remove", store, "--where", "service=db") == [{"removed": 3}]
    assert rows("remove", store, "--until", "2026-01-01") == [{"removed": 2}]
    assert stored_stacks(store) == total(profiles[files[n]] for n in (2, 4, 5))
    names = sql(store, "SELECT name FROM stored_functions WHERE name LIKE 'only%' ORDER BY 1")
    assert names == [("only_1_2",), ("only_1_4",), ("only_1_5",)]

    assert "ffffffff" in fleet("remove", store, ids[str(files[2])], "ffffffff", code=1).stderr
    fleet("remove", store, code=2)
    fleet("remove", store, "--where", "", code=2)
    assert rows("add", store, *files)[0]["added"] == 6


def test_a_dry_run_lists_what_would_go(store):
    before = batches(store)
    doomed = rows("remove", store, "--where=service=web", "--dry-run")
    assert [(row["recorded"], row["labels"]) for row in doomed] == [
        ("2026-01-02T12:00:00Z", "service=web"),
        ("2026-01-03T12:00:00Z", "service=web"),
    ]
    assert batches(store) == before
    assert rows("remove", store, *[row["id"] for row in doomed]) == [{"removed": 2}]
    assert stored_stacks(store) == {"main;f": 10}


def test_emptying_the_store_needs_all(store):
    ids = [row["id"] for row in rows("list", store)]
    for choice in ["--until=2027-01-01"], ["--where=service!="], ids, [*ids, "--dry-run"]:
        assert "--all" in fleet("remove", store, *choice, code=1).stderr
    assert rows("remove", store, "--all", "--until=2026-01-01") == [{"removed": 1}]
    assert stored_stacks(store) == {"main;f": 1100}
    assert rows("remove", store, "--all") == [{"removed": 2}]
    assert batches(store) == []


def test_nothing_old_enough_to_remove_is_success(store):
    for flags in [], ["--where=service=web"]:
        assert rows("remove", store, "--until=2020-01-01", *flags) == [{"removed": 0}]
    assert stored_stacks(store) == {"main;f": 1110}
    fleet("remove", store, "--all")
    assert rows("remove", store, "--until=2020-01-01") == [{"removed": 0}]
