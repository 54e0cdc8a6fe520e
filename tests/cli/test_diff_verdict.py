"""What `proflens diff` says first, its gates on shares and rows, and perf's flags."""

import random
import re

import pytest
from pytest import approx
from support import proflens
from support.tables import as_json, by, folded

STRING = "std::basic_string<char, std::char_traits<char>, std::allocator<char> >"


def sides(folder, before, after, runs=5):
    """Runs that differ by a few samples."""
    flags = ["--period=1"]
    for side, stacks in {"before": before, "after": after}.items():
        counts = [{stack: n + run for stack, n in stacks.items()} for run in range(-2, runs - 2)]
        flags += [f"--{side}", *(folded(folder / f"{side}{n}", c) for n, c in enumerate(counts))]
    return flags


def sentences(*arguments, **options):
    return proflens("diff", *arguments, **options).stdout.replace("\n  ", " ").splitlines()


BEFORE = {"main;load;checksum": 20_000, "main;save;checksum": 10_000, "main;parse": 70_000}


def test_the_first_line_names_the_function_and_the_next_its_callers(tmp_path):
    flags = sides(tmp_path, BEFORE, BEFORE | {"main;save;checksum": 12_640})
    first, callers, *rest = proflens("diff", *flags).stdout.splitlines()
    assert re.fullmatch(r"`checksum` is 8.8% slower \(±[\d.]+\), adding 2.6% to the total.", first)
    assert callers == "  100% of that is in calls from `save` < `main`"
    assert "Within noise: 1 function." in rest and not any("parse" in line for line in rest)
    report = as_json("diff", *flags)
    assert report["verdict"] == first and report["growth"][0]["callers"] == ["save", "main"]
    failed = proflens("diff", *flags, "--fail-above=1", "--format=markdown", code=3).stdout
    assert failed.startswith(f"**Gate failed: {first}**") and "parse" not in failed


def test_a_gain_is_told_too(tmp_path):
    flags = sides(tmp_path, BEFORE, BEFORE | {"main;parse": 35_000})
    assert sentences(*flags)[0].startswith("`parse` is 50% faster")


def test_the_line_that_grew_is_found_though_lines_moved(tmp_path):
    def script(name, costs):
        sample = "app 1 1.000000: {} cpu-clock:\n\t{:x} f+0x1 (/app)\n  /src/a.c:{}\n\n"
        lines = "".join(sample.format(1000, n, n) * count for n, count in costs.items())
        (tmp_path / name).write_text(lines)
        return tmp_path / name

    before = script("before", {10: 3000, 11: 1000, 20: 500})
    after = script("after", {13: 3000, 14: 1000, 23: 1500})
    assert as_json("diff", before, after)["growth"][0]["lines"] == [{"file": "a.c", "line": 23}]
    assert "It grew at `a.c:23` (+1.00ms)" in proflens("diff", before, after).stdout


@pytest.mark.parametrize("columns", [70, 80, 120])
def test_long_names_fit_and_stay_apart(tmp_path, columns):
    def find(key):
        return f"main;std::_Rb_tree<{key}, std::pair<{key} const, long>, std::less<{key}> >::find"

    before = {find(STRING): 20_000, find("long"): 30_000, "main;f": 5000}
    flags = sides(tmp_path, before, before | {find(STRING): 25_000, find("long"): 33_000})
    text = proflens("diff", *flags, "-n0", env={"COLUMNS": str(columns)}).stdout
    assert max(map(len, text.splitlines())) <= columns
    assert re.search(r"\+25.0% .*find \[basic_string\]", text)
    assert re.search(r"\+10.0% .*find \[long\]", text)


def test_what_only_moved_is_no_regression(tmp_path):
    moved = BEFORE | {"main;parse": 60_000, "main;save;checksum": 20_000}
    assert sentences(*sides(tmp_path, BEFORE, moved))[0].startswith(
        "Weight only moved: `checksum` gained 10000, and `parse` lost 10000."
    )
    renamed = {stack.replace("parse", "scan"): n for stack, n in BEFORE.items()}
    text = proflens("diff", *sides(tmp_path, BEFORE, renamed)).stdout
    assert text.startswith("No significant change.") and "`parse` may now be `scan`" in text


