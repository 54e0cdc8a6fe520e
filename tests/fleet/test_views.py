"""A view of a store equals that view of convert's merge of the same files."""

import json
import re

import pytest
from support import PROGRAMS, corpus, proflens, record, run, tool
from support.fleet import (
    batches,
    fleet,
    needs_fleet,
    random_profiles,
    rows,
    sql,
    stored_stacks,
    write_folded,
)
from support.formats import pprof_file, saved

pytestmark = needs_fleet

VIEWS = [
    "top --nodecount=0 --nodefraction=0 --format=csv",
    "top --nodecount=0 --nodefraction=0 --format=csv --lines",
    "top --nodecount=0 --nodefraction=0 --format=csv --addresses",
    "top --nodecount=0 --nodefraction=0 --format=csv --files",
    "top --focus=a --format=csv",
    "groups --format=csv",
    "convert --to=folded",
    "convert --to=callgrind",
    "convert --to=cwp-inclusive",
    "convert --to=cwp-pairwise",
]


def callgrind_records(text):
    """Sorted and with names spelled out, since their order and numbers mean nothing."""
    # Modules, files and functions are each numbered apart, and callees as their callers are.
    spaces = {"ob": "ob", "fl": "fl", "fi": "fl", "fn": "fn"}
    numbered = r"(ob|fl|fi|fn)=(\(\d+\))"
    names = {(spaces[key], n): name for key, n, name in re.findall(numbered + " (.*)", text)}
    text = re.sub(numbered + ".*", lambda at: f"{at[1]}={names[spaces[at[1]], at[2]]}", text)
    blocks = [block.strip().split("\ncob=") for block in text.split("\n\n")]
    return "\n".join(sorted(f"{own} {call}" for own, *calls in blocks for call in ["", *calls]))


def assert_views_equal(folder, files, views=VIEWS):
    # Of one name, since some views show it.
    store, merged = folder / "stored/all", folder / "merged/all"
    merged.parent.mkdir()
    proflens("convert", *files, "--to=pprof", "-o", merged)
    fleet("add", store, *files[:1], "--recorded=2026-01-01")
    fleet("add", store, *files[1:], "--recorded=2026-01-01")
    for view in views:
        shown = [proflens(*view.split(), "all", cwd=path.parent).stdout for path in (store, merged)]
        if "callgrind" in view:
            shown = [callgrind_records(text) for text in shown]
        assert shown[0] == shown[1] and shown[0].count("\n") > 1, view
    return store, merged


def assert_sql_equals_top(store, merged):
    top = proflens("top", merged, "--nodecount=0", "--nodefraction=0", "--format=json")
    query = """SELECT function, coalesce(sum(self_count), 0), sum(inclusive_count)
        FROM inclusive_weights LEFT JOIN self_weights USING (function, file, dso) GROUP BY ALL"""
    expected = [(row["name"], row["flat"], row["cum"]) for row in json.loads(top.stdout)]
    assert sorted(sql(store, query)) == sorted(expected)


def test_folded_stacks(tmp_path):
    files = list(random_profiles(tmp_path, 8))
    assert_views_equal(
        tmp_path,
        files,
        [*VIEWS[:1], "convert --to=folded", "convert --to=speedscope", "flame", "tree"],
    )


def test_real_pprof_files(tmp_path):
    names = ("go-sample", "go-simple", "cppbench")
    store, merged = assert_views_equal(tmp_path, [corpus(f"pprof/{n}.pb.gz") for n in names])
    assert_sql_equals_top(store, merged)


def test_recordings_of_a_program_at_random_addresses(tmp_path):
    program = tmp_path / "calls"
    run(tool("gcc"), "-O0", "-g", "-pthread", PROGRAMS / "calls.c", "-o", program)
    files = [record(tmp_path / f"{n}.data", [program], ("-g",), "cpu-clock:u") for n in range(2)]
    store, _ = assert_views_equal(tmp_path, files, [*VIEWS, "top --sample-index=0 --format=csv"])
    program.unlink()
    assert " main" in proflens("top", store, "--comms=calls", "--cum").stdout


def test_views_by_function_read_no_addresses(tmp_path):
    store, file = tmp_path / "store", corpus("pprof/go-sample.pb.gz")
    fleet("add", store, file)
    (batches(store)[0] / "locations.parquet").unlink()
    for view in ("top --format=csv --filefunctions", "convert --to=folded"):
        assert proflens(*view.split(), store).stdout == proflens(*view.split(), file).stdout
    proflens("diff", store, file)
    proflens("cover", "--fleet", store, file)
    assert "locations.parquet" in proflens("top", store, "--lines", code=1).stderr


