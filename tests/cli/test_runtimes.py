"""Names and stacks of other languages' code."""

import re
import struct
from pathlib import Path

import pytest
from support import PROGRAMS, perf, proflens, record, run, tool
from support.binaries import (
    PID,
    annotated,
    build_inlines,
    functions,
    instructions,
    sampled_at,
    sampled_everywhere,
)
from support.jit_dump import Dump, jit_recording
from support.perf_data import Event, PerfData
from support.programs import symbol_addresses
from support.stacks import (
    COPIED_STACKS,
    X86_64_REGISTERS,
    TypedEvent,
    TypedPerfData,
    stacks_of,
    x86_sample,
)
from support.tables import as_json

USE_CLOCK_ID, SAMPLE_ID_ALL = 25, 18


@pytest.mark.statistical
@pytest.mark.parametrize(
    "python, option", [("python3.12", "perf"), ("python3.13", "perf"), ("python3.13", "perf_jit")]
)
def test_cpython_stacks_are_whole(tmp_path, python, option):
    command = [tool(python), "-X", option, PROGRAMS / "nested.py"]
    flags = ["-k", "mono", "--call-graph", "dwarf,16384", "-F", "499"]
    recording = record(tmp_path / "perf.data", command, flags, "cpu-clock:u")
    stacks, _ = stacks_of(recording)
    for path in {
        frame.file for stack in stacks for frame in stack if frame.name.startswith("py::")
    }:
        Path(path).unlink()
    names = [
        [frame.name.split(":")[2] if "::" in frame.name else frame.name for frame in s]
        for s in stacks
    ]
    inside = [stack for stack in names if "inner" in stack]
    assert len(inside) > 20
    for stack in inside:
        assert [name for name in stack if name in ("middle", "outer", "_start")] == [
            "middle",
            "outer",
            "_start",
        ]


def dump_with_frames(*loads):
    """Each load is a time, a name and the size of the frame of 16 bytes of code at 0x10000."""

    def entry(kind, time, body):
        return struct.pack("<IIQ", kind, 16 + len(body), time) + body

    def with_length(body):
        return struct.pack("<I", len(body)) + body

    dump = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 1, 0, 0)
    # Addresses are relative, the CFA is rsp + 8, and the return address is below it.
    cie = with_length(bytes(4) + b"\x01zR\0\x01\x78\x10\x01\x1b" + b"\x0c\x07\x08\x90\x01")
    for number, (time, name, frame) in enumerate(loads):
        start = -(16 + len(cie) + 8)
        rules = cie + with_length(
            struct.pack("<IiI", len(cie) + 4, start, 16) + bytes([0, 0x0E, frame + 8])
        )
        dump += entry(4, time, struct.pack("<3Q", len(rules) + 20, 20, 0) + rules + bytes(20))
        fields = struct.pack("<2I4Q", 1, 1, 0x10000, 0x10000, 16, number)
        dump += entry(0, time, fields + name.encode() + b"\0" + bytes(16))
    return dump


def jit_stacks(tmp_path, dump, times):
    (tmp_path / "jit-1.dump").write_bytes(dump)
    event = TypedEvent(
        fields=COPIED_STACKS, flags=(SAMPLE_ID_ALL, USE_CLOCK_ID), registers=X86_64_REGISTERS
    )
    data = TypedPerfData([event])
    data.mmap(1, 1, 0x10000, 0x10000, "//anon")
    data.mmap(1, 1, 0x70000, 0x1000, str(tmp_path / "jit-1.dump"))
    for time in times:
        x86_sample(data, time, 0x10004, [0x18001, 0x18101, 0x18201, 0x18301])
    stacks, warnings = stacks_of(data.write(tmp_path / "perf.data"))
    return [(stack[0].name, *(frame.address for frame in stack[1:])) for stack in stacks], warnings


def test_a_jitdumps_unwind_records_hold_while_their_code_does(tmp_path):
    dump = dump_with_frames((10, "narrow", 8), (20, "wide", 24))
    stacks, _ = jit_stacks(tmp_path, dump, [15, 25, 26])
    assert stacks == [("narrow", 0x18100), ("wide", 0x18300), ("wide", 0x18300)]


