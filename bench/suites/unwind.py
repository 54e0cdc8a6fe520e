"""Unwinding copied stacks, and printing every sample."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from dwarf_workload import dwarf, dwarf_compressed, dwarf_short_runs
from measure import (
    DATA,
    Command,
    Cost,
    measure,
    plain_read,
    print_heading,
    print_row,
    proflens,
    run,
    speedup,
)
from workloads import deep, zstd_stream

CHILDREN = ["--stdio", "--children", "-g", "none", "--no-inline"]
MOST_SECONDS = 600


def _perf(arguments: Command, ours: Cost, target: int, env: dict[str, str] | None = None) -> Cost:
    """Stops perf soon after it has shown the target to be met."""
    cap = min(MOST_SECONDS, int(ours.wall * target * 1.2) + 5)
    return measure(["perf", *arguments], timeout=cap, env=env)


def _against_perf(view: str, ours: Cost, peer: Cost, target: int) -> None:
    met = peer.wall >= target * ours.wall
    print_row(view, ours, f"perf: {peer}", speedup(ours, peer), f"{target}x", met)


def _against_floor(view: str, ours: Cost, floor: Cost, name: str, most: float) -> None:
    ratio = ours.wall / floor.wall
    target = f"or within {most}x"
    print_row(view, ours, f"{name}: {floor}", f"{ratio:.2f}x its time", target, ratio <= most)


def _report(view: str, recording: Path, flags: list[str], target: int) -> Cost:
    arguments: Command = ["report", "-i", recording, *flags]
    ours = proflens(*arguments)
    _against_perf(view, ours, _perf(arguments, ours, target), target)
    return ours


def children() -> None:
    view = "dwarf, children"
    ours = _report(view, dwarf(), CHILDREN, 20)
    _against_floor(view, ours, plain_read(dwarf()), "read", 3)
    peer = measure(["samply", "import", "--save-only", "-o", DATA / "samply.json", dwarf()])
    print_row(view, ours, f"samply: {peer}", speedup(ours, peer), "ahead", ours.wall < peer.wall)


def inlines() -> None:
    view = "dwarf, default view with inlines"
    ours = _report(view, dwarf(), ["--stdio"], 100)
    _against_floor(view, ours, plain_read(dwarf()), "read", 8)
    print_row(view, ours, "", f"{ours.peak_mb:.0f} MB", "under 1 GB", ours.peak_mb < 1000)
    path = _path_with_rust_addr2line()
    if path is None:
        print(f"| {view} | | perf with the Rust addr2line: cargo could not build it | | | |")
        return
    peer = _perf(["report", "-i", dwarf(), "--stdio"], ours, 100, {"PATH": path})
    print(f"| {view} | {ours} | perf, Rust addr2line: {peer} | {speedup(ours, peer)} | | |")


def _path_with_rust_addr2line() -> str | None:
    root = DATA / "rust-addr2line"
    if not (root / "bin/addr2line").exists() and shutil.which("cargo"):
        install: Command = ["cargo", "install", "-q", "--root", root, "--features", "bin"]
        run([*install, "addr2line@0.24.2"], check=False)
    return f"{root}/bin:{os.environ['PATH']}" if (root / "bin/addr2line").exists() else None


def short_runs() -> None:
    view = "200 short runs, children"
    ours = _report(view, dwarf_short_runs(), CHILDREN, 20)
    _against_floor(view, ours, plain_read(dwarf_short_runs()), "read", 3)


def compressed() -> None:
    view = "-z with 64 KB stacks, children"
    ours = _report(view, dwarf_compressed(), CHILDREN, 20)
    floor = measure(["zstd", "-q", "-t", zstd_stream(dwarf_compressed())])
    # zstd objects at the very end, since perf leaves its stream open.
    _against_floor(view, ours, replace(floor, finished=True), "zstd -t", 1.2)


def script() -> None:
    ours = proflens("script", "-i", deep())
    folded = proflens("convert", "--to", "folded", deep())
    peer = _perf(
        ["script", "-i", deep()], *((ours, 10) if ours.wall > 3 * folded.wall else (folded, 30))
    )
    _against_perf("script on deep", ours, peer, 10)
    _against_perf("folded stacks of deep, against perf script", folded, peer, 30)


def main() -> None:
    print_heading("Unwinding and script")
    for rows in (children, inlines, short_runs, compressed, script):
        rows()
