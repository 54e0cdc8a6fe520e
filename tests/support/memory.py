"""Recordings of memory accesses, as `perf mem record` and `perf c2c record` make them."""

import random
import re

from support import run, tool
from support.perf_data import Event, PerfData
from support.programs import symbol_addresses

PID = 600
HEAP = 0x7F0000000000
LOAD, STORE = 2, 4
HIT, MISS, L1, FILL_BUFFER, L2, L3, RAM, REMOTE_RAM = (1 << bit for bit in range(6, 14))
REMOTE_CACHE = 1 << 15
NO_SNOOP, SNOOP_HIT, HITM = 1 << 20, 1 << 21, 1 << 23
LOCKED = 1 << 25
TLB_HIT, TLB_MISS = 1 << 27 | 1 << 29 | 1 << 30, 1 << 28 | 1 << 30
SOURCES = {
    "l1": LOAD | HIT | L1 | NO_SNOOP | TLB_HIT,
    "buffer": LOAD | HIT | FILL_BUFFER | NO_SNOOP | TLB_HIT,
    "l3": LOAD | HIT | L3 | SNOOP_HIT | TLB_HIT | 1 << 41,
    "ram": LOAD | HIT | RAM | SNOOP_HIT | TLB_MISS,
    "local": LOAD | HIT | L3 | HITM | TLB_HIT | LOCKED,
    "remote": LOAD | HIT | REMOTE_CACHE | HITM | TLB_HIT,
    "store": STORE | HIT | L1 | TLB_HIT,
    "store miss": STORE | MISS | L1 | TLB_HIT,
}


def memory_recording(program, fields="WEIGHT_STRUCT"):
    """Without samples yet. The program is mapped as the kernel maps it, and has two threads."""
    data = PerfData([Event("mem-loads", f"IP TID TIME ADDR CPU PERIOD DATA_SRC {fields}")])
    node = data.pack("IIQQ", 1, 0, 1 << 20, 1 << 19) + data.string("0-3")
    data.more_features[14] = node
    data.comm(1, PID, PID, "writer")
    data.comm(1, PID, PID + 1, "reader")
    listing = run(tool("readelf"), "-lW", program).stdout
    for *numbers, access in re.findall(r"LOAD +(\w+) +(\w+) +\w+ +(\w+) +(\w+) (...)", listing):
        offset, address, in_file, in_memory = (int(word, 16) for word in numbers)
        start, end = address & ~0xFFF, (address + in_file + 0xFFF) & ~0xFFF
        prot = 1 | 2 * ("W" in access) | 4 * ("E" in access)
        data.mmap(1, PID, start, end - start, str(program), offset & ~0xFFF, prot=prot)
        if address + in_memory > end:
            size = (address + in_memory - end + 0xFFF) & ~0xFFF
            data.mmap(1, PID, end, size, "//anon", end, prot=3)
    data.mmap(1, PID, HEAP, 1 << 20, "[heap]", HEAP, prot=3)
    return data


def add_access(data, time, ip, address, source, latency, tid=PID, **more):
    more |= {"ADDR": data.words(address), "DATA_SRC": data.words(SOURCES.get(source, source))}
    more |= {"WEIGHT_STRUCT": data.pack("IHH", latency, latency // 2, 0)}
    more |= {"WEIGHT": data.words(latency), "PHYS_ADDR": data.words(address % 2**28)}
    more |= {"DATA_PAGE_SIZE": data.words(4096), "CODE_PAGE_SIZE": data.words(2 << 20)}
    data.sample(time, PID, ip, tid=tid, cpu=tid - PID, **more)


def recorded_accesses(program, count=300, **options):
    """Each thread has its own half of shared_counters, and both use some of the heap."""
    data, chance = memory_recording(program, **options), random.Random(5)
    at = symbol_addresses(program)
    for number in range(count):
        thread = chance.randrange(2)
        ip = at[["choose", "often"][thread]] + chance.choice([0, 2])
        places = [at["shared_counters"] + 8 * thread] * 3 + [
            HEAP + 64 * thread,
            HEAP + 0x1010,
            0x10,
        ]
        source = chance.choice(list(SOURCES))
        latency = 0 if "store" in source else chance.randrange(5, 4000)
        period = chance.randrange(1, 10**6)
        time = 10**9 + 1000 * number
        add_access(
            data, time, ip, chance.choice(places), source, latency, PID + thread, period=period
        )
    return data
