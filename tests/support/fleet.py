"""Stores for tests, and what they should hold by plain arithmetic."""

import calendar
import functools
import itertools
import json
import os
import random
from collections import Counter
from pathlib import Path

import pytest

from support import PROFLENS, ROOT, proflens, run
from support.formats import folded, pprof_file

needs_fleet = pytest.mark.skipif(
    not PROFLENS.with_name("proflens-fleet").exists(),
    reason="proflens-fleet is not built: `make fleet`",
)


@functools.cache
def oldest_duckdb():
    """The folder with the oldest library that proflens-fleet accepts."""
    run(ROOT / "scripts/install-tools", "duckdb-oldest", timeout=600)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "proflens/tools/duckdb-oldest/lib"


def fleet(*arguments, **options):
    return proflens("fleet", *arguments, **options)


def rows(*arguments, **options):
    """The table that a fleet command prints."""
    return json.loads(fleet(*arguments, "--format", "json", **options).stdout)


def sql(store, query, *flags):
    return [tuple(row.values()) for row in rows("sql", store, query, *flags)]


def write_folded(path, stacks, day=1):
    """A profile from noon of a day in January 2026."""
    path.write_text("".join(f"{stack} {weight}\n" for stack, weight in stacks.items()))
    os.utime(path, (calendar.timegm((2026, 1, day, 12, 0, 0)),) * 2)
    return path


def random_profiles(folder, count, seed=1, days=3, stacks=20):
    """The stacks of each file. Names are few, so that stacks recur and are shared."""
    chance = random.Random(seed)
    profiles = {}
    for number in range(count):
        weights = Counter({f"main;only_{seed}_{number}": 1})
        for _ in range(stacks):
            frames = chance.choices("abcdefg", k=chance.randint(1, 7))
            weights[";".join(frames)] += chance.randint(1, 1000)
        path = folder / f"{seed}-{number}.folded"
        profiles[write_folded(path, weights, 1 + number % days)] = weights
    return profiles


def total(profiles):
    return sum(profiles, Counter())


def stored_stacks(store, *flags):
    return Counter(folded(store, *flags))


def expected_tables(stacks):
    """Self weight, inclusive weight and the weight of each call."""
    own, inclusive, pairs = Counter(), Counter(), Counter()
    for stack, weight in stacks.items():
        frames = stack.split(";")
        own[frames[-1]] += weight
        inclusive.update(dict.fromkeys(frames, weight))
        pairs.update({f"{a};;{b}": weight for a, b in zip(frames, frames[1:]) if a != b})
    return own, inclusive, pairs


def sql_tables(store, *flags):
    tables = Counter(), Counter(), Counter()
    query = """SELECT 0, function, self_count FROM self_weights
        UNION ALL SELECT 1, function, inclusive_count FROM inclusive_weights
        UNION ALL SELECT 2, parent_child_functions, inclusive_count FROM call_pairs"""
    for table, key, weight in sql(store, query, *flags):
        tables[table][key] += weight
    return tables


def batches(store):
    return sorted(store.glob("day=*/batch=*"))


SERVICES = {"web": 40, "db": 10}  # and their scales
SECONDS = 10


def simulated_store(folder, days=12, slower_from=9):
    """Four profiles a day of each service, from 2026-01-01 on. In `db`, what `flush` asks of
    `checksum` takes three times as long from that day, with version 1.10. Returns the store, and
    each profile's labels and milliseconds by stack."""
    chance, lines, profiles = random.Random(1), [], []
    for day, (service, scale), _ in itertools.product(
        range(1, days + 1), SERVICES.items(), range(4)
    ):
        means = {"main;serve;parse": 3000, "main;serve;checksum": 500, "main;flush;checksum": 500}
        means |= {"main;serve;parse;malloc": 1000, f"main;only_{service}": 700}
        if service == "db" and day >= slower_from:
            means["main;flush;checksum"] *= 3
        load = chance.uniform(0.9, 1.1)
        stacks = {stack: round(chance.gauss(load * n, n**0.5)) for stack, n in means.items()}
        values = {stack: [n, n * 10**6] for stack, n in stacks.items()}
        path = folder / f"{len(lines)}.pb"
        path.write_bytes(pprof_file(values, [("samples", "count"), ("cpu", "nanoseconds")]))
        labels = {"service": service, "version": "1.10" if day >= slower_from else "1.9"}
        labels["day"] = f"2026-01-{day:02}"
        lines.append(" ".join([str(path), f"scale={scale}", *map("=".join, labels.items())]))
        profiles.append((labels, stacks))
    fleet(
        "add", folder / "store", "--files-from=-", f"--duration={SECONDS}", input="\n".join(lines)
    )
    return folder / "store", profiles


def average_cores(profiles, holds=lambda stack: True, **labels):
    """Each service's mean, added up."""
    cores = 0
    for service, scale in SERVICES.items():
        wanted = {"service": service, **labels}
        chosen = [
            stacks
            for has, stacks in profiles
            if has["service"] == service and wanted.items() <= has.items()
        ]
        weight = sum(n for stacks in chosen for stack, n in stacks.items() if holds(stack))
        cores += scale * weight / 1000 / SECONDS / len(chosen) if chosen else 0
    return cores
