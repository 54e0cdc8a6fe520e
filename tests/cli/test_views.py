"""`top`, `tree` and the shared filters, on inputs whose sums can be done by hand."""

import json
import random
from collections import Counter

import pytest
from support import corpus, proflens
from support.perf_data import Event, PerfData
from support.tables import as_json

STACKS = "main;parse;lex 30\nmain;parse 10\nmain;eval;eval;alloc 40\nmain;eval 15\nidle 5\n"


def rows(*arguments, **options):
    result = proflens("top", "--format=json", "--nodefraction=0", *arguments, **options)
    return json.loads(result.stdout)


def flat(*arguments, **options):
    return {row["name"]: row["flat"] for row in rows(*arguments, **options) if row["flat"]}


@pytest.fixture
def hybrid(tmp_path):
    """Module `a` has 700 cycles and 1400 instructions, `b` 300 and 150."""
    names = [f"cpu_{kind}/{x}/P" for x in ("cycles", "instructions") for kind in ("core", "atom")]
    data = PerfData([Event(name) for name in names])
    for pid, name in (10, "a"), (20, "b"):
        data.comm(1, pid, pid, f"run-{name}")
        data.mmap(1, pid, 0x1000, 0x1000, f"/missing/{name}")
    second = 10**9
    for time, pid, event, period, cpu in [
        (1, 10, 0, 500, 0),
        (2, 10, 1, 200, 4),
        (3, 20, 1, 300, 5),
        (4, 10, 2, 1400, 0),
        (5, 20, 3, 150, 5),
    ]:
        data.sample(time * second, pid, 0x1100, period=period, event=event, cpu=cpu)
    return data.write(tmp_path / "perf.data")


def test_hybrid_halves_are_added_and_other_events_named(hybrid):
    result = proflens("top", hybrid)
    assert "Type: cycles:P" in result.stdout and "of 1000 total" in result.stdout
    assert "left out: cpu_core/instructions/P, cpu_atom/instructions/P" in result.stderr
    assert flat(hybrid) == {"[a]": 700, "[b]": 300}


@pytest.mark.parametrize(
    "flags, expected, total",
    [
        ("--event instructions", {"[a]": 1400, "[b]": 150}, 1550),
        ("--event cpu_atom/cycles/", {"[a]": 200, "[b]": 300}, 500),
        ("--sample-index samples", {"[a]": 2, "[b]": 1}, 3),
        ("--comms run-b", {"[b]": 300}, 1000),
        ("--pid 10,30", {"[a]": 700}, 1000),
        ("--tid 20", {"[b]": 300}, 1000),
        ("--focus missing/b", {"[b]": 300}, 1000),
        ("--cpu 1-4", {"[a]": 200}, 200),
        ("--time 1.5,3", {"[a]": 200, "[b]": 300}, 500),
    ],
)
def test_filters_on_a_recording(hybrid, flags, expected, total):
    assert flat(hybrid, *flags.split()) == expected
    assert f" of {total} total" in proflens("top", hybrid, *flags.split()).stdout


@pytest.mark.parametrize(
    "ratio, expected",
    [
        ("instructions/cycles", {"[a]": 2, "[b]": 0.5}),
        ("cpu_atom/instructions//cpu_atom/cycles/", {"[a]": 0, "[b]": 0.5}),
        ("cycles/cpu_core/instructions/P", {"[a]": 0.5, "[b]": None}),
        ("cpu_core/instructions/P/cycles", {"[a]": 2, "[b]": 0}),
    ],
)
def test_ratio_of_events(hybrid, ratio, expected):
    assert {row["name"]: row["ratio"] for row in rows(hybrid, "--ratio", ratio)} == expected


def test_ratio_of_sample_types():
    found = rows(corpus("pprof/go-sample.pb.gz"), "--ratio", "cpu/samples")
    assert {row["cum_ratio"] for row in found} == {10_000_000}  # Go samples at 100 Hz


def test_unknown_event_lists_the_known(hybrid):
    message = proflens("top", hybrid, "--event", "branches", code=1).stderr
    assert "no event 'branches'" in message and "cpu_atom/cycles/P" in message


def test_two_sample_types_cannot_both_be_chosen():
    flags = ["--event=alloc_space", "--sample-index=inuse_space"]
    assert "--event" in proflens("top", corpus("pprof/go-heap.pb.gz"), *flags, code=2).stderr


@pytest.mark.parametrize(
    "flags, expected",
    [
        ("--focus eval", {"alloc": 40, "eval": 15}),
        ("--focus lex --focus idle", {"lex": 30, "idle": 5}),
        ("--focus main --ignore alloc", {"lex": 30, "parse": 10, "eval": 15}),
        ("--hide lex|alloc|idle", {"parse": 40, "eval": 55}),
        ("--show main|lex", {"lex": 30, "main": 65}),
    ],
)
def test_patterns_keep_the_total(flags, expected):
    found = rows("-", *flags.split(), input=STACKS)
    assert {row["name"]: row["flat_percent"] for row in found if row["flat"]} == expected


