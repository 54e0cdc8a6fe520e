"""Branch stacks beside perf, and beside the instructions that the program really ran."""

import re
from collections import Counter

import pytest
from support import corpus, perf, proflens
from support.branches import ABORTED, IN_TRANSACTION, MISPREDICTED, PID, Branch, add_branch_sample
from support.branches import branch_recording, build_branchy, executed, instructions_of
from support.branches import recorded_branches, taken_branches
from support.perf_data import PerfData
from support.programs import symbol_addresses
from support.report_text import assert_same_cells, assert_same_lines, assert_same_text
from support.tables import as_json


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_branchy(tmp_path_factory.mktemp("branches"), "gcc")


@pytest.fixture(scope="module")
def recording(program):
    return recorded_branches(program).write(program.with_name("branches.data"))


@pytest.fixture(scope="module")
def odd_ends(program):
    """Unmapped addresses, an entry that was never filled, and a transaction."""
    at, data = symbol_addresses(program), branch_recording(program, "CALLCHAIN")
    aborted = Branch(2**64 - 2**30, at["main"], MISPREDICTED | IN_TRANSACTION | ABORTED, 3)
    add_branch_sample(data, 5, taken_branches(program)[20:30][::-1], [at["main"] + 9])
    add_branch_sample(data, 6, [Branch(at["often"] + 4, 0x1234), aborted, Branch(0, 0)])
    return data.write(program.with_name("odd.data"))


@pytest.mark.parametrize("flags", ["", "-b -n", "--percent-limit 5", "--no-branch-stack -g none"])
def test_text(recording, odd_ends, flags):
    for each in recording, odd_ends:
        assert_same_text("report", "--stdio", "-i", each, *flags.split())


@pytest.mark.parametrize(
    "keys",
    [
        "comm,dso_from,dso_to",
        "srcline_from,srcline_to",
        "mispredict",
        "cycles",
        "addr_from,addr_to",
        "sym,dso",
        "+mispredict",
    ],
)
@pytest.mark.parametrize("oracle", ["perf", "perf-newer"])
def test_keys(recording, keys, oracle):
    assert_same_cells(recording, "-n", "--sort", keys, program=oracle)


def test_symbols(recording):
    """As --sort, these make perf 6.1 work out instructions per cycle, and crash."""
    assert_same_cells(recording, "--fields", "overhead,sample,symbol_from,symbol_to")


def test_transactions(odd_ends):
    assert_same_cells(odd_ends, "-n", "--sort", "in_tx,abort,mispredict,dso_from")


@pytest.mark.parametrize("name", ["branch-4.14", "simpleperf-branch"])
def test_real_recordings(name):
    recording = corpus(f"perf/branch-trace/{name}.data")
    assert_same_cells(recording, "-n", "--sort", "comm,mispredict")
    assert_same_lines("script", "-f", "-i", recording, "-F", "tid,brstack")


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("form", [PerfData.file_bytes, PerfData.pipe_bytes])
def test_every_branch_counts_once(program, order, form):
    taken = taken_branches(program)[:320]
    data = branch_recording(program, order=order)
    for start in range(0, len(taken), 16):
        add_branch_sample(data, 10 + start, taken[start : start + 16][::-1], period=999)
    (path := program.with_name("once.data")).write_bytes(form(data))
    rows = as_json("report", "-b", "--sort", "mispredict,cycles", path)
    assert {(row["mispredict"], row["cycles"]): row["period"] for row in rows} == Counter(
        ("Y" if branch.flags == MISPREDICTED else "N", branch.cycles) for branch in taken
    )


@pytest.mark.parametrize(
    "fields", ["brstack", "ip,brstack", "brstacksym", "brstacksym,dso", "brstackoff"]
)
def test_script(recording, odd_ends, fields):
    for each in recording, odd_ends:
        assert_same_lines("script", "-i", each, "-F", fields)


def test_filters_go_by_the_target(recording):
    rows = as_json("report", "-S", "seldom", "--sort", "symbol_from,symbol_to", recording)
    assert {(row["symbol_from"], row["symbol_to"]) for row in rows} <= {
        ("main", "seldom"),
        ("seldom", "seldom"),
    }
    assert 0 < sum(row["self"] for row in rows) < 90
    assert as_json("report", "--pid", PID + 1, recording) == []


