"""Inclusive costs of callgrind files whose functions call one another."""

import itertools
import random
from collections import Counter

import pytest
from support import proflens
from support.tables import as_json, by, csv_rows, folded

STACKS = {"main;f": 10, "main;f;g": 20, "main;f;g;f;g": 30, "main;f;g;f;leaf": 5, "main;h": 900}


def callgrind(path, stacks):
    """As a profiler writes it: a cost counts for each call on its stack."""
    lines = ["events: Ir"]
    for stack, cost in stacks.items():
        names = stack.split(";")
        lines += [f"fn={names[-1]}", f"1 {cost}"]
        for caller, callee in itertools.pairwise(names):
            lines += [f"fn={caller}", f"cfn={callee}", "calls=1 1", f"1 {cost}"]
    path.write_text("\n".join(lines) + "\n")
    return path


def cums(path):
    text = proflens("top", path, "--nodefraction=0", "--format=csv").stdout
    return {row["name"]: int(row["cum"]) if row["cum"] else None for row in csv_rows(text)}


def test_the_way_in_has_the_whole_cost_and_the_rest_none(tmp_path):
    path = callgrind(tmp_path / "out", STACKS)
    expected = {"main": 965, "h": 900, "f": 65, "g": None, "leaf": 5}
    assert cums(path) == expected
    rows = by("name", as_json("diff", path, path)["rows"])
    assert {name: row["inclusive_after"] for name, row in rows.items()} == expected
    proflens("convert", path, path, "--to=callgrind", "-o", tmp_path / "sum")
    assert cums(tmp_path / "sum") == {name: cum and 2 * cum for name, cum in expected.items()}
    table = csv_rows(proflens("convert", path, "--to=cwp-inclusive").stdout)
    assert {row["function"] for row in table} == expected.keys() - {"g"}


def test_a_file_made_from_stacks_has_every_cost(tmp_path):
    proflens("convert", folded(tmp_path / "in", STACKS), "--to=callgrind", "-o", tmp_path / "out")
    assert cums(tmp_path / "out") == {"main": 965, "h": 900, "f": 65, "g": 55, "leaf": 5}


@pytest.mark.parametrize("seed", range(20))
def test_every_cost_that_is_given_is_right(tmp_path, seed):
    chance = random.Random(seed)
    stacks = {
        ";".join(["main", *chance.choices("abcdefgh", k=chance.randint(1, 5))]): cost
        for cost in chance.sample(range(1, 1000), 4)
    }
    right = Counter()
    for stack, cost in stacks.items():
        right.update(dict.fromkeys(stack.split(";"), cost))
    given = cums(callgrind(tmp_path / "out", stacks))
    assert given["main"] and all(cum in (None, right[name]) for name, cum in given.items())
