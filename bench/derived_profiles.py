"""Makes many small pprof files out of a few large ones, as if many machines had been sampled.

Each draws its samples from a real profile by their weight, holds only what they refer to, and has
its modules at addresses of its own.
"""

import functools
import gzip
import itertools
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

VARINT = re.compile(rb"[\x80-\xff]*[\x00-\x7f]")
SAMPLE_TYPE, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, TIME, PERIOD_TYPE = (
    1,
    2,
    3,
    4,
    5,
    6,
    9,
    11,
)


def plain_varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes(encoded) + bytes([number])


varint = functools.cache(plain_varint)


@functools.cache
def number_of(encoded: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(encoded))


def fields(data: bytes) -> Iterator[tuple[int, Any]]:
    at = 0
    while found := VARINT.match(data, at + 1):
        tag, value, at = data[at], number_of(found[0]), found.end()
        if tag & 7 == 2:
            yield tag >> 3, data[at : at + value]
            at += value
        else:
            yield tag >> 3, value


def by_id(messages: list[bytes]) -> dict[int, dict[int, int]]:
    records = [dict(fields(message)) for message in messages]
    return {record[1]: record for record in records}


def part(field: int, content: bytes) -> bytes:
    return varint(field << 3 | 2) + varint(len(content)) + content


def numbers(*values: int) -> bytes:
    """Fields 1, 2, 3... of a message."""
    return b"".join([varint(8 * n) + varint(value) for n, value in enumerate(values, 1) if value])


class Numbering(dict[Any, int]):
    def __missing__(self, key: Any) -> int:
        self[key] = len(self) + 1
        return len(self)


class Source:
    """A profile of samples and CPU time, as `proflens convert` writes it."""

    def __init__(self, path: Path) -> None:
        tables: dict[int, list[Any]] = {field: [] for field in range(16)}
        for field, value in fields(gzip.decompress(path.read_bytes())):
            tables[field].append(value)
        self.strings = tables[STRING]
        self.mappings, self.functions = by_id(tables[MAPPING]), by_id(tables[FUNCTION])
        self.locations = {}
        for message in tables[LOCATION]:
            location = list(fields(message))
            own = dict(location)
            lines = [dict(fields(value)) for field, value in location if field == 4]
            self.locations[varint(own[1])] = own.get(2, 0), own.get(3, 0), lines
        samples = [dict(fields(sample)) for sample in tables[SAMPLE]]
        self.stacks = [sample.get(1, b"") for sample in samples]
        counts = (number_of(VARINT.findall(sample[2])[0]) for sample in samples)
        self.running_counts = list(itertools.accumulate(counts))

    def derive(self, seed: int, sample_count: int, time_ns: int) -> bytes:
        chance = random.Random(seed)
        strings, functions, locations, mappings = Numbering(), Numbering(), Numbering(), Numbering()
        shift = chance.randrange(1 << 16) << 12
        cpu = numbers(strings[b"cpu"], strings[b"nanoseconds"])
        out = [part(SAMPLE_TYPE, numbers(strings[b"samples"], strings[b"count"]))]
        out += [part(SAMPLE_TYPE, cpu), part(PERIOD_TYPE, cpu), varint(TIME << 3), varint(time_ns)]

        def text(record: dict[int, int], field: int) -> int:
            return strings[self.strings[record[field]]] if field in record else 0

        def moved(address: int) -> int:
            return address + shift if address < 1 << 62 else address  # the kernel stays

        drawn = chance.choices(self.stacks, cum_weights=self.running_counts, k=sample_count)
        for stack, count in Counter(drawn).items():
            ids = b"".join(map(varint, map(locations.__getitem__, VARINT.findall(stack))))
            out.append(
                part(SAMPLE, part(1, ids) + part(2, varint(count) + varint(count * 10**7)))
            )
        for old, new in locations.items():
            mapping, address, lines = self.locations[old]
            place = numbers(new, mapping and mappings[mapping])
            place += b"\x18" + plain_varint(moved(address) if mapping else address)
            frames = [part(4, numbers(functions[line[1]], line.get(2, 0))) for line in lines]
            out.append(part(LOCATION, place + b"".join(frames)))
        for old, new in functions.items():
            f = self.functions[old]
            out.append(
                part(FUNCTION, numbers(new, text(f, 2), text(f, 3), text(f, 4), f.get(5, 0)))
            )
        for old, new in sorted(mappings.items()):
            m = self.mappings[old]
            span = moved(m.get(2, 0)), moved(m.get(3, 0)), m.get(4, 0)
            out.append(part(MAPPING, numbers(new, *span, text(m, 5), text(m, 6), 1)))
        out += [part(STRING, string) for string in (b"", *strings)]
        return gzip.compress(b"".join(out), compresslevel=6)