def test_a_damaged_unwind_record_gives_a_warning(tmp_path):
    dump = dump_with_frames((10, "narrow", 8)).replace(b"\x01\x1b", b"\x01\x1f")
    stacks, warnings = jit_stacks(tmp_path, dump, [15])
    assert stacks == [("narrow",)] and "jit-1.dump: an unwind record" in warnings


def test_injected_files_have_the_lines_of_their_jitdump(tmp_path):
    dump = Dump()
    dump.lines(0x10000, "/app/loop.js", (0, 2), (4, 3), (6, 4))
    dump.load(5, "spin", 0x10000, 1)
    (tmp_path / f"jit-{PID}.dump").write_bytes(dump.bytes)
    data = PerfData([Event(flags=(SAMPLE_ID_ALL, USE_CLOCK_ID))])
    plain = data.attribute
    data.attribute = (
        lambda event: plain(event)[:92] + b"\x01" + plain(event)[93:]
    )  # CLOCK_MONOTONIC
    data.comm(1, PID, PID, "node")
    data.mmap(1, PID, 0x10000, 0x1000, "//anon")
    data.mmap(2, PID, 0x70000, 0x1000, str(tmp_path / f"jit-{PID}.dump"))
    for address in 0x10000, 0x10004, 0x10004:
        data.sample(10, PID, address)
    injected = tmp_path / "injected.data"
    files = ["-i", data.write(tmp_path / "perf.data"), "-o", injected]
    perf("--buildid-dir", tmp_path / "cache", "inject", "--jit", *files, cwd=tmp_path)
    assert "jitted-" in proflens("script", injected).stdout
    rows = as_json("top", "--lines", injected)
    assert {row["name"]: row["flat"] for row in rows} == {
        "spin /app/loop.js:3": 2,
        "spin /app/loop.js:2": 1,
    }


def test_a_script_name_that_node_wrote_from_freed_memory(tmp_path):
    dump = Dump()
    dump.lines(0x10000, "\xb7\0\0\x03loop.js", (0, 2), (4, 3))
    dump.load(5, "JS:*spin /app/loop.js:1:14", 0x10000, 1)
    rows = as_json("top", "--lines", jit_recording(tmp_path, dump, [(9, 0x10004)]))
    assert [row["name"].split()[-1] for row in rows] == ["/app/loop.js:3"]


def library_of(folder, names):
    (folder / "names.s").write_text("".join(f'"{name}": .skip 16\n' for name in set(names)))
    run(tool("gcc"), "-shared", "-nostdlib", folder / "names.s", "-o", folder / "names.so")
    addresses = symbol_addresses(folder / "names.so")
    return sampled_at(
        folder / "perf.data", folder / "names.so", [addresses[name] for name in names]
    )


def test_ocaml_and_java_names_are_demangled_as_by_perf(tmp_path):
    mangled = [
        "camlStdlib__List__map_123",
        "camlStdlib__$40_7",
        "camlStdlib__Array.iter_355",
        "caml_alloc_small",
        "Ljava/lang/String;equals(Ljava/lang/Object;)Z",
        "Ljava/util/Arrays;fill([[JIIBCDFSZ)V",
        "List_add",
    ]
    recording = library_of(tmp_path, mangled)
    ours = proflens("script", "-F", "ip,sym", recording).stdout
    assert "Stdlib.List.map_123" in ours and "java.lang.String.equals(java.lang.Object)" in ours
    assert ours == perf("script", "-F", "ip,sym", "-i", recording).stdout


def test_java_signatures_that_perf_gets_wrong(tmp_path):
    names = {
        "Lapp/Main$Inner;<init>()V": "app.Main$Inner.<init>()",
        "La/B;copy([La/C;I)[La/C;": "a.B.copy(a.C[], int)",
        "La/B;cut(La/C": "La/B;cut(La/C",
    }
    said = proflens("script", "-F", "ip,sym", library_of(tmp_path, list(names))).stdout
    assert [line.split(maxsplit=1)[1] for line in said.splitlines()] == list(names.values())


