"""`cover` on a fleet table of a million rows and 200 benchmarks, beside only loading them."""

import itertools
import random
from collections.abc import Iterable
from pathlib import Path

from measure import DATA, Cost, print_heading, print_row, proflens

FLEET_FUNCTIONS = 1_000_000
BENCHMARKS = 200
BENCHMARK_FUNCTIONS = 5_000
GROUPS = 300
MOST_TIMES_LOADING = 3
MOST_MEGABYTES = 1000


def write_table(path: Path, counts: Iterable[tuple[int, int]], total: int) -> None:
    partial = path.with_suffix(".partial")
    with partial.open("w") as file:
        file.write("function,file,dso,inclusive_count,inclusive_count_fraction\n")
        for number, count in counts:
            unit = number * 7919 % 50_000
            part = f"part_{unit % GROUPS}"
            file.write(
                f"{part}::Class{unit}::Method{number},/home/builder/src/{part}/class_{unit}.cc,"
                f"/opt/product/lib{part}.so,{count},{count / total:.6g}\n"
            )
    partial.rename(path)


def workload() -> tuple[Path, Path, list[Path]]:
    """Weights follow Zipf's law. Half of a benchmark's functions are drawn by the fleet's."""
    folder = DATA / "cover"
    fleet, groups = folder / "fleet.csv", folder / "groups.txt"
    benchmarks = [folder / f"benchmark_{number}.csv" for number in range(BENCHMARKS)]
    if not fleet.exists():
        folder.mkdir(parents=True, exist_ok=True)
        groups.write_text("".join(f"part_{n} src/part_{n}/\n" for n in range(GROUPS)))
        rng = random.Random(1)
        counts = [10**12 // rank for rank in range(1, FLEET_FUNCTIONS + 1)]
        sums = list(itertools.accumulate(counts))
        for path in benchmarks:
            chosen = set(rng.choices(range(FLEET_FUNCTIONS), cum_weights=sums, k=2_500))
            while len(chosen) < BENCHMARK_FUNCTIONS:
                chosen.add(rng.randrange(FLEET_FUNCTIONS * 11 // 10))
            order = rng.sample(sorted(chosen), len(chosen))
            write_table(path, zip(order, counts), sums[BENCHMARK_FUNCTIONS - 1])
        write_table(fleet, enumerate(counts), sums[-1])
    return fleet, groups, benchmarks


def cost_of_loading(fleet: Path, benchmarks: list[Path]) -> Cost:
    """The sum of `info` on each file, with the time to start a process counted once."""
    tiny = fleet.with_name("tiny.csv")
    write_table(tiny, [(0, 1)], 1)
    start, large = proflens("info", tiny), proflens("info", fleet)
    rest = sum(proflens("info", path).wall - start.wall for path in benchmarks)
    return Cost(large.wall + rest, large.cpu + rest, large.peak_mb, True)


def main() -> None:
    fleet, groups, benchmarks = workload()
    loading = cost_of_loading(fleet, benchmarks)
    print_heading("cover: 1,000,000 fleet rows, 200 benchmarks of 5,000 functions")
    variants: list[list[str | Path]] = [
        [],
        ["--min-share", "0"],
        ["--groups", groups],
        ["--mix"],
    ]
    for flags in variants:
        ours = proflens("cover", "--fleet", fleet, *benchmarks, "--select", "10", "-j", "1", *flags)
        ratio = ours.wall / loading.wall
        print_row(
            " ".join(["--select 10", *(Path(flag).name for flag in flags)]),
            ours,
            f"loading only: {loading}",
            f"{ratio:.2f} times as long",
            f"{MOST_TIMES_LOADING} times, {MOST_MEGABYTES} MB",
            ratio <= MOST_TIMES_LOADING and ours.peak_mb < MOST_MEGABYTES,
        )
