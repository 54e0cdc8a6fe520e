"""Runs the program short of memory, and writes recordings too large for that."""

import functools
import mmap
import random

from support import EXAMPLES, PROFLENS, excuse, run
from support.perf_data import USER_MARKER, PerfData
from support.programs import build_id, code_segment


@functools.cache
def is_sanitized():
    with PROFLENS.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as image:
        return image.find(b"__sanitizer_print_stack_trace") >= 0


def skip_if_sanitized():
    if is_sanitized():
        excuse("only the build without sanitizers fits a memory limit")


def within(megabytes, *arguments, **options):
    """As under `ulimit -v`."""
    skip_if_sanitized()
    return run("prlimit", f"--as={megabytes << 20}", PROFLENS, *arguments, **options)


def demo_samples(count, depth=8, seed=1):
    """Samples all over examples/demo, which its first record maps, and in code with no file."""
    chance, data, program = random.Random(seed), PerfData(), EXAMPLES / "demo"
    offset, start, size = code_segment(program)
    data.mmap(1, 1, start, size, program, offset, build_id(program))
    addresses = [*range(start, start + 0x300, 8), *range(2**40, 2**40 + 50)]
    for time in range(2, count + 2):
        chain = chance.choices(addresses, k=depth)
        data.sample(time, 1, chain[0], [USER_MARKER, *chain], 1 + time % 9, tid=1 + time % 5)
        if time % 500 == 0:
            data.comm(time, 1, 1 + time % 5, f"worker {time % 7}")
            data.round()
    return data
