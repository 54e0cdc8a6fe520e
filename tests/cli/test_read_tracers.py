"""The stack counts of bpftrace and DTrace, and the addresses in `perf script` text."""

import json
import re

import pytest
from support import EXAMPLES, proflens, run, tool
from support.formats import facts, folded, refusal, saved, top_rows

FORMATS = EXAMPLES / "formats"


def test_bpftrace_stacks_lose_their_offsets():
    assert folded(FORMATS / "bpftrace.txt", "--split", "comm") == {
        "server;main;read;entry_SYSCALL_64_after_hwframe;vfs_read": 2,
        "server;main;parse": 3,
        "worker;main;parse": 5,
    }


def test_bpftrace_maps_styles_and_other_output(tmp_path):
    text = """Tracing... Hit Ctrl-C to end.
@calls: 7
@by_name[sh]: 2
@[]: 4
@[
\t7f01a2b3c4d5 operator+(A const&, B)+18 (/opt/lib x.so)
\t55d2f2b5d135 0x55d2f2b5d135 (/opt/app)
,
\tffffffff81000100 schedule+3
]: 1
@bytes[12,
    _ZN4demo4workEi+0x1f@/src/a.cpp:9
]: 4096
"""
    path = saved(tmp_path, text)
    assert folded(path) == {"[unknown]": 4, "[app];operator+(A const&, B);schedule": 1}
    assert top_rows(path, "--event", "bytes", "--lines", "--tagfocus", "key1=12") == {
        "demo::work /src/a.cpp:9": (4096, 4096)
    }
    assert facts(path)["other", "@by_name", "count"] == 1


def test_bpftrace_output_that_is_no_count(tmp_path):
    assert "line 3: expected a whole number" in refusal(
        saved(tmp_path, "@[\n  f+1\n]:\n[1, 2) 3 |@@|\n")
    )
    assert "cut short" in refusal(saved(tmp_path, "@[\n  f+1\n]: 1\n@[\n  g+1\n"))
    assert "no map has a stack" in refusal(saved(tmp_path, "Attaching 2 probes...\n@[sh]: 2\n"))


def test_dtrace_stacks(tmp_path):
    path = FORMATS / "dtrace.txt"
    expected = {"server;main;__read;sys_syscall;read": 2, "worker;main;parse": 8}
    assert folded(path, "--split", "comm") == expected
    assert folded(path, "-d", "genunix") == {"main;__read;sys_syscall;read": 2}
    text = f"{'':14}a`f+0x1\n{'':14}a`0x1234\n{3:17}\n\n{5:17}\n\n  {77:8}\n{'':14}a`f\n{1:17}\n"
    assert folded(saved(tmp_path, text)) == {"[a];f": 3, "[unknown]": 5, "f": 1}


def dtrace_stack(*functions):
    return "\n" + "".join(f"{'':14}app`{name}+0x1\n" for name in functions)


DTRACE_KEYS = {
    "name last": lambda stack, name, count: f"{dtrace_stack(*stack)}  {name:50} {count:16}\n",
    "name and pid last": lambda stack, name, count: (
        f"{dtrace_stack(*stack)}  {name:50} {77:8} {count:16}\n"
    ),
    "pid last": lambda stack, name, count: (
        f"  {name:50}{dtrace_stack(*stack)} {77:8} {count:16}\n"
    ),
    "name and pid between stacks": lambda stack, name, count: (
        f"{dtrace_stack(*stack[:1])}  {name:50} {77:8}{dtrace_stack(*stack[1:])} {count:16}\n"
    ),
    "pid between stacks": lambda stack, name, count: (
        f"  {name:50}{dtrace_stack(*stack[:1])} {77:8}{dtrace_stack(*stack[1:])} {count:16}\n"
    ),
    "printa": lambda stack, name, count: f"{dtrace_stack(*stack)}{name}\n{count}\n",
}


@pytest.mark.parametrize("layout", DTRACE_KEYS)
def test_dtrace_keys_after_a_stack(tmp_path, layout):
    entries = [(["read", "main"], "web server", 3), (["parse", "main"], "worker", 12000)]
    path = saved(tmp_path, "".join(DTRACE_KEYS[layout](*entry) for entry in entries))
    expected = {"web_server;main;read": 3, "worker;main;parse": 12000}
    assert folded(path, "--split", "comm") == expected


def test_dtrace_keys_after_an_empty_stack(tmp_path):
    entry = DTRACE_KEYS["name last"]
    without_stacks = f"\n  {'cat':50} {5:16}\n  {'ls':50} {6:16}\n"
    path = saved(tmp_path, entry([], "sched", 2) + entry(["f"], "app", 3) + without_stacks)
    assert folded(path, "--split", "comm") == {"sched;[unknown]": 2, "app;f": 3}


def test_folded_stacks_from_dtrace_stay_folded(tmp_path):
    assert folded(saved(tmp_path, "a`main;a`f 3\na`g 1\n")) == {"a`main;a`f": 3, "a`g": 1}


@pytest.mark.parametrize("flags", [["-pie"], ["-pie", "-fuse-ld=lld"], ["-no-pie"]], ids=" ".join)
@pytest.mark.parametrize("style", ["6.1", "6.12", "dsoff"])
def test_annotate_finds_the_addresses_of_perf_script(tmp_path, flags, style):
    """Chains have offsets in the file before 6.12, and addresses of run time since."""
    source = (
        "namespace n { int leaf(int x) { return x * x; } }\nint main() { return n::leaf(3); }\n"
    )
    program = tmp_path / "app"
    run(tool("g++"), *flags, saved(tmp_path, source, "a.cpp"), "-o", program)
    listing = run(tool("objdump"), "-F", "--disassemble=_ZN1n4leafEi", program).stdout
    start, offset = (
        int(x, 16) for x in re.search(r"(\w+) <_ZN1n4leafEi> .File Offset: (\w+)", listing).groups()
    )
    second = int(re.findall(r"^ +(\w+):\t", listing, re.MULTILINE)[1], 16) - start
    text = ""
    for base in 0x55D2F2B5C000, 0x561200034000:
        address = (offset if style == "6.1" else start + base * (flags[0] == "-pie")) + second
        frame = f"n::leaf+{second:#x} ({program})"
        if style == "dsoff":
            frame = f"n::leaf ({program}+{offset + second:#x})"
        text += f"app   27296 20107.249475:     250000 cpu-clock: \n\t{address:16x} {frame}\n\n"
    shown = json.loads(
        proflens("annotate", "n::leaf", saved(tmp_path, text), "--format", "json").stdout
    )
    sampled = [x for x in shown["functions"][0]["instructions"] if x["samples"]]
    assert [(int(x["address"], 16), x["samples"]) for x in sampled] == [(start + second, 2)]
    assert sampled[0]["text"].startswith("mov")
