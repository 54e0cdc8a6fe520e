"""A small example of each kind of input: the fuzzers' seeds, and what the tests cut short.

`python3 -m support.examples FOLDER` writes them as FOLDER/TARGET/NAME, the way fuzz/ reads them.
"""

import gzip
import io
import lzma
import random
import struct
import sys
import tarfile
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from support import EXAMPLES, ROOT, histograms, jfr, run, tool
from support.formats import firefox_slabs, message, otlp_file, pprof_file
from support.perf_data import DEFERRED_MARKER, FIELDS, KERNEL, KERNEL_MARKER, USER_MARKER
from support.perf_data import Event, PerfData
from support.stacks import COPIED_STACKS, X86_64_REGISTERS, TypedEvent, TypedPerfData
from support.tracepoints import BUFFER, JOB, format_text, recorded_tracepoints, scheduler_formats

FUNCTIONS = histograms.random_functions(random.Random(1), 0x1020, count=12, align=8)
MAP = histograms.system_map(FUNCTIONS).encode()
SOURCE = """
void elsewhere(int);
static inline __attribute__((always_inline)) void inner(int n) { while (n--) elsewhere(n); }
static inline __attribute__((always_inline)) void outer(int n) { inner(n); elsewhere(2); }
int sized(int n) { char *room = __builtin_alloca(n); outer(n); elsewhere((long)room); return 1; }
int _ZN4demo4workEi(int n) { if (n > 9) outer(n); return sized(n) + 1; }
"""


@dataclass
class Example:
    target: str
    name: str
    content: bytes
    beside: dict = field(default_factory=dict)  # other files, by name


def text_examples():
    targets = "folded perf-script callgrind cpuprofile cwp-inclusive cwp-pairwise opreport".split()
    more = "bpftrace chrome dtrace firefox heapprofile otlp speedscope".split()
    for target in [*targets, "pprof-text", *more]:
        for path in sorted((EXAMPLES / "formats").glob(target + "*")):
            yield Example(target, path.name, path.read_bytes())


def busy_recording(data):
    data.comm(1, 7, 7, "server")
    data.mmap(2, 7, 0x1000, 0x1000, "/opt/server", build_id="ab" * 20)
    data.mmap(2, 7, 0x10000, 0x1000, "//anon")
    data.mmap(2, -1, 2**64 - 2**31, 0x1000, "[kernel.kallsyms]_text", mode=KERNEL)
    data.fork(3, 8, 8, 7)
    for time in range(4, 10):
        chain = [KERNEL_MARKER, 2**64 - 2**31 + time, USER_MARKER, 0x1100, 0x10004]
        data.sample(time, 7 + time % 2, chain[1], chain, event=time % len(data.events), mode=KERNEL)
        data.add_timed(14, b"", time, 7, 7, (time % 2) << 13)  # a context switch
        if time % 3 == 0:
            data.round()
    return data


def perf_examples():
    plain = busy_recording(PerfData(build_ids={"/opt/server": "ab" * 20}))
    yield Example("perf", "file", plain.file_bytes(), {"perf-7.map": b"10000 20 jitted\n"})
    yield Example("perf", "pipe", plain.pipe_bytes())
    every_field = Event("all", " ".join(FIELDS[:4] + FIELDS[5:-1]))
    yield Example("perf", "swapped", busy_recording(PerfData([every_field], ">")).file_bytes())
    plain.records = plain.compressed(81, piece=100)
    yield Example("perf", "compressed", plain.file_bytes())
    fields = "IP TID TIME CALLCHAIN CPU PERIOD RAW IDENTIFIER"
    events = [TypedEvent("cpu-clock", fields, type=1), TypedEvent("sched:sched_switch", fields)]
    events[1].type = 2
    events[1].config = 300
    switches = TypedPerfData(events, more_features={1: scheduler_formats()})
    yield Example("perf", "switches", busy_recording(switches).pipe_bytes())
    deferred = PerfData([Event(flags=(18, 38))])
    deferred.sample(1, 7, 0x1100, [KERNEL_MARKER, 2**64 - 9, DEFERRED_MARKER, 5])
    deferred.add_timed(22, deferred.words(5, 2, USER_MARKER, 0x1100), 2, 7, 7)
    yield Example("perf", "deferred", deferred.pipe_bytes())


