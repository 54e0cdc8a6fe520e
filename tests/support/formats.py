"""What the tests of readers and writers share."""

import json
import re
import struct
from decimal import Decimal

from support import proflens


def folded(*arguments, **options):
    """{"a;b": weight} of the inputs."""
    lines = proflens("convert", "--to", "folded", *arguments, **options).stdout.splitlines()
    return {stack: json.loads(weight) for stack, weight in (x.rsplit(" ", 1) for x in lines)}


def _all_rows(*arguments):
    flags = ["--format", "json", "--nodefraction", "0", "--nodecount", "0"]
    rows = json.loads(proflens("top", *flags, *arguments).stdout)
    return [(row["name"], (row["flat"], row.get("cum"))) for row in rows]


def top_rows(*arguments):
    """{name: (flat, cum)} of every row."""
    return dict(_all_rows(*arguments))


def callgrind_rows(*arguments):
    """As top_rows, without the files after the names; functions of one name are added up."""
    rows = {}
    for label, (flat, cum) in _all_rows(*arguments):
        name = re.sub(r" \S+\.\w+$", "", label)
        before = rows.get(name, (0, 0))
        rows[name] = (before[0] + flat, before[1] + (cum or 0))
    return rows


def facts(*arguments):
    """{(section, name, fact): value} of `info`."""
    rows = json.loads(proflens("info", "--format", "json", *arguments).stdout)
    return {(row["section"], row["name"], row["fact"]): row["value"] for row in rows}


def timed_samples(*arguments):
    """[(thread, seconds)] of `script`."""
    text = proflens("script", "-F", "comm,time", "--ns", *arguments).stdout
    rows = re.findall(r"^ *(.*?) +(\d+\.\d+):", text, re.MULTILINE)
    return [(thread, Decimal(time)) for thread, time in rows]


def refusal(path, *arguments):
    """The message for an input that must be refused."""
    result = proflens("top", path, *arguments, code=1)
    assert result.stdout == "" and str(path) in result.stderr
    return result.stderr


def saved(folder, content, name="input"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Protobuf from (number, value) pairs: an integer, bytes, text or a list to pack."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
            continue
        if isinstance(value, list):
            value = b"".join(map(varint, value))
        value = value.encode() if isinstance(value, str) else value
        encoded += varint(number << 3 | 2) + varint(len(value)) + value
    return encoded


def pprof_file(samples, types=(("cpu", "nanoseconds"),), drop="", keep=""):
    """A profile of {"a;b+c": values}, from the root, where c was inlined into b."""
    strings, functions, locations = {"": 0}, {}, {}

    def text(string):
        return strings.setdefault(string, len(strings))

    fields = [(1, message((1, text(name)), (2, text(unit)))) for name, unit in types]
    for stack, values in samples.items():
        ids = [locations.setdefault(x, len(locations) + 1) for x in reversed(stack.split(";"))]
        fields.append((2, message((1, ids), (2, values))))
    for names, number in locations.items():
        ids = [functions.setdefault(x, len(functions) + 1) for x in reversed(names.split("+"))]
        fields.append((4, message((1, number), *[(4, message((1, x))) for x in ids])))
    fields += [(5, message((1, number), (2, text(name)))) for name, number in functions.items()]
    fields += [(7, text(drop)), (8, text(keep)), (11, fields[0][1])]
    return message(*fields, *[(6, string) for string in strings])


def otlp_file(values=4, attributes=2):
    """main;parse with 30 and 12 ns. Version 1.10 gave a sample's two lists these numbers."""
    times = struct.pack("<2Q", 10**9, 2 * 10**9)
    sample = message((1, 1), (attributes, [1]), (values, [30, 12]), (5, times))
    profile = message((1, message((1, 1), (2, 2))), (2, sample))
    tables = [(table, b"") for table in (1, 2, 3, 6, 7)]
    tables += [(2, message((3, message((1, x))))) for x in (1, 2)]
    tables += [(3, message((1, x))) for x in (3, 4)]
    tables += [(5, text) for text in ("", "cpu", "nanoseconds", "main", "parse", "thread.id")]
    tables += [(6, message((1, 5), (2, message((3, 77))))), (7, message((1, [2, 1])))]
    return message((1, message((2, message((2, profile))))), (2, message(*tables)))


def firefox_slabs(text):
    """A .jslb file, in which each list of numbers and each thread is a slab."""
    slabs = []

    def slab(kind, content):
        slabs.append((kind, content))
        return {"$s": len(slabs) - 1}

    def split(value):
        if isinstance(value, dict):
            value = {key: split(item) for key, item in value.items()}
            return slab(10, json.dumps(value).encode()) if "samples" in value else value
        if not isinstance(value, list):
            return value
        for kind, code, types in (4, "i", {int}), (7, "d", {int, float}):
            if set(map(type, value)) <= types:
                return slab(kind, struct.pack(f"<{len(value)}{code}", *value))
        return list(map(split, value))

    root = slab(10, json.dumps(split(json.loads(text))).encode())["$s"]
    head = b"\xdc\xdfJSLB\1\0" + struct.pack("<3I", 1, len(slabs), root)
    start, body = 20 + 12 * len(slabs), b""
    for kind, content in slabs:
        body += bytes(-(start + len(body)) % 8)
        head += struct.pack("<3I", kind, start + len(body), len(content))
        body += content
    return head + body


def annotate_rows(text):
    """{function: cost} from callgrind_annotate's list, with a function's files added up."""
    costs = {}
    for cost, name in re.findall(r"^ *([\d,]+) +[^: ]+:(.+?)(?: \[[^\]]*\])?$", text, re.M):
        costs[name] = costs.get(name, 0) + int(cost.replace(",", ""))
    return {name: cost for name, cost in costs.items() if cost}
