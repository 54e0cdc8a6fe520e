"""Inputs in the formats that are not perf.data. Each is made once and kept under DATA."""

import gzip
import itertools
import json
import random
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from measure import DATA, PROFLENS, Command
from workloads import deep

FOLDER = DATA / "formats"
TEXT_BYTES = 200_000_000


def _made(name: str, make: Callable[[Path], object]) -> Path:
    target = FOLDER / name
    if not target.exists():
        FOLDER.mkdir(exist_ok=True)
        make(FOLDER / "partial")
        (FOLDER / "partial").rename(target)
    return target


def _output_of(name: str, command: Command, end: bytes | None = None) -> Path:
    """With `end`, only about TEXT_BYTES of it, cut after those bytes."""

    def make(path: Path) -> None:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            assert child.stdout
            text = child.stdout.read(TEXT_BYTES if end else -1)
        if not text:
            raise RuntimeError(f"no output from {command}")
        path.write_bytes(text[: text.rindex(end) + len(end)] if end else text)

    return _made(name, make)


def large_pprof() -> Path:
    return _output_of("deep.pb.gz", [PROFLENS, "convert", deep(), "--to", "pprof", "--no-inline"])


def folded() -> Path:
    return _output_of("deep.folded", [PROFLENS, "convert", deep(), "--to", "folded"], b"\n")


def script_with_chains() -> Path:
    return _output_of("deep.script", ["perf", "script", "--no-inline", "-i", deep()], b"\n\n")


def script_without_chains() -> Path:
    return _output_of("flat.script", ["perf", "script", "-G", "-i", deep()], b"\n")


def tree_listing() -> Path:
    everything = ["--nodecount", "0", "--nodefraction", "0", "--edgefraction", "0"]
    return _output_of("deep.tree", [PROFLENS, "tree", deep(), "--addresses", *everything])


def callgrind() -> Path:
    """One dump of the Python interpreter, as each of many parts."""

    def make(path: Path) -> None:
        valgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={path}"]
        subprocess.run(
            [*valgrind, "--dump-instr=yes", "/usr/bin/python3", "-c", "pass"], check=True
        )
        part = path.read_bytes()
        path.write_bytes(part * (TEXT_BYTES // 2 // len(part)))

    return _made("callgrind.out", make)


def cpuprofile() -> Path:
    """A V8 profile of a random call tree: 200,000 nodes and 500,000 samples."""

    def make(path: Path) -> None:
        rng, count = random.Random(1), 200_000
        children: list[list[int]] = [[] for _ in range(count)]
        for node in range(1, count):
            children[rng.randrange(node // 3, node)].append(node)
        nodes = []
        for node in range(count):
            code = rng.randrange(5000)
            frame = {"functionName": f"function{code}", "scriptId": "1", "lineNumber": code}
            frame |= {"url": f"file:///srv/app/lib/module{code // 50}.js", "columnNumber": 4}
            nodes.append(
                {"id": node, "callFrame": frame, "hitCount": 2, "children": children[node]}
            )
        samples = rng.choices(range(count), k=500_000)
        times = {
            "startTime": 0,
            "endTime": 1000 * len(samples),
            "timeDeltas": [1000] * len(samples),
        }
        path.write_text(
            json.dumps({"nodes": nodes, "samples": samples, **times}, separators=(",", ":"))
        )

    return _made("tree.cpuprofile", make)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, content: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _numbers(*values: int) -> bytes:
    return b"".join(bytes([index << 3]) + _varint(x) for index, x in enumerate(values, 1))


class _Service:
    """A call tree of 30,000 stacks over 12,000 call sites in 3,000 functions."""

    def __init__(self) -> None:
        self.rng = random.Random(1)
        self.stacks = [list(range(1, 9))]
        while len(self.stacks) < 30_000:
            self.stacks.append([self.rng.randrange(9, 12_000), *self.rng.choice(self.stacks)])
        self.popularity = list(itertools.accumulate(1 / rank for rank in range(1, 30_001)))
        self.rng.shuffle(self.stacks)
        self.locations = [
            _field(
                4,
                _numbers(site, 1, 0x400000 + 40 * site) + _field(4, _numbers(site // 4 + 1, site)),
            )
            for site in range(12_000)
        ]

    def profile(self) -> bytes:
        """What 10 seconds of one busy core give Go's profiler: 1,000 samples."""
        drawn = self.rng.choices(range(len(self.stacks)), cum_weights=self.popularity, k=1000)
        fields = [_field(1, _numbers(1, 2)), _field(1, _numbers(3, 4)), _field(11, _numbers(3, 4))]
        fields.append(_field(3, _numbers(1, 0x400000, 0x800000, 0, 5, 0, 1)))
        for index, repeats in itertools.groupby(sorted(drawn)):
            count = len(list(repeats))
            ids = _field(1, b"".join(map(_varint, self.stacks[index])))
            fields.append(_field(2, ids + _field(2, _varint(count) + _varint(count * 10**7))))
        sites = dict.fromkeys(site for index in drawn for site in self.stacks[index])
        fields += [self.locations[site] for site in sites]
        strings = {
            x: i for i, x in enumerate(["", "samples", "count", "cpu", "nanoseconds", "/app"])
        }
        for code in dict.fromkeys(site // 4 + 1 for site in sites):
            package = f"example.com/service/internal/package{code // 60}"
            name = strings.setdefault(f"{package}.(*Type{code // 6}).Method{code}", len(strings))
            file = strings.setdefault(f"/src/{package}/file{code // 12}.go", len(strings))
            fields.append(_field(5, _numbers(code, name, name, file, code)))
        return b"".join(fields + [_field(6, text.encode()) for text in strings])


def service_profiles(count: int = 1000) -> list[Path]:
    def make(folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        service = _Service()
        for number in range(count):
            (folder / f"{number:04}.pb.gz").write_bytes(gzip.compress(service.profile(), 1))

    return sorted(_made("service", make).iterdir())
