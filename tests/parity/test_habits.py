"""The less common flags and commands that people type for perf, beside perf."""

import os
import re

import pytest
from support import PROGRAMS, perf, proflens, record, run, tool
from support.perf_data import USER_MARKER, Event, PerfData
from support.programs import build_calls, code_segment, symbol_addresses
from support.report_text import assert_same_cells, assert_same_lines, assert_same_text, tables_of
from support.tables import as_json


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return build_calls(tmp_path_factory.mktemp("habits"), "-fno-plt")


@pytest.fixture(scope="module")
def real(calls):
    flags = ["-g", "-s", "--switch-events", "--sample-cpu", "-F", "500"]
    return record(calls.with_name("real.data"), [calls], flags, "cpu-clock:u")


@pytest.fixture(scope="module")
def made_up(calls):
    """Two events with samples, one without, and no two rows of one weight."""
    at, (offset, address, size) = symbol_addresses(calls), code_segment(calls)
    data = PerfData([Event("cycles"), Event("instructions"), Event("idle")])
    data.mmap(1, 10, address, size, str(calls), offset)
    data.comm(1, 10, 10, "server")
    data.comm(1, 10, 11, "worker")
    stacks = [
        "leaf even parse main",
        "leaf odd even render main",
        "even parse main",
        "odd main",
        "parse main",
    ]
    for number, stack in enumerate(stacks * 2):
        chain = [at[name] + 4 + 4 * (number > 4) for name in stack.split()]
        for event, period in enumerate([3**number, 3 ** (10 - number)]):
            time, tid = 10**9 + number * 10**8 + event, 10 + number % 2
            data.sample(time, 10, chain[0], [USER_MARKER, *chain], period, tid, event)
    return data.write(calls.with_name("made-up.data"))


@pytest.fixture(scope="module")
def cpp(calls):
    program = calls.with_name("inlined")
    flags = ["-O2", "-g", "-fno-omit-frame-pointer", "-no-pie"]
    source = """namespace ns {
        static inline __attribute__((always_inline)) int inner(volatile int& x) { return x; }
        __attribute__((noinline)) int outer(volatile int& x) { return inner(x) * 3; } }
        int main() { volatile int x = 0; return ns::outer(x); }"""
    run(tool("g++"), *flags, "-x", "c++", "-", "-o", program, input=source)
    at, (offset, address, size) = symbol_addresses(program), code_segment(program)
    data = PerfData()
    data.mmap(1, 10, address, size, str(program), offset)
    data.sample(
        2, 10, at["_ZN2ns5outerERVi"], [USER_MARKER, at["_ZN2ns5outerERVi"], at["main"] + 9]
    )
    return data.write(calls.with_name("cpp.data"))


@pytest.mark.parametrize(
    "flags",
    [
        "--ignore-callees ^even$ --no-children -g callee",
        "--no-skip-empty -g none",
        "--skip-empty -g none",
        "--group --group-sort-idx 1 --no-children -g none",
        "--sort time --ns --no-children -g none",
        "--sort srcline --full-source-path --no-children -g none",
    ],
)
def test_report(made_up, flags):
    words = "report", "--stdio", "-i", made_up, *flags.split()
    assert_same_text(*words, without=r"# Samples: 0 .*\n(#.*\n)*")


def test_symbol_filter(made_up):
    """perf filters only the first event's table."""
    words = "report", "--stdio", "-t", "|", "-g", "none", "--symbol-filter", "ar", "-i", made_up
    ours, theirs = (tables_of(tool(*words).stdout) for tool in (proflens, perf))
    assert ours[0] == theirs[0]
    assert {row[-1] for table in ours for row in table} == {"[.] parse"}


def test_events_without_samples(made_up):
    assert "'idle'" in proflens("report", "--no-skip-empty", made_up).stdout
    assert "'idle'" not in proflens("report", made_up).stdout


def test_keys(made_up):
    assert_same_cells(made_up, "--no-children", "-g", "none", "--sort", "symbol_size,dso_size,sym")
    flags = "--no-children", "--event", "cycles", made_up
    rows = as_json("report", "--sort", "symoff", *flags)
    assert [(row["symoff"], row["period"]) for row in rows[:3]] == [
        ("parse+0x8", 3**9),
        ("odd+0x8", 3**8),
        ("even+0x8", 3**7),
    ]
    assert [
        (row["tgid"], row["samples"]) for row in as_json("report", "--sort", "tgid", *flags)
    ] == [(10, 10)]
    assert re.search(r"100.00% +10:server", proflens("report", "--sort", "tgid", *flags).stdout)


