"""Which versions of DuckDB are accepted, and what it may take of the machine."""

import os
import random
import subprocess
from pathlib import Path

import pytest
from support import PROFLENS, SANITIZER_EXIT, proflens, run, tool
from support.fleet import (
    fleet,
    needs_fleet,
    oldest_duckdb,
    random_profiles,
    rows,
    sql,
    stored_stacks,
    total,
    write_folded,
)

pytestmark = needs_fleet


def test_the_oldest_version_and_the_linked_one_share_a_store(tmp_path, monkeypatch):
    store, profiles = tmp_path / "store", random_profiles(tmp_path, 4, days=1)
    files = list(profiles)
    fleet("add", store, *files[:2])
    with monkeypatch.context() as oldest:
        oldest.setenv("LD_LIBRARY_PATH", str(oldest_duckdb()))
        assert sql(store, "SELECT version()")[0][0].startswith("v1.5.")
        fleet("add", store, *files[2:])
        fleet("compact", store)
    assert stored_stacks(store) == total(profiles.values())


def test_an_older_version_is_refused(tmp_path):
    source = 'const char* duckdb_library_version(void) { return "v0.10.3"; }'
    run(tool("gcc"), "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "old.so", input=source)
    old = {
        "LD_PRELOAD": tmp_path / "old.so",
        "ASAN_OPTIONS": f"{SANITIZER_EXIT}:verify_asan_link_order=0",
    }
    store, file = tmp_path / "store", write_folded(tmp_path / "a", {"f": 1})
    fleet("add", store, file)
    for command in ["fleet", "add", store, file], ["fleet", "list", store], ["top", store]:
        said = proflens(*command, env=old, code=1).stderr
        assert "DuckDB 1.5 or later, and this is v0.10.3" in said


def test_labels_that_begin_alike_stay_apart(tmp_path, each_duckdb):
    for weight, service in enumerate(["web", "worker"], 1):
        file = write_folded(tmp_path / service, {"f": weight})
        fleet("add", tmp_path / "store", file, f"--label=service={service}")
    trend = rows("trend", tmp_path / "store", "f", "--by=service")
    assert [(row["label"], row["self"]) for row in trend] == [("web", 1), ("worker", 2)]
    query = "SELECT label(labels, 'service'), label(labels, 'absent') FROM profiles ORDER BY 1"
    assert sql(tmp_path / "store", query) == [("web", None), ("worker", None)]


def peak_kilobytes(*arguments):
    with subprocess.Popen([PROFLENS, *arguments], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_maxrss


def test_call_pairs_takes_memory_in_proportion_to_the_store(tmp_path, each_duckdb):
    chance, names = random.Random(1), [f"f{number}" for number in range(900)]
    for day in range(1, 6):
        stacks = {";".join(chance.choices(names, k=100)): 1 for _ in range(1500)}
        fleet("add", tmp_path / "store", write_folded(tmp_path / f"day{day}", stacks, day))
    query = "fleet", "sql", tmp_path / "store", "SELECT count(*) FROM call_pairs", "-j2"
    assert peak_kilobytes(*query) < 5 * peak_kilobytes(*query, "--until=2026-01-01")


@pytest.mark.parametrize("large_day", [1, 9])
def test_no_view_pairs_every_function_with_every_other(tmp_path, each_duckdb, large_day):
    """Small batches beside a large one mislead DuckDB's planner."""
    small = random_profiles(tmp_path, 24, days=3)
    stacks = {f"main;f{number};g{number}": 1 for number in range(3000)}
    fleet("add", tmp_path / "store", *small, write_folded(tmp_path / "large", stacks, large_day))
    least = peak_kilobytes("fleet", "sql", tmp_path / "store", "FROM profiles", "-j2")
    for view in "self_weights", "inclusive_weights", "call_pairs":
        assert peak_kilobytes("fleet", "sql", tmp_path / "store", f"FROM {view}", "-j2") < 4 * least


def test_queries_spill_to_a_private_folder_that_goes_with_them(tmp_path):
    store, scratch = tmp_path / "store", tmp_path / "it's scratch"
    scratch.mkdir()
    fleet("add", store, write_folded(tmp_path / "a", {"f": 1}))
    query = "SELECT current_setting('temp_directory') AS folder"
    folders = {rows("sql", store, query, env={"TMPDIR": scratch})[0]["folder"] for _ in range(2)}
    assert {Path(folder).parent for folder in folders} == {scratch} and len(folders) == 2
    assert list(scratch.iterdir()) == []
    assert rows("sql", store, query, env={"TMPDIR": ""})[0]["folder"].startswith("/tmp/proflens-")

    absent = {"TMPDIR": tmp_path / "absent"}
    assert f"{tmp_path}/absent: " in fleet("sql", store, query, env=absent, code=1).stderr
    fleet("add", store, write_folded(tmp_path / "b", {"f": 2}), env=absent)
    assert proflens("convert", store, "--to=folded", env=absent).stdout == "f 3\n"


@pytest.mark.parametrize("failure", ["Out of Memory", "INTERNAL Error", "anything else"])
def test_a_query_that_cannot_spill_runs_again_with_all_memory(tmp_path, each_duckdb, failure):
    """To save gigabytes, the query only claims to fail, for as long as its limit is the low one."""
    fleet("add", tmp_path / "store", write_folded(tmp_path / "a", {"f": 3}))
    ((low,),) = sql(tmp_path / "store", "SELECT current_setting('memory_limit')", "-j1")
    query = """SELECT if(current_setting('memory_limit') = $low, error($failure), function)
        FROM self_weights"""
    flags = ["-j1", f"--param=low={low}", f"--param=failure={failure}"]
    if failure == "anything else":
        assert failure in fleet("sql", tmp_path / "store", query, *flags, code=1).stderr
    else:
        assert sql(tmp_path / "store", query, *flags) == [("f",)]