@pytest.mark.parametrize("command", ["top", "report", "annotate"])
def test_a_name_with_its_parameters_finds_that_overload(tmp_path, command):
    mangled = ["_ZN3foo3bazEii", "_ZN3foo3bazEd.isra.0", "_Z3sumISt4pairIiiEEvRKT_"]
    recording = library_of(
        tmp_path, [name for count, name in enumerate(mangled, 1) for _ in range(count)]
    )
    for count, pasted in enumerate(run(tool("c++filt"), *mangled).stdout.splitlines(), 1):
        if command == "annotate":
            assert [each["samples"] for each in annotated(pasted, recording)] == [count]
        else:
            (row,) = as_json(command, recording, "--symbols", pasted)
            assert row["flat" if command == "top" else "samples"] == count


def test_a_name_with_its_parameters_is_found_in_a_file_of_names(tmp_path):
    (tmp_path / "stacks").write_text("main;foo::baz 2\nmain;baz 3\nmain;sum<int, long> 4\n")
    pasted = "foo::baz(int, int) const,void sum<int, long>(int)"
    rows = as_json("top", tmp_path / "stacks", "--symbols", pasted)
    assert {row["name"]: row["flat"] for row in rows} == {
        "sum<int, long>": 4,
        "foo::baz": 2,
        "main": 0,
    }


def build_rust(folder):
    run(tool("rustc"), "-O", "-g", PROGRAMS / "chains.rs", "-o", folder / "chains")
    return folder / "chains"


@pytest.mark.parametrize("build, part", [(build_inlines, ""), (build_rust, "chains")])
def test_annotate_takes_every_name_that_top_prints(tmp_path, build, part):
    program = build(tmp_path)
    ranges = [(at, size) for name, (at, size) in functions(program).items() if part in name]
    code = [a for a in instructions(program) if any(0 <= a - at < size for at, size in ranges)]
    recording = sampled_at(tmp_path / "perf.data", program, code)
    rows = as_json("top", "--nodefraction=0", "--cum", recording)
    assert {"", "inline"} <= {row["inline"] for row in rows}
    for row in rows[:12] + [row for row in rows if row["inline"] == "partial-inline"]:
        typed = row["name"] + (f" ({row['inline']})" if row["inline"] else "")
        copies = annotated(typed, recording)
        assert {each["name"] for each in copies} == {row["name"]}
        assert sum(each["samples"] for each in copies) == row["cum"]
        # Each instruction has one sample, so those of other functions would show as having none.
        assert sum(len(each["instructions"]) for each in copies) == row["cum"]
        assert any(each["inlined_into"] for each in copies) == bool(row["inline"])


@pytest.mark.statistical
def test_a_function_without_samples_of_its_own_is_annotated_at_its_calls(tmp_path):
    source = "volatile long n;\nvoid spin(long count) { while (count--) ++n; }\n"
    source += "int main(void) {\n  spin(20000000);\n  spin(80000000);\n}\n"
    (tmp_path / "twice.c").write_text(source)
    run(tool("gcc"), "-g", "twice.c", "-o", "twice", cwd=tmp_path)
    recording = record(tmp_path / "perf.data", [tmp_path / "twice"], event="cpu-clock:u")
    (row,) = [row for row in as_json("top", recording) if row["name"] == "main"]
    (main,) = annotated("main", "-", input=recording.read_bytes())
    sampled = [each for each in main["instructions"] if each["samples"]]
    assert [(each["line"], each["text"].split()[0]) for each in sampled] == [
        (4, "call"),
        (5, "call"),
    ]
    assert (main["samples_of"], main["weight"]) == ("calls", row["cum"])
    assert re.search(
        "no function named 'mian' .* main", proflens("annotate", "mian", recording, code=1).stderr
    )


def test_a_function_that_was_inlined_in_some_places(tmp_path):
    source = "volatile int n;\nvoid bump(void) { n = n * 3 + 1; }\n"
    source += "int main(void) { bump(); return n; }\n"
    (tmp_path / "both.c").write_text(source)
    run(tool("gcc"), "-O2", "-g", "both.c", "-o", "both", cwd=tmp_path)
    recording, _ = sampled_everywhere(tmp_path / "perf.data", tmp_path / "both")
    (row,) = [row for row in as_json("top", recording) if row["name"] == "bump"]
    copies = annotated("bump", recording)
    assert {each["inlined_into"] for each in copies} == {None, "main"}
    assert sum(each["samples"] for each in copies) == row["flat"]
    assert [each["inlined_into"] for each in annotated("bump", recording, "--no-inline")] == [None]