def test_mangled_names(cpp):
    assert_same_text(
        "report",
        "--stdio",
        "--no-demangle",
        "-g",
        "none",
        "--sort",
        "sym",
        "--no-children",
        "-i",
        cpp,
    )
    assert_same_lines("script", "--no-demangle", "-F", "ip,sym", "-i", cpp)
    assert proflens("annotate", "--no-demangle", cpp).stdout.startswith("_ZN2ns5outerERVi\n")
    assert proflens("annotate", "--no-demangle", "--demangle", cpp).stdout.startswith("ns::outer\n")


@pytest.mark.parametrize("command", ["report", "script"])
def test_inlined_calls_in_frame_pointer_stacks(cpp, command):
    assert re.search(r"inner\S* \(inlined\)", proflens(command, "--inline", cpp).stdout)
    assert "inner" not in proflens(command, cpp).stdout


def test_counts_of_threads(real):
    def counts(tool):
        text = tool("report", "-T", "--stdio", "-g", "none", "-i", real).stdout
        heading, *rows = text[re.search(r"# +PID +TID", text).start() :].splitlines()
        return heading, sorted(rows)

    assert counts(proflens) == counts(perf)


def test_topology(real):
    for command in "report", "script":
        ours, theirs = (
            tool(command, "--header-only", "-I", "-i", real).stdout for tool in (proflens, perf)
        )
        assert "sibling threads" in ours
        assert ours.splitlines() == [
            line
            for line in theirs.splitlines()
            if not line.startswith("# bpf_") and not line.startswith("# btf")
        ]


@pytest.mark.parametrize(
    "flags",
    [
        "--show-task-events -G",
        "--show-mmap-events -F comm,pid,tid,cpu,time",
        "--show-switch-events --show-lost-events -G",
        "--show-task-events --show-mmap-events --show-namespace-events --show-cgroup-events",
        "--reltime --ns",
        "--deltatime",
        "--stop-bt parse,render",
        "-c helper-thread",
        "--dsos calls",
        "--symbols leaf,odd",
        f"-C 0-{os.cpu_count() - 1}",
        "-F +srcline -G --dsos calls -S leaf,odd,even",
        "-F +srcline --full-source-path -G --dsos calls -S leaf",
        "-F sw:comm,time",
        "-F -period -F -event",
    ],
)
def test_script(real, flags):
    assert_same_lines("script", "-i", real, *flags.split())


def test_script_has_the_lines_of_callers(made_up):
    text = proflens("script", "-F", "ip,sym,dsoff,srcline", made_up).stdout
    assert re.match(
        r"\n\t +(\w+) leaf \(\S+/calls\+0x\1\)\n  calls.c:\d+\n\t +\w+ even .*\n  calls.c:", text
    )


def test_rarer_records(tmp_path):
    data = PerfData()
    data.comm(1, 7, 7, "app")
    data.add_timed(2, data.words(100, 42), 2000, 7, 7)
    data.add_timed(15, data.pack("ii", 8, 9), 3000, 7, 7, 3 << 13)
    data.add_timed(15, data.pack("ii", 8, 9), 4000, 7, 7, 0)
    data.add_timed(16, data.pack("ii", 7, 7) + data.words(7, *range(14)), 5000, 7, 7)
    data.add_timed(19, data.words(5) + b"/web\0\0\0\0", 6000, 7, 7)
    data.add_timed(17, data.pack("QIHH", 2**64 - 4096, 90, 1, 0) + b"bpf_x\0\0\0", 7000, 7, 7)
    data.add_timed(18, data.pack("HHI8x", 1, 0, 33), 8000, 7, 7)
    data.sample(9000, 7, 0x1000)
    kinds = "lost", "switch", "namespace", "cgroup", "bpf"
    words = "script", "-F", "comm,tid,time", "-i"
    assert_same_lines(
        *words, data.write(tmp_path / "a"), *(f"--show-{kind}-events" for kind in kinds)
    )
    data.round()
    data.add_timed(20, data.pack("QHH4x", 0xABC, 2, 2), 10_000, 7, 7)
    text = proflens(
        *words, data.write(tmp_path / "a"), "--show-round-events", "--show-text-poke-events"
    ).stdout
    assert re.fullmatch(
        r".*9: \nPERF_RECORD_FINISHED_ROUND\n.*TEXT_POKE abc old len 2 new len 2\n", text
    )


