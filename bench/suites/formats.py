"""The pprof reader and merging against go tool pprof, and the text readers against wc."""

import subprocess

import format_workloads as inputs
from measure import measure, print_heading, print_row, proflens, speedup


def against_pprof() -> None:
    # The first use of `go tool pprof` compiles it, which is not what is measured.
    pprof = subprocess.check_output(["go", "tool", "-n", "pprof"], text=True).strip()
    large = inputs.large_pprof()
    ours, peer = proflens("top", large), measure([pprof, "-symbolize=none", "-top", large])
    print_row(
        "`top`, pprof file of *deep*",
        ours,
        f"`go tool pprof -top`: {peer}",
        f"{speedup(ours, peer)}, {ours.peak_mb / peer.peak_mb:.0%} of the memory",
        "10x, 25%",
        peer.wall >= 10 * ours.wall and peer.peak_mb >= 4 * ours.peak_mb,
    )
    profiles = inputs.service_profiles()
    ours = proflens("convert", *profiles, "--to", "pprof")
    peer = measure([pprof, "-symbolize=none", "-proto", *profiles])
    print_row(
        "merging 1,000 profiles",
        ours,
        f"`go tool pprof -proto`: {peer}",
        speedup(ours, peer),
        "10x",
        peer.wall >= 10 * ours.wall,
    )


def text_readers() -> None:
    for name, path in [
        ("folded stacks", inputs.folded()),
        ("`perf script`", inputs.script_with_chains()),
        ("`perf script -G`", inputs.script_without_chains()),
        ("pprof `-tree`", inputs.tree_listing()),
        ("callgrind", inputs.callgrind()),
        (".cpuprofile", inputs.cpuprofile()),
    ]:
        ours, peer = proflens("top", "-j", "1", "-n", "10", path), measure(["wc", path])
        megabytes = path.stat().st_size / 1e6
        rate, slowdown = megabytes / ours.wall, ours.wall / peer.wall
        print_row(
            f"`top -j 1`, {megabytes:.0f} MB of {name}",
            ours,
            f"`wc`: {peer.wall:.3f} s",
            f"{rate:.0f} MB/s, {slowdown:.1f}x the time",
            "300 MB/s or 3x",
            rate >= 300 or slowdown <= 3,
        )


def main() -> None:
    print_heading("Other formats")
    against_pprof()
    text_readers()
