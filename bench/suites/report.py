"""`report` beside `perf report`, and beside a plain read of the file."""

from pathlib import Path

import workloads
from measure import Cost, measure, plain_read, print_heading, print_row, proflens, speedup

VIEWS: dict[str, list[str]] = {
    "flat": ["--no-children", "-g", "none"],
    "children": ["--children", "-g", "none", "--no-inline"],
    "call graphs": [],
}


def _ours(recording: Path, view: str) -> Cost:
    return proflens("report", "-i", recording, "--stdio", *VIEWS[view])


def _against_perf(recording: Path, view: str, factor: int, as_small: bool = False) -> Cost:
    ours = _ours(recording, view)
    peer = measure(["perf", "report", "-i", recording, "--stdio", *VIEWS[view]], timeout=120)
    met = peer.wall >= factor * ours.wall and (not as_small or ours.peak_mb <= peer.peak_mb)
    target = f"{factor}x" + (", no more memory" if as_small else "")
    print_row(f"{recording.stem}, {view}", ours, f"perf: {peer}", speedup(ours, peer), target, met)
    return ours


def _within(name: str, ours: Cost, basis: str, seconds: float, factor: float) -> None:
    ratio = ours.wall / seconds
    met = ratio <= factor and ours.peak_mb < 1000
    print_row(name, ours, basis, f"{ratio:.1f} times", f"at most {factor} times", met)


def main() -> None:
    deep, compressed = workloads.deep(), workloads.deep_compressed()
    many, small, tenfold = workloads.many(), workloads.small(), workloads.repeated(deep, 10)
    print_heading("report")
    read = plain_read(deep)
    plain = {"flat": _against_perf(deep, "flat", 10, as_small=True)}
    plain["children"] = _against_perf(deep, "children", 50)
    _within("deep, call graphs", _ours(deep, "call graphs"), f"read: {read}", read.wall, 60)

    # perf never closes its stream, so zstd ends with an error after all of the work.
    zstd = measure(["zstd", "-d", "-c", workloads.zstd_stream(compressed)])
    for view, cost in plain.items():
        basis = f"zstd -d: {zstd.wall:.3f} s, plus the plain file's {cost.wall:.3f} s"
        _within(f"deep -z, {view}", _ours(compressed, view), basis, zstd.wall + cost.wall, 1.5)
    for view, cost in plain.items():
        _within(f"deep x10, {view}", _ours(tenfold, view), f"deep: {cost}", cost.wall, 11)
    for view in VIEWS:
        _against_perf(many, view, 10)
    for view in VIEWS:
        _against_perf(small, view, 2)
    print()
    for recording in (deep, compressed, many, small):
        megabytes = recording.stat().st_size / 1e6
        print(f"- {recording.stem}: {megabytes:.1f} MB, read in {plain_read(recording).wall:.3f} s")
