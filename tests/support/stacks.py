"""Recordings with copied stacks, and the samples that `script` prints of them."""

import random
import re
from collections import namedtuple
from dataclasses import dataclass

from support import PROGRAMS, proflens, record, run, tool
from support.perf_data import Event, PerfData

Frame = namedtuple("Frame", "address name file")
COPIED_STACKS = "IP TID TIME CALLCHAIN PERIOD REGS_USER STACK_USER IDENTIFIER"
X86_64_REGISTERS, AARCH64_REGISTERS = 0xFF0FFF, 2**33 - 1


@dataclass
class TypedEvent(Event):
    type: int = 0
    config: int = 0
    registers: int = 0


class TypedPerfData(PerfData):
    def attribute(self, event):
        attribute = bytearray(super().attribute(event))
        attribute[0:4] = self.pack("I", event.type)
        attribute[8:16] = self.words(event.config)
        attribute[80:88] = self.words(event.registers)
        return bytes(attribute)

    def copied_stack(self, time, ip, registers, stack, abi=2, unused=0):
        room = stack + bytes(8 * unused)
        copy = self.words(len(room)) + room + self.words(len(stack))
        self.sample(time, 1, ip, [], REGS_USER=self.words(abi, *registers), STACK_USER=copy)


def x86_sample(data, time, pc, words, sp=0x7000, bp=0, unused=0):
    registers = [0] * 6 + [bp, sp, pc] + [0] * 11
    data.copied_stack(time, pc, registers, data.words(*words), unused=unused)


def framed_copies(count, rounds=True):
    """Samples of 32 KB on average, whose one caller is in the last words; and their stacks."""
    data = TypedPerfData([TypedEvent(fields=COPIED_STACKS, registers=X86_64_REGISTERS)])
    data.mmap(1, 1, 0x1000, 0x100000, "//anon")
    chance, stacks = random.Random(1), []
    for time in range(2, count + 2):
        pc, caller, gap = 0x1000 + time, 0x80000 + time, chance.randrange(8000)
        x86_sample(data, time, pc, [0] * gap + [0, caller + 1], bp=0x7000 + 8 * gap)
        stacks.append([pc, caller])
        if rounds and time % 100 == 0:
            data.round()
    return data, stacks


def build_chains(folder, compiler="gcc", *flags):
    common = [tool(compiler), "-O2", "-fomit-frame-pointer", *flags]
    library = folder / "libchains.so"
    run(*common, "-shared", "-fPIC", PROGRAMS / "chains_library.c", "-o", library)
    run(*common, PROGRAMS / "chains.c", library, "-o", folder / "chains")
    return folder / "chains"


def record_quickly(program, *flags, name="perf.data", **options):
    return record(program.parent / name, [program], flags, **options)


def parse_stacks(text):
    """For the fields tid, ip, sym and dso."""
    frame = re.compile(r"^\t *([0-9a-f]+) (.*) \((.*)\)$", re.MULTILINE)
    return [
        [Frame(int(address, 16), name, file) for address, name, file in frame.findall(sample)]
        for sample in text.split("\n\n")[:-1]
    ]


STACK_FIELDS = ["-F", "tid,ip,sym,dso", "--no-inline"]


def stacks_of(recording, *flags):
    """The stacks, and the warnings."""
    result = proflens("script", *STACK_FIELDS, "-i", recording, *flags)
    return parse_stacks(result.stdout), result.stderr


def user_names(stack):
    """Without the kernel's frames, or the suffixes of functions that gcc has specialized."""
    return [frame.name.split(".")[0] for frame in stack if frame.address < 2**63]
