"""Readers and writers against go tool pprof, go build, perf script and callgrind_annotate."""

import collections
import re

import pytest
from support import PROGRAMS, corpus, perf, proflens, record, run, tool
from support.formats import (
    annotate_rows,
    callgrind_rows,
    folded,
    message,
    pprof_file,
    saved,
    top_rows,
)
from support.go_pprof import pprof

EXACT = ["-nodefraction=0", "-unit=ns"]


def pprof_rows(*arguments):
    text = pprof("-top", *arguments)
    rows = re.findall(
        r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*?)(?: \(\S*inline\))?$", text, re.M
    )
    assert rows
    return {name: (int(flat), int(cum)) for flat, cum, name in rows}


def to_pprof(output, *inputs):
    proflens("convert", *inputs, "--to", "pprof", "-o", output)
    return output


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("formats") / "nested_calls"
    run(tool("cc"), "-O0", "-g", "-no-pie", "-o", path, PROGRAMS / "nested_calls.c")
    return path


@pytest.fixture(scope="module")
def recording(program):
    return record(program.parent / "perf.data", [program, 20_000_000], ["-g", "--sample-cpu"])


@pytest.mark.parametrize(
    "name", ["cppbench.gperftools", "java.gperftools", "go-labels.pb.gz", "go-sample.pb.gz"]
)
def test_reading_equals_pprof(name):
    path = corpus(f"pprof/{name}")
    assert top_rows(path, "--addresses") == pprof_rows(*EXACT, "-addresses", path)


@pytest.mark.parametrize("name", ["go-heap", "go-threads", "go-stripped", "node-jit", "cppbench"])
def test_pprof_sees_no_difference_in_a_copy(tmp_path, name):
    source = corpus(f"pprof/{name}.pb.gz")
    copy = to_pprof(tmp_path / "copy", source)
    for view in ["-top", "-addresses", "-nodefraction=0"], ["-top", "-sample_index=0"], ["-tags"]:
        assert pprof(*view, copy) == pprof(*view, source).replace("Build ID: unknown\n", "")


def test_merging_equals_pprof(tmp_path):
    inputs = [corpus(f"pprof/go-{name}.pb.gz") for name in ("sample", "simple", "labels", "sample")]
    merged = to_pprof(tmp_path / "merged", *inputs)
    assert pprof_rows(*EXACT, "-lines", merged) == pprof_rows(*EXACT, "-lines", *inputs)
    assert pprof("-tags", merged) == pprof("-tags", *inputs)


def test_dropped_frames_equal_pprof(tmp_path):
    samples = {"a;new;x": [1], "a;b+new(int)+y;x": [2], "a;newer;x": [4], "new;a;new": [8]}
    path = saved(tmp_path, pprof_file(samples, drop="new.*", keep="newer"))
    assert top_rows(path) == pprof_rows(*EXACT, path)


def test_go_inlines_by_our_profile(tmp_path):
    source = PROGRAMS / "pgo/main.go"
    run(tool("go"), "build", "-o", tmp_path / "app", source, timeout=600)
    fresh = saved(tmp_path, run(tmp_path / "app", text=False).stdout)
    assert top_rows(fresh, "--lines") == pprof_rows(*EXACT, "-lines", fresh)
    merged = to_pprof(tmp_path / "merged.pgo", fresh, fresh)
    assert "blue" in pprof("-tags", merged)

    # The two steps of `go build -pgo`, for one package: it would compile the runtime again too.
    def compiler_notes(*flags):
        gcflags = " ".join(["-gcflags=-m", *flags])
        return run(tool("go"), "build", gcflags, "-o", tmp_path / "app", source).stderr

    run(tool("go"), "tool", "preprofile", "-i", merged, "-o", tmp_path / "edges", timeout=600)
    assert "inlining call to mix" in compiler_notes(f"-pgoprofile={tmp_path}/edges")
    assert "inlining call to mix" not in compiler_notes()


