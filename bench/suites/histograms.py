"""readprofile against util-linux, and its instruction profiling against objdump."""

import array
import itertools
import random
import shutil
from pathlib import Path

from measure import DATA, PROFLENS, Command, measure, print_heading, print_row, run, speedup

FOLDER = DATA / "histograms"
STEXT = 0xFFFFFFFF81000000
STEP = 4
BUCKETS = 4_000_000
SYMBOLS = 150_000
HOT_FUNCTIONS = 200
TARGET = 50
# mov, add, test, a short branch and lea: 16 bytes.
CODE = "0x48,0x8b,0x1f,0x48,0x01,0xd8,0x48,0x85,0xf6,0x75,0xf5,0x48,0x8d,0x44,0x24,0x08"


def function_edges() -> list[int]:
    inner = random.Random(1).sample(range(16, BUCKETS * STEP, 16), SYMBOLS - 1)
    return [0, *sorted(inner), BUCKETS * STEP]


def make_kernel(edges: list[int]) -> None:
    names = [f"subsystem_function_{index}" for index in range(SYMBOLS)]
    source = [f".macro code\n.byte {CODE}\n.endm\n.globl _stext, _etext\n_stext:"]
    for name, (start, end) in zip(names, itertools.pairwise(edges)):
        source.append(f".globl {name}\n.type {name}, @function\n{name}:")
        source.append(f".rept {(end - start) // 16}\ncode\n.endr\n.size {name}, .-{name}")
    (FOLDER / "kernel.s").write_text("\n".join(source) + "\n_etext:\n")
    run(["as", "-o", "kernel.o", "kernel.s"], cwd=FOLDER)
    run(["ld", f"-Ttext={STEXT:#x}", "-e", "_stext", "-o", "vmlinux", "kernel.o"], cwd=FOLDER)
    symbols = zip([0, *edges], ["_stext", *names, "_etext"])
    (FOLDER / "System.map").write_text("".join(f"{STEXT + a:x} T {n}\n" for a, n in symbols))


def make_profile(name: str, spans: list[tuple[int, int]]) -> Path:
    """Every bucket of the spans has ticks."""
    path = FOLDER / name
    if not path.exists():
        words = array.array("I", [STEP]) + array.array("I", [0]) * BUCKETS
        rng = random.Random(2)
        for start, end in spans:
            ticks = rng.choices(range(1, 500), k=(end - start) // STEP)
            words[1 + start // STEP : 1 + end // STEP] = array.array("I", ticks)
        path.write_bytes(words.tobytes())
    return path


def compare_listing(view: str, profile: Path) -> None:
    files: Command = ["-p", profile, "-m", FOLDER / "System.map"]
    ours = measure([PROFLENS, "readprofile", *files])
    peer = measure([shutil.which("readprofile") or "/usr/sbin/readprofile", *files])
    met = ours.finished and ours.wall < peer.wall
    print_row(view, ours, f"util-linux: {peer}", speedup(ours, peer), "faster", met)


def compare_instructions(profile: Path, hot: list[tuple[int, int]]) -> None:
    image = FOLDER / "vmlinux"
    files: Command = ["-p", profile, "-m", FOLDER / "System.map", "-k", image]
    ours = measure([PROFLENS, "readprofile", "-v", "-v", *files])
    ranges = FOLDER / "ranges"
    ranges.write_text(
        "".join(f"--start-address={STEXT + a:#x} --stop-address={STEXT + b:#x}\n" for a, b in hot)
    )
    objdump: Command = ["objdump", "-d", "--no-show-raw-insn", image]
    peer = measure(["xargs", "-a", ranges, "-L", "1", *objdump], int(2 * TARGET * ours.wall) + 1)
    met = ours.finished and peer.wall >= TARGET * ours.wall
    view = f"instructions of {HOT_FUNCTIONS} functions"
    print_row(view, ours, f"objdump for each: {peer}", speedup(ours, peer), f"{TARGET}x", met)


def kernel_functions() -> list[tuple[int, int]]:
    FOLDER.mkdir(exist_ok=True)
    edges = function_edges()
    if not (FOLDER / "System.map").exists():
        make_kernel(edges)
    return list(itertools.pairwise(edges))


def dense_profile() -> Command:
    """As readprofile's flags."""
    return ["-p", make_profile("dense.profile", kernel_functions()), "-m", FOLDER / "System.map"]


def main() -> None:
    functions = kernel_functions()
    hot = random.Random(3).sample(functions, HOT_FUNCTIONS)
    print_heading(f"readprofile: a 16 MB profile with {SYMBOLS:,} symbols")
    compare_listing("ticks in 1 function of 20", make_profile("sparse.profile", functions[::20]))
    compare_listing("ticks in every bucket", make_profile("dense.profile", functions))
    compare_instructions(make_profile("hot.profile", hot), hot)
