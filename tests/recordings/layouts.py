"""Makes the files of this folder anew: `cd tests && /usr/bin/python3 -m recordings.layouts`.

RECORDED are real. WRITTEN, which this machine cannot record, follow linux/perf_event.h and hold
STACKS. Each NAME.txt is what perf prints of NAME.data.
"""

import platform
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from support import perf, record, run
from support.perf_data import USER_MARKER, Event, PerfData
from support.programs import code_segment, symbol_addresses
from support.report_text import without_tip

HERE = Path(__file__).parent
RECORDED_IN = Path("/tmp/recordings")
REPORT = ["--stdio", "--children", "-g", "none", "-n", "--sort", "comm,dso,sym"]
SCRIPT = ["-F", "comm,tid,period,ip,sym"]
TARGETS = {
    "x86_64": "x86_64-linux-gnu",
    "i686": "i686-linux-gnu",
    "armv7l": "armv7-linux-gnueabihf",
    "aarch64": "aarch64-linux-gnu",
    "aarch64_be": "aarch64_be-linux-gnu",
    "ppc": "powerpc-linux-gnu",
}
# A stack's samples, and the period of each.
STACKS = {"start;parse;leaf": (7, 300), "start;render;leaf": (3, 500), "start;parse": (2, 50)}

RECORDED = {
    "pipe": ("x86_64", ["-g"]),
    "zstd": ("x86_64", ["-g", "-z"]),
    "pipe-zstd": ("x86_64", ["-g", "-z"]),
    "directory": ("x86_64", ["-g", "--threads"]),
    "copied-stacks": ("x86_64", ["--call-graph", "dwarf,256"]),
    "32-bit-process": ("i686", ["-g"]),
}
OLD = Event(fields="IP TID TIME CALLCHAIN PERIOD")
WRITTEN = {
    "attr64": ("x86_64", replace(OLD, size=64, flags=())),
    "attr72-i686": ("i686", replace(OLD, size=72)),
    "attr80-pipe": ("x86_64", replace(OLD, size=80)),
    "attr96-armv7": ("armv7l", replace(OLD, size=96)),
    "attr104-big-endian-32": ("ppc", Event(size=104)),
    "attr112-big-endian": ("aarch64_be", Event(size=112)),
    "attr120-big-endian-pipe": ("aarch64_be", Event(size=120)),
    "attr136-zstd2": ("aarch64", Event(size=136)),
}
NOT_READ_BY_PERF = {"attr120-big-endian-pipe", "attr136-zstd2"}


def view_of(name):
    """perf 6.1 reports no callers from a pipe, though its script has them."""
    return ["script", *SCRIPT] if "pipe" in name else ["report", *REPORT]


def build(machine):
    flags = ["-O0", "-fno-omit-frame-pointer", "-fno-ident"]
    flags += ["-nostdlib", "-static", "-fuse-ld=lld", "-Wl,-e,start,--build-id"]
    program = HERE / "programs" / machine
    run("clang-19", f"--target={TARGETS[machine]}", *flags, HERE / "app.c", "-o", program)
    run("llvm-objcopy-19", "--remove-section=.comment", program)
    shutil.copy(program, RECORDED_IN)


def record_app(name, machine, flags):
    flags, app = [*flags, "-c", "2000000"], [f"./{machine}"]
    if "pipe" not in name:
        record(f"{name}.data", app, flags, "cpu-clock:u", cwd=RECORDED_IN)
        return
    command = ["perf", "record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", *flags, "-o-", *app]
    (RECORDED_IN / f"{name}.data").write_bytes(subprocess.check_output(command, cwd=RECORDED_IN))


def anonymize(recording):
    """Replaces the host's name, which is padded to 64 bytes, and its kernel's release."""
    file = recording / "data" if recording.is_dir() else recording
    content = file.read_bytes()
    host = platform.node().encode().ljust(64, b"\0")
    for real, stand_in in (host, b"example"), (platform.release().encode(), b"6.1"):
        content = content.replace(real, stand_in.ljust(len(real), b"\0"))
    file.write_bytes(content)


def written(name, machine, event):
    program = RECORDED_IN / machine
    order = ">" if "big-endian" in name else "<"
    data = PerfData([event], order, host="example", machine=machine)
    offset, start, size = code_segment(program)
    addresses = symbol_addresses(program)
    data.comm(1, 7, 7, "app")
    data.mmap(2, 7, start, size, program, offset)
    for stack, (count, period) in STACKS.items():
        chain = [addresses[function] + 8 for function in reversed(stack.split(";"))]
        for _ in range(count):
            data.sample(1000 * len(data.records), 7, chain[0], [USER_MARKER, *chain], period)
    if "zstd2" in name:
        data.records = data.compressed(83, piece=100)
    if "pipe" in name:
        return data.pipe_bytes()
    return data.file_bytes(bitmap_word="I" if machine == "ppc" else "Q")


def main():
    RECORDED_IN.mkdir()
    (HERE / "programs").mkdir(exist_ok=True)
    for machine in TARGETS:
        build(machine)
    for name, (machine, flags) in RECORDED.items():
        record_app(name, machine, flags)
    for name, (machine, event) in WRITTEN.items():
        (RECORDED_IN / f"{name}.data").write_bytes(written(name, machine, event))
    for recording in RECORDED_IN.glob("*.data"):
        anonymize(recording)
    for name in {*RECORDED, *WRITTEN} - NOT_READ_BY_PERF:
        text = perf(*view_of(name), "-i", f"{name}.data", cwd=RECORDED_IN).stdout
        (RECORDED_IN / f"{name}.txt").write_text(without_tip(text))
    shutil.copytree(RECORDED_IN, HERE, ignore=shutil.ignore_patterns(*TARGETS), dirs_exist_ok=True)
    shutil.rmtree(RECORDED_IN)


if __name__ == "__main__":
    main()
