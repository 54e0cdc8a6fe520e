"""`script` prints what `perf script` prints, and unwinds at least as far."""

import sys

import pytest
from support import corpus, perf, proflens, record, tool
from support.perf_data import HARDWARE_INDEX, KERNEL, KERNEL_MARKER, USER_MARKER, Event, PerfData
from support.programs import build_calls, code_segment, symbol_addresses
from support.stacks import STACK_FIELDS, build_chains, parse_stacks, record_quickly, stacks_of

CALL_STACK = 1 << 11


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    # Without a PLT, whose stubs perf 6.1 takes for part of _init.
    return build_calls(tmp_path_factory.mktemp("script"), "-fno-plt")


@pytest.fixture(scope="module")
def with_chains(calls):
    return record_quickly(calls, "-g", "-F", "500", name="chains.data")


@pytest.fixture(scope="module")
def two_events(calls):
    flags = ["--sample-cpu", "-F", "500"]
    return record_quickly(calls, *flags, name="two.data", event="cpu-clock:u,task-clock:uH")


def assert_as_perf(recording, *flags):
    expected = perf("script", "-f", "-i", recording, *flags).stdout
    assert expected
    assert proflens("script", "-i", recording, *flags).stdout.split("\n") == expected.split("\n")


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-F comm,pid,tid,time,period,event,ip,sym,symoff,dso",
        "-F comm,time",
        "-F comm,tid,event,ip,sym,dso,trace",
        "-F pid,ip",
        "-F ip,dso",
        "-F tid,sym",
        "-F +pid",
        "-F -period",
        "--fields=-ip",
        "--ns",
        "-G",
        "--max-stack 2",
    ],
)
def test_fields(with_chains, two_events, flags):
    assert_as_perf(with_chains, *flags.split())
    assert_as_perf(two_events, *flags.split())


def test_header(with_chains):
    header = proflens("report", "--header-only", with_chains).stdout
    samples = proflens("script", with_chains).stdout
    assert proflens("script", "-f", "--header", with_chains).stdout == header + samples


def test_cpu_field(with_chains, two_events):
    assert_as_perf(two_events, "-F", "cpu,event")
    assert "--sample-cpu" in proflens("script", "-F", "cpu", with_chains, code=1).stderr


@pytest.mark.parametrize(
    "name", ["callgraph-3.8", "forkexit-3.8", "i686-3.4", "lost-samples-4.4", "pipe-zstd-arm64-6.5"]
)
def test_order_and_names_in_the_corpus(name):
    assert_as_perf(corpus(f"perf/{name}.data"), "-F", "comm,pid,tid,time,period,event", "--ns")


@pytest.mark.parametrize(
    "fields, cause",
    [("comm,perod", "did you mean period"), ("comm,+pid", "either"), ("ip,symoff", "needs sym")],
)
def test_bad_fields(fields, cause):
    assert cause in proflens("script", "-F", fields, code=2).stderr


def test_sums_are_refused(tmp_path):
    (tmp_path / "stacks.folded").write_text("main;work 3\n")
    assert "no single samples" in proflens("script", tmp_path / "stacks.folded", code=1).stderr


@pytest.mark.parametrize("branch_type", [CALL_STACK, CALL_STACK | HARDWARE_INDEX])
def test_last_branch_records(tmp_path, branch_type):
    program = build_chains(tmp_path, "gcc", "-no-pie")
    at = symbol_addresses(program)
    fields = "IP TID TIME CALLCHAIN PERIOD BRANCH_STACK IDENTIFIER"
    data = PerfData([Event(fields=fields, branch_type=branch_type)])
    offset, address, size = code_segment(program)
    data.comm(1, 1, 1, "chains")
    data.mmap(1, 1, address, size, program, offset)
    index = [0] if branch_type & HARDWARE_INDEX else []
    calls = [at["handler"] + 4, at["spin"], 0, at["main"] + 8, at["handler"], 0]
    branches = data.words(2, *index, *calls)
    ip, astray, kernel = at["spin"] + 3, at["faults"], 2**64 - 2**20
    data.sample(2, 1, ip, [USER_MARKER, ip, astray], BRANCH_STACK=branches)
    chain = [KERNEL_MARKER, kernel, kernel + 8, USER_MARKER, ip, astray]
    data.sample(3, 1, kernel, chain, mode=KERNEL, BRANCH_STACK=branches)
    recording = data.write(tmp_path / "lbr.data")

    assert [[frame.name for frame in stack] for stack in stacks_of(recording)[0]] == [
        ["spin", "handler", "main"],
        ["[unknown]", "[unknown]", "spin", "handler", "main"],
    ]
    assert_as_perf(recording, "-F", "tid,ip,sym")
    assert "main;handler;spin 1" in proflens("convert", "--to", "folded", recording).stdout


@pytest.mark.parametrize(
    "command",
    [
        [
            sys.executable,
            "-c",
            "import json, re; [json.dumps(list(range(999))) for _ in range(2000)]",
        ],
        ["bash", "-c", "for n in $(seq 15); do seq 20000 | sort -r | gzip; done >/dev/null"],
    ],
    ids=["python", "pipeline"],
)
def test_real_recordings_have_perfs_frames(tmp_path, command):
    flags = ["--call-graph", "dwarf", "-m", "4M"]
    recording = record(tmp_path / "perf.data", [tool(command[0]), *command[1:]], flags, text=False)
    theirs = parse_stacks(perf("script", *STACK_FIELDS, "-i", recording).stdout)
    ours, _ = stacks_of(recording)
    assert len(ours) == len(theirs) > 200

    worse = [(mine, perfs) for mine, perfs in zip(ours, theirs) if not has_all_of(mine, perfs)]
    assert len(worse) <= len(ours) // 1000, worse[:3]


def has_all_of(mine, perfs):
    """Where perf loses its way it skips frames, and often ends at an address that is not code."""
    expected = [frame.address for frame in perfs if frame.file != "[unknown]"]
    if len(mine) > len(expected) > 1:
        expected.pop()
    # perf steps back from the signal trampoline too, as if a call came before it.
    addresses = (frame.address - (frame.name == "__restore_rt") for frame in mine)
    return all(address in addresses for address in expected)
