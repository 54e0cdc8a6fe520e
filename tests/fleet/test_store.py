"""fleet add, list and compact."""

import gzip
import shutil
from collections import Counter

import pytest
from support import EXAMPLES, PROFLENS, corpus, proflens, run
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


def test_profiles_are_listed_and_partitioned_by_day(tmp_path):
    store = tmp_path / "it's [a]=*{store}"
    first = write_folded(tmp_path / "a", {"main;f": 3, "main": 4}, day=2)
    second = write_folded(tmp_path / "b", {"main;g": 5}, day=9)
    fleet("add", store, first, second, "--label", "service=web", "--label=v=1.2", "--scale", "2")
    assert [b.parent.name for b in batches(store)] == ["day=2026-01-02", "day=2026-01-09"]
    assert [
        (r["recorded"], r["labels"], r["weight"], r["source"]) for r in rows("list", store)
    ] == [
        ("2026-01-02T12:00:00Z", "service=web,v=1.2", 14, str(first)),
        ("2026-01-09T12:00:00Z", "service=web,v=1.2", 10, str(second)),
    ]
    assert rows("list", store, "--since", "2026-01-10") == []


def test_adding_is_idempotent_by_content(tmp_path):
    store, file = tmp_path / "store", write_folded(tmp_path / "a", {"main;f": 3})
    (tmp_path / "a.gz").write_bytes(gzip.compress(file.read_bytes()))
    assert rows("add", store, file, tmp_path / "a.gz") == [
        {"added": 1, "already_present": 1, "rejected": 0}
    ]
    again = rows("add", store, "-", "--label", "other=label", input=file.read_text())
    assert again == [{"added": 0, "already_present": 1, "rejected": 0}]
    assert stored_stacks(store) == {"main;f": 3}
    assert len(batches(store)) == 1


def test_bad_files_are_named_and_the_rest_go_in(tmp_path):
    profiles = random_profiles(tmp_path, 30)
    (tmp_path / "junk").write_bytes(b"\0\1\2")
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"main;f 1\n" * 1000)[:-9])
    bad = [tmp_path / name for name in ("junk", "cut.gz", "absent")]
    listing = "\ufeff" + "\r\n\r\n".join(map(str, [bad[0], *profiles, *bad[1:]]))
    result = fleet("add", tmp_path / "store", "--files-from", "-", input=listing, code=1)
    assert all(f"not added: {path}: " in result.stderr for path in bad)
    assert result.stdout.split()[-3:] == ["30", "0", "3"]
    assert stored_stacks(tmp_path / "store") == total(profiles.values())


def test_scale_multiplies_weights_exactly(tmp_path):
    store = tmp_path / "store"
    fleet("add", store, write_folded(tmp_path / "a", {"f": 3}), "--scale", "100")
    fleet("add", store, write_folded(tmp_path / "b", {"f": 1, "g": 0.5}), "--scale", "0.25")
    for _ in range(2):
        assert stored_stacks(store) == {"f": 300.25, "g": 0.125}
        query = "SELECT function, self_count FROM self_weights ORDER BY 1"
        assert sql(store, query) == [("f", 300.25), ("g", 0.125)]
        fleet("compact", store)


def test_a_listing_keeps_its_self_weights_and_total(tmp_path):
    listing = tmp_path / "top.txt"
    source = write_folded(tmp_path / "a", {"main;f": 70, "main;g": 20, "main;h": 10})
    listing.write_text(proflens("top", source, "--nodecount", "2").stdout)
    assert "only their self weights" in fleet("add", tmp_path / "store", listing).stderr
    query = "SELECT function, self_count, self_count_fraction FROM self_weights ORDER BY 1"
    assert sql(tmp_path / "store", query) == [("f", 70, 0.7), ("g", 20, 0.2)]
    assert " 70.00% " in proflens("top", tmp_path / "store").stdout.replace("70%", "70.00%")


def test_names_that_are_not_utf8_leave_the_store_readable(tmp_path):
    (tmp_path / "a").write_bytes(b"main;plain 1\n" * 9000 + b"main;caf\xe9 2\n")
    fleet("add", tmp_path / "store", tmp_path / "a")
    assert stored_stacks(tmp_path / "store") == {"main;plain": 9000, "main;caf\ufffd": 2}


def test_listings_of_different_rates_are_stored_as_events(tmp_path):
    for name, rate in ("f", 1000), ("g", 100_000):
        (tmp_path / name).write_text(
            f"Counted CYCLES events (Cycles) with a unit mask of 0x00 (None) count {rate}\n"
            f"samples  %        symbol name\n7        100.000  {name}\n"
        )
    fleet("add", tmp_path / "store", tmp_path / "f", tmp_path / "g")
    assert stored_stacks(tmp_path / "store") == {"f": 7000, "g": 700_000}


def test_messages_name_a_pipe(tmp_path):
    for last, cause in ("main;g 2", "its last line has no line end"), ("main;g x\n", "line 2: "):
        said = fleet("add", tmp_path / "store", "-", input="main;f 1\n" + last, code=1).stderr
        assert f"not added: standard input: {cause}" in said and "/proc" not in said


