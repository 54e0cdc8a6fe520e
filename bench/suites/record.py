"""`proflens record` beside `perf record --call-graph dwarf` and samply, all at 999 Hz."""

import collections
import math
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import record_workloads as workloads
from dwarf_workload import dwarf_program
from measure import MEMORY_LIMIT, PROFLENS, Command
from record_workloads import Workload, quietly

PERF_RECORD = "perf record -N --no-bpf-event -e cpu-clock -F 999 --call-graph".split()
RECORDERS: dict[str, Command] = {
    "proflens": [PROFLENS, "record"],
    "perf": [*PERF_RECORD, "dwarf"],
    "samply": ["samply", "record", "--save-only", "--rate", "999"],
}
CAPPED: Command = ["timeout", "600", "prlimit", f"--as={MEMORY_LIMIT}"]
ENTRY = re.compile(r"(^|;)(_start|_dl_start\w*|__libc_start_main[^;]*|start_thread|_*clone3?)(;|$)")
BUILD_SECONDS = int(os.environ.get("PROFLENS_BENCH_BUILD_SECONDS", 600))


@dataclass(frozen=True)
class Recorded:
    file: Path
    cpu_percent: float  # the recorder's own, of that of the workload
    ended_at: float  # the workload, by time.time()


def row(measure: str, figures: dict[str, str], target: str, met: bool) -> None:
    cells = [figures.get(recorder, "") for recorder in RECORDERS]
    print(f"| {' | '.join([measure, *cells, target, 'yes' if met else 'NO'])} |", flush=True)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def record(recorder: Command, workload: Workload, folder: Path, name: str) -> Recorded | None:
    """Nothing if that recorder does not run here."""
    if not shutil.which(str(recorder[0])):
        return None
    timed = ["/usr/bin/time", "-f", "%U %S", "-o"]
    child: Command = [*timed, "inner", *workload.command]
    result = quietly([*timed, "outer", *recorder, "-o", name, "--", *child], folder)
    if result.returncode != 0:
        return None
    inner, outer = (sum(map(float, (folder / f).read_text().split())) for f in ("inner", "outer"))
    ended_at = (folder / "inner").stat().st_mtime
    return Recorded(folder / name, 100 * (outer - inner) / inner, ended_at)


def record_with_all(workload: Workload, folder: Path) -> Iterator[tuple[str, Recorded]]:
    for name, recorder in RECORDERS.items():
        if recorded := record(recorder, workload, folder, name + ".data"):
            yield name, recorded
        elif name != "samply":
            raise RuntimeError(f"{name} could not record {workload.name}")


def stacks_in(file: Path, workload: Workload) -> collections.Counter[str]:
    flags = ["--to", "folded", "--sample-index", "samples", "--no-inline", "-c", workload.threads]
    stacks: collections.Counter[str] = collections.Counter()
    for line in quietly([PROFLENS, "convert", file, *flags], file.parent).stdout.splitlines():
        stack, count = line.rsplit(" ", 1)
        stacks[stack] += int(count)
    return stacks


def megabytes(recorded: dict[str, Recorded]) -> tuple[dict[str, str], float]:
    sizes = {name: each.file.stat().st_size / 1e6 for name, each in recorded.items()}
    return {name: f"{size:.3f} MB" for name, size in sizes.items()}, sizes["perf"] / sizes[
        "proflens"
    ]


def size_row(workload: Workload, recorded: dict[str, Recorded]) -> None:
    figures, ratio = megabytes(recorded)
    figures["proflens"] += f", {ratio:.0f}x smaller"
    row(f"{workload.name}: file size", figures, "100x smaller than perf's", ratio >= 100)


def whole_stacks(workload: Workload, folder: Path) -> None:
    recorded = dict(record_with_all(workload, folder))
    shares = {}
    for name in "proflens", "perf":
        stacks = stacks_in(recorded[name].file, workload)
        shares[name] = (
            sum(stacks[stack] for stack in stacks if ENTRY.search(stack)) / stacks.total()
        )
    figures = {name: f"{share:.1%}" for name, share in shares.items()}
    row(f"{workload.name}: stacks that reach the entry", figures, "99%", shares["proflens"] >= 0.99)
    size_row(workload, recorded)


def seconds_to_table(name: str, recorded: Recorded) -> float:
    perf_report: Command = [
        "perf",
        "report",
        "--stdio",
        "--no-children",
        "-g",
        "none",
        "--no-inline",
    ]
    view: Command = [PROFLENS, "top"] if name == "proflens" else perf_report
    quietly([*CAPPED, *view, "-i", recorded.file], recorded.file.parent)
    return time.time() - recorded.ended_at


