"""`report` beside `perf report`, and beside a plain read of the file."""

import re
import shutil
import subprocess
from functools import partial
from pathlib import Path

import workloads
from measure import (
    CACHES,
    PROFLENS,
    Command,
    Cost,
    in_turn,
    measure,
    plain_read,
    print_heading,
    print_row,
    proflens,
    speedup,
    with_own_caches,
)

VIEWS: dict[str, list[str]] = {
    "flat": ["--no-children", "-g", "none"],
    "children": ["--children", "-g", "none", "--no-inline"],
    "call graphs": [],
}
TIMES_PERF_ON_MANY = {"flat": 20, "children": 20, "call graphs": 50}
MOST_SERIAL_PERCENT = 10


def _report(recording: Path, view: str) -> Command:
    return ["report", "-i", recording, "--stdio", *VIEWS[view]]


def _against_perf(
    recording: Path, view: str, factor: int, perf: str = "perf", as_small: bool = False
) -> Cost:
    ours, peer = in_turn(_report(recording, view), [perf, *_report(recording, view)], timeout=120)
    met = peer.wall >= factor * ours.wall and (not as_small or ours.peak_mb <= peer.peak_mb)
    target = f"{factor}x" + (", no more memory" if as_small else "")
    print_row(
        f"{recording.stem}, {view}", ours, f"{perf}: {peer}", speedup(ours, peer), target, met
    )
    return ours


def _within(
    name: str, ours: Cost, basis: str, seconds: float, factor: float, most_mb: int = 1000
) -> None:
    ratio = ours.wall / seconds
    met = ratio <= factor and ours.peak_mb <= most_mb
    print_row(name, ours, basis, f"{ratio:.1f} times", f"{factor} times, {most_mb} MB", met)


def first_commands() -> None:
    """Later commands have a copy of /proc/kallsyms, as all do if perf recorded without -N."""
    forget = partial(shutil.rmtree, CACHES, ignore_errors=True)
    for recording in workloads.deep(), workloads.many(), workloads.small():
        command: Command = [PROFLENS, *_report(recording, "flat")]
        first, later = measure(command, prepare=forget), measure(command)
        name = f"{recording.stem}, flat, the first command"
        print(
            f"| {name} | {first} | a later one: {later} | {first.wall / later.wall:.1f} times | | |"
        )


def serial_shares() -> None:
    """As for 16 cores. The least of three runs, since other programs only add to it."""
    for recording in workloads.deep(), workloads.many():
        for view in VIEWS:
            command: Command = [PROFLENS, *_report(recording, view), "--timings", "-j16"]
            runs = [
                subprocess.run(
                    command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
                )
                for _ in range(3)
            ]
            percent = min(int(re.findall(rb"(?m)^total .* (\d+)%$", r.stderr)[0]) for r in runs)
            met = "yes" if percent < MOST_SERIAL_PERCENT else "NO"
            name = f"{recording.stem}, {view}: one task only"
            target = f"under {MOST_SERIAL_PERCENT}%"
            print(f"| {name} | {percent}% of the CPU time | | | {target} | {met} |")


@with_own_caches
def main() -> None:
    deep, compressed = workloads.deep(), workloads.deep_compressed()
    many, small, tenfold = workloads.many(), workloads.small(), workloads.repeated(deep, 10)
    print_heading("report")
    plain = {"flat": _against_perf(deep, "flat", 10, as_small=True)}
    plain["children"] = _against_perf(deep, "children", 150)
    for view, factor, most_mb in ("flat", 2, 1000), ("children", 7, 1000), ("call graphs", 15, 250):
        ours, read = in_turn(_report(deep, view), ["cat", deep])
        _within(f"deep, {view}", ours, f"read: {read}", read.wall, factor, most_mb)

    # perf never closes its stream, so zstd ends with an error after all of the work.
    zstd = measure(["zstd", "-d", "-c", workloads.zstd_stream(compressed)])
    for view, cost in plain.items():
        basis = f"zstd -d: {zstd.wall:.3f} s, plus the plain file's {cost.wall:.3f} s"
        ours = proflens(*_report(compressed, view))
        _within(f"deep -z, {view}", ours, basis, zstd.wall + cost.wall, 1.5)
    for view in VIEWS:
        ours, once = in_turn(_report(tenfold, view), [PROFLENS, *_report(deep, view)])
        _within(f"deep x10, {view}", ours, f"deep: {once}", once.wall, 11, int(1.2 * once.peak_mb))
    for view, factor in TIMES_PERF_ON_MANY.items():
        _against_perf(many, view, factor)
    for view in VIEWS:
        _against_perf(small, view, 2)
    _against_perf(deep, "flat", 10, "perf-6.12")
    _against_perf(deep, "children", 150, "perf-6.12")
    for view, factor in TIMES_PERF_ON_MANY.items():
        _against_perf(many, view, factor, "perf-6.12")
    first_commands()
    serial_shares()
    print()
    print(f"- /proc/kallsyms: read in {plain_read(Path('/proc/kallsyms')).wall:.3f} s")
    for recording in (deep, compressed, many, small):
        megabytes = recording.stat().st_size / 1e6
        print(f"- {recording.stem}: {megabytes:.1f} MB, read in {plain_read(recording).wall:.3f} s")