def test_compact_joins_each_day_and_changes_no_answer(tmp_path):
    store, profiles = tmp_path / "store", random_profiles(tmp_path, 6, days=2)
    for number, file in enumerate(profiles):
        fleet("add", store, file, "--label", f"n={number}")
    shutil.copytree(batches(store)[0], batches(store)[0].with_name("batch=0000"))
    before = rows("list", store)
    assert len(before) == 6

    [sizes] = rows("compact", store)
    assert (sizes["batches_before"], sizes["batches_after"]) == (7, 2)
    assert sizes["bytes_after"] < sizes["bytes_before"] / 2
    assert rows("list", store) == before
    assert stored_stacks(store) == total(profiles.values())
    assert sql(store, "SELECT count(*) FROM stored_profiles") == [(6,)]
    compacted = batches(store)
    fleet("compact", store)
    assert batches(store) == compacted


def test_a_newer_schema_is_refused_by_name(tmp_path):
    store, file = tmp_path / "store", write_folded(tmp_path / "a", {"f": 1})
    fleet("add", store, file)
    (store / "_proflens_store").write_text("proflens store, schema version 2\n")
    for command in (["top", store], ["fleet", "add", store, file], ["fleet", "compact", store]):
        assert "schema version 2" in proflens(*command, code=1).stderr


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    file = write_folded(tmp_path / "a", {"f": 1})
    assert "neither a store nor empty" in fleet("add", tmp_path, file, code=1).stderr
    assert "not a store" in fleet("compact", tmp_path, code=1).stderr
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("table", ["profiles", "samples", "paths"])
def test_a_damaged_file_is_named(tmp_path, table):
    fleet("add", tmp_path / "store", *random_profiles(tmp_path, 2))
    file = batches(tmp_path / "store")[1] / f"{table}.parquet"
    file.write_bytes(file.read_bytes()[:-20])
    assert str(file) in proflens("top", tmp_path / "store", code=1).stderr


def test_a_lost_file_is_named_with_the_way_to_mend_the_store(tmp_path):
    store, profiles = tmp_path / "store", random_profiles(tmp_path, 4, days=2)
    fleet("add", store, *profiles)
    batch = batches(store)[0]
    (batch / "samples.parquet").unlink()
    for command in (
        ["top", store],
        ["fleet", "list", store],
        ["fleet", "add", store, *profiles],
    ):
        said = proflens(*command, code=1).stderr
        assert f"{batch}/samples.parquet: the file is missing" in said
        assert "move that folder out of the store, and add the files" in said
    batch.rename(tmp_path / "damaged")
    assert rows("add", store, *profiles) == [{"added": 2, "already_present": 2, "rejected": 0}]
    assert stored_stacks(store) == total(profiles.values())


@pytest.mark.parametrize(
    "table, column, message",
    [
        ("samples", "stack", "samples.stack"),
        ("stacks", "path", "stacks.path"),
        ("paths", "shared", "a path shares more"),
        ("sites", "module", "sites.module"),
    ],
)
def test_ids_that_lead_nowhere_are_refused(tmp_path, table, column, message):
    store = tmp_path / "store"
    fleet("add", store, write_folded(tmp_path / "a", {"f": 1}))
    wrong = f"SELECT * REPLACE ({column} + 7 AS {column}) FROM stored_{table}"
    fleet("sql", store, f"COPY ({wrong}) TO 'wrong.parquet'", cwd=tmp_path)
    (tmp_path / "wrong.parquet").rename(batches(store)[0] / f"{table}.parquet")
    assert f"damaged: {message}" in proflens("top", store, code=1).stderr


@pytest.mark.parametrize(
    "flags",
    ["--label=web", "--label=a=1 --label=a=2", "--scale=0", "--scale=1,5", "--recorded=2026-02-30"],
)
def test_bad_flags_make_no_store(tmp_path, flags):
    result = fleet("add", tmp_path / "store", "file", *flags.split(), code=2)
    assert flags.split("=")[0] in result.stderr
    assert not (tmp_path / "store").exists()


def test_time_comes_from_the_flag_or_the_profile(tmp_path):
    fleet("add", tmp_path / "a", corpus("pprof/go-simple.pb.gz"))
    fleet("add", tmp_path / "b", corpus("pprof/go-simple.pb.gz"), "--recorded", "2026-03-04 05:06")
    assert rows("list", tmp_path / "a")[0]["recorded"].startswith("2018-")
    assert rows("list", tmp_path / "b")[0]["recorded"] == "2026-03-04T05:06:00Z"


def test_without_its_program_fleet_says_how_to_get_it(tmp_path):
    fleet("add", tmp_path / "store", write_folded(tmp_path / "a", Counter(f=1)))
    alone = shutil.copy(PROFLENS, tmp_path)
    for command in (["fleet", "list"], ["top"]):
        assert "make fleet" in run(alone, *command, tmp_path / "store", code=1).stderr


def test_annotate_knows_a_store_by_its_bare_name(tmp_path):
    fleet("add", tmp_path / "store", EXAMPLES / "demo.data", "--debug-dir", EXAMPLES)
    assert "demo.c" in proflens("annotate", "store", cwd=tmp_path).stdout
