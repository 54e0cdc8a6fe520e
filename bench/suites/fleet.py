"""The fleet store, on 1,000 and 10,000 small profiles drawn from real recordings."""

import functools
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import workloads
from derived_profiles import Source
from measure import (
    DATA,
    PROFLENS,
    Command,
    Cost,
    measure,
    print_heading,
    print_row,
    proflens,
    run,
    speedup,
)

FOLDER = DATA / "fleet"
FEW, MANY = 1_000, 10_000
SAMPLES = 200  # two seconds of one core at 100 Hz
NEW_YEAR_NS = 1_767_225_600 * 10**9
SERVICES = (workloads.deep, workloads.many, workloads.small)
MOST_MB = 2000

source = functools.cache(Source)


def profile_path(number: int) -> Path:
    return FOLDER / f"{number}.pb.gz"


def derive(number: int) -> None:
    """The services take turns, one profile a second."""
    origin = source(FOLDER / f"{SERVICES[number % len(SERVICES)].__name__}.pprof")
    profile_path(number).write_bytes(origin.derive(number, SAMPLES, NEW_YEAR_NS + number * 10**9))


def make_profiles(count: int) -> None:
    FOLDER.mkdir(exist_ok=True)
    for service in SERVICES:
        if not (target := FOLDER / f"{service.__name__}.pprof").exists():
            run([PROFLENS, "convert", service(), "--to", "pprof", "-o", target])
    missing = [number for number in range(count) if not profile_path(number).exists()]
    with ProcessPoolExecutor() as pool:
        list(pool.map(derive, missing, chunksize=50))


def add_to_empty(store: Path, files: list[Path]) -> Cost:
    command: Command = [PROFLENS, "fleet", "add", store, *files]
    cost = measure(command, prepare=lambda: shutil.rmtree(store, ignore_errors=True))
    if not cost.finished:
        raise RuntimeError("fleet add failed")
    return cost


def small_store() -> Path:
    store = FOLDER / f"store-{FEW}"
    if not store.exists():
        make_profiles(FEW)
        run([PROFLENS, "fleet", "add", store, *map(profile_path, range(FEW))])
    return store


def megabytes(files: list[Path]) -> float:
    return sum(file.stat().st_size for file in files) / 1e6


def main() -> None:
    make_profiles(MANY)
    print_heading(f"Fleet store: profiles of {SAMPLES} samples")
    adds, tops = {}, {}
    for count in (FEW, MANY):
        files, store = [profile_path(number) for number in range(count)], FOLDER / f"store-{count}"
        read = proflens("convert", *files, "--to", "cwp-inclusive")
        add = adds[count] = add_to_empty(store, files)
        ratio = add.wall / read.wall
        print_row(
            f"add {count}", add, f"convert: {read}", f"{ratio:.2f}x", "at most 3x", ratio <= 3
        )
        ours, theirs = megabytes(list(store.rglob("*.parquet"))), megabytes(files)
        print(
            f"| size of {count} | {ours:.1f} MB | gzipped pprof: {theirs:.1f} MB "
            f"| {ours / theirs:.2f}x | at most 1x | {'yes' if ours <= theirs else 'NO'} |"
        )
        tops[count] = proflens("top", store)

    top = tops[FEW]
    if shutil.which("go"):
        run(["go", "tool", "-n", "pprof"])  # builds it, the first time
        few = [profile_path(number) for number in range(FEW)]
        peer = measure(["go", "tool", "pprof", "-top", "-symbolize=none", *few])
        met = peer.finished and peer.wall >= 50 * top.wall
        print_row(f"top of {FEW}", top, f"go tool pprof: {peer}", speedup(top, peer), "50x", met)
    else:
        print_row(f"top of {FEW}", top, "go is not installed", "", "50x", False)
    for name, costs in (("add", adds), ("top", tops)):
        growth = costs[MANY].wall / costs[FEW].wall
        met = growth <= 1.1 * MANY / FEW and costs[MANY].peak_mb < MOST_MB
        peer_text = f"{FEW}: {costs[FEW]}"
        print_row(
            f"{name} of {MANY}", costs[MANY], peer_text, f"{growth:.1f}x", "linear, 2 GB", met
        )