def perf_detail_examples():
    fields = "CALLCHAIN ADDR BRANCH_STACK WEIGHT_STRUCT DATA_SRC PHYS_ADDR"
    data = recorded_tracepoints(4, fields=fields)
    for event in data.events:
        event.branch_type = 1 << 3
    busy_recording(data).records = data.records[:11] + [r for r in data.records[11:] if r[0] != 9]
    for padding in range(5):  # the size chooses what becomes of the branches
        yield Example("perf-details", str(padding), data.file_bytes() + bytes(8 * padding))
    yield Example("perf-details", "pipe", data.pipe_bytes())
    arrays = [("u8 key[8]", 8, 8, 0), ("u16 length", 16, 2, 0), ("__data_loc u32[] ids", 20, 4, 0)]
    printed = (
        '"%s %s %pI4 %*d %s", __print_hex(REC->key, REC->length), '
        "__print_array(__get_dynamic_array(ids), __get_dynamic_array_len(ids) / 4, 4), REC->key, "
        '4, REC->key[1] % 3, REC->length & (1 << 2) ? "a" : "b"'
    )
    for name, text in (
        ("job", JOB),
        ("buffer", BUFFER),
        ("arrays", format_text("a", 301, arrays, printed)),
    ):
        yield Example("trace-format", name, text.replace("ID: 302", "ID: 301").encode())


def pprof_examples():
    stacks = {"main;serve+parse": [3, 30], "main;serve;render": [1, -10], "main": [2, 20]}
    named = pprof_file(stacks, [("samples", "count"), ("cpu", "nanoseconds")], "render", "keep")
    yield Example("pprof", "named", named)
    yield Example("pprof", "gzip", gzip.compress(named + message((13, 1)) * 40, 0, mtime=0))
    labels = [(3, message((1, 4), (2, 1))), (3, message((1, 2), (3, 64), (4, 2)))]
    mapped = message(
        (1, message((1, 1), (2, 2))),
        (2, message((1, [1, 1]), (2, [5]), *labels)),
        (3, message((1, 1), (2, 0x1000), (3, 0x2000), (5, 3))),
        (4, message((1, 1), (2, 1), (3, 0x1100))),
        *[(6, text) for text in ("", "space", "bytes", "/opt/server", "thread")],
        *[(9, 10**18), (10, 10**9), (12, 100), (14, 1)],
    )
    yield Example("pprof", "mapped", mapped)
    words = [0, 3, 0, 10000, 0, 5, 3, 0x1100, 0x2100, 0x1200, 2, 2, 0x2200, 0x1300, 0, 1, 0]
    maps = b"build=/opt/server\n1000-2000 r-xp 0 00:00 1 $build\n2000-3000 r-xp 0 00:00 2 /a.so\n"
    yield Example("gperftools", "native", struct.pack("<17Q", *words) + maps)
    names = b"0x1100 run (Main.java:3)\n0x2100 main (libjvm.so)\n0x2200 generated stub/JIT\n"
    yield Example("gperftools", "java", struct.pack(">17I", 0, 3, 1, *words[3:]) + names)


def runtime_examples():
    yield Example("jfr", "chunks", jfr.example())
    yield Example("otlp", "plain", otlp_file())
    old = otlp_file(values=2, attributes=3)
    yield Example("otlp", "framed", (len(old).to_bytes(4, "big") + old) * 2)
    yield Example(
        "firefox", "slabs", firefox_slabs((EXAMPLES / "formats/firefox.json").read_text())
    )