def test_shares_are_compared_in_points(tmp_path):
    candidate = {"main;checksum": 3600, "main;parse": 6400}
    flags = [*sides(tmp_path, BEFORE, candidate), "--normalize"]
    text = proflens("diff", *flags).stdout
    assert text.startswith("`checksum` went from 30% of the total to 36%, up 6.0 points (±")
    assert re.search(r"30.00% +36.00% +\+6.00 ", text)
    failed = as_json("diff", *flags, "--fail-above=5", code=3)
    assert [row["name"] for row in failed["rows"] if row["fails_gate"]] == ["checksum"]
    assert as_json("diff", *flags, "--fail-above=6.005", code=4)["gate"] == "cannot_tell"
    proflens("diff", *flags, "--fail-above=8")


def test_a_rename_passes_the_gates_on_rows(tmp_path):
    renamed = {stack.replace("parse", "scan"): n for stack, n in BEFORE.items()}
    flags = sides(tmp_path, BEFORE, renamed)
    proflens("diff", *flags, "--normalize", "--fail-above=2")
    proflens("diff", *flags, "--fail-row-above=5")
    proflens(
        "diff",
        *sides(tmp_path, BEFORE, renamed | {"main;scan": 80_000}),
        "--fail-row-above=5",
        code=3,
    )


def test_the_gate_on_a_rows_own_growth(tmp_path):
    before = BEFORE | {"main;small": 2000, "main;tiny": 200}
    flags = sides(tmp_path, before, before | {"main;small": 2500, "main;tiny": 600})
    proflens("diff", *flags, "--fail-above=2")

    def failing(*more):
        rows = as_json("diff", *flags, *more, code=3)["rows"]
        return [row["name"] for row in rows if row["fails_gate"]]

    assert (
        failing("--fail-row-above=20")
        == failing("--fail-row-above=20", "--fail-above=2")
        == ["small"]
    )
    assert failing("--fail-row-above=30", "--min-share=0.1") == ["tiny"]
    proflens("diff", *flags, "--fail-row-above=30")


def test_the_runs_that_it_asks_for_are_enough_four_times_in_five(tmp_path):
    chance = random.Random(1)

    def gate(runs):
        flags = []
        for side in "before", "after":
            totals = [round(chance.gauss(10**6, 30_000)) for _ in range(runs)]
            flags += [
                f"--{side}",
                *(folded(tmp_path / f"{side}{n}", {"f": t}) for n, t in enumerate(totals)),
            ]
        return as_json("diff", *flags, "--period=1", "--fail-above=2", code=None)

    doubts = [report for report in (gate(5) for _ in range(30)) if report["more_runs"]]
    assert f"About {doubts[0]['more_runs']} more runs a side" in doubts[0]["gate_reason"]
    # At a deviation of 3% and a bound of 2%, 2 x (2.49 x 3 / 2)^2 = 28 runs pass 4 times in 5.
    asked = sorted(5 + report["more_runs"] for report in doubts)
    assert 20 <= asked[len(asked) // 2] <= 40


def test_perfs_flags(tmp_path):
    folded(tmp_path / "perf.data.old", {"a": 601, "b": 300, "c": 99})
    folded(tmp_path / "perf.data", {"a": 701, "b": 150, "c": 198, "new": 951})

    def rows(*flags):
        return as_json("diff", *flags, cwd=tmp_path)["rows"]

    assert [row["name"] for row in rows()] == ["new", "b", "a", "c"]
    assert [row["name"] for row in rows("-c", "delta")] == ["new", "c", "b", "a"]
    assert [row["ratio"] for row in rows("-c", "ratio", "-b")] == approx([2, 701 / 601, 0.5])
    assert by("name", rows("-c", "wdiff:3,2", "-s", "symbol"))["b"]["self_delta"] == approx(
        2 * 150 - 3 * 300
    )
    assert re.search(r" 2.000 .* c\n", proflens("diff", "-c", "ratio", cwd=tmp_path).stdout)
    assert "--format csv" in proflens("diff", "-t", ",", code=2).stderr
    assert "perf.data.old" in proflens("diff", cwd=tmp_path.parent, code=1).stderr
