"""Profiles for compilers beside llvm-profgen and perf2bolt, and in the tools that read them."""

import re
from collections import Counter

import pytest
from support import PROGRAMS, perf, proflens, run, tool
from support.branches import PID, build_branchy, executed, recorded_branches
from support.fleet import needs_fleet
from support.perf_data import USER_MARKER, Event, PerfData
from support.programs import build_id, code_segment, symbol_addresses

RAN = {"main", "often", "seldom", "choose"}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_branchy(tmp_path_factory.mktemp("compilers"))


@pytest.fixture(scope="module")
def branches(program):
    return recorded_branches(program).write(program.with_name("branches.data"))


def plain_recording(program, base=0):
    """A sample at every seventh instruction that ran."""
    data, (offset, address, size) = PerfData([Event("cycles", "IP TID TIME PERIOD")]), code_segment(
        program
    )
    data.comm(1, PID, PID, program.name)
    data.mmap(1, PID, base + address, size, str(program), offset, build_id(program))
    for time, at in enumerate(executed(program)[::7], 2):
        data.sample(time, PID, base + at, period=1000)
    return data


@pytest.fixture(scope="module")
def plain(program):
    return plain_recording(program).write(program.with_name("plain.data"))


def converted(kind, *words, folder):
    proflens("convert", "--to", kind, "-o", folder / kind, *words)
    return folder / kind


@pytest.mark.parametrize(
    "flags", [[], ["-O3", "-mllvm", "-enable-fs-discriminator"], ["-O1", "-x", "c++"]]
)
def test_llvm_sample_is_llvm_profgens(tmp_path, flags):
    program = build_branchy(tmp_path, "clang-19", *flags)
    recording = recorded_branches(program).write(tmp_path / "perf.data")
    script = perf("script", "-F", "ip,brstack", "--show-mmap-events", "-i", recording).stdout
    (tmp_path / "script").write_text(script)
    files = (
        "--binary",
        program,
        "--perfscript",
        tmp_path / "script",
        "--output",
        tmp_path / "theirs",
    )
    run(tool("llvm-profgen-19"), "--format=text", *files)
    expected = (tmp_path / "theirs").read_text()
    assert re.search(r"(?m)^  \d+\.\d+: \w*rotate\w*:[1-9]", expected)
    assert proflens("convert", "--to", "llvm-sample", recording).stdout == expected


@pytest.mark.parametrize("recording", ["branches", "plain"])
def test_clang_takes_it(request, tmp_path, recording):
    profile = converted("llvm-sample", request.getfixturevalue(recording), folder=tmp_path)
    shown = run(tool("llvm-profdata-19"), "show", "--sample", profile).stdout
    assert set(re.findall(r"Function: (\w+):", shown)) == RAN
    flags = [
        "-O2",
        "-g",
        "-fdebug-info-for-profiling",
        "-Werror",
        f"-fprofile-sample-use={profile}",
    ]
    code = run(
        tool("clang-19"), *flags, "-S", "-emit-llvm", "-o", "-", PROGRAMS / "branchy.c"
    ).stdout
    counts = dict(re.findall(r'(!\d+) = !{!"function_entry_count", i64 (-?\d+)', code))
    entries = {
        name: int(counts[id]) for name, id in re.findall(r"define .*@(\w+)\(.*!prof (!\d+)", code)
    }
    assert entries["often"] > entries["seldom"] > 0 >= entries["never"]
    assert "branch_weights" in code


def test_plain_samples_follow_what_ran(program, plain):
    """A block's count is 16 times its samples to an instruction, and every seventh was sampled."""
    text = proflens("convert", "--to", "llvm-sample", plain).stdout
    ran, at = Counter(executed(program)), symbol_addresses(program)
    calls = sum(map(int, re.findall(r"(?m)^ .* choose:(\d+)$", text)))
    assert calls == int(re.search(r"(?m)^choose:\d+:(\d+)", text)[1])
    assert calls * 7 / 16 == pytest.approx(ran[at["choose"]], rel=0.5)
    assert re.search(r"(?m)^ \d+(\.\d+)?: mix:[1-9]", text)


def test_inputs_add_up_wherever_they_were_loaded(program, branches, plain, tmp_path):
    moved = plain_recording(program, base=0x5500_0000_0000).write(tmp_path / "moved.data")
    once, twice = (
        proflens("convert", "--to", "bolt", *files).stdout for files in ([plain], [plain, moved])
    )
    assert twice == re.sub(r"(?m)\d+$", lambda count: str(2 * int(count[0])), once)
    assert "cannot be added" in proflens("convert", "--to", "bolt", plain, branches, code=1).stderr


