"""Programs with debug data, recordings with samples at chosen addresses, and what tools say."""

import collections
import gzip
import json
import os
import re
import struct

from support import PROGRAMS, proflens, run, tool
from support.programs import build_id

INLINES = PROGRAMS / "inlines"
LOAD_ADDRESS = 0x7F00_0000_0000
PID = 4242


def build_inlines(folder, *flags, compiler="g++", sources=INLINES, name="inlines"):
    folder.mkdir(parents=True, exist_ok=True)
    common = [tool(compiler), "-O2", "-g", *flags]
    run(*common, "-c", sources / "main.cpp", sources / "other.cpp", cwd=folder)
    run(*common, "main.o", "other.o", "-Wl,--build-id", "-o", name, cwd=folder)
    return folder / name


def functions(binary):
    """The start and size of each function, by its linker's name."""
    rows = (line.split() for line in run(tool("nm"), "-S", binary).stdout.splitlines())
    return {r[3]: (int(r[0], 16), int(r[1], 16)) for r in rows if len(r) == 4 and r[2] in "TtWwi"}


def instructions(binary, *flags, objdump="objdump"):
    """The text of each instruction, by address."""
    listing = run(tool(objdump), "-d", "-z", "--no-show-raw-insn", *flags, binary).stdout
    rows = re.findall(r"^ *([0-9a-f]+):\s+(.+)$", listing, re.MULTILINE)
    return {int(address, 16): " ".join(text.split()) for address, text in rows}


class Recording:
    """A pipe-mode perf.data of one process."""

    def __init__(self, monotonic_clock=True, has_chains=True):
        self.has_chains = has_chains
        fields = 1 | 2 | 4 | 32 * has_chains | 256  # address, thread, time, chain, period
        flags = 1 << 25 if monotonic_clock else 0
        attribute = struct.pack("<IIQQQQQ", 1, 128, 0, 1000, fields, 0, flags).ljust(128, b"\0")
        self.parts = [b"PERFILE2", struct.pack("<Q", 16)]
        self.record(64, 0, attribute)

    def record(self, kind, misc, body):
        body += bytes(-len(body) % 8)
        self.parts.append(struct.pack("<IHH", kind, misc, 8 + len(body)) + body)

    def map(self, path, start, size, offset=0, identity="", mode=2):
        raw = bytes.fromhex(identity)
        body = struct.pack("<IIQQQB3x20sII", PID, PID, start, size, offset, len(raw), raw, 5, 2)
        self.record(10, mode | (1 << 14 if raw else 0), body + str(path).encode() + b"\0")

    def map_program(self, binary, path=None):
        """Link-time addresses then lie LOAD_ADDRESS higher."""
        headers = run(tool("readelf"), "-lW", binary).stdout
        identity = build_id(binary)
        for row in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R.E", headers):
            offset, address, size = (int(number, 16) for number in row)
            self.map(path or binary, LOAD_ADDRESS + address, size, offset, identity)
        return self

    def sample(self, *chain, time=1, period=1, mode=2):
        marker = 2**64 - (512 if mode == 2 else 128)
        head = struct.pack("<QIIQQ", chain[0], PID, PID, time, period)
        tail = struct.pack(f"<{len(chain) + 2}Q", len(chain) + 1, marker, *chain)
        self.record(9, mode, head + tail * self.has_chains)

    def save(self, path):
        path.write_bytes(b"".join(self.parts))
        return path


def sampled_at(output, binary, addresses, path=None):
    recording = Recording(has_chains=False).map_program(binary, path)
    for address in addresses:
        recording.sample(LOAD_ADDRESS + address)
    return recording.save(output)


def sampled_everywhere(output, binary):
    """One sample at each instruction of each function."""
    ranges = functions(binary).values()
    inside = [a for a in instructions(binary) if any(0 <= a - at < size for at, size in ranges)]
    return sampled_at(output, binary, inside), inside


def annotated(*arguments, **options):
    return json.loads(proflens("annotate", "--format=json", *arguments, **options).stdout)[
        "functions"
    ]


def protobuf_fields(data):
    def number():
        nonlocal at
        value = shift = 0
        while True:
            value |= (data[at] & 127) << shift
            at, shift = at + 1, shift + 7
            if data[at - 1] < 128:
                return value

    at, fields = 0, collections.defaultdict(list)
    while at < len(data):
        key, value = number(), number()
        if key & 7 == 2:
            value, at = data[at : at + value], at + value
        fields[key >> 3].append(value)
    return fields


def our_frames(recording, *flags, **options):
    """Each address's frames as (name, file, line), innermost first; and the warnings.

    The last frame is named after a symbol and not from DWARF, so its name is left out.
    """
    result = proflens("convert", recording, "--to=pprof", *flags, text=False, **options)
    profile = protobuf_fields(gzip.decompress(result.stdout))
    texts = [text.decode(errors="replace") for text in profile[6]]
    known = {
        f[1][0]: (texts[sum(f[2])], texts[sum(f[4])]) for f in map(protobuf_fields, profile[5])
    }
    frames = {}
    for location in map(protobuf_fields, profile[4]):
        chain = [(*known[line[1][0]], sum(line[2])) for line in map(protobuf_fields, location[4])]
        frames[location[3][0] - LOAD_ADDRESS] = _comparable(chain)
    return frames, result.stderr.decode(errors="replace")


def llvm_frames(binary, addresses):
    command = [tool("llvm-symbolizer-19"), "--output-style=JSON", "--no-demangle", "-e", binary]
    answers = run(*command, input="".join(f"{address:#x}\n" for address in addresses)).stdout
    chains = [json.loads(row)["Symbol"] for row in answers.splitlines()]
    mangled = sorted({frame["FunctionName"] for chain in chains for frame in chain})
    plain = run(tool("c++filt"), "-p", "-i", input="\n".join(mangled) + "\n").stdout.splitlines()
    names = dict(zip(mangled, plain))
    return {
        address: _comparable([(names[f["FunctionName"]], f["FileName"], f["Line"]) for f in chain])
        for address, chain in zip(addresses, chains)
    }


def _comparable(chain):
    chain = [(name, os.path.normpath(file) if line else "", line) for name, file, line in chain]
    return chain[:-1] + [("", *chain[-1][1:])] if chain else [("", "", 0)]
