"""This build beside the last release, on the work of the other suites and on inputs that grow."""

import random
import shutil
import struct
from collections.abc import Iterator
from pathlib import Path

import format_workloads as formats
import workloads
from dwarf_workload import dwarf, dwarf_compressed, dwarf_short_runs
from measure import (
    DATA,
    PROFLENS,
    ROOT,
    Command,
    Cost,
    fastest_in_turn,
    print_heading,
    print_row,
    proflens,
    run,
)

from suites import cover, fleet, histograms, opreport, report, source

RELEASE = "265b407"
NOISE = 1.05  # runs of one program differ by this much
MOST_MEGABYTES = 150


def released_program() -> Path:
    """Built once, from the repository's history."""
    folder = DATA / f"release-{RELEASE}"
    program = folder / "build/release/proflens"
    if not program.exists():
        shutil.rmtree(folder, ignore_errors=True)
        run(["git", "clone", "-q", "--no-checkout", ROOT, folder])
        run(["git", "checkout", "-q", RELEASE], folder)
        run(["cmake", "--preset", "release", "-DBUILD_TESTING=OFF"], folder)
        run(["cmake", "--build", "build/release", "--parallel", "2"], folder)
    return program


def beside_release(arguments: Command) -> tuple[Cost, Cost]:
    return fastest_in_turn([PROFLENS, *arguments], [released_program(), *arguments])


def shared_work() -> Iterator[tuple[str, Command]]:
    deep = workloads.deep()
    for recording in deep, workloads.many(), workloads.small():
        for view, flags in report.VIEWS.items():
            yield f"{recording.stem}, {view}", ["report", recording, *flags]
    for recording in workloads.deep_compressed(), workloads.repeated(deep, 10):
        for view in "flat", "children":
            yield f"{recording.stem}, {view}", ["report", recording, *report.VIEWS[view]]
    for recording in dwarf(), dwarf_short_runs(), dwarf_compressed():
        yield f"{recording.stem}, children", ["report", recording, *report.VIEWS["children"]]
    yield "dwarf, call graphs", ["report", dwarf()]
    yield "dwarf, srcline", ["report", dwarf(), "--sort", "srcline"]
    yield "dwarf, annotate", ["annotate", dwarf(), source.hottest_functions()[0]]
    yield "deep, folded", ["convert", deep, "--to", "folded"]
    yield "deep, flame", ["flame", deep]
    yield "deep, html", ["html", deep]
    yield "top of a pprof file", ["top", formats.large_pprof()]
    yield "merging 1,000", ["convert", *formats.service_profiles(), "--to", "pprof"]
    texts = [formats.folded(), formats.script_with_chains(), formats.script_without_chains()]
    texts += [formats.tree_listing(), formats.callgrind(), formats.cpuprofile(), opreport.listing()]
    for text in texts:
        yield f"top of {text.name}", ["top", "-j1", "-n10", text]
    yield "readprofile", ["readprofile", *histograms.dense_profile()]
    table, _, benchmarks = cover.workload()
    yield "cover", ["cover", "--fleet", table, *benchmarks, "--select", "10", "-j1"]
    yield f"top of {fleet.FEW} stored", ["top", fleet.small_store()]


def many_events() -> Path:
    """A piped recording of 600 events, with 50,000 samples at as many addresses."""
    events, identifier_ip_tid = 600, 1 << 16 | 0b11
    records = [
        struct.pack("<IHHIIQQQ32xQ", 64, 0, 80, 0, 64, event, 1, identifier_ip_tid, 1 + event)
        for event in range(events)
    ]
    records += [
        struct.pack("<IHHQQii", 9, 2, 32, 1 + number % events, 0x400000 + 16 * number, 1, 1)
        for number in range(50_000)
    ]
    path = DATA / "events.data"
    path.write_bytes(b"PERFILE2" + struct.pack("<Q", 16) + b"".join(records))
    return path


def small_files() -> list[Path]:
    """2,000 profiles, each with 300 of 20,000 functions."""
    paths = [DATA / "small-files" / f"{number:04}" for number in range(2000)]
    paths[0].parent.mkdir(exist_ok=True)
    chance = random.Random(1)
    for path in paths:
        path.write_text("".join(f"main;f{n} 100\n" for n in chance.sample(range(20_000), 300)))
    return paths


def bundles() -> list[Path]:
    paths = [DATA / "bundles" / f"{number}.tar.zst" for number in range(200)]
    if not paths[-1].exists():
        paths[0].parent.mkdir(exist_ok=True)
        run([released_program(), "pack", workloads.small(), "-o", paths[0]])
        for path in paths[1:]:
            shutil.copy(paths[0], path)
    return paths


def print_beside(name: str, costs: tuple[Cost, Cost], target: str, met: bool) -> None:
    ours, peer = costs
    ratios = f"{ours.wall / peer.wall:.2f} of the time, {ours.peak_mb / peer.peak_mb:.2f} of the MB"
    print_row(name, ours, str(peer), ratios, target, met)


def within_memory(name: str, arguments: Command, megabytes: float) -> None:
    costs = beside_release(arguments)
    print_beside(name, costs, f"under {megabytes:.0f} MB", costs[0].peak_mb < megabytes)


def growing_inputs() -> None:
    deep, files = workloads.deep(), small_files()
    within_memory("deep, script", ["script", deep], deep.stat().st_size / 2e6)
    head: Command = ["sh", "-c", '"$0" script "$1" | head -n 1']
    costs = fastest_in_turn([*head, PROFLENS, deep], [*head, released_program(), deep])
    print_beside("deep, script to its first line", costs, "under 0.1 s", costs[0].wall < 0.1)
    within_memory("report of 600 events", ["report", many_events()], MOST_MEGABYTES)
    sides: Command = ["--before", *files[:1000], "--after", *files[1000:]]
    within_memory("diff of 2,000 files", ["diff", *sides], MOST_MEGABYTES)
    within_memory("groups of 2,000 files", ["groups", *files], MOST_MEGABYTES)
    for name, inputs, jobs in ("200 bundles", bundles(), 2), ("9 recordings", [deep] * 9, 8):
        one_at_a_time = proflens("convert", *inputs, "--to", "pprof", "-j1").peak_mb
        merge: Command = ["convert", *inputs, "--to", "pprof", f"-j{jobs}"]
        within_memory(f"convert of {name}, -j{jobs}", merge, jobs * one_at_a_time)


def main() -> None:
    print_heading(f"Beside release {RELEASE}")
    for name, arguments in shared_work():
        ours, peer = costs = beside_release(arguments)
        met = ours.wall <= NOISE * peer.wall and ours.peak_mb <= NOISE * peer.peak_mb
        print_beside(name, costs, "no slower, no larger", met)
    growing_inputs()
