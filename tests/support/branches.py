"""Recordings with branch stacks, which this writes from the instructions that a program ran."""

import array
import functools
import os
import re
from dataclasses import dataclass

from support import PROGRAMS, excuse, kernel_forbids, run, tool
from support.perf_data import USER_MARKER, Event, PerfData
from support.programs import code_segment, symbol_addresses

ANY_BRANCH = 1 << 3
BRANCH_FEATURE = 15
MISPREDICTED, PREDICTED, IN_TRANSACTION, ABORTED = 1, 2, 4, 8
PID = 500


@dataclass(frozen=True)
class Branch:
    source: int
    target: int
    flags: int = PREDICTED
    cycles: int = 0


def build_branchy(folder, compiler="clang-19", *flags, name="branchy"):
    flags = ["-O2", "-g", "-no-pie", "-fno-pie", "-ffunction-sections", "-Wl,--emit-relocs", *flags]
    if "clang" in compiler:
        flags.append("-fdebug-info-for-profiling")
    run(tool(compiler), *flags, PROGRAMS / "branchy.c", "-o", folder / name)
    return folder / name


@functools.cache
def instructions_of(program):
    """The text of each instruction and the address of the next, by address."""
    listing = run(tool("objdump"), "-d", "--insn-width=16", program).stdout
    rows = re.findall(r"(?m)^ +(\w+):\t([\w ]+)\t(.*)", listing)
    return {int(at, 16): (text, int(at, 16) + len(code.split())) for at, code, text in rows}


def executed(program, steps=12_000):
    """The addresses of the first instructions that run from main on."""
    return _stepped(program, steps)


@functools.cache
def _stepped(program, steps):
    if os.uname().machine != "x86_64":
        excuse("stepping through a program is written for x86-64")
    stepper = program.with_name("step_through")
    run(tool("gcc"), "-O1", PROGRAMS / "step_through.c", "-o", stepper)
    start = f"{symbol_addresses(program)['main']:x}"
    result = run(stepper, start, steps, program, text=False, code=None, timeout=600)
    if result.returncode == 3:
        kernel_forbids("ptrace")
    return list(array.array("Q", result.stdout))


def taken_branches(program, steps=12_000):
    """Oldest first. A branch's cycles and its fate follow from its address alone."""
    addresses, code = executed(program, steps), instructions_of(program)
    return [
        Branch(at, then, MISPREDICTED if at % 5 == 0 else PREDICTED, 1 + at % 7)
        for at, then in zip(addresses, addresses[1:])
        if at in code and (code[at][1] != then or "jmp" in code[at][0])
    ]


def branch_recording(program, fields="", order="<"):
    """Without samples yet."""
    fields = f"IP TID TIME PERIOD BRANCH_STACK {fields}"
    data = PerfData([Event(fields=fields, branch_type=ANY_BRANCH)], order=order)
    data.more_features[BRANCH_FEATURE] = b""
    offset, address, size = code_segment(program)
    data.comm(1, PID, PID, program.name)
    data.mmap(1, PID, address, size, str(program), offset)
    return data


def add_branch_sample(data, time, newest_first, callers=(), pid=PID, **more):
    def flags_of(branch):
        if data.order == "<":
            return branch.flags | branch.cycles << 4
        return int(f"{branch.flags:04b}"[::-1], 2) << 60 | branch.cycles << 44

    words = [word for b in newest_first for word in (b.source, b.target, flags_of(b))]
    ip = newest_first[0].target if newest_first else 0
    stack = data.words(len(newest_first), *words)
    data.sample(time, pid, ip, [USER_MARKER, ip, *callers], BRANCH_STACK=stack, **more)


def recorded_branches(program, depth=16, stride=13, **options):
    """A sample at every `stride`th taken branch."""
    data, taken = branch_recording(program, **options), taken_branches(program)
    for end in range(depth, len(taken), stride):
        add_branch_sample(data, 1000 * end, taken[end - depth : end][::-1], period=1000 + end)
    return data
