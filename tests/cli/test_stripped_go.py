"""Go programs built with -s -w. Go's addr2line and a whole build's DWARF say what is right."""

import collections
import random
import re
import shutil
import struct
from pathlib import Path

import pytest
from support import PROGRAMS, TOOLS, proflens, record, run, tool
from support.binaries import annotated, functions, llvm_frames, our_frames, sampled_at
from support.programs import without_section_headers
from support.stacks import stacks_of
from support.tables import as_json

OLDEST = TOOLS / "go-oldest/bin/go"
WITH_LLD = ["-linkmode=external", "-extldflags=-fuse-ld=lld"]


def build(folder, go="go", mode="exe", processor="amd64", link=()):
    """The program whole, and stripped."""
    environment = {"GOARCH": processor, "CGO_ENABLED": str(int(bool(link))), "CC": "gcc"}
    sources = [shutil.copy(PROGRAMS / "go_inlines/main.go", folder)]
    if link:
        (folder / "c.go").write_text('package main\n\nimport "C"\n')
        sources.append(folder / "c.go")

    def go_build(name, *link_flags):
        flags = [f"-buildmode={mode}", "-ldflags=" + " ".join([*link_flags, *link])]
        run(tool(go), "build", *flags, "-o", folder / name, *sources, env=environment, timeout=600)

    go_build("whole", "-compressdwarf=false")
    if link:  # the other linker may put the code elsewhere the second time
        run(tool("strip"), folder / "whole", "-o", folder / "app")
    else:
        go_build("app", "-s", "-w")
    return folder / "whole", folder / "app"


def some_addresses(whole):
    """All of main's own, and a few in each of many others."""
    chance, addresses = random.Random(1), set()
    for name, (start, size) in functions(whole).items():
        if name.startswith("main.") or (name.startswith("fmt.") and "$" not in name):
            code = range(start, start + size - 16, 4)
            addresses.update(
                code if name.startswith("main.") else chance.sample(code, len(code) // 8)
            )
    return sorted(addresses)


def names_by_address(recording):
    rows = re.findall(r"(\w+) (.*)", proflens("script", "-F", "ip,sym", recording).stdout)
    return [name for _, name in rows]


@pytest.fixture(scope="module")
def newest(tmp_path_factory):
    return build(tmp_path_factory.mktemp("go"))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"mode": "pie", "link": WITH_LLD},
        {"processor": "arm64"},
        {"go": OLDEST},
        {"go": OLDEST, "mode": "pie", "link": WITH_LLD[:1]},
        {"go": OLDEST, "processor": "mips"},
    ],
    ids=lambda options: "-".join(str(value)[-16:] for value in options.values()),
)
def test_names_lines_and_inlined_calls(tmp_path, options):
    whole, stripped = build(tmp_path, **options)
    addresses = some_addresses(whole)
    recording = sampled_at(tmp_path / "perf.data", stripped, addresses)
    found, warnings = our_frames(recording)
    assert "warning" not in warnings

    # Go's addr2line goes astray in what another linker has made.
    if "link" not in options:
        asked = "".join(f"{address:#x}\n" for address in addresses)
        go = tool(options.get("go", "go"))
        answers = run(go, "tool", "addr2line", stripped, input=asked).stdout.splitlines()
        assert names_by_address(recording) == answers[::2]
        assert ["{1}:{2}".format(*found[address][0]) for address in addresses] == answers[1::2]

    (start, size) = functions(whole)["main.hot"]
    in_hot = [address for address in addresses if 0 <= address - start < size]
    assert {address: found[address] for address in in_hot} == llvm_frames(whole, in_hot)
    assert names_by_address(recording).count("main.hot") == len(in_hot)
    assert ["main.square", "main.mix", ""] in [[name for name, *_ in found[a]] for a in in_hot]


def test_without_section_headers(newest, tmp_path):
    whole, stripped = newest
    addresses = some_addresses(whole)
    expected = our_frames(sampled_at(tmp_path / "perf.data", stripped, addresses))
    program = without_section_headers(Path(shutil.copy(stripped, tmp_path)))
    recording = sampled_at(tmp_path / "perf.data", program, addresses)
    assert our_frames(recording) == expected
    assert "main.hot" in names_by_address(recording)


def test_a_damaged_table_gives_a_warning_and_addresses(newest, tmp_path):
    whole, stripped = newest
    addresses = some_addresses(whole)
    program = tmp_path / "app"
    shutil.copy(stripped, program)
    recording = sampled_at(tmp_path / "perf.data", program, addresses)
    listing = run(tool("readelf"), "-SW", program).stdout
    start = int(listing[listing.index(".gopclntab") :].split()[3], 16)
    image = program.read_bytes()
    # The magic number, the count of functions, and where the names and the functions begin.
    for at in 0, 8, 32, 64:
        damaged = bytearray(image)
        struct.pack_into("<I", damaged, start + at, 0x7FFFFFF0)
        program.write_bytes(damaged)
        result = proflens("report", recording, "--format=csv")
        assert f"warning: {program}: " in result.stderr and "Go functions may lack" in result.stderr
        assert result.stdout.count(",0x") == len(addresses)


@pytest.mark.statistical
def test_a_real_recording_is_unwound_and_annotated(tmp_path):
    run(
        tool("go"),
        "build",
        "-ldflags=-s -w",
        "-o",
        "app",
        PROGRAMS / "go_inlines/main.go",
        cwd=tmp_path,
    )
    recording = record(
        tmp_path / "perf.data", [tmp_path / "app"], ["--call-graph", "dwarf"], "cpu-clock:u"
    )
    stacks, _ = stacks_of(recording)
    in_hot = collections.Counter(
        tuple(frame.name for frame in stack) for stack in stacks if stack[0].name == "main.hot"
    )
    # A frame pointer would skip the caller of `hot`, which has no frame.
    callers = ("main.middle[go.shape.int]", "main.main", "runtime.main", "runtime.goexit")
    assert list(in_hot) == [("main.hot", *callers)]
    assert "main.mix" in [row["name"] for row in as_json("top", recording)]
    (function,) = annotated("main.mix", recording)
    assert function["inlined_into"] == "main.hot" and function["instructions"][0]["size"] > 0


def test_a_call_that_is_inlined_into_itself_ends_at_the_limit(tmp_path):
    # The call's place in its caller moves from offset 2 to offset 8, which is its own code.
    source, program = tmp_path / "endless.s", tmp_path / "app"
    source.write_text((PROGRAMS / "go_table.s").read_text().replace("names, 2, 3", "names, 8, 3"))
    run(tool("gcc"), "-nostdlib", "-static", "-s", "-Wl,-Ttext=0x401000", source, "-o", program)
    recording = sampled_at(tmp_path / "perf.data", program, [0x401008])
    result = proflens("convert", recording, "--inline", "--to=folded")
    assert "inlined deeper than the limit of 256" in result.stderr
    assert "main.outer" in result.stdout and "main.inner" not in result.stdout
