"""Input past each limit of docs/limits.md is refused in little memory, and by name."""

import gzip
import json
import lzma
import os
import struct
import zlib

import pytest
from support import EXAMPLES, proflens, run, tool
from support.constraints import demo_samples, skip_if_sanitized, within
from support.formats import message, otlp_file, pprof_file, saved, top_rows, varint
from support.jfr import Chunk
from support.perf_data import PerfData

MIB, GIB = 2**20, 2**30
LONG = "n" * (MIB + 1)
GPERFTOOLS = struct.pack("<5Q", 0, 3, 0, 1000, 0)
JAVA = struct.pack("<8Q", 0, 3, 1, 1000, 0, 0, 1, 0)
V8 = '{"startTime": 0, "endTime": 1, "nodes": [%s]}'
V8_NODE = '{"id": 1, "callFrame": {"functionName": "%s"}}'
TOP = "1 of 1 total\nflat flat%% sum%% cum cum%%\n1 1%% 1%% 1 1%% %s\n"
CWP = "function,inclusive_count\n"


def zstd_bomb(head, byte, size):
    """A frame of one plain block, then blocks of one repeated byte (RFC 8878)."""

    def block(kind, length, content, last=0):
        return (length << 3 | kind << 1 | last).to_bytes(3, "little") + content

    blocks = (
        block(0, len(head), head) + block(1, 2**17, byte) * (size >> 17) + block(0, 0, b"", 1)
    )
    return b"\x28\xb5\x2f\xfd\x00\x38" + blocks


def refusal(path, *flags, megabytes=256):
    result = within(megabytes, "top", path, *flags, code=1, timeout=20)
    assert result.stdout == "" and path.name in result.stderr
    return result.stderr


def recording_of_events(count):
    data = PerfData()
    return data.pipe_bytes()[:16] + data.encode(64, data.attribute(data.events[0])) * count


def v8_chain(length):
    """Each node calls the next and has a hit, so the stacks have length^2 / 2 frames."""
    node = {"hitCount": 1, "callFrame": {"functionName": "f"}}
    nodes = [{"id": n, **node, **({"parent": n - 1} if n else {})} for n in range(length)]
    return V8 % json.dumps(nodes)[1:-1]


def chain_of_slices(length):
    return json.dumps(
        [{"ph": "X", "name": "f", "ts": n, "dur": 2 * (length - n)} for n in range(length)]
    )


def chain_of_stack_frames(length):
    frames = {n: {"name": "f", **({"parent": n - 1} if n else {})} for n in range(length)}
    samples = [{"ts": n, "sf": n} for n in range(length)]
    return json.dumps({"traceEvents": [], "stackFrames": frames, "samples": samples})


def speedscope_chain(length):
    events = [{"type": "O", "frame": 0, "at": n} for n in range(length)]
    profile = {"type": "evented", "unit": "none", "events": events}
    return json.dumps({"shared": {"frames": [{"name": "f"}]}, "profiles": [profile]})


def firefox_chain(length, name="f", nested=0):
    """A stack of each length has a sample. The processes within it have none."""
    rows = list(range(length))
    thread = {
        "stringArray": [name],
        "funcTable": {"name": [0]},
        "frameTable": {"func": [0]},
        "stackTable": {"frame": [0] * length, "prefix": [None, *rows[:-1]]},
        "samples": {"stack": rows, "time": rows},
    }
    children = []
    for _ in range(nested):
        children = [{"meta": {}, "threads": [], "processes": children}]
    return json.dumps({"meta": {}, "threads": [thread], "processes": children})


def trace_after_keys(count):
    events = json.loads(chain_of_slices(1))
    return json.dumps({f"key{n}": 0 for n in range(count)} | {"traceEvents": events})


def framed(content):
    return struct.pack(">I", len(content)) + content


def nested_slabs(depth):
    slabs = [b'{"$s": %d}' % (n + 1) for n in range(depth)] + [firefox_chain(1).encode()]
    content = b"\xdc\xdfJSLB\1\0" + struct.pack("<3I", 1, len(slabs), 0)
    start = len(content) + 12 * len(slabs)
    for slab in slabs:
        content += struct.pack("<3I", 10, start, len(slab))
        start += len(slab)
    return content + b"".join(slabs)