def history(*words, tool=proflens):
    text = tool("report", "--stdio", "--branch-history", "--no-children", *words).stdout
    return re.findall(r"(?m)^ {12}[ -]{3}(\w.*)", text)


def test_history_is_perfs(program):
    at, data = symbol_addresses(program), branch_recording(program, "CALLCHAIN")
    call = Branch(at["main"] + 40, at["choose"], MISPREDICTED, 7)
    add_branch_sample(data, 5, [Branch(at["choose"] + 20, at["often"], cycles=3), call])
    path = data.write(program.with_name("history.data"))
    ours = history("-i", path)
    assert [re.sub(r" \S+\.c:\d+", "", line) for line in ours] == [
        "often",
        "choose (cycles:3)",
        "choose (predicted:0.0%)",
        "main (cycles:7)",
    ]
    assert history("-i", path, tool=perf) == ours


def test_history_folds_loops_and_goes_on_with_the_callers(program):
    at, data = symbol_addresses(program), branch_recording(program, "CALLCHAIN")
    loop = [
        Branch(at["often"] + 30, at["often"] + 10, cycles=4),
        Branch(at["often"] + 12, at["often"] + 20, cycles=2),
    ]
    call = Branch(at["choose"] + 20, at["often"])
    add_branch_sample(data, 5, [*loop * 5, call], [at["choose"] + 25, at["main"] + 40])
    lines = history(data.write(program.with_name("loop.data")))
    assert [re.sub(r" \S+\.c:\d+", "", line) for line in lines] == [
        "often",
        "often (cycles:4 iter:5 avg_cycles:6)",
        "often",
        "often (cycles:2)",
        "often",
        "choose",
        "main",
    ]


def test_annotate_shows_how_often_each_branch_was_taken(program):
    taken, code = taken_branches(program), instructions_of(program)
    data = branch_recording(program)
    add_branch_sample(data, 5, taken[::-1])
    for time, branch in enumerate(taken[:200]):  # so that each function has samples
        data.sample(10 + time, PID, branch.target, BRANCH_STACK=data.words(0))
    path = data.write(program.with_name("whole.data"))

    # What ran between the first branch and the last.
    ran = executed(program)
    first, last = ran.index(taken[0].source) + 1, len(ran) - 1 - ran[-2::-1].index(taken[-1].source)
    runs, jumps = Counter(ran[first:last]), Counter(branch.source for branch in taken[1:])
    choices = 0
    for function in as_json("annotate", "--functions", 0, path)["functions"]:
        for each in function["instructions"]:
            at = int(each["address"], 16)
            assert each["executed"] == runs[at]
            assert each["taken"] == jumps[at] + (at == taken[0].source)
            assert each["mispredicted"] == (each["taken"] if at % 5 == 0 else 0)
            if re.match(r"j(?!mp)", code[at][0]) and runs[at]:
                assert each["taken_percent"] == pytest.approx(100 * jumps[at] / runs[at], abs=0.01)
                choices += 1
    assert choices > 5
    assert re.search(
        r"\sj\w+ .*# taken \d+ times \(\d+\.\d%\)", proflens("annotate", "often", path).stdout
    )


def test_a_false_count_of_branches(program):
    data = branch_recording(program)
    data.sample(5, PID, 0x1000, BRANCH_STACK=data.words(1000, 1, 2, 3))
    path = data.write(program.with_name("false.data"))
    message = proflens("report", path, code=1).stderr
    assert re.search(r"false.data: offset \w+: .* 1000 branches, and has room for 1\n", message)


@pytest.mark.parametrize(
    "words", ["report -b", "report --branch-history", "report -s symbol_from", "script -F brstack"]
)
def test_without_branch_stacks(tmp_path, words):
    data = PerfData()
    data.sample(1, 1, 0x1000)
    assert "perf record -b" in proflens(*words.split(), data.write(tmp_path / "a"), code=1).stderr
