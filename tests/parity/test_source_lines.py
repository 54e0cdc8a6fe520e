"""Lines and inlined frames equal llvm-symbolizer's, however the debug data is stored."""

import bisect
import random
import re
import shutil
from pathlib import Path

import pytest
from support import perf, proflens, record, run, tool
from support.binaries import (
    INLINES,
    build_inlines,
    functions,
    instructions,
    llvm_frames,
    our_frames,
    sampled_at,
    sampled_everywhere,
)
from support.programs import build_id

LIBC = "/usr/lib/x86_64-linux-gnu/libc.so.6"


def random_instructions(binary, symbols, count):
    ranges = sorted(functions(symbols).values())

    def is_in_function(address):
        start, size = ranges[bisect.bisect(ranges, (address, 2**64)) - 1]
        return 0 <= address - start < size

    return random.Random(1).sample([a for a in instructions(binary) if is_in_function(a)], count)


def check_ten_thousand(binary, symbols, tmp_path):
    addresses = random_instructions(binary, symbols, 10_000)
    recording = sampled_at(tmp_path / "perf.data", binary, addresses)
    expected = llvm_frames(binary, addresses)
    assert sum(len(chain) > 1 for chain in expected.values()) > 1000
    ours, warnings = our_frames(recording, "-j4")
    assert ours == expected
    assert "warning" not in warnings
    assert our_frames(recording, "-j1")[0] == ours


def test_c_library(tmp_path):
    identity = build_id(LIBC)
    debug = Path("/usr/lib/debug/.build-id", identity[:2], identity[2:] + ".debug")
    if not debug.exists():
        pytest.skip("libc6-dbg for x86-64 is not installed")
    check_ten_thousand(LIBC, debug, tmp_path)


def test_cpp_program(tmp_path):
    program = tmp_path / "containers"
    run(tool("g++"), "-O2", "-g", INLINES / "containers.cpp", "-o", program)
    check_ten_thousand(program, program, tmp_path)


def test_report_by_source_line(tmp_path):
    recording = record(tmp_path / "perf.data", [build_inlines(tmp_path)], ("-F", "1000"))
    flags = ["--stdio", "-i", recording, "-n", "--dsos", "inlines", "--sort"]

    def counts(result):
        return sorted(re.findall(r"% +(\d+) +(\S+\.(?:h|cpp)\S*)", result.stdout))

    for key in ("srcline", "srcfile"):
        assert counts(proflens("report", *flags, key)) == counts(perf("report", *flags, key)) != []


def expectation(program):
    recording, addresses = sampled_everywhere(program.parent / "perf.data", program)
    expected = llvm_frames(program, addresses)
    assert max(len(chain) for chain in expected.values()) >= 5
    return recording, expected


def check(recording, expected, *flags):
    ours, warnings = our_frames(recording, *flags)
    assert ours == expected
    assert "warning" not in warnings


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("g++", "-gdwarf-2"),
        ("g++", "-gdwarf-4"),
        ("g++", "-gdwarf-5 -gdwarf64"),
        ("g++", "-flto"),
        ("g++", "-gdwarf-4 -gsplit-dwarf"),
        ("g++", "-gdwarf-5 -gsplit-dwarf -fdebug-types-section"),
        ("clang++-19", "-gdwarf-4 -gz -fuse-ld=mold"),
        ("clang++-19", "-gdwarf-5 -fuse-ld=lld"),
        ("clang++-19", "-gdwarf-4 -gsplit-dwarf"),
        ("clang++-19", "-gdwarf-5 -gsplit-dwarf"),
    ],
)
def test_compilers_and_versions(tmp_path, compiler, flags):
    check(*expectation(build_inlines(tmp_path, *flags.split(), compiler=compiler)))


@pytest.mark.parametrize("method, sign", [("zstd", "ZSTD"), ("zlib-gnu", ".zdebug_info")])
def test_compressed_sections(tmp_path, method, sign):
    program = build_inlines(tmp_path)
    recording, expected = expectation(program)
    run(tool("objcopy"), f"--compress-debug-sections={method}", program)
    assert sign in run("readelf", "-t", program).stdout
    check(recording, expected)


def test_dropped_functions_do_not_take_over_real_addresses(tmp_path):
    program = build_inlines(tmp_path, "-ffunction-sections", "-Wl,--gc-sections")
    whole = build_inlines(tmp_path / "whole", "-ffunction-sections")
    kept, everything = functions(program), functions(whole)
    assert everything["_Z12never_calledv"][1] > kept["_Z10other_unitl"][0]
    ours, _ = our_frames(sampled_everywhere(tmp_path / "perf.data", program)[0])
    # Tools are misled here too, so the lines come from a link that dropped nothing.
    for name in ("_Z10other_unitl", "_Z8hot_loopl", "main"):
        (start, size), moved = kept[name], everything[name][0]
        inside = [address for address in ours if 0 <= address - start < size]
        expected = llvm_frames(whole, [address - start + moved for address in inside])
        assert [ours[address] for address in inside] == list(expected.values())


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_package_of_split_units(tmp_path, version):
    program = build_inlines(tmp_path, version, "-gsplit-dwarf", compiler="clang++-19")
    recording, expected = expectation(program)
    run(tool("llvm-dwp-19"), "-e", program, "-o", f"{program}.dwp")
    for unit in tmp_path.glob("*.dwo"):
        unit.unlink()
    check(recording, expected)


def test_split_units_that_moved(tmp_path):
    recording, expected = expectation(build_inlines(tmp_path / "build", "-gsplit-dwarf"))
    (tmp_path / "moved").mkdir()
    for unit in tmp_path.glob("build/*.dwo"):
        shutil.move(unit, tmp_path / "moved")
    ours, warnings = our_frames(recording)
    assert ".dwo are missing" in warnings
    assert {a: c[0][1:] for a, c in ours.items()} == {a: c[0][1:] for a, c in expected.items()}
    check(recording, expected, "--debug-dir", tmp_path / "moved")


@pytest.mark.parametrize("flags", [[], ["--dwarf-5"], ["-r"]])
def test_dwz(tmp_path, flags):
    program = build_inlines(tmp_path)
    recording, expected = expectation(program)
    shutil.copy(program, tmp_path / "twin")
    run(tool("dwz"), *flags, "-m", tmp_path / "common.debug", program, tmp_path / "twin")
    check(recording, expected)
    (tmp_path / "common.debug").unlink()
    assert "its dwz file" in our_frames(recording)[1]