@needs_fleet
@pytest.mark.parametrize("kind", ["llvm-sample", "bolt", "symbol-order"])
def test_from_a_store(program, plain, tmp_path, kind):
    moved = plain_recording(program, base=0x5500_0000_0000).write(tmp_path / "moved.data")
    proflens("fleet", "add", tmp_path / "store", plain, moved)
    expected = proflens("convert", "--to", kind, plain, moved).stdout
    assert (
        proflens("convert", "--to", kind, tmp_path / "store", "--binary", program).stdout
        == expected
    )


def fdata_counts(text):
    counts = Counter()
    for cells in map(str.split, text.splitlines()):
        counts[tuple(cells[:6]), "taken"] += int(cells[7])
        counts[tuple(cells[:6]), "mispredicted"] += int(cells[6])
    return +counts


def test_bolt_is_perf2bolts(program, branches, plain, tmp_path):
    def theirs(recording, *flags):
        run(
            tool("/usr/lib/llvm-19/bin/perf2bolt"),
            program,
            "-p",
            recording,
            "-o",
            tmp_path / "theirs",
            "--ignore-build-id",
            *flags,
        )
        return (tmp_path / "theirs").read_text()

    assert fdata_counts(proflens("convert", "--to", "bolt", branches).stdout) == fdata_counts(
        theirs(branches)
    )
    ours = proflens("convert", "--to", "bolt", plain).stdout
    assert sorted(ours.splitlines()[1:]) == sorted(theirs(plain, "-nl").splitlines()[1:])
    assert "1 seldom/1 " in ours


@pytest.mark.parametrize("recording", ["branches", "plain"])
def test_llvm_bolt_takes_it(request, program, tmp_path, recording):
    profile = converted("bolt", request.getfixturevalue(recording), folder=tmp_path)
    flags = "-data", profile, "-reorder-blocks=ext-tsp", "-o", tmp_path / "bolted"
    result = run(tool("llvm-bolt-19"), program, *flags)
    assert re.search(
        rf"{len(RAN)} out of \d+ functions .* non-empty execution profile", result.stdout
    )
    assert "invalid" not in result.stdout + result.stderr
    run(tmp_path / "bolted")


@pytest.mark.parametrize("recording", ["branches", "plain"])
def test_lld_takes_the_order(request, tmp_path, recording):
    order = converted("symbol-order", request.getfixturevalue(recording), folder=tmp_path)
    names = order.read_text().split()
    assert sorted(names) == sorted(RAN)
    flag = f"-Wl,--symbol-ordering-file={order}"
    at = symbol_addresses(
        build_branchy(tmp_path, "clang-19", "-fuse-ld=lld", "-Wl,--fatal-warnings", flag)
    )
    assert sorted([*names, "never"], key=at.get) == [*names, "never"]


def test_callees_follow_their_callers(program, tmp_path):
    at, (offset, address, size) = symbol_addresses(program), code_segment(program)
    data = PerfData()
    data.mmap(1, PID, address, size, str(program), offset)
    stacks = {
        ("never",): 90,
        ("often", "choose"): 60,
        ("choose",): 20,
        ("seldom", "main"): 3,
        ("main",): 1,
    }
    for stack, count in stacks.items():
        for _ in range(count):
            data.sample(2, PID, at[stack[0]] + 2, [USER_MARKER, *(at[name] + 2 for name in stack)])
    order = proflens("convert", "--to", "symbol-order", data.write(tmp_path / "a")).stdout
    assert order.split() == ["never", "choose", "often", "main", "seldom"]


def test_what_is_missing_is_named(tmp_path):
    program = build_branchy(tmp_path, "gcc", "-g0")
    path = plain_recording(program).write(tmp_path / "perf.data")
    assert "build it with -g" in proflens("convert", "--to", "llvm-sample", path, code=1).stderr
    calls_only = recorded_branches(program)
    calls_only.events[0].branch_type = 1 << 4
    words = "convert", "--to", "bolt", calls_only.write(tmp_path / "calls.data")
    assert "perf record -b" in proflens(*words, code=1).stderr
    program.unlink()
    assert "was not found" in proflens("convert", "--to", "bolt", path, code=1).stderr
    (tmp_path / "a.folded").write_text("main;work 3\n")
    assert "addresses" in proflens("convert", "--to", "bolt", tmp_path / "a.folded", code=1).stderr
