"""Times commands and prints them side by side."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[1]
PROFLENS = Path(os.environ.get("PROFLENS", ROOT / "build/release/proflens"))
DATA = Path(os.environ.get("PROFLENS_BENCH_DATA", ROOT / "build/bench"))
MEMORY_LIMIT = 8_192_000_000
REPEAT_BUDGET_SECONDS = 5
MOST_REPEATS = 5
TURN_BUDGET_SECONDS = 25
MOST_TURNS = 7

Command = Sequence[str | Path]

# A decorator, so that what the user's own recordings left in the caches changes no figure.
CACHES = DATA / "caches"
with_own_caches = mock.patch.dict(os.environ, HOME=str(CACHES), XDG_CACHE_HOME=str(CACHES))


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mb: float
    finished: bool  # false if it failed, or ran out of time or memory

    def __str__(self) -> str:
        text = f"{self.wall:.3f} s, {self.cpu:.2f} s CPU, {self.peak_mb:.0f} MB"
        return text if self.finished else f"no result after {text}"


def run(command: Command, cwd: Path | None = None, check: bool = True) -> None:
    """Runs a step of preparation, without its output."""
    subprocess.run(command, cwd=cwd, check=check, stdout=subprocess.DEVNULL)


def _measure_once(command: Command, timeout: int, env: dict[str, str], output: Path) -> Cost:
    # GNU time, because a child's peak memory would otherwise start from this interpreter's.
    with tempfile.NamedTemporaryFile("r") as usage, output.open("wb") as sink:
        limits: Command = ["timeout", str(timeout), "prlimit", f"--as={MEMORY_LIMIT}"]
        timed: Command = ["/usr/bin/time", "-o", usage.name, "-f", "%U %S %M", *limits, *command]
        start = time.perf_counter()
        code = subprocess.call(timed, stdout=sink, stderr=subprocess.DEVNULL, env=os.environ | env)
        wall = time.perf_counter() - start
        user, system, peak_kb = usage.read().split()[-3:]
    return Cost(wall, float(user) + float(system), int(peak_kb) / 1000, code == 0)


def _median(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.wall)[(len(costs) - 1) // 2]


def measure(
    command: Command,
    timeout: int = 600,
    env: dict[str, str] | None = None,
    output: Path = Path(os.devnull),
    prepare: Callable[[], None] = lambda: None,
) -> Cost:
    """The median of up to five runs; fewer for a slow command."""
    costs: list[Cost] = []
    while len(costs) < MOST_REPEATS and sum(c.wall for c in costs) < REPEAT_BUDGET_SECONDS:
        prepare()
        costs.append(_measure_once(command, timeout, env or {}, output))
    return _median(costs)


def in_turn(ours: Command, peer: Command, timeout: int = 600) -> tuple[Cost, Cost]:
    """Medians of proflens and a peer, run in turn, so that a machine's drift meets both."""
    pairs: list[tuple[Cost, Cost]] = []
    while len(pairs) < MOST_TURNS and sum(b.wall for _, b in pairs) < TURN_BUDGET_SECONDS:
        first = _measure_once([PROFLENS, *ours], 600, {}, Path(os.devnull))
        if not first.finished:
            raise RuntimeError(f"proflens failed with {ours}")
        pairs.append((first, _measure_once(peer, timeout, {}, Path(os.devnull))))
    return _median([a for a, _ in pairs]), _median([b for _, b in pairs])


def fastest_in_turn(ours: Command, peer: Command) -> tuple[Cost, Cost]:
    """For two programs of nearly one speed, whose medians would differ mostly by disturbances."""
    costs: tuple[list[Cost], list[Cost]] = [], []
    while len(costs[0]) < 2 * MOST_TURNS and sum(c.wall for c in costs[1]) < REPEAT_BUDGET_SECONDS:
        for command, own in zip((ours, peer), costs):
            own.append(_measure_once(command, 600, {}, Path(os.devnull)))
        if not costs[0][-1].finished:
            raise RuntimeError(f"proflens failed with {ours}")
    return min(costs[0], key=lambda c: c.wall), min(costs[1], key=lambda c: c.wall)


def proflens(*arguments: str | Path) -> Cost:
    cost = measure([PROFLENS, *arguments])
    if not cost.finished:
        raise RuntimeError(f"proflens failed with {arguments}")
    return cost


def plain_read(*paths: Path) -> Cost:
    return measure(["cat", *paths])


def speedup(ours: Cost, peer: Cost) -> str:
    return f"{'' if peer.finished else 'over '}{peer.wall / ours.wall:.1f}x"


def print_heading(title: str) -> None:
    print(f"\n## {title}\n\n| view | proflens | peer | ratio | target | met |\n{'|---' * 6}|")


def print_row(view: str, ours: Cost, peer: str, ratio: str, target: str, met: bool) -> None:
    print(
        f"| {view} | {ours} | {peer} | {ratio} | {target} | {'yes' if met else 'NO'} |", flush=True
    )