def test_filters_reach_other_views():
    assert proflens(
        "convert", "--to=folded", "--hide=eval|parse", "--ignore=idle|alloc", "-", input=STACKS
    ).stdout.split() == ["main", "25", "main;lex", "30"]


def test_a_pattern_that_matches_nothing_is_reported():
    assert "--hide matched no" in proflens("top", "-", "--hide=nothing", input=STACKS).stderr


def test_short_names_join_instantiations():
    stacks = "main;void f<int>(int);long f<long>(long) 3\nmain;char f<char>(char) 4\n"
    found = rows("-", "--short-names", input=stacks)
    assert [(row["name"], row["flat"], row["cum"]) for row in found] == [
        ("f", 7, 7),
        ("main", 0, 7),
    ]


def test_tree_as_a_table():
    found = json.loads(proflens("tree", "-", "--format=json", input=STACKS).stdout)
    assert [(x["relation"], x["other"], x["weight"]) for x in found if x["name"] == "eval"] == [
        ("flat", "", 15),
        ("cum", "", 55),
        ("caller", "main", 55),
        ("callee", "alloc", 40),
    ]


def test_names_cannot_drive_the_terminal():
    for view in "top", "tree", "groups":
        text = proflens(view, "-", input="main;\x1b[2Jwipe 1\n").stdout
        assert "\x1b" not in text and "\\x1b[2Jwipe" in text


@pytest.mark.parametrize("flag", ["--comms=a", "--pid=1", "--tid=1", "--cpu=0", "--time=10%/1"])
def test_a_filter_that_stacks_cannot_honour_is_refused(flag):
    result = proflens("top", "-", flag, input=STACKS, code=1)
    assert flag.split("=")[0] + " needs" in result.stderr and not result.stdout


@pytest.mark.parametrize(
    "flag", ["--focus=a", "--hide=a", "--tagfocus=a", "--pid=1", "--event=a", "--sample-index=a"]
)
def test_a_filter_that_a_listing_cannot_honour_is_refused(flag):
    result = proflens("top", corpus("pprof/expected/go-sample.top.txt"), flag, code=1)
    assert flag.split("=")[0] in result.stderr and not result.stdout


@pytest.mark.parametrize("view", ["top", "tree"])
def test_a_listing_shows_its_own_rows(view):
    path = corpus(f"pprof/expected/go-sample.{view}.txt")
    expected = path.read_text().replace(" (inline)", "").splitlines()[4:]
    assert proflens(view, path).stdout.splitlines()[-len(expected) :] == expected


@pytest.mark.parametrize(
    "flags",
    [
        "--focus=(",
        "--tagfocus=key=(",
        "--cpu=3-1",
        "--time=2,1",
        "--pid=x",
        "--nodefraction=2",
        "--nodecount=-1",
        "--files --lines",
        "--ratio=cycles",
        "--ratio=a/b --event=a",
    ],
)
def test_bad_usage(flags):
    message = proflens("top", "-", *flags.split(), input=STACKS, code=2).stderr
    assert flags.split("=")[0].split()[0] in message


def test_random_stacks_on_any_number_of_threads():
    generator = random.Random(5)
    lines, own, inclusive, calls = [], Counter(), Counter(), Counter()
    for _ in range(15_000):
        stack = [f"f{generator.randrange(30)}" for _ in range(generator.randint(3, 9))]
        weight = generator.randint(1, 1000)
        lines.append(f"{';'.join(stack)} {weight}\n")
        own[stack[-1]] += weight
        inclusive.update(dict.fromkeys(stack, weight))
        calls.update({pair: weight for pair in zip(stack, stack[1:]) if pair[0] != pair[1]})
    flags = ["tree", "-", "--format=json", "--edgefraction=0"]
    one, three = (proflens(*flags, "-j", jobs, input="".join(lines)).stdout for jobs in (1, 3))
    assert one == three

    def weights(relation):
        return {
            (x["name"], x["other"]): x["weight"]
            for x in json.loads(one)
            if x["relation"] == relation
        }

    assert weights("flat") == {(name, ""): weight for name, weight in own.items()}
    assert weights("cum") == {(name, ""): weight for name, weight in inclusive.items()}
    assert weights("callee") == calls


@pytest.mark.parametrize("view", ["top", "tree"])
def test_peek_has_the_true_callers_however_light(tmp_path, view):
    stacks = tmp_path / "stacks"
    stacks.write_text("main;rare;f(int);g 1\nmain;f(int) 5\nmain;f(int)2 9994\n")
    table = as_json(view, stacks, "--peek", "f(int)")
    calls = {(row["relation"], row["other"], row["weight"]) for row in table if row["other"]}
    assert calls == {("caller", "main", 5), ("caller", "rare", 1), ("callee", "g", 1)}
    assert {row["name"] for row in as_json(view, stacks, "--peek", "^f")} == {"f(int)", "f(int)2"}
    assert "no function" in proflens(view, stacks, "--peek", "h", code=1).stderr
