"""--jobs never changes a byte, on inputs large enough to be shared among threads."""

import io
import random
import re
import tarfile

import pytest
from support import EXAMPLES, PROGRAMS, proflens, run, tool
from support.constraints import demo_samples
from support.perf_data import Event, PerfData

COMMANDS = [
    "report A",
    "report A --no-children --sort tid,srcline -g none",
    "annotate A",
    "script A",
    "top A --lines",
    "tree A",
    "groups A",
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
]
SYMBOLS = ["--debug-dir", EXAMPLES, "--symfs", EXAMPLES]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    return {
        "A": demo_samples(21_000, depth=4).write(folder / "a.data"),
        "B": demo_samples(600, depth=6, seed=2).write(folder / "b.data"),
        "DEMO": EXAMPLES / "demo.data",
    }


def without_dates(bundle):
    with tarfile.open(fileobj=io.BytesIO(bundle)) as archive:
        return [(member.name, archive.extractfile(member).read()) for member in archive]


@pytest.mark.parametrize("command", COMMANDS)
def test_one_job_and_sixteen(inputs, command):
    words = [inputs.get(word, word) for word in command.split()]
    one, many = (proflens(*words, *SYMBOLS, "--jobs", jobs, text=False) for jobs in (1, 16))
    content = without_dates if words[0] == "pack" else bytes
    assert len(one.stdout) > 50
    assert content(one.stdout) == content(many.stdout) and one.stderr == many.stderr


def test_no_command_is_left_out():
    names = set(re.findall(r"^  ([a-z-]+)  ", proflens("--help").stdout, re.MULTILINE))
    untested = names - {command.split()[0] for command in COMMANDS}
    untested -= {"fleet", "tui"}  # tests/fleet has the one; the other shows html's tree
    assert "readprofile" in untested
    assert not [name for name in untested if "--jobs" in proflens(name, "--help").stdout]


def test_inputs_that_load_at_once_share_the_jobs(inputs, tmp_path):
    counter = tmp_path / "count_threads.so"
    run(tool("gcc"), "-shared", "-fPIC", PROGRAMS / "count_threads.c", "-o", counter)
    words = "convert", *[inputs["A"]] * 9, "--to=folded", *SYMBOLS, "-j8"
    started = proflens(*words, env={"LD_PRELOAD": str(counter)}).stderr.count("thread started")
    assert 0 < started <= 7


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