def test_unlike_units_are_refused_until_narrowed(tmp_path):
    store = tmp_path / "store"
    fleet("add", store, corpus("pprof/go-simple.pb.gz"), "--label=kind=cpu")
    fleet("add", store, write_folded(tmp_path / "a", {"f": 1}), "--label=kind=count")
    assert "cannot be added" in proflens("top", store, code=1).stderr
    assert "main.main" in proflens("top", store, "--where=kind=cpu").stdout
    assert len(sql(store, "SELECT DISTINCT unit FROM self_weights")) == 2


def test_heap_profiles_leave_the_cpu_views_alone(tmp_path):
    store = tmp_path / "store"
    cpu = pprof_file({"main;f": [2, 50]}, (("samples", "count"), ("cpu", "nanoseconds")))
    heap = pprof_file({"main;g": [3, 96]}, (("alloc_objects", "count"), ("alloc_space", "bytes")))
    threads = pprof_file({"main;wait": [7]}, (("goroutine", "count"),))
    fleet("add", store, saved(tmp_path, heap, "heap"))
    assert stored_stacks(store) == {"main;g": 96}
    fleet("add", store, saved(tmp_path, cpu, "cpu"), saved(tmp_path, threads, "threads"))
    for _ in range(2):
        assert stored_stacks(store) == {"main;f": 50}
        assert stored_stacks(store, "--sample-index=cpu") == {"main;f": 50}
        assert stored_stacks(store, "--sample-index=alloc_objects") == {"main;g": 3}
        assert stored_stacks(store, "--sample-index=goroutine") == {"main;wait": 7}
        fleet("compact", store)
    for view in ["top"], ["report"], ["flame"], ["diff", tmp_path / "cpu"]:
        assert "left out 2 of 3 profiles" in proflens(*view, store).stderr
    assert "alloc_space" in proflens("top", store, "--sample-index=aloc", code=1).stderr
    assert len(rows("list", store)) == 3


def test_threads_change_nothing(tmp_path):
    files = random_profiles(tmp_path, 30)
    outputs = set()
    for jobs in ("-j1", "-j5"):
        fleet("add", tmp_path / jobs, *files, jobs)
        outputs.add(proflens("convert", tmp_path / jobs, "--to=pprof", jobs, text=False).stdout)
    assert len(outputs) == 1


@pytest.fixture
def versions(tmp_path):
    files = {
        "1": write_folded(tmp_path / "1", {"main;f": 6000, "main;g": 4000}),
        "2": write_folded(tmp_path / "2", {"main;f": 9000, "main;h": 3000}, day=2),
    }
    for version, file in files.items():
        fleet("add", tmp_path / "store", file, f"--label=version={version}", "--label=service=web")
    fleet("add", tmp_path / "store", write_folded(tmp_path / "db", {"db": 5}), "--label=version=2")
    return tmp_path / "store", *files.values()


def test_diff_of_two_versions(versions):
    store, old, new = versions

    def diff(*arguments):
        return proflens("diff", *arguments, "--format=csv").stdout

    web, expected = "--where=service=web", diff(old, new)
    assert diff(store, web, "--before-where=version=1", "--after-where=version=2") == expected
    assert diff(store, web, "--before-until=2026-01-01", "--after-since=2026-01-02") == expected
    assert diff(store, web, "--where=version=1", "--after-where=version=2") == expected
    assert diff(store, new, "--where=version=1") == expected
    assert "--before-where" in proflens("diff", store, code=2).stderr


def test_cover_with_a_store_as_the_fleet(versions):
    store, old, new = versions
    from_store = proflens("cover", "--fleet", store, "--where=version=1", new, "--format=csv")
    assert from_store.stdout == proflens("cover", "--fleet", old, new, "--format=csv").stdout


def test_the_sql_tables_are_a_fleet_for_cover(tmp_path, versions):
    store, _, new = versions
    for view in ("inclusive_weights", "call_pairs"):
        (tmp_path / view).write_text(fleet("sql", store, f"FROM {view}", "--format=csv").stdout)
    flags = [new, "--weight=inclusive", "--format=csv"]
    tables = ["--fleet", tmp_path / "inclusive_weights", "--pairs", tmp_path / "call_pairs"]
    assert (
        proflens("cover", *tables, *flags).stdout
        == proflens("cover", "--fleet", store, *flags).stdout
    )


def test_choosing_is_refused_on_other_inputs(versions):
    store, old, new = versions
    for command in (
        ["top", old, "--where=version=1"],
        ["convert", "--to=folded", old, "--since=2026-01-01"],
        ["diff", store, new, "--after-until=2026-01-01"],
        ["cover", "--fleet", old, new, "--where=version=1"],
    ):
        assert "is not a store" in proflens(*command, code=2).stderr
