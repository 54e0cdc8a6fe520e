"""perf 6.12 agrees with us, but for the differences that docs/differences.md lists."""

import re

import pytest
from support import perf, proflens, record
from support.branches import build_branchy, recorded_branches
from support.memory import recorded_accesses
from support.programs import build_calls
from support.report_text import assert_same_cells
from support.tracepoints import recorded_tracepoints, write_kallsyms

NEWER = "perf-6.12"
FRAME_ADDRESS = r"(?m)^\t *[0-9a-f]+"
SPECULATION = r"(?<=/)/-(?= )"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("newer")
    program, flags = build_branchy(folder, "gcc"), ["-g", "--switch-events", "-F", "500"]
    calls = build_calls(folder, "-fno-plt")
    return {
        "CALLS": record(folder / "calls.data", [calls], flags, "cpu-clock:u"),
        "BRANCHES": recorded_branches(program).write(folder / "branches.data"),
        "MEMORY": recorded_accesses(program, 200).write(folder / "memory.data"),
        "TRACE": recorded_tracepoints(40).write(folder / "trace.data"),
        "KALLSYMS": write_kallsyms(folder / "kallsyms"),
    }


@pytest.mark.parametrize(
    "line",
    [
        "CALLS -n -g none --no-children --dsos calls --sort dso,sym",
        "BRANCHES -n",
        "BRANCHES -n --sort srcline_from,srcline_to",
        "MEMORY --mem-mode -n --sort mem,snoop,tlb,locked",
        "TRACE -n --kallsyms KALLSYMS",
    ],
)
def test_report(files, line):
    assert_same_cells(*(files.get(word, word) for word in line.split()), program=NEWER)


@pytest.mark.parametrize(
    "line, difference",
    [
        ("script -i CALLS --dsos calls -F comm,tid,time,ip,sym --max-stack 2", FRAME_ADDRESS),
        ("script -i CALLS -F comm,tid,time --show-task-events --show-switch-events", ""),
        ("script -i BRANCHES -F brstack", SPECULATION),
        ("script -i MEMORY", ""),
        ("script -i TRACE --kallsyms KALLSYMS", ""),
        ("report -i CALLS --stats", ""),
        ("report -i CALLS --header-only", r"# event : .*"),
    ],
)
def test_words(files, line, difference):
    words = [files.get(word, word) for word in line.split()]
    texts = proflens(*words).stdout, perf(*words, program=NEWER).stdout
    ours, theirs = (re.sub(difference, "", text).split() for text in texts)
    assert len(theirs) > 20
    assert ours == theirs
