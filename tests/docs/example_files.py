"""The files that the examples of the manual and of --help name."""


import shutil

from support import EXAMPLES, PROFLENS, proflens, run, tool
from support import histograms as h
from support.branches import Branch, add_branch_sample, branch_recording, build_branchy
from support.formats import pprof_file
from support.memory import recorded_accesses
from support.perf_data import Event, PerfData
from support.programs import build_id, symbol_addresses
from support.tracepoints import recorded_tracepoints

RECORDINGS = """perf.data perf.data.old a.data b.data before.data after.data web-1.data
    bench-1.data old/1.data old/2.data new/1.data new/2.data
    benchmarks/1.data benchmarks/2.data""".split()
PPROF_FILES = "cpu.pb.gz cpu-1.pb.gz app.pb.gz fleet.pb.gz before.pb.gz after.pb.gz".split()
# Busy for 30 ms, of which valgrind's start leaves nothing to trace.
PROGRAM = """#include <time.h>
void spin(void) { for (volatile int i = 0; i < 5000; ++i) {} }
int main(void) { do spin(); while (clock() < CLOCKS_PER_SEC / 33); }
"""
TEXTS = {
    "prog.c": PROGRAM,
    "app.js": "let sum = 0; for (let i = 0; i < 2e7; i++) sum = (sum * 31 + i) | 0;\n",
    "seconds.txt": "1 20\n2 30\n",
    "addresses.txt": "0x1020\n0x1044\n",
    "listing.txt": "CPU: Core 2, speed 2400 MHz (estimated)\n"
    "samples  %  app name  symbol name\n"
    "60  60.0000  vmlinux  tcp_sendmsg\n40  40.0000  vmlinux  default_idle\n",
}


def copy_to(source, folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / name)


def add_recordings(folder, home):
    """The demo, found through perf's build-id cache, under the functions' names in the manual."""
    identity = build_id(EXAMPLES / "demo")
    cached = home / ".debug/.build-id" / identity[:2] / identity[2:] / "elf"
    cached.parent.mkdir(parents=True)
    renames = ["--redefine-sym=escape_time=parse_line", "--redefine-sym=copy_pixels=malloc"]
    run(tool("objcopy"), *renames, EXAMPLES / "demo", cached)
    copy_to(EXAMPLES / "demo.data", folder, RECORDINGS)
    for kind, name in ("pprof", PPROF_FILES[0]), ("cwp-inclusive", "fleet.csv"):
        proflens("convert", "--to", kind, "-o", name, cwd=folder, env={"HOME": str(home)})
    copy_to(folder / PPROF_FILES[0], folder, PPROF_FILES[1:])

    heap = [("alloc_objects", "count"), ("alloc_space", "bytes")]
    h.write(folder / "heap.pb.gz", pprof_file({"main;malloc": [2, 64]}, heap))
    counters = PerfData([Event("instructions"), Event("cycles")])
    for event in range(2):
        counters.sample(1, 1, 0x1000, event=event)
    counters.write(folder / "counters.perf")


def add_histograms(folder):
    functions = [h.Function("main", 0x1020, 0x1040), h.Function("copy", 0x1040, 0x1060)]
    kernel = h.write(folder / "9pc", h.aout(functions))
    copy_to(kernel, folder, ["8.out", "v.out", "proc/42/text"])
    counts = h.buckets({0x1020: 30, 0x1048: 10}, 0x1000, 8, 12)[2:]
    counts = h.write(folder / "kpdata", h.words([40, 0, *counts], ">"))
    copy_to(counts, folder, ["saved.profile", "proc/42/profile"])
    h.write(folder / "System.map", h.system_map(functions))
    h.write(folder / "profile", h.words([4, *range(16)], "<"))


def add_programs(folder):
    run(tool("gcc"), "-g", "prog.c", "-o", "app", cwd=folder)
    copy_to(folder / "app", folder, ["program"])
    run(tool("gcc"), "-pg", "prog.c", "-o", "a.out", cwd=folder)
    run("./a.out", cwd=folder)


def add_detailed_recordings(folder):
    program = build_branchy(folder, "gcc")
    main, branches = symbol_addresses(program)["main"], branch_recording(program)
    add_branch_sample(branches, 5, [Branch(main, main)] * 2)
    branches.write(folder / "branches.perf")
    recorded_accesses(program, 40).write(folder / "memory.perf")
    recorded_tracepoints(8, fields="CALLCHAIN").write(folder / "trace.perf")


def add_store(folder):
    for version, day in ("1.0", "2025-12-01"), ("1.1", "2026-01-02"), ("1.2", "2026-01-03"):
        profile = pprof_file(
            {f"main;malloc;release_{version}": [10**6], "main;malloc": [10**7]}
        )
        labels = ["--label", "service=web", "--label", f"version={version}"]
        proflens("fleet", "add", folder / "STORE", "-", *labels, "--recorded", day, input=profile)


def make_example_files(folder, home):
    for name, text in TEXTS.items():
        h.write(folder / name, text)
    add_recordings(folder, home)
    add_histograms(folder)
    add_programs(folder)
    add_detailed_recordings(folder)
    if PROFLENS.with_name("proflens-fleet").exists():
        add_store(folder)
