"""The recordings that several suites measure. Each is made once and kept under DATA."""

import os
import shutil
import struct
from collections.abc import Iterator
from pathlib import Path

from measure import DATA, ROOT, Command, run

TYPESCRIPT = Path("/usr/share/nodejs/typescript/lib/tsc.js")
SAMPLE, FIRST_TOOL_RECORD, COMPRESSED = 9, 64, 81


def _record(name: str, flags: Command, command: Command) -> Path:
    target = DATA / name
    if not target.exists():
        partial = target.with_suffix(".partial")
        # The workload's own exit code does not matter: the compiler finds faults in its bundle.
        run(
            [
                "perf",
                "record",
                "-q",
                "-N",
                "-e",
                "cpu-clock",
                "--no-bpf-event",
                *flags,
                "-o",
                partial,
                "--",
                *command,
            ],
            DATA,
            False,
        )
        partial.rename(target)
    return target


def _with_jit_map(recording: Path) -> Path:
    """Keeps the JIT maps beside the recordings, since /tmp may be emptied between runs."""
    for log in DATA.glob("isolate-*-v8.log"):
        name = f"perf-{log.name.split('-')[2]}.map"
        shutil.copy(Path("/tmp") / name, DATA)
        log.unlink()
    for kept in DATA.glob("perf-*.map"):
        if not (Path("/tmp") / kept.name).exists():
            shutil.copy(kept, "/tmp")
    return recording


def _record_compiler(name: str, flags: Command) -> Path:
    node: Command = ["node", "--perf-basic-prof", "--max-old-space-size=6000"]
    compiler: Command = [*node, TYPESCRIPT, "--allowJs", "--checkJs", "--noEmit", TYPESCRIPT]
    return _with_jit_map(_record(name, ["-F", "17000", "-g", *flags], compiler))


def deep() -> Path:
    """The TypeScript compiler checking its own bundle: deep stacks of JIT code."""
    return _record_compiler("deep.data", [])


def deep_compressed() -> Path:
    return _record_compiler("deep-z.data", ["-z"])


def many() -> Path:
    """A C++ build: hundreds of short processes."""
    folder = DATA / "many"
    folder.mkdir(exist_ok=True)
    units = [f"unit{number}" for number in range(120)]
    for number, unit in enumerate(units):
        (folder / f"{unit}.cpp").write_text(
            "#include <map>\n"
            f"int {unit}(std::map<int, long>& m) {{ return ++m[{number}] > 0 ? m.size() : 0; }}\n"
        )
    build: Command = ["make", "-B", "-C", folder, f"-j{os.cpu_count()}", "CXXFLAGS=-O2"]
    return _record("many.data", ["-F", "10000", "-g"], [*build, *(f"{u}.o" for u in units)])


def small() -> Path:
    """Under 5,000 samples of a C program."""
    program = DATA / "calls"
    if not program.exists():
        run(["gcc", "-O0", "-pthread", ROOT / "tests/programs/calls.c", "-o", program])
    return _record("small.data", ["-F", "4000", "-g"], [program])


def repeated(recording: Path, times: int) -> Path:
    """A copy whose records follow each other `times` over: more samples, the same stacks."""
    target = recording.with_name(f"{recording.stem}-x{times}.data")
    if target.exists():
        return target
    content = memoryview(recording.read_bytes())
    start, size = struct.unpack_from("<QQ", content, 40)
    head, features = bytearray(content[:start]), bytearray(content[start + size :])
    struct.pack_into("<Q", head, 48, size * times)
    for slot in range(int.from_bytes(head[72:104], "little").bit_count()):
        (offset,) = struct.unpack_from("<Q", features, 16 * slot)
        struct.pack_into("<Q", features, 16 * slot, offset + size * (times - 1))
    data = bytearray(content[start : start + size])
    clocks = _time_fields(data)
    span = max(time for _, time in clocks) - min(time for _, time in clocks) + 1
    with target.with_suffix(".partial").open("wb") as copy:
        copy.write(head)
        for round_number in range(times):
            for position, time in clocks:
                struct.pack_into("<Q", data, position, time + round_number * span)
            copy.write(data)
        copy.write(features)
    return target.with_suffix(".partial").rename(target)


def zstd_stream(recording: Path) -> Path:
    """The payloads of a recording's compressed records, as a file that zstd reads."""
    target = recording.with_suffix(".zst")
    if not target.exists():
        content = recording.read_bytes()
        start, size = struct.unpack_from("<QQ", content, 40)
        data = content[start : start + size]
        parts = [data[at + 8 : end] for kind, at, end in _records(data) if kind == COMPRESSED]
        target.write_bytes(b"".join(parts))
    return target


def _records(data: bytes | bytearray) -> Iterator[tuple[int, int, int]]:
    """The type, start and end of each record."""
    position = 0
    while position < len(data):
        kind, _, size = struct.unpack_from("<IHH", data, position)
        yield kind, position, position + size
        position += size


def _time_fields(data: bytearray) -> list[tuple[int, int]]:
    """Where each time is, and its value, in the records of a plain `perf record -g`."""
    places = (
        start + 24 if kind == SAMPLE else end - 8
        for kind, start, end in _records(data)
        if kind < FIRST_TOOL_RECORD
    )
    return [(at, time) for at in places if (time := struct.unpack_from("<Q", data, at)[0])]