def test_an_unsymbolized_profile_gets_names_before_frames_are_dropped(tmp_path, program):
    symbols = {x.split()[-1]: x.split()[0] for x in run(tool("nm"), program).stdout.splitlines()}
    addresses = [int(symbols[name], 16) + 1 for name in ("leaf", "heavy", "main")]

    def profile(path):
        fields = [
            (1, message((1, 1), (2, 1))),
            (2, message((1, [1, 2, 3]), (2, [5]))),
            (3, message((1, 1), (2, 0x400000), (3, 0x500000), (5, 2))),
            *[(4, message((1, i + 1), (2, 1), (3, x))) for i, x in enumerate(addresses)],
            (7, 3),
        ]
        return saved(tmp_path, message(*fields, *[(6, x) for x in ("", "n", path, "leaf")]))

    assert folded(profile(str(program))) == {"main;heavy": 5}
    assert folded(profile(""), "--binary", program) == {"main;heavy": 5}


def test_a_recording_opens_in_pprof(tmp_path, program, recording):
    converted = to_pprof(tmp_path / "out", recording, "--split", "tid")
    periods = [int(x) for x in perf("script", "-i", recording, "-F", "period").stdout.split()]
    rows = pprof_rows(*EXACT, converted)
    assert sum(flat for flat, _ in rows.values()) == sum(periods)
    assert rows["leaf"][1] >= rows["step"][0] > 0
    assert f"of {len(periods)} total" in pprof("-top", "-sample_index=samples", converted)
    build_id = re.search(r"Build ID: (\w+)", run(tool("readelf"), "-n", program).stdout)[1]
    raw = pprof("-raw", converted)
    assert build_id in raw and "nested_calls.c:" in raw and "comm:[nested_calls]" in raw
    assert "File: nested_calls" in pprof("-top", converted)


LAYOUTS = [
    "-trace",
    "+pid,+symoff,+misc",
    "ip,sym",
    "ip,sym,dso",
    "period,ip,sym",
    "comm,ip,sym,dso",
    "comm,tid,period,ip,sym",
    "comm,pid,tid,period,ip,sym,dso",
    "tid,cpu,period,event,ip,sym",
    "time,period,ip,sym,symoff",
    "comm,event,ip,sym,dso",
    "comm,tid,time,period,event,ip,sym,dso,srcline",
]


@pytest.mark.parametrize("chains", [True, False])
@pytest.mark.parametrize("fields", LAYOUTS)
def test_script_text_gives_the_stacks_of_its_recording(tmp_path, recording, fields, chains):
    def in_program(stacks, depth):
        weights = collections.Counter()
        for stack, weight in stacks.items():
            names = [x if x in ("main", "light", "heavy", "leaf") else "" for x in stack.split(";")]
            weights[tuple(names[-depth:])] += weight
        return weights

    flags = ["--no-inline", "-F", fields] + ([] if chains else ["-G"])
    text = saved(tmp_path, perf("script", "-i", recording, *flags).stdout)
    measure = ["--sample-index", "period" if "period" in fields or fields[0] in "+-" else "samples"]
    depth = 3 if chains else 1
    assert in_program(folded(text), depth) == in_program(folded(recording, *measure), depth)


def annotate(path, *flags):
    flags = ["--threshold=100", "--auto=no", "--show-percs=no", *flags]
    result = run(tool("callgrind_annotate"), *flags, path, cwd=path.parent)  # it shortens paths
    assert result.stderr == ""
    return result.stdout


@pytest.mark.parametrize(
    "flags", [[], ["--dump-instr=yes", "--collect-jumps=yes", "--cache-sim=yes"]]
)
def test_reading_equals_callgrind_annotate(tmp_path, program, flags):
    path = tmp_path / "callgrind.out"
    run(tool("valgrind"), "--tool=callgrind", f"--callgrind-out-file={path}", *flags, program, 1000)
    event = "Dr" if flags else "Ir"
    rows = callgrind_rows(path, "--event", event)
    shown = f"--show={event}", f"--sort={event}"
    assert {k: flat for k, (flat, _) in rows.items() if flat} == annotate_rows(
        annotate(path, *shown)
    )
    inclusive = annotate_rows(annotate(path, *shown, "--inclusive=yes"))
    for name in "main", "heavy", "leaf":
        assert rows[name][1] == inclusive[name]


def test_callgrind_annotate_reads_our_file(tmp_path):
    source, path = corpus("pprof/go-sample.pb.gz"), tmp_path / "out"
    proflens("convert", source, "--to", "callgrind", "-o", path)
    rows = pprof_rows(*EXACT, source)
    assert annotate_rows(annotate(path)) == {k: flat for k, (flat, _) in rows.items() if flat}
    inclusive = annotate_rows(annotate(path, "--inclusive=yes"))
    assert inclusive == {name: cum for name, (_, cum) in rows.items()}
