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
