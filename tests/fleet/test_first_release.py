"""first-release/ was written by release 0.1.0 with DuckDB 0.10.3. Never make it again.

The bundles:
  threads.tar.zst      examples/demo.c, recorded with --threads; stripped, with a debug file, split
                       DWARF and source
  two-events.tar.gz    the same with escape_time inlined, and DWARF shared by dwz
  kernel-and-jit.tar   three samples, kallsyms and a JIT map
  histogram.tar.zst    counts by address, and a System.map
The store has these (the second as a plain recording, with --scale 40), a heap profile and an
OProfile listing, each with a label `kind`. It was compacted, and one more profile was removed.

The recordings' stacks and lines below are what addr2line says of the addresses from `perf script`.
"""

import re
import shutil
from pathlib import Path

import pytest
from support import proflens
from support.fleet import expected_tables, fleet, needs_fleet, rows, sql, sql_tables
from support.formats import folded, top_rows

FOLDER = Path(__file__).with_name("first-release")
STORE = FOLDER / "store"
COUNTS = "--sample-index=samples"
THREADS = {
    "_start;main;copy_pixels": 3,
    "_start;main;escape_time": 13,
    "_start;main;merge_runs": 4,
    "_start;main;render_image": 1,
    "_start;main;render_image;blur": 3,
}
EACH_EVENT = {
    "_start;main;median_brightness;copy_pixels": 3,
    "_start;main;median_brightness;merge_runs": 3,
    "_start;main;render_image;blur": 2,
    "_start;main;render_image;blur;copy_pixels": 2,
    "_start;main;render_image;escape_time": 15,
}
# Each bundle, its label in the store, and its stacks.
BUNDLES = [
    ("threads.tar.zst", "bundle", THREADS),
    ("two-events.tar.gz", "perf", EACH_EVENT),
    ("kernel-and-jit.tar", "kernel", {"sys_read": 1, "compiled": 2}),
    ("histogram.tar.zst", "histogram", {"first": 3, "second": 5}),
]
LINES = {"threads.tar.zst": {11: 7, 12: 6}, "two-events.tar.gz": {11: 9, 12: 4, 13: 1, 14: 1}}


def stacks(*arguments):
    """Without the program's name and the marks of kernel, JIT and inlined frames."""
    return {
        re.sub(r"^demo;|_\[[kji]\]", "", stack): weight
        for stack, weight in folded(*arguments).items()
    }


def lines_of_escape_time(*arguments):
    found = top_rows(*arguments, "--lines", COUNTS).items()
    return {
        int(re.search(r"demo.c:(\d+)", name)[1]): flat
        for name, (flat, _) in found
        if "escape_time" in name
    }


@pytest.mark.parametrize("bundle, _kind, expected", BUNDLES)
def test_a_bundle_has_its_stacks(bundle, _kind, expected):
    assert stacks(FOLDER / bundle, "--inline", COUNTS) == expected


def test_bundles_have_their_events_lines_and_source():
    second_event = "--event=task-clock:u", "--inline", COUNTS
    assert stacks(FOLDER / "two-events.tar.gz", *second_event) == EACH_EVENT
    for bundle, lines in LINES.items():
        assert lines_of_escape_time(FOLDER / bundle) == lines
    source = proflens("annotate", "escape_time", "-i", FOLDER / "threads.tar.zst").stdout
    assert "imaginary = 2 * real * imaginary + y;" in source


@needs_fleet
@pytest.mark.parametrize("bundle, kind, expected", BUNDLES)
def test_the_store_has_the_same(bundle, kind, expected, each_duckdb):
    assert stacks(STORE, f"--where=kind={kind}", COUNTS) == expected
    assert sql_tables(STORE, f"--where=kind={kind}", COUNTS) == expected_tables(expected)
    if bundle in LINES:
        assert lines_of_escape_time(STORE, f"--where=kind={kind}") == LINES[bundle]


@needs_fleet
def test_the_store_has_its_events_scales_threads_and_other_profiles():
    assert len(rows("list", STORE)) == 6
    nanoseconds = {stack: count * 5_000_000 * 40 for stack, count in EACH_EVENT.items()}
    assert stacks(STORE, "--where=kind=perf", "--event=task-clock:u") == nanoseconds
    threads = "SELECT DISTINCT comm, tid FROM samples JOIN contexts USING (batch, context)"
    assert sql(STORE, threads, "--where=kind=perf") == [("demo", 6773)]
    assert stacks(STORE, "--sample-index=alloc_objects") == {"main;grow": 3}
    assert stacks(STORE, "--sample-index=alloc_space") == {"main;grow": 96}
    listed = stacks(STORE, "--where=kind=listing")
    assert (listed["tcp_sendmsg"], sum(listed.values())) == (400 * 1000, 1000 * 1000)


@needs_fleet
def test_the_store_knows_its_bundles_and_can_be_changed(tmp_path):
    store = shutil.copytree(STORE, tmp_path / "store")
    bundles = [FOLDER / bundle for bundle, _, _ in BUNDLES]
    assert rows("add", store, *bundles) == [{"added": 0, "already_present": 4, "rejected": 0}]
    assert rows("add", store, *bundles, "--replace")[0]["replaced"] == 4
    fleet("remove", store, "--where=kind=heap")
    fleet("compact", store)
    assert len(rows("list", store)) == 5
    for _, kind, expected in BUNDLES:
        assert stacks(store, f"--where=kind={kind}", COUNTS) == expected
