"""What would take all the memory, or all the stack, does not."""

import json

from support import PROFLENS, ROOT, proflens, run
from support.constraints import demo_samples, skip_if_sanitized, within
from support.formats import saved
from support.perf_data import Event, PerfData


def test_a_name_that_demangles_to_terabytes_stays_mangled():
    path = ROOT / "fuzz/cases/perf-script/name-of-terabytes"
    assert path.read_text().split()[6] in within(256, "top", path).stdout


def test_threads_that_cannot_start_are_done_without(tmp_path):
    skip_if_sanitized()
    flags = "top", demo_samples(9000).write(tmp_path / "perf.data"), "--jobs=16"
    limits = f"--as={2**29}", f"--stack={2**30}"
    assert run("prlimit", *limits, PROFLENS, *flags).stdout == proflens(*flags).stdout


def test_a_deeply_dotted_key_in_a_rules_file(tmp_path):
    rules = saved(tmp_path, "a." * 300_000 + "a = 1\n", "rules.toml")
    result = proflens("groups", "--rules", rules, saved(tmp_path, "a 1\n"), code=1)
    assert "line 1: more dots" in result.stderr


def test_a_report_of_many_events_needs_memory_for_its_rows_only(tmp_path):
    data = PerfData(events=[Event(name=f"e{number}") for number in range(600)])
    for number in range(12_000):
        data.sample(2 + number, 1, 0x400000 + 16 * number, event=number % 600)
    path = data.write(tmp_path / "perf.data")
    assert len(json.loads(within(200, "report", path, "--format=json", "-j1").stdout)) == 12_000


def test_many_inputs_need_memory_for_the_functions_that_each_has(tmp_path):
    """A cell for each function in each input would take 200 MB or more."""
    paths = [
        saved(tmp_path, "".join(f"main;f{run}_{n} {1 + n}\n" for n in range(10)), f"{run}.folded")
        for run in range(1000)
    ]
    flags = ["--format=json", "-j1"]
    difference = within(200, "diff", "--before", *paths[:500], "--after", *paths[500:], *flags)
    rows = {row["name"]: row for row in json.loads(difference.stdout)["rows"]}
    assert len(rows) == 10_001 and rows["f999_9"]["self_after"] == 10 / 500
    groups = json.loads(within(200, "groups", "--expand", "-n1", *paths, *flags).stdout)
    heaviest = next(row for row in groups if row["kind"] == "function")
    assert heaviest["name"] == "f0_9" and heaviest[str(paths[1])] == 0
    assert round(heaviest[str(paths[0])], 6) == round(100 * 10 / 55, 6)
