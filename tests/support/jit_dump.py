"""Writes jitdump files, and recordings of their code."""

import struct

from support.binaries import PID, Recording

CODE = 0x10000
ADD_ONE = bytes.fromhex("4883c001 ebfa c3")  # add $1, %rax; jmp back; ret


class Dump:
    def __init__(self, order="<"):
        self.order = order
        self.bytes = struct.pack(order + "6I2Q", 0x4A695444, 1, 40, 62, 0, PID, 0, 0)

    def add(self, kind, time, layout, *fields, tail=b""):
        body = struct.pack(self.order + layout, *fields) + tail
        self.bytes += struct.pack(self.order + "IIQ", kind, 16 + len(body), time) + body

    def load(self, time, name, address, number):
        fields = PID, PID, address, address, len(ADD_ONE), number
        self.add(0, time, "2I4Q", *fields, tail=name.encode() + b"\0" + ADD_ONE)

    def move(self, time, old, new, number):
        self.add(1, time, "2I5Q", PID, PID, new, old, new, len(ADD_ONE), number)

    def lines(self, address, file, *rows):
        entries = (struct.pack(self.order + "QII", address + at, line, 0) for at, line in rows)
        tail = b"".join(entry + str(file).encode() + b"\0" for entry in entries)
        self.add(2, 0, "2Q", address, len(rows), tail=tail)


def jit_recording(folder, dump, samples, **options):
    path = folder / f"jit-{PID}.dump"
    path.write_bytes(dump.bytes)
    recording = Recording(**options)
    recording.map("//anon", CODE, 0x10000)
    recording.map(path, 0x7000_0000, 0x1000)
    for time, *chain in samples:
        recording.sample(*chain, time=time)
    return recording.save(folder / "perf.data")
