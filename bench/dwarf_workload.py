"""Recordings, with copied stacks, of an optimized C++ program that inlines heavily."""

from pathlib import Path

from measure import DATA, ROOT, Command, run

SHORT_RUNS = 200


def dwarf_program() -> Path:
    program = DATA / "text_index"
    if not program.exists():
        DATA.mkdir(parents=True, exist_ok=True)
        source = ROOT / "bench/programs/text_index.cpp"
        run(["g++", "-std=c++20", "-O2", "-g", source, "-o", program])
    return program


def _recorded(name: str, flags: Command, command: Command) -> Path:
    recording = DATA / name
    if not recording.exists():
        partial = recording.with_suffix(".partial")
        record: Command = ["perf", "record", "-q", "-N", "-e", "cpu-clock", "--no-bpf-event"]
        run([*record, "-m", "32M", "-c", "125000", *flags, "-o", partial, "--", *command])
        partial.rename(recording)
    return recording


def dwarf() -> Path:
    """About 33,000 samples with 8 KB of stack each."""
    return _recorded("dwarf.data", ["--call-graph", "dwarf"], [dwarf_program(), "4200"])


def dwarf_short_runs() -> Path:
    """As many samples, from 200 processes."""
    runs: Command = ["xargs", "-n1", "-a", DATA / "short_runs.txt", dwarf_program()]
    (DATA / "short_runs.txt").write_text("20\n" * SHORT_RUNS)
    return _recorded("dwarf_short_runs.data", ["--call-graph", "dwarf"], runs)


def dwarf_compressed() -> Path:
    """As many samples, with the largest stack copies that perf allows, compressed."""
    flags = ["-z", "--call-graph", "dwarf,65528"]
    return _recorded("dwarf_compressed.data", flags, [dwarf_program(), "4200"])
