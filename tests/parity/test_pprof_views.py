"""`top` and `tree` against `go tool pprof`, line by line."""

import json
import re
from collections import Counter

import pytest
from support import PROGRAMS, corpus, proflens, run, tool
from support.go_pprof import pprof

ALL_ROWS = ["--nodefraction=0", "--nodecount=0"]


def assert_same(view, path, *flags):
    # We escape the tab in kernel modules' names, like any control character.
    expected = pprof(f"-{view}", *flags, path).replace("\t[", "\\x09[").splitlines()
    # That is Parca's word for no build id, and we read it so.
    expected = [line for line in expected if line != "Build ID: unknown"]
    assert proflens(view, path, *flags).stdout.splitlines() == expected
    return expected


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")
    source = PROGRAMS / "labelled/main.go"
    run(tool("go"), "build", "-o", folder / "labelled", source, cwd=folder, timeout=600)
    run(folder / "labelled", folder / "cpu", folder / "heap")
    return folder


@pytest.mark.parametrize("view", ["top", "tree"])
@pytest.mark.parametrize(
    "name",
    "cppbench go-heap go-labels go-sample go-simple go-stripped go-threads node-jit".split(),
)
def test_default_views(view, name):
    assert_same(view, corpus(f"pprof/{name}.pb.gz"))


@pytest.mark.parametrize("view", ["top", "tree"])
@pytest.mark.parametrize(
    "flags",
    [
        "--cum --nodecount=25",
        "--nodefraction=0.05 --edgefraction=0.02",
        "--lines --nodefraction=0 --nodecount=0",
        "--addresses",
        "--filefunctions --noinlines",
        "--focus=mallocgc --ignore=growslice",
        "--hide=^runtime\\. --cum",
        "--show=parquet|frostdb --focus=row\\.go",
    ],
)
def test_options(view, flags):
    assert len(assert_same(view, corpus("pprof/go-threads.pb.gz"), *flags.split())) > 12


@pytest.mark.parametrize(
    "flags",
    [
        "--sample_index=alloc_objects",
        "--sample_index=3",
        "--tagfocus=bytes=1kb:64kb",
        "--tagfocus=:512b",
        "--tagignore=4kb:",
    ],
)
def test_heap_sample_types_and_ranges(flags):
    assert len(assert_same("top", corpus("pprof/go-heap.pb.gz"), flags)) > 12


@pytest.mark.parametrize("flags", ["--addresses", "--files", "--lines", "--hide=libc-"])
def test_frames_without_names(flags):
    assert_same("tree", corpus("pprof/cppbench.pb.gz"), flags)


@pytest.mark.parametrize(
    "view, name, flags",
    [
        ("top", "cpu", ""),
        ("tree", "cpu", ""),
        ("tree", "cpu", "--lines --cum"),
        ("top", "cpu", "--addresses"),
        ("top", "cpu", "--tagfocus=tenant=blue"),
        ("top", "cpu", "--tagignore=tenant:r.d"),
        ("top", "cpu", "--tagfocus=tenant=green,red"),
        ("tree", "cpu", "--hide=bounce|slices"),
        ("tree", "heap", "--sample_index=alloc_space"),
    ],
)
def test_fresh_go_profiles(fresh, view, name, flags):
    assert any("main.descend" in line for line in assert_same(view, fresh / name, *flags.split()))


@pytest.mark.parametrize("view", ["top", "tree"])
@pytest.mark.parametrize("name", ["go-labels", "go-heap"])
def test_files(view, name):
    assert_same(view, corpus(f"pprof/{name}.pb.gz"), "--files")


def test_a_file_is_one_row(fresh):
    """pprof repeats a file for each function in it when the profile has start lines."""
    flags = ["--files", "--sample_index=samples", *ALL_ROWS]
    expected = Counter()
    for flat, file in re.findall(
        r"^ +(\d+) +\S+% +\S+% +\d+ +\S+%  (\S+)", pprof("-top", *flags, fresh / "cpu"), re.M
    ):
        expected[file] += int(flat)
    rows = json.loads(proflens("top", fresh / "cpu", "--format=json", *flags).stdout)
    assert len(expected) > 2
    assert sorted((row["name"], row["flat"]) for row in rows) == sorted(expected.items())


def graph_of(dot):
    """The nodes' tooltips, and the edges' with whether they are dotted."""
    tooltips = re.findall(r'^N\d+ (->)?.*?\btooltip="(.*?) \(([^(]*?)\)"(.*)', dot, re.MULTILINE)
    return sorted((name, weight, "dotted" in rest) for _, name, weight, rest in tooltips)


# Without labels, which pprof draws and counts as nodes.
@pytest.mark.parametrize("name", ["go-sample", "go-simple", "node-jit"])
@pytest.mark.parametrize("flags", ["--nodecount=80", "--nodecount=15 --edgefraction=0.02"])
def test_the_graph(name, flags):
    path = corpus(f"pprof/{name}.pb.gz")
    expected = graph_of(pprof("-dot", *flags.split(), path))
    assert (
        len(expected) > 5 and graph_of(proflens("graph", *flags.split(), path).stdout) == expected
    )