def histogram_examples():
    samples = histograms.scatter(random.Random(1), FUNCTIONS, count=8)
    start, end = FUNCTIONS[0].start, FUNCTIONS[-1].end
    total, size = sum(samples.values()), (end - 0x1000) // 8
    counts = histograms.buckets(samples, 0x1000, 8, size)
    linux = histograms.buckets(samples, start, 8, (end - start) // 8 + 1)
    arcs = [(start + 4, FUNCTIONS[1].start, 3)]
    contents = {
        "readprofile": histograms.words([8, *linux], "<"),
        "kprof": histograms.words([total + 9, 9, *counts[2:]], ">"),
        "kprof inferno": histograms.words([total, 0, 1000, size, 4, 3, 0, *counts[7:]], ">"),
        "tprof": histograms.words([total, *counts[1:]], "<"),
        "gmon": histograms.gmon(0x1000, end, counts, arcs),
        "iprofile-counts": "".join(f"{at:x} {n}\n" for at, n in samples.items()).encode(),
        "iprofile-trace": "".join(f"{at:#x}\n" for at in samples).encode(),
    }
    for name, content in contents.items():
        yield Example(name.split()[0], name.split()[-1], content, {"map": MAP})


def tar(members):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as writer:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            writer.addfile(info, io.BytesIO(content))
    return archive.getvalue()[: sum(512 + -(-len(c) // 512) * 512 for c in members.values()) + 1024]


def bundle_examples():
    heading = b"proflens bundle 1\n"
    index = heading + b"recording\tr\nnamed-map /x/map\tm\ninput-format\tiprofile-trace\n"
    members = {"proflens-bundle": index + b"text-base\t1000\n", "r": b"1040\n1100\n", "m": MAP}
    yield Example("bundle", "histogram", tar(members))
    index = heading + b"recording-part data\tr\nsymbols  /tmp/perf-7.map\tm\n"
    recording = busy_recording(PerfData()).file_bytes()
    members = {"proflens-bundle": index, "r": recording, "m": b"10000 20 jitted\n"}
    yield Example("bundle", "recording", tar(members))


def profile_examples():
    """The inputs that commands take."""
    sources = text_examples, perf_examples, pprof_examples, histogram_examples, bundle_examples
    return [example for source in (*sources, runtime_examples) for example in source()]


JIT_UNWIND_RULES = bytes.fromhex(
    "12000000 00000000 017a5200 01781001 1b0c0708 9001"  # the CFA is rsp + 8
    "10000000 1a000000 daffffff 08000000 00440e10"  # and after four bytes, rsp + 16
)


def jit_dump():
    def record(kind, time, layout, *fields):
        body = struct.pack("<" + layout, *fields)
        return struct.pack("<IIQ", kind, 16 + len(body), time) + body

    return (
        struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 7, 0, 0)
        + record(2, 1, "3Q2I5s", 0x10000, 1, 0x10000, 3, 0, b"a.js")
        + record(0, 1, "2I4Q6s8s", 7, 7, 0x10000, 0x10000, 8, 1, b"first", b"\x90" * 8)
        + record(4, 5, "3Q42s", 42, 0, 0, JIT_UNWIND_RULES)
        + record(0, 5, "2I4Q7s8s", 7, 7, 0x10000, 0x10000, 8, 2, b"second", b"\xc3" * 8)
        + record(1, 8, "2I5Q", 7, 7, 0x10004, 0x10000, 0x10004, 8, 2)
    )


def small_library(folder, compiler, *flags):
    (folder / "a.c").write_text(SOURCE)
    common = [tool(compiler), "-O1", "-fPIC", f"-fdebug-prefix-map={folder}=/", *flags]
    run(*common, "-c", "a.c", cwd=folder)
    small = "-Wl,-z,max-page-size=16,-z,common-page-size=16,-z,norelro,-z,noseparate-code"
    run(*common, "-shared", "-nostdlib", small, "a.o", "-o", "a.so", cwd=folder)
    return (folder / "a.so").read_bytes()


def elf_examples(folder):
    arm = ["-fuse-ld=lld", "--target=aarch64-linux-gnu"]
    builds = {
        "dwarf-5": ["gcc", "-g", "-fcf-protection"],
        "dwarf-3": ["gcc", "-gdwarf-3", "-gz"],
        "dwarf-64": ["clang-19", "-g", "-gdwarf64", "-fno-asynchronous-unwind-tables"],
        "aarch64": ["clang-19", "-g", *arm, "-mbranch-protection=standard"],
        "arm": ["clang-19", "-gdwarf-4", "-fuse-ld=lld", "--target=thumbv7-linux-gnueabihf"],
        "x86": ["clang-19", "-fuse-ld=lld", "--target=i386-linux-gnu"],
    }
    for name, command in builds.items():
        yield Example("elf", name, small_library(folder, *command))
        if name in ("dwarf-5", "dwarf-64"):
            yield Example("elf", name + "-object", (folder / "a.o").read_bytes())
    for version in "45":
        library = small_library(folder, "clang-19", "-gsplit-dwarf", "-gdwarf-" + version)
        run(tool("llvm-dwp-19"), "a.dwo", "-o", "input.dwp", cwd=folder)
        for name in "a.dwo", "input.dwp":
            yield Example("elf", name + version, library, {name: (folder / name).read_bytes()})
    library = small_library(folder, "gcc")
    (folder / "mini").write_bytes(lzma.compress(library))
    run(tool("objcopy"), "-S", "--add-section", ".gnu_debugdata=mini", "a.so", cwd=folder)
    yield Example("elf", "mini", (folder / "a.so").read_bytes())

    for name, command in list(builds.items())[:4]:
        yield Example(
            "cfi", name, small_library(folder, *command, "-g0" if "64" not in name else "-g1")
        )
    small = "-Wl,-z,max-page-size=16,-z,noseparate-code"
    go_table = ROOT / "tests/programs/go_table.s"
    run(tool("gcc"), "-nostdlib", "-static", "-s", small, go_table, "-o", folder / "go")
    yield Example("stripped", "go", (folder / "go").read_bytes())
    yield Example("stripped", "c", small_library(folder, "gcc", "-s"))
    small_library(folder, "gcc")
    for name, compress in ("xz", lzma.compress), ("gzip", gzip.compress):
        yield Example("kernel-module", name, compress((folder / "a.o").read_bytes()))
    yield Example("cfi", "no-index", small_library(folder, "gcc", "-Wl,--no-eh-frame-hdr"))
    yield Example("cfi", "expression", bytes.fromhex("7708 8000 3f1a 3b2a 3324 22 06 12 280100 96"))

    data = TypedPerfData([TypedEvent(fields=COPIED_STACKS, registers=X86_64_REGISTERS)])
    data.mmap(1, 1, 0, 0x1000, "/program")
    data.mmap(1, 1, 0x10000, 0x1000, "//anon")
    data.mmap(1, 1, 0x20000, 0x1000, "/jit-1.dump")
    for pc in 0x300, 0x380, 0x10004:
        registers = [0] * 6 + [0x7010, 0x7000, pc] + [0] * 11
        data.copied_stack(2, pc, registers, data.words(0x340, 0x7020, 0x7020, 0x360, 0, 0))
    yield Example(
        "perf", "copied", data.pipe_bytes(), {"program": library, "jit-1.dump": jit_dump()}
    )


def other_examples():
    symbol = histograms.aout_symbol
    for name, magic in ("386", 0x1EB), ("amd64", 0x8A97):
        entries = [(1, "f", "/"), (2, "f", "a.c"), (1, "z", [1, 2]), (5, "Z", [2]), (90, "z", [])]
        history = b"".join(symbol(*entry, wide=name == "amd64") for entry in entries)
        lines = bytes([3, 140, 0, 0, 0, 0, 9, 70, 150])
        yield Example("aout", name, histograms.aout(FUNCTIONS[:3], magic, True, history, lines))
    yield Example("jitdump", "moves", jit_dump())
    yield Example("symbol-list", "map", MAP + b"ffffffffa0000000 t in_module\t[m]\n")
    yield Example("symbol-list", "jit", b"10000 20 first\n0x10010 0x8 LazyCompile:*f a.js:1\n")
    yield Example("costs", "table", b'# minutes\nname,cost\n"a.pb.gz",1.5\n7\t2\nb = 3\nc 4\n')
    rules = (ROOT / "rules/system.toml").read_bytes()
    yield Example("rules", "system", rules[: rules.index(b"\n\n[[rule]]", 500)])
    own = b'order = ["a"]\nunmatched = "b"\n[[rule]]\ngroup = "a"\non = "file"\nin = "kernel"\n'
    yield Example("rules", "own", own + b'prefix = "net/"\ncontains = ["tcp"]\n')
    yield Example("rules", "paths", b"Name\tPath\nnet net/\nown,/src\n")
    for size in 1200, 1201:
        yield Example("transfer", str(size), bytes(size), {"sent": b"a;b 1\na;c 2\n"})
    yield Example("perf", "demo", (EXAMPLES / "demo.data").read_bytes())


def write_seeds(seeds):
    with tempfile.TemporaryDirectory() as folder:
        for each in [
            *profile_examples(),
            *other_examples(),
            *perf_detail_examples(),
            *elf_examples(Path(folder)),
        ]:
            others = [f"\n>>>> {name}\n".encode() + data for name, data in each.beside.items()]
            (seeds / each.target).mkdir(parents=True, exist_ok=True)
            (seeds / each.target / each.name).write_bytes(b"".join([each.content, *others]))


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
