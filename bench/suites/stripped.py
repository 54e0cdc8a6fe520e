"""The cost of naming the functions of large stripped programs, beside copies without the table."""

import random
import re
import shutil
import struct
import subprocess
from pathlib import Path

from measure import DATA, PROFLENS, Command, fastest_in_turn, print_heading, print_row, run

SAMPLES, PATHS, DEPTH, FUNCTIONS = 100_000, 5_000, 16, 4_000
MOST_RATIO = 1.1
PT_GNU_EH_FRAME = struct.pack("<II", 0x6474E550, 4)  # with its flags


def stripped_copies(program: str, name: str) -> tuple[Path, Path]:
    """The program stripped, and the same with its tables renamed out of sight."""
    with_tables, without = DATA / "stripped" / name, DATA / "stripped/hidden" / name
    if not without.exists():
        without.parent.mkdir(parents=True, exist_ok=True)
        run(["strip", program, "-o", with_tables])
        image = bytearray(with_tables.read_bytes())
        image[:4096] = image[:4096].replace(PT_GNU_EH_FRAME, bytes(8))
        for section in b".gopclntab\0", b".go.buildinfo\0", b".eh_frame\0":
            image[-8192:] = image[-8192:].replace(section, section.upper())
        without.write_bytes(image)
    return with_tables, without


def recording_of(program: Path) -> Path:
    """A made-up perf.data with seeded stacks, whose functions lie all over the program's text."""
    listing = subprocess.check_output(["readelf", "-SW", program], text=True)
    (fields,) = re.findall(r" \.text +PROGBITS +(\w+) (\w+) (\w+)", listing)
    start, offset, size = (int(field, 16) for field in fields)
    chance = random.Random(1)
    functions = [start + chance.randrange(size - 64) for _ in range(FUNCTIONS)]
    paths = [[chance.choice(functions) for _ in range(DEPTH)] for _ in range(PATHS)]

    def record(kind: int, body: bytes) -> bytes:
        body += bytes(-len(body) % 8)
        return struct.pack("<IHH", kind, 2, 8 + len(body)) + body

    sample_type = 1 | 2 | 4 | 32 | 256  # address, thread, time, chain, period
    attribute = struct.pack("<IIQQQ", 1, 128, 0, 1000, sample_type).ljust(128, b"\0")
    mapping = struct.pack("<IIQQQ", 7, 7, start, size, offset) + bytes(program) + b"\0"
    parts = [b"PERFILE2", struct.pack("<Q", 16), record(64, attribute), record(1, mapping)]
    for time, path in enumerate(chance.choices(paths, k=SAMPLES), 1):
        leaf = path[0] + 4 * chance.randrange(8)
        chain = [DEPTH + 1, 2**64 - 512, leaf, *path[1:]]
        parts.append(record(9, struct.pack(f"<QII{DEPTH + 4}Q", leaf, 7, 7, time, 1000, *chain)))
    output = program.with_name(program.name + ".data")
    output.write_bytes(b"".join(parts))
    return output


def compare(table: str, program: str, views: list[str]) -> None:
    with_tables, without = stripped_copies(program, Path(program).name)
    named, unnamed = recording_of(with_tables), recording_of(without)
    megabytes = with_tables.stat().st_size // 1_000_000
    for view in views:
        command: Command = [PROFLENS, *view.split()]
        ours, peer = fastest_in_turn([*command, named], [*command, unnamed])
        ratio = ours.wall / peer.wall
        title = f"`{view}`, {table} of {megabytes} MB"
        print_row(
            title, ours, f"without: {peer}", f"{ratio:.2f}", str(MOST_RATIO), ratio <= MOST_RATIO
        )


def main() -> None:
    print_heading("Names for stripped programs")
    flat = "report --no-children -g none"
    compare("Go", shutil.which("traefik") or "traefik", ["report", flat, "top"])
    (llvm,) = Path("/usr/lib").glob("*/libLLVM.so.19.1")
    compare("C++", str(llvm), ["report --function-bounds", f"{flat} --function-bounds", "top"])
