"""Stores for tests, and what they should hold by plain arithmetic."""

import calendar
import functools
import json
import os
import random
from collections import Counter
from pathlib import Path

import pytest

from support import PROFLENS, ROOT, proflens, run
from support.formats import folded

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
