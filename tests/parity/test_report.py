"""`proflens report` beside the real `perf report`."""

import itertools
import random
import re
import shlex

import pytest

from support import CORPUS, corpus, perf, proflens, record, run, tool
from support.perf_data import KERNEL, KERNEL_MARKER, USER_MARKER, Event, PerfData
from support.programs import build_calls, build_plugin, code_segment, symbol_addresses
from support.report_text import both_reports, ignoring_ties, without_tip

KERNEL_TEXT = 0xFFFFFFFF81000000
KERNEL_FUNCTIONS = ["_text", "sys_read", "vfs_read", "copy_page", "do_page_fault", "_etext"]
FUNCTIONS = ["leaf", "even", "odd", "parse", "render"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report")


@pytest.fixture(scope="module")
def calls(folder):
    return build_calls(folder)


@pytest.fixture(scope="module")
def tie_free(folder, calls):
    """Random stacks with random weights: unlike a real recording's, no two nodes weigh the same."""
    rng = random.Random(7)
    kernel = {name: KERNEL_TEXT + 0x100 * n for n, name in enumerate(KERNEL_FUNCTIONS)}
    (folder / "kallsyms").write_text("".join(f"{at:x} T {name}\n" for name, at in kernel.items()))
    offset, address, size = code_segment(calls)
    base = 0x555555550000
    user = {name: base + at for name, at in symbol_addresses(calls).items()}

    data = PerfData([Event("cycles"), Event("instructions")])
    data.mmap(0, -1, KERNEL_TEXT, 0x500, "[kernel.kallsyms]_text", KERNEL_TEXT, mode=KERNEL)
    threads = {10: "server", 11: "io worker", 20: "batch,job"}
    for tid, name in threads.items():
        data.comm(0, tid // 10 * 10, tid, name)
        data.mmap(0, tid // 10 * 10, base + address, size, str(calls), offset)
    for number in range(3000):
        names = rng.choices(FUNCTIONS, [9, 5, 3, 2, 1], k=rng.randrange(5)) + ["main"]
        chain = [USER_MARKER, *(user[name] + 8 for name in names)]
        if in_kernel := rng.random() < 0.3:
            inside = rng.choices(KERNEL_FUNCTIONS[1:-1], k=rng.randint(1, 2))
            chain = [KERNEL_MARKER, *(kernel[name] + 8 for name in inside), *chain]
        tid = rng.choice(list(threads))
        data.sample(
            10**9 + number * 10**5,
            tid // 10 * 10,
            chain[1],
            chain,
            period=rng.randrange(10**6, 10**9),
            tid=tid,
            event=number % 2,
            mode=KERNEL if in_kernel else 2,
            cpu=rng.randrange(3),
        )
    return data.write(folder / "tie-free.data")


TABLE_FLAGS = """
-n --show-total-period --show-cpu-utilization
--no-children -n
--sort pid,cpu
--sort comm
--sort dso,sym --no-children
--sort time,sym --no-children
--sort time --time-quantum 50ms --no-children
--sort +cpu --no-children
--sort period,sym --no-children
--fields overhead,sample,dso --no-children
--fields sym,period,overhead --sort period --no-children
--fields +period
--group
--group --no-children -n --show-total-period
--hierarchy
--hierarchy --sort comm,sym -n
--hierarchy --sort {comm,dso},sym
--hierarchy --percent-limit 8
--hierarchy --group
--hierarchy -t ;
--percent-limit 5
-t , -n
-t '|' --group
-w 12,9,4,30,9
-q
--max-stack 3
--max-stack 2 --no-children
--stdio-color always
--comms server
--comms 'server,io worker' --percentage relative -n
--dsos calls --no-children
--dsos calls --no-children --percentage relative
--symbols leaf,odd --no-children
--symbols leaf --no-children --sort sym
--pid 10
--tid 11,20 --sort pid,sym
--cpu 0,2
--time 1.1,1.2
--time '1.0,1.05 1.2,'
-p ^odd --no-children
-p 'odd\\>' --no-children
--sort cgroup --no-children
-p 'render|parse' -x --no-children
--sort parent,comm --no-children
""".strip().splitlines()

GRAPH_FLAGS = """
--children
--no-children
--no-children -G
-g callee
-g graph,0
-g graph,2,2
-g graph,1,callee,period
-g graph,1,caller,function,count --no-children
-g fractal
-g fractal,20,callee
-g fractal,0,1 --no-children
-g fractal,10,count
-g flat
-g flat,0.1,3,caller --no-children
-g folded,0.2,period
-g folded,0,caller,count --no-children -t ,
--sort sym --no-children
--sort sym
--sort dso
--percent-limit 3
--percent-limit 3 -g graph,1
--hierarchy
--group
--max-stack 2
--stdio-color always
--comms server --percentage relative
""".strip().splitlines()


@pytest.mark.parametrize("flags", [f"-g none {f}" for f in TABLE_FLAGS] + GRAPH_FLAGS)
def test_text_is_perfs_byte_for_byte(tie_free, folder, flags):
    words = ["--kallsyms", folder / "kallsyms", *shlex.split(flags)]
    ours, theirs = both_reports(tie_free, words)
    assert "%" in theirs or "Period" in theirs
    assert ours == theirs


@pytest.fixture(scope="module")
def recordings(folder, calls):
    plugins = [build_plugin(folder, name) for name in ("first", "second")]
    kinds = {
        "plain": (["-g", "--sample-cpu"], "cpu-clock"),
        "compressed": (["-g", "-z"], "cpu-clock"),
        "directory": (["-g", "--threads"], "cpu-clock"),
        "group": (["-g"], "{cpu-clock,page-faults}"),
        "sample-read": (["-g", "--no-inherit"], "{cpu-clock,page-faults}:S"),
        "two events": (["--buildid-mmap"], "cpu-clock,page-faults"),
    }
    return {
        name: record(folder / f"{name}.data", [calls, *plugins], flags, event)
        for name, (flags, event) in kinds.items()
    }


@pytest.mark.parametrize(
    "kind, flags",
    [
        *[("plain", flags) for flags in ["", "--no-children -n", "-g fractal,5", "-U -n"]],
        ("plain", "-g none --no-children --sort pid,dso,sym,cpu"),
        ("plain", "-g none --no-children --time 20%-70% -n"),
        ("plain", "-g none --no-children -v --dsos calls,first.so,second.so"),
        ("plain", "-g none --header"),
        *[(kind, "-n") for kind in ["compressed", "directory", "group", "sample-read"]],
        ("two events", "-n"),
        ("two events", "--group"),
    ],
)
def test_fresh_recordings(recordings, kind, flags):
    ours, theirs = both_reports(recordings[kind], flags.split())
    assert "leaf" in theirs
    # A sample may land in one of libc's stubs, which perf misnames. test_symbols.py checks ours.
    ours, theirs = (re.sub(r"\w*@plt", "@plt", text) for text in (ours, theirs))
    assert ignoring_ties(ours) == ignoring_ties(theirs)


@pytest.mark.parametrize("kind", ["plain", "compressed", "directory", "group"])
@pytest.mark.parametrize("flag", ["--header-only", "--stats"])
def test_descriptions_of_fresh_recordings(recordings, kind, flag):
    ours, theirs = both_reports(recordings[kind], [flag])
    assert ours == theirs != ""


def test_a_pipe_on_standard_input(folder, calls):
    stream = folder / "pipe.data"
    record(folder / "piped-later.data", [calls])
    stream.write_bytes(perf("inject", "-i", folder / "piped-later.data", input=b"").stdout)
    ours = proflens("report", "-n", input=stream.read_bytes()).stdout.decode()
    theirs = perf("report", "-i", stream, "--stdio", "-n").stdout
    assert "leaf" in theirs
    assert ignoring_ties(without_tip(ours)) == ignoring_ties(without_tip(theirs))


def test_jit_code(folder):
    script = "function fib(n){return n<2?n:fib(n-1)+fib(n-2)} console.log(process.pid,fib(36))"
    command = [tool("node"), "--perf-basic-prof-only-functions", "-e", script]
    recording = record(folder / "jit.data", command, cwd=folder)
    ours, theirs = both_reports(recording, ["--no-children", "--percent-limit", "10", "-q"])
    assert "[JIT] tid" in theirs and "fib" in theirs
    assert ignoring_ties(ours) == ignoring_ties(theirs)


@pytest.mark.parametrize("linker", ["bfd -no-pie", "lld", "mold"])
def test_segment_layouts(folder, linker):
    name, *flags = linker.split()
    tool(f"ld.{name}")
    program = build_calls(folder, f"-fuse-ld={name}", *flags, name=name)
    recording = record(folder / f"{name}.data", [program, "child"])
    ours, theirs = both_reports(recording, ["--no-children", "--dsos", name, "-n", "-g", "none"])
    assert "leaf" in theirs
    assert ignoring_ties(ours) == ignoring_ties(theirs)


CORPUS_FILES = sorted(path.stem for path in CORPUS.glob("perf/*.data")) or ["missing"]
TOO_NEW_FOR_PERF = {"pipe-zstd2-6.16", "zstd2-attr136"}
# What perf 6.1 does wrong.
PERF_FAULTS = {
    ("pipe-zstd-arm64-6.5", "--stats"): "fails",
    ("pipe-group-6.8", "--stats"): "ignores the recorded event names",
    ("armv7-3.8", "--header-only"): "loses every feature after an empty one",
}


@pytest.mark.parametrize("name", CORPUS_FILES)
def test_corpus_against_its_expected_text(name):
    recording = corpus(f"perf/{name}.data")
    expected = max(recording.parent.glob(f"{name}.*expected"), key=lambda path: len(path.name))
    flags = ["--no-children", "-g", "none", "-n", "--sort", "comm,dso", "--no-branch-stack"]
    ours = proflens("report", recording, *flags).stdout
    assert without_tip(ours) == without_tip(expected.read_text())


@pytest.mark.parametrize("name", sorted(set(CORPUS_FILES) - TOO_NEW_FOR_PERF))
@pytest.mark.parametrize("flags", ["-n", "--no-children --sort pid,sym --show-cpu-utilization"])
def test_corpus_against_perf(name, flags, tmp_path):
    (tmp_path / "kallsyms").touch()
    nothing_local = ["--symfs", tmp_path, "--kallsyms", tmp_path / "kallsyms"]
    ours, theirs = both_reports(corpus(f"perf/{name}.data"), nothing_local + flags.split())
    assert "%" in theirs
    assert ignoring_ties(ours) == ignoring_ties(theirs)


DESCRIPTIONS = itertools.product(set(CORPUS_FILES) - TOO_NEW_FOR_PERF, ["--header-only", "--stats"])


@pytest.mark.parametrize("name, flag", sorted(set(DESCRIPTIONS) - set(PERF_FAULTS)))
def test_descriptions_of_the_corpus(name, flag):
    ours, theirs = both_reports(corpus(f"perf/{name}.data"), [flag])
    assert ours == theirs != ""


def test_demangled_names(folder):
    source = folder / "names.cpp"
    source.write_text(
        "namespace shapes { template <class T> struct Grid {\n"
        "  void fill(T n) { for (volatile T i = 0; i < n; i = i + 1) {} }\n"
        "}; }\n"
        "int main() { shapes::Grid<long>().fill(30000000); }\n"
    )
    run(tool("g++"), source, "-o", folder / "names")
    recording = record(folder / "names.data", [folder / "names"])
    for flags, name in [([], "fill\n"), (["-v"], "fill(long)\n")]:
        ours, theirs = both_reports(
            recording, ["--no-children", "-g", "none", "-d", "names", *flags]
        )
        assert f"shapes::Grid<long>::{name}" in theirs
        assert ignoring_ties(ours) == ignoring_ties(theirs)
