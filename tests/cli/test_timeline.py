"""`timeline` on planted episodes. tests/unit/episodes_test.cpp has the statistics."""

import json
import random

import pytest
from support import EXAMPLES, proflens, record, run, tool
from support.tables import as_json, by, csv_rows
from support.waits import MS, Threads

START = 100_000  # milliseconds


def script_text(path, length, stack_at, threads=(7,)):
    """The text of `perf script`, with a sample of each thread each millisecond."""
    chance, samples = random.Random(1), []
    for time in range(length):
        for tid in threads:
            usual = f"main serve {chance.choice(['parse', 'parse', 'render', 'store'])} copy"
            frames = "".join(
                f"\t1000 {name} (/app)\n" for name in (stack_at(time, tid) or usual).split()[::-1]
            )
            samples.append(
                f"app-{tid} {tid} {(START + time) / 1000:.6f}: {MS} cpu-clock:\n{frames}\n"
            )
    path.write_text("".join(samples))
    return path


@pytest.fixture
def pauses(tmp_path):
    """The second thread collects garbage for 80 ms in each 900."""

    def stack_at(time, tid):
        if tid == 8 and 300 <= time % 900 < 380:
            return f"main serve allocate collect {'mark' if time % 2 else 'sweep'} copy"

    return script_text(tmp_path / "script.txt", 4500, stack_at, threads=(7, 8))


def test_each_episode_has_a_row(pauses):
    rows = as_json("timeline", pauses)
    assert [(row["start"], row["end"]) for row in rows] == [
        ((300 + 900 * n) * MS, (379 + 900 * n) * MS) for n in range(5)
    ]
    for row in rows:
        facts = [
            row[key]
            for key in ("function", "threads", "period", "percent_inside", "percent_outside")
        ]
        assert facts == ["collect", "app-8 8", 900 * MS, 50, 0]
    listed = csv_rows(proflens("timeline", pauses, "--format=csv").stdout)
    assert [(int(row["start"]), row["function"]) for row in listed] == [
        (row["start"], "collect") for row in rows
    ]
    assert as_json("timeline", pauses, "-j1") == as_json("timeline", pauses, "-j7") == rows


def test_its_flag_selects_the_episode(pauses):
    text = proflens("timeline", pauses).stdout
    assert "5 episodes of about 79 ms, every 900 ms, in app-8 8" in text
    flag = text[text.index("--time") :].split()[:2]
    rows = by("name", as_json("top", pauses, *flag))
    assert (rows["collect"]["cum"], rows["collect"]["cum_percent"]) == (80 * MS, 50)


def test_the_axis_is_the_recordings_whatever_the_filters(pauses):
    whole, filtered = (
        proflens("timeline", pauses, *flags).stdout.splitlines()
        for flags in ([], ["--focus", "collect"])
    )
    assert max(map(len, whole[1:])) <= 80
    assert [line for line in filtered if line.startswith("seconds")] == [
        line for line in whole if line.startswith("seconds")
    ]
    (marks,) = [line[31:] for line in whole if line.startswith("episodes")]
    (strip,) = [line[31:] for line in filtered if line.startswith("app-8")]
    assert [cell != " " for cell in strip] == [cell != " " for cell in marks]


@pytest.mark.parametrize(
    "inside, function, measure",
    [
        ("main serve store", "store", "self"),
        ("main serve store copy", "store", "inclusive"),
        ("main serve", "serve", "self"),
    ],
)
def test_the_function_is_the_most_specific_one(tmp_path, inside, function, measure):
    text = script_text(
        tmp_path / "script.txt", 3000, lambda time, _: inside * (1000 <= time < 1100)
    )
    assert [(row["function"], row["measure"]) for row in as_json("timeline", text)] == [
        (function, measure)
    ]


def test_a_pause_within_a_long_phase_and_two_causes_under_one_caller(tmp_path):
    def stack_at(time, _):
        if 1000 <= time < 1060 or 5000 <= time < 5060:
            return "main chores " + ("flush" if time < 2000 else "rotate")
        return f"main load step{time % 3}" * (time < 2500)

    rows = as_json("timeline", script_text(tmp_path / "script.txt", 8000, stack_at))
    assert [row["function"] for row in rows] == ["load", "flush", "rotate"]


def test_a_stall_in_which_nothing_runs(tmp_path):
    data = Threads(tmp_path)
    data.starts(1, 1, "app")
    for start in range(1, 4000, 1000):
        data.runs(start, start + 900, 1, "main serve")
        data.waits(
            start + 900, start + 1000, 1, "main save | fsync | jbd2_log_wait_commit schedule"
        )
    data.exits(4001, 1)
    rows = as_json("timeline", *data.arguments())
    assert [(row["function"], row["state"], row["period"]) for row in rows] == [
        ("save", "disk", 1000 * MS)
    ] * 4
    assert [round((row["end"] - row["start"]) / MS) for row in rows] == [100] * 4
    assert "d disk" in proflens("timeline", *data.arguments()).stdout
    assert as_json("timeline", *data.arguments(), "--event", "cpu-clock") == []


def test_a_cpuprofile_and_a_pipe(tmp_path):
    nodes = [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 3]}]
    nodes += [
        {"id": 2 + at, "callFrame": {"functionName": name}} for at, name in enumerate(["run", "gc"])
    ]
    samples = [2] * 1000 + [3] * 60 + [2] * 1000
    profile = {
        "nodes": nodes,
        "startTime": 0,
        "endTime": 2060000,
        "samples": samples,
        "timeDeltas": [1000] * 2060,
    }
    (row,) = as_json("timeline", "-", input=json.dumps(profile))
    assert (row["function"], row["start"]) == ("gc", 1000 * MS)


def test_inputs_without_times_and_flags_that_cannot_apply(tmp_path, pauses):
    (tmp_path / "stacks").write_text("main;work 3\n")
    for command in ["timeline"], ["convert", "--to=firefox"], ["convert", "--to=chrome"]:
        assert "does not say when" in proflens(*command, tmp_path / "stacks", code=1).stderr
    assert "one input" in proflens("convert", "--to=chrome", pauses, pauses, code=2).stderr
    assert "shape the text" in proflens("timeline", pauses, "--format=csv", "-n1", code=2).stderr
    assert "No episodes" in proflens("timeline", pauses, "--comms", "nobody").stdout
    assert "seconds" in proflens("timeline", EXAMPLES / "demo.data").stdout


@pytest.mark.statistical
def test_a_real_program_that_cycles_through_its_work_has_none(tmp_path):
    source = "volatile long n;\n#define TASK(name) void name(long count) { while (count--) ++n; }\n"
    source += "TASK(a) TASK(b) TASK(c)\n#include <time.h>\n"
    source += "int main(void) { while (clock() < 2000000) a(2000000), b(5000000), c(1000000); }\n"
    run(tool("gcc"), "-xc", "-", "-o", tmp_path / "cycles", input=source)
    assert (
        as_json(
            "timeline", record(tmp_path / "perf.data", [tmp_path / "cycles"], event="cpu-clock:u")
        )
        == []
    )


def test_an_entry_function_explains_nothing(tmp_path):
    """The first thread runs alone for a while, in nothing new."""

    def stack_at(time, tid):
        return "_start main loop step" + str(time % 3) if tid == 7 else "start_thread help"

    text = script_text(tmp_path / "script.txt", 3000, stack_at, threads=(7, 8))
    samples = text.read_text().split("\n\n")
    text.write_text("\n\n".join(s for s in samples if not s.startswith("app-8 8 101.")))
    assert [row["function"] for row in as_json("timeline", text)] == ["loop"]
