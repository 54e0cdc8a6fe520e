"""Writes symbol tables and histograms in their published layouts; reads the classic tables."""

import csv
import itertools
import struct
from collections import Counter, namedtuple

Function = namedtuple("Function", "name start end")


def random_functions(rng, start, count=30, align=1):
    edges = list(
        itertools.accumulate((align * rng.randint(1, 40) for _ in range(count)), initial=start)
    )
    return [Function(f"f{i}", *span) for i, span in enumerate(zip(edges, edges[1:]))]


def scatter(rng, functions, count=200, most=50):
    """Samples by address, with both ends of each function that has any."""
    samples = Counter()
    for function in rng.choices(functions, k=count):
        for address in (function.start, rng.randrange(*function[1:]), function.end - 1):
            samples[address] += rng.randint(1, most)
    return samples


def by_function(functions, samples, deciding=lambda address: address):
    counts = Counter()
    for address, count in samples.items():
        counts[next(f.name for f in functions if f.start <= deciding(address) < f.end)] += count
    return dict(counts)


def buckets(samples, base, width, size):
    counts = [0] * size
    for address, count in samples.items():
        counts[(address - base) // width] += count
    return counts


def words(values, order):
    return struct.pack(f"{order}{len(values)}I", *values)


def system_map(functions, first="_stext", last="_etext"):
    symbols = [(functions[0].start, first), *((f.start, f.name) for f in functions)]
    symbols.append((functions[-1].end, last))
    return "".join(f"{address:016x} T {name}\n" for address, name in symbols if name)


def aout_symbol(value, kind, name, wide=False):
    """`name` is a list of component numbers for the kinds z and Z."""
    head = struct.pack(">QB" if wide else ">IB", value, 0x80 | ord(kind))
    if kind in "zZ":
        return head + struct.pack(f">x{len(name) + 1}H", *name, 0)
    return head + name.encode() + b"\0"


def aout(functions, magic=0x1EB, etext=True, history=b"", lines=b"", text=None):
    wide = bool(magic & 0x8000)
    start, end = functions[0].start, functions[-1].end
    table = history + b"".join(aout_symbol(f.start, "T", f.name, wide) for f in functions)
    table += aout_symbol(end, "T", "etext", wide) if etext else b""
    header = words([magic, end - start, 0, 0, len(table), start % 2**32, 0, len(lines)], ">")
    entry = struct.pack(">Q", start) if wide else b""
    return header + entry + (text or bytes(end - start)) + table + lines


def gmon(low, high, counts, arcs=(), order="<", pointer="Q", rate=100):
    data = b"gmon" + struct.pack(f"{order}I12x", 1)
    data += struct.pack(
        f"{order}B2{pointer}II15sc", 0, low, high, len(counts), rate, b"seconds", b"s"
    )
    data += struct.pack(f"{order}{len(counts)}H", *counts)
    return data + b"".join(struct.pack(f"{order}B2{pointer}I", 1, *arc) for arc in arcs)


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_tsv(path):
    with path.open() as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def table_counts(text, name_column):
    """The first column of a classic table, by name."""
    rows = (line.split() for line in text.splitlines())
    return {row[name_column]: int(row[0]) for row in rows if row[0].isdigit()}
