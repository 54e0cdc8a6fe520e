"""The flame graph, the page and the terminal browser, on the deep workload."""

import contextlib
import fcntl
import json
import math
import os
import pty
import random
import select
import statistics
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from pathlib import Path

from measure import DATA, PROFLENS, ROOT, measure, print_heading, print_row, proflens, speedup
from workloads import deep

DOWN, RIGHT = "\x1bOB", "\x1bOC"
# Opens trees both ways, filters, zooms to a module and a thread, and walks the flame graph.
KEYS = [DOWN, "+", DOWN, *[RIGHT] * 5, "c", "+", "s", "g", "+", RIGHT, RIGHT, "s", "/", *"check\n"]
KEYS += ["/", "\n", "d", "d", "t", "t", "T", "q", "f", *[DOWN] * 20, "\n", "-", "c", DOWN, "\n"]
KEYS += ["f", "?", "q", "s", "g", "a", "?"]


def seconds_until_drawn(terminal: int, start: float, patience: float) -> float:
    """Until the last byte of the next screen; 0 if the screen stays as it is."""
    drawn = start
    while select.select([terminal], [], [], patience)[0]:
        drawn = time.perf_counter()
        os.read(terminal, 1 << 16)
        patience = 0.05
    return drawn - start


def wait_for_text(terminal: int, text: bytes) -> None:
    screen = b""
    while text not in screen:
        screen += os.read(terminal, 1 << 16)


@contextlib.contextmanager
def browser(recording: Path) -> Iterator[tuple[int, float]]:
    """Its terminal, and the seconds until its first screen."""
    start = time.perf_counter()
    child, terminal = pty.fork()
    if child == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        words = [str(PROFLENS), "tui", str(recording)]
        os.execve(PROFLENS, words, os.environ | {"TERM": "xterm-256color"})
    wait_for_text(terminal, b"Function")
    yield terminal, time.perf_counter() - start
    os.write(terminal, b"\x03")
    os.waitpid(child, 0)
    os.close(terminal)


def time_keys(recording: Path) -> tuple[float, list[float]]:
    with browser(recording) as (terminal, first):
        seconds_until_drawn(terminal, 0, 0.05)
        delays = []
        for key in KEYS:
            start = time.perf_counter()
            os.write(terminal, key.encode())
            delays.append(seconds_until_drawn(terminal, start, 0.5))
    return first, delays


def time_early_annotation(recording: Path) -> float:
    """The addresses are read after the first screen, so an `a` at once has to wait for them."""
    with browser(recording) as (terminal, _):
        start = time.perf_counter()
        os.write(terminal, b"sga")
        wait_for_text(terminal, b"hottest")
        return time.perf_counter() - start


def print_limit(view: str, value: float, limit: float, unit: str, note: str = "") -> None:
    met = "yes" if value <= limit else "NO"
    print(f"| {view} | {value:.1f} {unit}{note} | | | {limit:g} {unit} | {met} |", flush=True)


def bench_flame(recording: Path) -> None:
    ours = proflens("flame", recording, "-o", DATA / "deep.svg")
    peer = measure(["perf", "script", "-i", recording], timeout=math.ceil(33 * ours.wall))
    met = peer.wall >= 30 * ours.wall
    print_row("flame", ours, f"perf script: {peer}", speedup(ours, peer), "30x", met)
    svg = DATA / "deep.svg"
    drawn = float(subprocess.check_output(["node", ROOT / "web/bench/svg.js", svg]))
    print(f"| SVG: size; drawn | {svg.stat().st_size / 1e6:.1f} MB; {drawn:.0f} ms | | | none | |")


def time_page(script: str, page: Path) -> dict[str, float]:
    command = ["node", str(ROOT / "web/bench" / script), str(page)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(3)]
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}


def bench_page(recording: Path) -> None:
    page = DATA / "deep.html"
    cost = proflens("html", recording, "-o", page)
    print_limit("page size", page.stat().st_size / 1e6, 15, "MB", f", made in {cost}")
    times = time_page("page.js", page)
    print_limit("page drawn", times["draw"], 1000, "ms")
    print_limit("slowest zoom", times["zoom"], 100, "ms")
    print_limit("slowest search", times["search"], 100, "ms")
    print_limit("slowest next match, with its calls", times["calls"], 100, "ms")
    print(f"| reverse | {times['reverse']:.1f} ms | | | none | |")


def many_threads() -> Path:
    """A million samples of 200 threads in 10 processes, with random times, periods and stacks."""
    script, rng = DATA / "threads.txt", random.Random(1)
    if script.exists():
        return script
    frames = [f"\t{0x1000 + 16 * number:x} f{number} (/bin/app)\n" for number in range(2000)]
    stacks = [
        "".join(rng.choice(frames[: 4**depth]) for depth in range(rng.randint(3, 7), -1, -1))
        for _ in range(20_000)
    ]
    with open(script.with_suffix(".partial"), "w") as out:
        for number in range(1_000_000):
            tid, period = rng.randrange(1000, 1200), rng.randrange(2_000_000, 3_000_000)
            seconds = 100 + (number + rng.random()) / 1e5
            out.write(f"app {tid - tid % 20}/{tid} {seconds:.9f}: {period} cycles:\n")
            out.write(rng.choice(stacks) + "\n")
    return script.with_suffix(".partial").rename(script)


def bench_lanes() -> None:
    page = DATA / "threads.html"
    cost = proflens("html", many_threads(), "-o", page)
    size = page.stat().st_size / 1e6
    print_limit("page of a million samples and 200 threads", size, 20, "MB", f", made in {cost}")
    times = time_page("lanes.js", page)
    print_limit("its lanes drawn", times["draw"], 2000, "ms")
    print_limit("its slowest selection", times["select"], 100, "ms")
    print_limit("its slowest zoom in time", times["zoom"], 100, "ms")


def bench_pruning() -> None:
    """Each stack has a function of its own, so the names alone are too many for a page."""
    costs = []
    for count in 400_000, 800_000:
        stacks, page, rng = DATA / f"names-{count}.folded", DATA / "names.html", random.Random(1)
        stacks.write_text("".join(f"main;{rng.randbytes(32).hex()} 1\n" for _ in range(count)))
        costs.append(proflens("html", stacks, "-o", page))
        size = page.stat().st_size / 1e6
        print_limit(f"page of {count:,} functions", size, 14, "MB", f", made in {costs[-1]}")
    print_limit("its time for twice as many", costs[1].wall / costs[0].wall, 2.5, "times")


def bench_terminal(recording: Path) -> None:
    report = proflens("report", recording, "--children", "-g", "none")
    runs = [time_keys(recording) for _ in range(3)]
    first = statistics.median(seconds for seconds, _ in runs)
    ratio = first / report.wall
    met = "yes" if first <= 0.5 else "NO"
    print(
        f"| tui, first screen | {first:.3f} s | report: {report} | {ratio:.2f}x | 0.5 s | {met} |"
    )
    delays = [1000 * statistics.median(each) for each in zip(*(delays for _, delays in runs))]
    slowest = sorted(zip(delays, KEYS), reverse=True)[:3]
    keys = ", ".join(f"{key!r} {delay:.0f}" for delay, key in slowest)
    print_limit(f"tui, slowest of {len(KEYS)} keys", max(delays), 50, "ms", f" ({keys})")
    print_limit("tui, `a` at the first screen", 1000 * time_early_annotation(recording), 50, "ms")


def main() -> None:
    recording = deep()
    print_heading("Flame graph, page and terminal browser (deep)")
    bench_flame(recording)
    bench_page(recording)
    bench_lanes()
    bench_pruning()
    bench_terminal(recording)
