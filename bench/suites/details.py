"""Branch stacks and tracepoints beside perf, and a compiler's profile beside llvm-profgen."""

from pathlib import Path

import detail_workloads
from measure import Command, in_turn, measure, print_heading, print_row, speedup


def _against_perf(name: str, recording: Path, flags: list[str]) -> None:
    words: Command = ["report", "-i", recording, "--stdio", *flags]
    ours, peer = in_turn(words, ["perf", *words], timeout=120)
    met = peer.wall >= 20 * ours.wall and ours.peak_mb < peer.peak_mb
    print_row(name, ours, f"perf: {peer}", speedup(ours, peer), "20x, less memory", met)


def _against_profgen(recording: Path) -> None:
    """It reads the text of `perf script`, whose time is not counted."""
    script = recording.with_suffix(".script")
    fields = ["-F", "ip,brstack", "--show-mmap-events"]
    if not script.exists():
        measure(["perf", "script", "-i", recording, *fields], output=script)
    files: Command = ["--binary", detail_workloads.program(), "--perfscript", script]
    ours, peer = in_turn(
        ["convert", "--to", "llvm-sample", recording],
        ["llvm-profgen-19", *files, "--format=text", "--output", script.with_suffix(".prof")],
    )
    met = peer.wall >= 10 * ours.wall
    print_row("llvm-sample", ours, f"llvm-profgen: {peer}", speedup(ours, peer), "10x", met)


def main() -> None:
    print_heading("branches and tracepoints")
    _against_perf("report -b", detail_workloads.with_branches(), ["-b"])
    for distinct in 10_000, detail_workloads.SAMPLES:
        recording = detail_workloads.with_tracepoints(distinct)
        _against_perf(f"--sort trace, {distinct} texts", recording, ["--sort", "trace"])
    _against_profgen(detail_workloads.with_branches(200_000))
