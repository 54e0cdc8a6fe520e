"""Writes perf.data from the layouts in linux/perf_event.h, for cases that are hard to record."""

import os
import struct
from dataclasses import dataclass, field

from support import run, tool

FIELDS = (
    "IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER STACK_USER "
    "WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP DATA_PAGE_SIZE "
    "CODE_PAGE_SIZE WEIGHT_STRUCT"
).split()
KERNEL, USER = 1, 2
KERNEL_MARKER, USER_MARKER, DEFERRED_MARKER = (2**64 - n for n in (128, 512, 640))
INHERIT, SAMPLE_ID_ALL, DEFER_CHAIN = 1, 18, 38
HARDWARE_INDEX, BRANCH_COUNTERS = 1 << 17, 1 << 19
FILLER = 0x5A5A5A5A5A5A5A5A


@dataclass
class Event:
    name: str = "cycles"
    fields: str = "IP TID TIME CALLCHAIN CPU PERIOD IDENTIFIER"
    flags: tuple = (SAMPLE_ID_ALL,)
    read_format: int = 0
    branch_type: int = 0
    size: int = 128
    id: int = 0
    tracepoint: int = 0  # the ID of its format

    def has(self, name):
        return name in self.fields.split()


def padded(text):
    data = os.fsencode(text) + b"\0"
    return data + b"\0" * (-len(data) % 8)


