"""Recordings with branch stacks and tracepoints. Few machines can record those, so the tests'
writers make them: from the instructions that a real program ran, and from made-up events."""

import random
import sys
from pathlib import Path

from measure import DATA, ROOT, run

sys.path.append(str(ROOT / "tests"))

# mypy: disable-error-code="import"
from support import branches, tracepoints  # noqa: E402
from support.perf_data import PerfData  # noqa: E402

FOLDER = DATA / "details"
SAMPLES = 1_000_000
ROUND = 10_000


def _write(data: PerfData, samples: list[bytes], path: Path, count: int) -> Path:
    """Repeats the samples, whose time is their third field, at rising times."""
    time_at = 32 if data.events[0].has("IDENTIFIER") else 24
    for number in range(count):
        sample = samples[number % len(samples)]
        data.records.append(
            sample[:time_at] + data.words(10**9 + 1000 * number) + sample[time_at + 8 :]
        )
        if number % ROUND == ROUND - 1:
            data.round()
    data.write(path.with_suffix(".part")).rename(path)
    return path


def program() -> Path:
    path = FOLDER / "text_index"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        flags = ["-O2", "-g", "-std=c++20", "-fdebug-info-for-profiling", "-static", "-pthread"]
        run(["clang++-19", "-w", *flags, ROOT / "bench/programs/text_index.cpp", "-o", path])
    return path


def with_branches(count: int = SAMPLES) -> Path:
    """16 branches a sample, whose cycles vary as a processor's do."""
    path = FOLDER / f"branches-{count}.data"
    if path.exists():
        return path
    chance, data = random.Random(1), branches.branch_recording(program())
    taken = [
        branches.Branch(
            each.source, each.target, each.flags, each.cycles + int(chance.expovariate(0.3))
        )
        for each in branches.taken_branches(program(), steps=400_000)
    ]
    start = len(data.records)
    for end in range(16, len(taken), 7):
        branches.add_branch_sample(data, 0, taken[end - 16 : end][::-1])
    samples, data.records = data.records[start:], data.records[:start]
    chance.shuffle(samples)
    return _write(data, samples, path, count)


def with_tracepoints(distinct: int) -> Path:
    """That many of the samples differ in their fields."""
    path = FOLDER / f"tracepoints-{distinct}.data"
    if path.exists():
        return path
    FOLDER.mkdir(parents=True, exist_ok=True)
    chance, data = random.Random(1), tracepoints.tracepoint_recording()
    start = len(data.records)
    for number in range(distinct):
        owner, queue = f"worker-{chance.randrange(40)}", chance.choice(["fast", "background"])
        payload = tracepoints.job_payload(data, owner, number, chance.randrange(3), queue)
        tracepoints.add_tracepoint_sample(data, 0, 0, payload)
    samples, data.records = data.records[start:], data.records[:start]
    return _write(
        data, chance.choices(samples, k=SAMPLES) if distinct < SAMPLES else samples, path, SAMPLES
    )
