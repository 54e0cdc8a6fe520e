"""Functions of programs without symbols. nm, on the program before it was stripped, says which."""

import collections
import random

import pytest
from support import PROGRAMS, proflens, run, tool
from support.binaries import annotated, functions, instructions, sampled_at
from support.programs import without_section_headers
from support.tables import as_json


def build(folder, *flags, name="calls"):
    """The program stripped, and the address ranges of its functions."""
    whole, stripped = folder / f"{name}.whole", folder / name
    run(tool("gcc"), "-pthread", *flags, PROGRAMS / "calls.c", "-o", whole)
    run(tool("strip"), whole, "-o", stripped)
    return stripped, {name: range(at, at + size) for name, (at, size) in functions(whole).items()}


def self_weights(*arguments):
    rows = as_json("top", "--nodefraction=0", *arguments)
    return {row["name"]: row["flat"] for row in rows}


@pytest.fixture
def sampled(tmp_path):
    program, ranges = build(tmp_path, "-O1")
    every_byte = [address for each in ranges.values() for address in each]
    return program, ranges, sampled_at(tmp_path / "perf.data", program, every_byte)


def expected_rows(ranges, module="calls"):
    return {f"[{module}+{each.start:#x}]": len(each) for each in ranges.values()}


@pytest.mark.parametrize("flags", ["-fuse-ld=bfd", "-fuse-ld=lld", "-fuse-ld=mold", "-no-pie"])
@pytest.mark.parametrize("has_headers", [True, False])
def test_each_function_has_a_row(tmp_path, flags, has_headers):
    program, ranges = build(tmp_path, "-O1", flags)
    ranges = {name: each for name, each in ranges.items() if "tm_clones" not in name}
    every_byte = [address for each in ranges.values() for address in each]
    recording = sampled_at(tmp_path / "perf.data", program, every_byte)
    if not has_headers:
        without_section_headers(program)
    assert self_weights(recording) == expected_rows(ranges)


@pytest.mark.parametrize("has_index", [True, False])
def test_a_32_bit_library(tmp_path, has_index):
    source = "".join(f".cfi_startproc\n.skip {size}\n.cfi_endproc\n" for size in (16, 48))
    library = tmp_path / "old.so"
    link = ["-m32", "-shared", "-nostdlib", "-s", "-Wl,-Ttext=0x5000"]
    link += [] if has_index else ["-Wl,--no-eh-frame-hdr"]
    run(tool("gcc"), *link, "-x", "assembler", "-", "-o", library, input=source)
    recording = sampled_at(tmp_path / "perf.data", library, range(0x5000, 0x5040))
    assert self_weights(recording) == {"[old.so+0x5000]": 16, "[old.so+0x5010]": 48}


def test_report_keeps_its_addresses_unless_asked(sampled):
    _, ranges, recording = sampled
    rows = as_json("report", recording)
    assert len(rows) == sum(map(len, ranges.values()))
    assert all(row["symbol"].startswith("0x") for row in rows)
    rows = as_json("report", recording, "--function-bounds")
    assert sorted(row["symbol"] for row in rows) == sorted(expected_rows(ranges))
    assert "+0x" not in proflens("script", "-F", "ip,sym", recording).stdout


def test_such_a_function_is_annotated_and_filtered_by_its_name(sampled):
    program, ranges, recording = sampled
    name = f"[calls+{ranges['leaf'].start:#x}]"
    (function,) = annotated(name, recording)
    whole = instructions(program.with_suffix(".whole"))
    starts = [int(each["address"], 16) for each in function["instructions"]]
    assert starts == [address for address in whole if address in ranges["leaf"]]
    assert function["samples"] == len(ranges["leaf"])
    assert self_weights(recording, "--symbols", name) == {name: len(ranges["leaf"])}


@pytest.mark.parametrize("kind", ["pprof", "folded"])
def test_converted_files_keep_the_rows(sampled, tmp_path, kind):
    _, ranges, recording = sampled
    proflens("convert", recording, "--to", kind, "-o", tmp_path / "converted")
    assert self_weights(tmp_path / "converted") == expected_rows(ranges)


@pytest.mark.parametrize("kind", [None, "folded"])
def test_two_builds_are_compared_as_wholes(tmp_path, kind):
    """A function that only moved must not look new."""
    sides = []
    for level in "-O0", "-O1":
        (tmp_path / level).mkdir()
        program, ranges = build(tmp_path / level, level)
        sides.append(
            sampled_at(program.parent / "perf.data", program, [ranges["leaf"].start] * 999)
        )
        if kind:
            proflens("convert", sides[-1], "--to", kind, "-o", program.parent / kind)
            sides[-1] = program.parent / kind
    said = proflens("diff", *sides, "--format=csv").stdout
    assert "[calls]" in said and "+0x" not in said
    assert "+0x" not in proflens("flame", sides[1], "--base", sides[0]).stdout
    if not kind:
        assert "[calls+0x" in proflens("diff", *sides, "--format=csv", "--function-bounds").stdout


def test_damaged_rules_give_a_warning_and_lose_no_weight(sampled):
    program, ranges, recording = sampled
    listing = run(tool("readelf"), "-SW", program).stdout
    fields = listing[listing.index(".eh_frame ") :].split()
    start, size = int(fields[3], 16), int(fields[4], 16)
    image, chance = program.read_bytes(), random.Random(1)
    outcomes = collections.Counter()
    for _ in range(20):
        damaged = bytearray(image)
        for _ in range(12):
            damaged[start + chance.randrange(size)] = chance.randrange(256)
        program.write_bytes(damaged)
        result = proflens("convert", "--to=folded", recording)
        weights = [int(line.rpartition(" ")[2]) for line in result.stdout.splitlines()]
        assert sum(weights) == sum(map(len, ranges.values()))
        outcomes[".eh_frame" in result.stderr] += 1
    assert outcomes[True] > 10
