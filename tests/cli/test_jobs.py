"""--jobs never changes a byte, on inputs large enough to be shared among threads."""

import io
import random
import re
import select
import subprocess
import tarfile
import threading

import pytest
from support import EXAMPLES, PROFLENS, PROGRAMS, proflens, run, tool
from support.branches import Branch, add_branch_sample, branch_recording, build_branchy
from support.branches import instructions_of
from support.constraints import demo_samples
from support.memory import recorded_accesses
from support.perf_data import Event, PerfData
from support.tracepoints import recorded_tracepoints

COMMANDS = [
    "report A",
    "report A --no-children --sort tid,srcline -g none",
    "annotate A",
    "script A",
    "top A --lines",
    "tree A",
    "graph A",
    "groups A",
    "timeline A",
    "convert B --to firefox",
    "convert B --to chrome",
    "convert A --to otlp",
    "info A",
    "flame A",
    "html A",
    "pack A -o -",
    "convert A B B --to pprof",
    "convert A --to folded",
    "convert B --to speedscope",
    "convert B --to callgrind",
    "diff B A",
    "cover --fleet A B DEMO --select 1",
    "oprofile-top A",
    "report BRANCHES --sort +mispredict,addr_to",
    "report BRANCHES --branch-history",
    "script BRANCHES -F ip,brstacksym",
    "convert BRANCHES --to llvm-sample",
    "mem MEMORY",
    "c2c MEMORY",
    "report TRACE",
    "convert TRACE --to pprof",
]
SYMBOLS = ["--debug-dir", EXAMPLES, "--symfs", EXAMPLES]


def many_branches(program):
    data, chance = branch_recording(program), random.Random(4)
    places = chance.sample(sorted(instructions_of(program)), 60)
    for time in range(2, 2500):
        branches = [Branch(*chance.choices(places, k=2), cycles=time % 3) for _ in range(8)]
        add_branch_sample(data, time, branches)
    return data


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    program = build_branchy(folder, "gcc")
    return {
        "A": demo_samples(21_000, depth=4).write(folder / "a.data"),
        "B": demo_samples(600, depth=6, seed=2).write(folder / "b.data"),
        "DEMO": EXAMPLES / "demo.data",
        "BRANCHES": many_branches(program).write(folder / "branches.data"),
        "MEMORY": recorded_accesses(program, 8000).write(folder / "memory.data"),
        "TRACE": recorded_tracepoints(8000).write(folder / "trace.data"),
    }


def without_dates(bundle):
    with tarfile.open(fileobj=io.BytesIO(bundle)) as archive:
        return [(member.name, archive.extractfile(member).read()) for member in archive]


@pytest.mark.parametrize("command", COMMANDS)
def test_one_job_and_sixteen(inputs, command):
    words = [inputs.get(word, word) for word in command.split()]
    words += [] if "BRANCHES" in command else SYMBOLS
    one, many = (proflens(*words, "--jobs", jobs, text=False) for jobs in (1, 16))
    content = without_dates if words[0] == "pack" else bytes
    assert len(one.stdout) > 50
    assert content(one.stdout) == content(many.stdout) and one.stderr == many.stderr


def test_no_command_is_left_out():
    names = set(re.findall(r"^  ([a-z\d-]+)  ", proflens("--help").stdout, re.MULTILINE))
    untested = names - {command.split()[0] for command in COMMANDS}
    untested -= {"fleet", "tui"}  # tests/fleet has the one; the other shows html's tree
    untested -= {"compare"}  # it records anew, and then is diff
    assert "readprofile" in untested
    assert not [name for name in untested if "--jobs" in proflens(name, "--help").stdout]


def test_inputs_that_load_at_once_share_the_jobs(inputs, tmp_path):
    counter = tmp_path / "count_threads.so"
    run(tool("gcc"), "-shared", "-fPIC", PROGRAMS / "count_threads.c", "-o", counter)
    words = "convert", *[inputs["A"]] * 9, "--to=folded", *SYMBOLS
    two, eight = (
        proflens(*words, jobs, env={"LD_PRELOAD": str(counter)}).stderr.count("thread started")
        for jobs in ("-j2", "-j8")
    )
    assert two in (1, 2)  # ThreadSanitizer starts one of its own
    assert 0 < eight - two <= 6


def test_timings_add_up_and_change_no_result(inputs):
    words = "report", inputs["A"], *SYMBOLS
    timed = proflens(*words, "--timings")
    assert timed.stdout == proflens(*words).stdout
    rows = re.findall(r"^(\w+) +([\d.]+) +([\d.]+) +([\d.]+) +\d+%$", timed.stderr, re.MULTILINE)
    passes = {name: [float(time) for time in times] for name, *times in rows}
    total = passes.pop("total")
    assert {"read", "symbolize", "sum", "print"} <= set(passes)
    assert [sum(column) for column in zip(*passes.values())] == pytest.approx(total, abs=0.5)
    assert 0 < total[2] < total[1]