@dataclass
class PerfData:
    events: list = field(default_factory=lambda: [Event()])
    order: str = "<"
    host: str = os.uname().nodename
    machine: str = "x86_64"
    records: list = field(default_factory=list)
    build_ids: dict = field(default_factory=dict)
    more_features: dict = field(default_factory=dict)

    def __post_init__(self):
        for number, event in enumerate(self.events):
            event.id = 100 + number

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def encode(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, len(body) + 8) + body

    def add(self, kind, body=b"", misc=0):
        self.records.append(self.encode(kind, body, misc))

    def add_timed(self, kind, body, time, pid=0, tid=0, misc=USER):
        event = self.events[0]
        parts = {"TID": self.pack("ii", pid, tid), "TIME": self.words(time)}
        parts |= dict.fromkeys(["ID", "STREAM_ID"], self.words(event.id))
        parts |= {"CPU": self.words(0), "IDENTIFIER": self.words(event.id)}
        if SAMPLE_ID_ALL in event.flags:
            body += b"".join(part for name, part in parts.items() if event.has(name))
        self.add(kind, body, misc)

    def round(self):
        self.add(68)

    def comm(self, time, pid, tid, name):
        self.add_timed(3, self.pack("ii", pid, tid) + padded(name), time, pid, tid)

    def fork(self, time, pid, tid, parent):
        self.add_timed(7, self.pack("iiiiQ", pid, parent, tid, parent, time), time, pid, tid, 0)

    def mmap(self, time, pid, start, size, path, offset=0, build_id=None, mode=USER, prot=5):
        raw = bytes.fromhex(build_id or "")
        identity = bytes([len(raw), 0, 0, 0]) + raw.ljust(20, b"\0")
        body = self.pack("iiQQQ", pid, pid, start, size, offset) + identity
        body += self.pack("II", prot, 2)
        misc = mode | (1 << 14 if build_id else 0)
        self.add_timed(10, body + padded(path), time, pid, pid, misc)

    def sample(self, time, pid, ip, chain=None, period=1, tid=None, event=0, mode=USER, **more):
        """`chain` is written as it is, markers included. `more` has other fields' bytes by name."""
        source = self.events[event]
        chain = [USER_MARKER if mode == USER else KERNEL_MARKER, ip] if chain is None else chain
        extra_branch_words = bool(source.branch_type & HARDWARE_INDEX) + 2 * bool(
            source.branch_type & BRANCH_COUNTERS
        )
        filler = self.words(FILLER)
        parts = {
            "IDENTIFIER": self.words(source.id),
            "IP": self.words(ip),
            "TID": self.pack("ii", pid, pid if tid is None else tid),
            "TIME": self.words(time),
            "ADDR": filler,
            "ID": self.words(source.id),
            "STREAM_ID": filler,
            "CPU": self.pack("II", more.pop("cpu", 0), 0),
            "PERIOD": self.words(period),
            "READ": b"",
            "CALLCHAIN": self.words(len(chain), *chain),
            "RAW": self.pack("I", 12) + b"r" * 12,
            "BRANCH_STACK": self.words(2, *[FILLER] * (6 + extra_branch_words)),
            "REGS_USER": self.words(0),
            "STACK_USER": self.words(0),
            **dict.fromkeys(["WEIGHT", "WEIGHT_STRUCT", "DATA_SRC", "TRANSACTION"], filler),
            "REGS_INTR": self.words(2, FILLER, FILLER),
            **dict.fromkeys(["PHYS_ADDR", "CGROUP", "DATA_PAGE_SIZE", "CODE_PAGE_SIZE"], filler),
            "AUX": self.words(8, FILLER),
        } | more
        self.add(9, b"".join(part for name, part in parts.items() if source.has(name)), mode)

    def attribute(self, event):
        flags = sum(1 << (bit if self.order == "<" else 63 - bit) for bit in event.flags)
        sample_type = sum(1 << FIELDS.index(name) for name in event.fields.split())
        kind, config = (2, event.tracepoint) if event.tracepoint else (0, self.events.index(event))
        head = self.pack(
            "IIQQQQQ", kind, event.size, config, 1, sample_type, event.read_format, flags
        )
        tail = self.words(0, 0, 0, event.branch_type, 0, 0, 0b11)
        return (head + tail).ljust(event.size, b"\0")[: event.size]

    def string(self, text):
        return self.pack("I", len(padded(text))) + padded(text)

    def build_id_record(self, path):
        raw = bytes.fromhex(self.build_ids[path])
        body = self.pack("i", -1) + raw.ljust(20, b"\0") + bytes([len(raw), 0, 0, 0])
        return self.encode(
            67, body + padded(path), 1 << 15 | (KERNEL if "kernel" in path else USER)
        )

    def features(self):
        names = self.pack("II", len(self.events), self.events[0].size) + b"".join(
            self.attribute(e) + self.pack("I", 1) + self.string(e.name) + self.words(e.id)
            for e in self.events
        )
        host, release = self.string(self.host), self.string(os.uname().release)
        return {
            3: host,
            4: release,
            6: self.string(self.machine),
            7: self.pack("II", 4, 4),
            12: names,
        } | self.more_features

    def compressed(self, kind, piece=1000):
        """The records as one zstd stream, cut so that inner records straddle the outer ones."""
        stream = run(tool("zstd"), "-c", input=b"".join(self.records)).stdout
        pieces = [stream[at : at + piece] for at in range(0, len(stream), piece)]
        if kind == 83:
            pieces = [self.words(len(p)) + p + b"\0" * (-len(p) % 8) for p in pieces]
        return [self.encode(kind, p) for p in pieces]

    def magic(self):
        return b"PERFILE2" if self.order == "<" else b"2ELIFREP"

    def pipe_bytes(self):
        head = [self.encode(64, self.attribute(e) + self.words(e.id)) for e in self.events]
        features = self.features()
        if formats := features.pop(1, b""):
            formats += bytes(-len(formats) % 8)
            head.append(self.encode(66, self.pack("II", len(formats), 0)) + formats)
        head += [self.encode(80, self.words(bit) + data) for bit, data in features.items()]
        head += [self.build_id_record(path) for path in self.build_ids]
        return self.magic() + self.words(16) + b"".join(head + self.records)

    def file_bytes(self, bitmap_word="Q"):
        ids = self.words(*(event.id for event in self.events))
        table = b"".join(
            self.attribute(event) + self.words(104 + 8 * number, 8)
            for number, event in enumerate(self.events)
        )
        data = b"".join(self.records)
        features = {2: b"".join(map(self.build_id_record, self.build_ids))} | self.features()
        features = dict(sorted(features.items()))
        start = 104 + len(ids) + len(table)
        at, index = start + len(data) + 16 * len(features), b""
        for content in features.values():
            index += self.words(at, len(content))
            at += len(content)
        entry = self.events[0].size + 16
        header = self.magic() + self.words(104, entry, 104 + len(ids), len(table), start, len(data))
        bitmap = self.pack(bitmap_word, sum(1 << bit for bit in features)).ljust(32, b"\0")
        return (
            header + bytes(16) + bitmap + ids + table + data + index + b"".join(features.values())
        )

    def write(self, path):
        path.write_bytes(self.file_bytes())
        return path