def jfr_of_size(size):
    """Compressed, since a plain file that is smaller than its chunk is cut short."""
    content = Chunk().bytes()
    return gzip.compress(content[:8] + struct.pack(">Q", size) + content[16:])


def slice_at(microseconds):
    return json.dumps([{"ph": "X", "name": "f", "ts": microseconds, "dur": 1}])


def dtrace_stack(function):
    return f"{'':14}a`{function}\n{1:17}\n"


PAST_A_LIMIT = {
    "content": (lambda: zstd_bomb(b'{"startTime": 0,', b" ", 4 * GIB), "limit of 4 GiB"),
    "pprof field": (lambda: message((9, 1)) + b"\x12\xff\xff\xff\xff\x7f\0", "limit of 4 GiB"),
    "zstd window": (lambda: b"\x28\xb5\x2f\xfd\x00\xa8" + bytes(9), "limit of 128 MiB"),
    "line": (lambda: zstd_bomb(b"a;b 1\n", b"a", GIB), "limit of 64 MiB"),
    "folded name": (lambda: f"a 1\n{LONG} 1\n", "limit of 1 MiB"),
    "pprof name": (lambda: pprof_file({LONG: [1]}), "limit of 1 MiB"),
    "script name": (lambda: f"a 1 1.0: 1 cycles:\n\t10 {LONG} (/a)\n", "limit of 1 MiB"),
    "callgrind name": (lambda: f"events: Ir\nfn={LONG}\n", "limit of 1 MiB"),
    "V8 name": (lambda: V8 % (V8_NODE % LONG), "limit of 1 MiB"),
    "CWP name": (lambda: f"{CWP}{LONG},1\n", "limit of 1 MiB"),
    "opreport name": (lambda: f"samples % symbol name\n1 100 {LONG}\n", "limit of 1 MiB"),
    "listing name": (lambda: TOP % LONG, "limit of 1 MiB"),
    "Java name": (lambda: JAVA + f"0x1 {LONG}\n".encode(), "limit of 1 MiB"),
    "folded depth": (lambda: "a 1\n" + "a;" * MIB + "a 1\n", "1048576 frames"),
    "script depth": (lambda: "a 1 1.0: 1 cycles:\n" + "\t1 a (/a)\n" * (MIB + 1), "1048576 frames"),
    "pprof depth": (lambda: message((9, 1), (2, message((1, bytes(MIB + 1))))), "1048576 frames"),
    "gperftools depth": (lambda: GPERFTOOLS + struct.pack("<2Q", 1, 2**60), "1048576 frames"),
    "V8 stacks": (lambda: v8_chain(47_000), "limit of 4 GiB"),
    "slices": (lambda: chain_of_slices(47_000), "limit of 4 GiB"),
    "stack frames": (lambda: chain_of_stack_frames(47_000), "limit of 4 GiB"),
    "speedscope stacks": (lambda: speedscope_chain(47_000), "limit of 4 GiB"),
    "Firefox stacks": (lambda: firefox_chain(47_000), "limit of 4 GiB"),
    "Firefox name": (lambda: firefox_chain(1, LONG), "limit of 1 MiB"),
    "Firefox processes": (lambda: firefox_chain(1, nested=17), "limit of 16"),
    "Firefox slabs": (lambda: nested_slabs(17), "limit of 16"),
    "JFR chunk": (lambda: jfr_of_size(4 * GIB + 1), "limit of 4 GiB"),
    "slice's name": (lambda: slice_at(0).replace('"f"', f'"{LONG}"'), "limit of 1 MiB"),
    "slice's start": (lambda: slice_at(-(2**60) // 1000), "from -2^60"),
    "slice's end": (lambda: slice_at(3 * 2**60 // 1000), "to 3 * 2^60 ns"),
    "bpftrace name": (lambda: f"@[\n{LONG}\n]: 1\n", "limit of 1 MiB"),
    "DTrace name": (lambda: dtrace_stack("f") + dtrace_stack(LONG), "limit of 1 MiB"),
    "OTLP message": (lambda: framed(zstd_bomb(b"a", b"a", 4 * GIB)), "limit of 4 GiB"),
    "JSON keys": (lambda: trace_after_keys(100), "limit of 100 keys"),
    "time": (lambda: V8.replace('"endTime": 1', f'"endTime": {2**62}') % "", "limit of 2^62 ns"),
    "sum of stacks": (lambda: f"a {2**62}\nb {2**62}\n", "64 bits"),
    "sum of one stack": (lambda: f"a {2**62}\na {2**62}\n", "64 bits"),
    "events": (lambda: recording_of_events(65537), "limit of 65536"),
    "weight": (lambda: f"{CWP}f,{2**62}\ng,{2**62}\n", "64 bits"),
    "titles": (lambda: "title\n" * 100 + CWP + "f,1\n", "limit is 99 lines"),
    "columns": (lambda: CWP[:-1] + "".join(f",c{n}" for n in range(200_000)) + "\n", "no rows"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(tmp_path, name):
    skip_if_sanitized()
    make, cause = PAST_A_LIMIT[name]
    assert cause in refusal(saved(tmp_path, make()))


JUST_INSIDE = {
    "Firefox processes": lambda: firefox_chain(1, nested=16),
    "Firefox slabs": lambda: nested_slabs(16),
    "slice's start": lambda: slice_at(-(2**60) // 1000 + 1),
    "JSON keys": lambda: trace_after_keys(99),
    "titles": lambda: "title\r\n" * 99 + CWP + "f,1\r\n",
    "sum": lambda: f"f {2**62}\nf {2**62 - 1}\n",
}


@pytest.mark.parametrize("name", JUST_INSIDE)
def test_just_inside_a_limit(tmp_path, name):
    assert list(top_rows(saved(tmp_path, JUST_INSIDE[name]()))) == ["f"]


def test_a_compressed_message_that_is_measured_before_it_is_read(tmp_path):
    padding = 40 * MIB
    head = otlp_file() + varint(15 << 3 | 2) + varint(padding)  # a field that is not known
    path = saved(tmp_path, framed(zstd_bomb(head, b"a", padding)))
    assert proflens("convert", path, "--to=folded").stdout == "main;parse 42\n"


def test_a_large_file_is_not_read(tmp_path):
    os.truncate(saved(tmp_path, GPERFTOOLS), 4 * GIB + 1)
    assert "limit of 4 GiB" in refusal(tmp_path / "input")


def test_a_large_section_of_a_recordings_header(tmp_path):
    content = bytearray(PerfData().file_bytes())
    content[32:40] = struct.pack("<Q", 257 * MIB)  # the size of the table of events
    os.truncate(saved(tmp_path, bytes(content)), 300 * MIB)
    assert "limit of 256 MiB" in refusal(tmp_path / "input")


def test_large_content_within_the_limit(tmp_path):
    node = '{"id": 1, "hitCount": 1, "callFrame": {"functionName": "f"}}'
    path = saved(tmp_path, zstd_bomb((V8 % node).encode(), b" ", 80 * MIB))
    assert proflens("convert", path, "--to=folded").stdout == "f 1000\n"
    assert "out of memory" in within(64, "top", path, code=1).stderr


def test_a_large_jit_map(tmp_path):
    data = PerfData()
    data.mmap(1, 7, 0x1000, 0x1000, "//anon")
    data.sample(2, 7, 0x1000)
    os.truncate(saved(tmp_path, "", "perf-7.map"), 4 * GIB + 1)
    result = within(256, "top", data.write(tmp_path / "perf.data"), "--symfs", tmp_path, code=1)
    assert "perf-7.map: the content is larger than the limit of 4 GiB" in result.stderr


def test_rules_whose_expressions_are_too_large(tmp_path):
    expressions = json.dumps([f"{number}\\pL{{400}}" for number in range(100)])
    rules = saved(tmp_path, f"[[rule]]\ngroup = 'a'\nregex = {expressions}\n", "rules.toml")
    result = within(256, "groups", saved(tmp_path, "a 1\n"), "--rules", rules, code=1)
    assert "limit of 1000000 steps" in result.stderr


def test_a_large_source_file(tmp_path):
    source = saved(tmp_path, "// TEXT\n" * 200, "demo.c")
    flags = EXAMPLES / "demo.data", "--debug-dir", EXAMPLES, "--source-dir", tmp_path
    flags += "--remap-source", f"/={tmp_path}/"
    assert "// TEXT" in within(256, "annotate", *flags).stdout
    os.truncate(source, 256 * MIB + 1)
    assert "// TEXT" not in within(256, "annotate", *flags).stdout


def demo_warnings(folder, *changes):
    """With the folder's copy of the demo program, which objcopy makes if there are changes."""
    if changes:
        run(tool("objcopy"), *changes, EXAMPLES / "demo", folder / "demo")
    flags = "--lines", "--symfs", folder, "--debug-dir", folder, "-j1"
    no_copies = {"XDG_CACHE_HOME": str(folder)}  # the user may have recorded the same program
    return within(256, "top", EXAMPLES / "demo.data", *flags, env=no_copies).stderr


def test_a_large_debug_section(tmp_path):
    section = saved(tmp_path, b"ZLIB" + struct.pack(">Q", 4 * GIB + 1) + zlib.compress(b""))
    plain = tmp_path / "plain"
    run(tool("objcopy"), "-g", "--add-section", f".xdebug_info={section}", EXAMPLES / "demo", plain)
    saved(tmp_path, plain.read_bytes().replace(b".xdebug_info", b".zdebug_info"), "demo")
    plain.unlink()
    assert "more than 4 GiB" in demo_warnings(tmp_path)


def test_large_mini_debug_info(tmp_path):
    """An xz stream whose index says 2 GiB."""

    def checked(data):
        return data + struct.pack("<I", zlib.crc32(data))

    index, footer = checked(b"\0\1\x10\x80\x80\x80\x80\x08"), checked(b"\2\0\0\0\0\4")
    stream = lzma.compress(b"")[:12] + bytes(16) + index + footer[6:] + footer[:6] + b"YZ"
    changes = "-S", "--add-section", f".gnu_debugdata={saved(tmp_path, stream)}"
    assert "larger than the limit of 1 GiB" in demo_warnings(tmp_path, *changes)


def test_deeply_nested_dwarf(tmp_path):
    """A unit that covers all addresses, and namespaces within one another."""
    abbreviations = bytes([1, 0x11, 1, 0x11, 1, 0x12, 1, 0, 0, 2, 0x39, 1, 0, 0, 0])
    unit = struct.pack("<HIBBQQ", 4, 0, 8, 1, 0x401000, 2**40) + b"\2" * 2100 + bytes(2101)
    sections = {"abbrev": abbreviations, "info": struct.pack("<I", len(unit)) + unit}
    changes = [f"--update-section=.debug_{k}={saved(tmp_path, v, k)}" for k, v in sections.items()]
    assert "nested over 2000 deep" in demo_warnings(tmp_path, "-R.debug_aranges", *changes)


@pytest.fixture(scope="module")
def large_recording(tmp_path_factory):
    """The same samples over and over, in both layouts; and their total period."""
    skip_if_sanitized()
    folder, data = tmp_path_factory.mktemp("large"), demo_samples(1000, depth=120)
    data.records *= 70
    data.write(folder / "file")
    (folder / "pipe").write_bytes(data.pipe_bytes())
    run(tool("zstd"), "-1", folder / "file", folder / "pipe")
    data.records = data.compressed(81, piece=60_000)
    data.write(folder / "perf -z")
    proflens("pack", folder / "file", "-o", folder / "bundle")
    yield folder, 70 * sum(1 + time % 9 for time in range(2, 1002))
    for path in folder.iterdir():
        path.unlink()


@pytest.mark.parametrize(
    "name", ["file", "file.zst", "pipe.zst", "perf -z", "bundle", "| file", "| pipe", "| pipe.zst"]
)
def test_a_recording_larger_than_the_memory_is_reported_whole(large_recording, name):
    folder, period = large_recording
    megabytes = 64
    assert (folder / "file").stat().st_size > megabytes * MIB
    piped = name.startswith("| ")
    source = ["-"] if piped else [folder / name]
    options = {"input": (folder / name[2:]).read_bytes() if piped else b""}
    flags = "--format=json", "--nodefraction=0", "--jobs=2"
    rows = json.loads(within(megabytes, "top", *source, *flags, **options).stdout)
    assert sum(row["flat"] for row in rows) == period


def test_graphs_of_the_largest_total(tmp_path):
    (tmp_path / "full.folded").write_text(f"main;work {2**63 - 2}\nmain;rest 1\n")
    text = proflens("report", tmp_path / "full.folded", "-g", "folded,0.5,caller,period").stdout
    assert f"\n{2**63 - 2} main;work\n" in text