@pytest.mark.parametrize("times", ["", "TIME"])
@pytest.mark.parametrize("jobs", [1, 2, 16])
def test_script_gives_each_sample_its_period_in_the_files_order(tmp_path, times, jobs):
    data, chance = PerfData([Event(fields=f"IP TID {times} PERIOD")]), random.Random(1)
    samples = [(chance.choice([7, 8]), chance.randrange(1, 1000)) for _ in range(30_000)]
    for tid, period in samples:
        data.sample(5, tid, 0x1000, period=period)
    words = "script", "-F", "tid,period", "--jobs", jobs
    text = proflens(*words, data.write(tmp_path / "perf.data")).stdout
    assert [tuple(map(int, line.split())) for line in text.splitlines()] == samples


def two_cpus(rounds, per_round):
    """Each CPU's samples lie in a piece of their own, and the second CPU's come a round late."""
    data = PerfData([Event(fields="IP TID TIME PERIOD")])
    for turn in range(rounds + 1):
        for cpu, late in (0, 0), (1, 1):
            first = (turn - late) * per_round
            for number in range(first, first + per_round) if 0 <= turn - late < rounds else ():
                data.sample(1000 + 2 * number + cpu, 7 + cpu, 0x1000, period=1 + 2 * number + cpu)
        data.round()
    return data


@pytest.mark.parametrize("jobs", [1, 16])
def test_script_keeps_the_order_of_time_across_its_parts(tmp_path, jobs):
    path = two_cpus(rounds=12, per_round=5000).write(tmp_path / "perf.data")
    text = proflens("script", "-F", "period", "--jobs", jobs, path).stdout
    assert list(map(int, text.split())) == list(range(1, 120_001))


def test_script_prints_before_its_input_ends():
    words = [PROFLENS, "script", "-F", "period", "-"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as script:
        feeder = threading.Thread(
            target=script.stdin.write, args=[two_cpus(rounds=12, per_round=5000).pipe_bytes()]
        )
        feeder.start()
        has_output = bool(select.select([script.stdout], [], [], 120)[0])
        closer = threading.Thread(target=lambda: (feeder.join(), script.stdin.close()))
        closer.start()
        periods = script.stdout.read().split()
        closer.join()
    assert has_output and len(periods) == 120_000


def test_a_filter_that_matches_in_one_part_gives_no_warning(tmp_path):
    data = two_cpus(rounds=12, per_round=5000)
    data.sample(10**6, 9, 0x1000, period=5)
    path = data.write(tmp_path / "perf.data")
    found, missed = (proflens("script", "-F", "period", "--tid", tid, path) for tid in (9, 10))
    assert (found.stdout.split(), found.stderr) == (["5"], "")
    assert missed.stderr.count("--tid left no samples") == 1


@pytest.mark.parametrize("jobs", [1, 16])
def test_samples_whose_bytes_look_like_records(tmp_path, jobs):
    """A thread that starts to split in the middle of the file finds these decoys first."""
    data, chance = PerfData([Event(fields="IP TID TIME PERIOD RAW")]), random.Random(2)
    decoy = data.encode(9, data.words(0x2000, 99 | 99 << 32, 1, 10**9, 4), misc=2)
    for number in range(1, 301):
        raw = bytes(4) + decoy * chance.choice([5, 100, 1300])
        data.sample(number, 7, 0x1000, period=number, RAW=data.pack("I", len(raw)) + raw)
    text = proflens("script", "-F", "period", "--jobs", jobs, data.write(tmp_path / "a")).stdout
    assert list(map(int, text.split())) == list(range(1, 301))


def test_filters_are_judged_by_all_parts_together(tmp_path):
    data = PerfData([Event(fields="IP TID TIME PERIOD")])
    for number in range(60_000):
        data.sample(1 + number, -1 if number < 50_000 else 7, 0x1000)
        if number % 5000 == 0:
            data.round()
    words = "script", "-F", "pid", data.write(tmp_path / "perf.data"), "--pid", "7"
    assert proflens(*words).stdout.split() == ["7"] * 10_000
    assert "left no samples" in proflens(*words, "--comms", "absent").stderr


def test_script_tells_of_a_sample_that_came_too_late(tmp_path):
    data = two_cpus(rounds=12, per_round=5000)
    data.sample(1, 7, 0x1000)
    result = proflens("script", "-F", "period", data.write(tmp_path / "perf.data"))
    assert len(result.stdout.split()) == 120_001 and "1 of the samples came" in result.stderr


@pytest.mark.parametrize("jobs", [1, 16])
def test_weights_that_pass_the_limit_only_across_parts(tmp_path, jobs):
    """Each thread's part fits in 64 bits, and so does the total, since the signs differ."""
    callers = ";".join(f"f{depth}" for depth in range(200))
    between = [f"b;{callers};g{row % 90};h{row // 90} 1\n" for row in range(8000)]
    path = tmp_path / "difference.folded"
    path.write_text("".join([f"a {2**62}\n", *between, f"c {-(2**62)}\n"]))
    result = proflens("report", "--jobs", jobs, path, code=1)
    assert result.stdout == "" and "more than 64 bits" in result.stderr