@pytest.mark.parametrize("words", ["evlist", "evlist -F", "evlist -v", "evlist -g", "buildid-list"])
def test_lists(real, words):
    assert_same_lines(*words.split(), "-i", real)


def test_more_lists(calls, real):
    group = record(
        calls.with_name("group.data"), ["true"], [], "{cpu-clock:u,task-clock:u},page-faults:u"
    )
    assert_same_lines("evlist", "-g", "-i", group)
    assert_same_lines("buildid-list", "-i", calls)
    ours, theirs = (tool("buildid-list", "-H", "-i", real).stdout for tool in (proflens, perf))
    assert sorted(ours.splitlines()) == sorted(theirs.splitlines())


def test_annotate(made_up):
    def text(*flags):
        return proflens("annotate", "--stdio", "-i", made_up, *flags).stdout

    def shares(*flags):
        return [
            float(share)
            for share in re.findall(r"(?m)^ +([\d.]+)% +\d", text("leaf", "--no-source", *flags))
        ]

    assert text("--stdio2", "-n", "-l", "-d", "calls", "leaf") == text("leaf")
    leaf, total = [1 + 3, 3**5 + 3**6], sum(3**number for number in range(10))
    assert shares() == pytest.approx([100 * part / sum(leaf) for part in leaf], abs=0.01)
    assert shares("--percent-type", "global-period") == pytest.approx(
        [100 * part / total for part in leaf], abs=0.01
    )
    assert shares("--percent-type", "local-hits") == [50, 50]
    assert shares("--percent-type", "global-hits") == [20, 20]
    assert f" {leaf[1]} " in text("leaf", "--show-total-period")
    assert f"{PROGRAMS}/calls.c:" in text("-P", "leaf")
    assert re.findall(r"(?m)^(\w+)\n  in ", text("--percent-limit", "10")) == ["parse", "odd"]


CONFIG = """
# a comment
[report]
    children = false  ; and another
    sort_order = "sym,comm"
    percent-limit = 2
[call-graph] order = caller
    print-type = fractal
    record-mode = dwarf
[colors]
    top = red, default
"""


def test_perfconfig(made_up, tmp_path, monkeypatch):
    (tmp_path / ".perfconfig").write_text(CONFIG)
    plain = proflens("report", made_up).stdout
    expected = proflens(
        "report", made_up, *"--no-children -s sym,comm --percent-limit 2 -g fractal,caller".split()
    ).stdout
    monkeypatch.delenv("PERF_CONFIG")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert proflens("report", made_up).stdout != plain
    assert_same_cells(made_up, "-g", "none")
    assert re.findall(r"--[\d.]+%--\w+", proflens("report", made_up).stdout) == re.findall(
        r"--[\d.]+%--\w+", expected
    )
    flags = "--children -s comm,dso,sym --percent-limit 0 -g graph,0.5"
    assert proflens("report", made_up, *flags.split()).stdout == plain
    (tmp_path / ".perfconfig").write_text("[report]\nchildren = perhaps\n")
    assert ".perfconfig: line 2: report.children" in proflens("report", made_up, code=1).stderr


def test_other_commands_are_left_to_perf():
    ours = set(re.findall(r"(?m)^  ([a-z\d-]+)  ", proflens("--help").stdout)) | {"help", "version"}
    for name in set(perf("--list-cmds").stdout.split()) - ours:
        assert re.fullmatch(
            f".*perf does that.*perf {name}`\n", proflens(name, "-a", code=2).stderr
        )
    for name in "mem", "c2c":  # the backslash gets past an alias
        assert f"`\\perf {name} record`" in proflens(name, "record", "true", code=2).stderr


def test_the_browser(made_up):
    assert "tui needs a terminal" in proflens("report", "--tui", "-i", made_up, code=2).stderr