def lost_in(recorded: Recorded) -> int:
    header = quietly([PROFLENS, "top", recorded.file], recorded.file.parent).stderr
    return max(map(int, re.findall(r"(\d+) (?:samples|records) were lost", header)), default=0)


def costs(folder: Path) -> None:
    workload = workloads.two_busy_threads(10)
    recorded, waits = {}, {}
    for name, each in record_with_all(workload, folder):
        recorded[name] = each
        if name != "samply":
            waits[name] = seconds_to_table(name, each)
    cpu = {name: each.cpu_percent for name, each in recorded.items()}
    figures = {name: f"{percent:.2f}%" for name, percent in cpu.items()}
    lost = {name: lost_in(recorded[name]) for name in waits}
    figures |= {name: f"{figures[name]}, {count} lost" for name, count in lost.items()}
    met = cpu["proflens"] < min(3, cpu["perf"]) and lost["proflens"] == 0
    row("recorder's CPU, two busy threads", figures, "under 3% and perf's, none lost", met)
    figures = {name: f"{seconds:.2f} s" for name, seconds in waits.items()}
    row("from the child's exit to a table", figures, "under 0.3 s", waits["proflens"] < 0.3)
    size_row(workload, recorded)


def inclusive_shares(program: str | Path, file: Path) -> tuple[dict[str, float], int]:
    flags = [
        "--stdio",
        "--children",
        "-g",
        "none",
        "--no-inline",
        "--sort",
        "sym",
        "--max-stack",
        "9999",
    ]
    text = quietly([*CAPPED, program, "report", "-i", file, *flags], file.parent).stdout
    shares: dict[str, float] = collections.defaultdict(float)
    for percent, name in re.findall(r"^ +([\d.]+)% +[\d.]+% +\[\.\] (.*\S)", text, re.M):
        shares[name] += float(percent) / 100
    return shares, stacks_in(file, Workload("", [])).total()


def equal_shares(folder: Path) -> None:
    """perf gets its largest copy, and unwinds it itself."""
    command: Command = [
        dwarf_program(),
        "4000",
    ]  # directly: after a second exec, perf 6.1 goes astray
    quietly([*RECORDERS["proflens"], "-o", "ours", *command], folder)
    quietly([*PERF_RECORD, "dwarf,65528", "-m", "8M", "-o", "theirs", *command], folder)
    shares, count = inclusive_shares(PROFLENS, folder / "ours")
    expected, perf_count = inclusive_shares("perf", folder / "theirs")
    errors = []
    for name in shares.keys() | expected.keys():
        mean = (shares[name] + expected[name]) / 2
        if 0.02 <= mean:
            deviation = math.sqrt(max(mean * (1 - mean), 0.001) * (1 / count + 1 / perf_count))
            errors.append(abs(shares[name] - expected[name]) / deviation)
    figure = f"{len(errors)} functions over 2%, at most {max(errors):.1f} standard errors apart"
    row("inclusive shares", {"proflens": figure}, "equal perf's within 4", max(errors) < 4)


def memory(folder: Path) -> None:
    command = [*RECORDERS["proflens"], "--", *workloads.build(folder, BUILD_SECONDS).command]
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    peaks = []
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, env=environment
    ) as recorder:
        while recorder.poll() is None:
            status = Path(f"/proc/{recorder.pid}/status").read_text()
            peaks += [int(size) / 1000 for size in re.findall(r"VmHWM:\s+(\d+)", status)]
            time.sleep(1)
    at_first, at_half, at_end = (peaks[len(peaks) * tenth // 10 - 1] for tenth in (1, 5, 10))
    figure = (
        f"{at_first:.0f} MB after a tenth, {at_half:.0f} MB after half, {at_end:.0f} MB at the end"
    )
    met = at_end < min(150, 1.1 * at_half)
    row(
        f"peak memory, {BUILD_SECONDS} s of a build",
        {"proflens": figure},
        "flat, under 150 MB",
        met,
    )


def main() -> None:
    print(f"\n## Recording\n\n| measure | {' | '.join(RECORDERS)} | target | met |\n{'|---' * 6}|")
    for measure in equal_shares, costs:
        with scratch() as folder:
            measure(folder)
    with scratch() as folder:
        for workload in workloads.redis(folder), workloads.postgres(folder):
            whole_stacks(workload, folder)
        for workload in workloads.python(), workloads.recursion():
            whole_stacks(workload, folder)
    with scratch() as folder:
        memory(folder)
