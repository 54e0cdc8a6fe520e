"""--wall charges the time that threads waited to the stacks that blocked."""

import random
from collections import Counter

import pytest
from support import PROGRAMS, corpus, kernel_forbids, proflens, record, run, tool
from support.stacks import TypedEvent, TypedPerfData
from support.tracepoints import scheduler_formats

MS = 1_000_000
FIELDS = "IP TID TIME CALLCHAIN CPU PERIOD RAW IDENTIFIER"
CLOCK = {"name": "cpu-clock", "type": 1, "config": 0}
CYCLES = {"name": "cycles", "type": 0, "config": 0}
SCHED_SWITCH = {"name": "sched:sched_switch", "type": 2, "config": 300}
CLOCK_AND_SWITCH_RECORDS = {**CLOCK, "flags": (18, 26)}  # sample_id_all, context_switch
WORK, SLEEP, LOCK = 0x10, 0x20, 0x30


class Schedule(TypedPerfData):
    """Times are in milliseconds. The first event samples running threads, the second switches."""

    def __init__(self, *events):
        super().__init__([TypedEvent(fields=FIELDS, **event) for event in events])
        self.more_features[1] = scheduler_formats()

    def runs(self, start, end, tid=1, period=MS):
        for time in range(start, end):
            self.sample(time * MS + MS // 2, tid, WORK, period=period)

    def stops(self, time, where, tid=1, next_tid=0, period=1):
        raw = self.pack("I24xi28xii4x", 68, tid, next_tid, 120)
        self.sample(time * MS, tid, where, period=period, event=1, RAW=raw)

    def switch(self, time, direction, tid=1):
        misc = {"in": 0, "out": 1 << 13, "preempted": 3 << 13}[direction]
        self.add_timed(14, b"", time * MS, tid, tid, misc)

    def exits(self, time, tid=1):
        body = self.pack("iiiiQ", tid, 0, tid, 0, time * MS)
        self.add_timed(4, body, time * MS, tid, tid)

    def milliseconds(self, folder, *flags):
        """By thread and leaf address; waits without a stack have the address 0."""
        path = self.write(folder / "perf.data")
        text = proflens("script", "--wall", "-G", "-F", "tid,period,ip", path, *flags).stdout
        sums = Counter()
        for tid, period, address in map(str.split, text.splitlines()):
            sums[int(tid), int(address, 16)] += int(period)
        return {key: nanoseconds / MS for key, nanoseconds in sums.items()}


def sleeper(running_event, with_records, period=MS):
    data = Schedule(running_event, SCHED_SWITCH)
    data.fork(1000 * MS, 1, 1, 0)
    for start, where, length in [(1000, SLEEP, 600), (1650, LOCK, 300)]:
        data.runs(start, start + 40, period=period)
        data.stops(start + 40, where)
        if with_records:
            data.switch(start + 40, "out")
            data.switch(start + 40 + length, "in")
        data.runs(start + 40 + length, start + 50 + length, period=period)
    data.exits(2000)
    return data


@pytest.mark.parametrize(
    "event, with_records, period", [(CLOCK, True, MS), (CLOCK, False, MS), (CYCLES, True, 31337)]
)
def test_waits_go_to_their_stacks(tmp_path, event, with_records, period):
    found = sleeper(event, with_records, period).milliseconds(tmp_path)
    assert found == {(1, WORK): 100, (1, SLEEP): 600, (1, LOCK): 300}


def test_a_time_range_cuts_waits(tmp_path):
    found = sleeper(CLOCK, True).milliseconds(tmp_path, "--time", "1.6,1.7")
    assert found == pytest.approx({(1, SLEEP): 40, (1, WORK): 50, (1, LOCK): 10})


def test_sched_switch_names_the_thread_that_wakes(tmp_path):
    data = Schedule(CLOCK, SCHED_SWITCH)
    data.stops(100, SLEEP, tid=1, next_tid=2)
    data.stops(130, LOCK, tid=2, next_tid=1)
    data.stops(200, SLEEP, tid=1, next_tid=2)
    data.exits(205, tid=2)
    waits = {key: ms for key, ms in data.milliseconds(tmp_path).items() if key[1] != 0}
    assert waits == {(1, SLEEP): 30 + 5, (2, LOCK): 70}


def test_the_fields_of_sched_switch_are_where_its_format_says(tmp_path):
    """A real-time kernel has four more bytes of common fields."""
    data = Schedule(CLOCK, SCHED_SWITCH)
    data.more_features[1] = scheduler_formats(shift=4)
    for time, where, tid, next_tid in (100, SLEEP, 1, 2), (130, LOCK, 2, 1), (200, SLEEP, 1, 2):
        raw = data.pack("I28xi28xii", 68, tid, next_tid, 120)
        data.sample(time * MS, tid, where, event=1, RAW=raw)
    data.exits(205, tid=2)
    assert data.milliseconds(tmp_path)[1, SLEEP] == 30 + 5


def test_only_living_threads_wait_until_the_end(tmp_path):
    data = Schedule(CLOCK)
    for tid in (1, 2):
        data.runs(10, 20, tid)
    data.exits(20, tid=2)
    data.switch(20, "out", tid=1)
    data.switch(21, "out", tid=2)
    data.exits(100, tid=3)
    assert data.milliseconds(tmp_path) == {(1, WORK): 10, (1, 0): 80, (2, WORK): 10}


@pytest.mark.parametrize("seed", range(3))
def test_each_thread_weighs_its_lifetime(tmp_path, seed):
    rng, data, lifetimes = random.Random(seed), Schedule(CYCLES, SCHED_SWITCH), {}
    for tid in range(1, 6):
        born = time = rng.randrange(1, 50)
        data.fork(born * MS, tid, tid, 0)
        for _ in range(20):
            data.runs(time, time := time + rng.randrange(1, 5), tid, rng.randrange(1, 10**6))
            if rng.random() < 0.5:
                data.stops(time, rng.choice([SLEEP, LOCK]), tid)
            data.switch(time, rng.choice(["out", "preempted"]), tid)
            data.switch(time := time + rng.randrange(1, 30), "in", tid)
        data.exits(time, tid)
        lifetimes[tid] = time - born
    rng.shuffle(data.records)
    found = data.milliseconds(tmp_path)
    sums = {tid: sum(ms for key, ms in found.items() if key[0] == tid) for tid in lifetimes}
    assert sums == pytest.approx(lifetimes, abs=1e-9)


@pytest.mark.parametrize("events", [[CLOCK_AND_SWITCH_RECORDS], [CLOCK, SCHED_SWITCH]])
def test_a_program_that_never_stopped(tmp_path, events):
    data = Schedule(*events)
    data.fork(10 * MS, 1, 1, 0)
    data.runs(10, 20)
    data.exits(20)
    assert data.milliseconds(tmp_path) == {(1, WORK): 10}


def test_refusals(tmp_path):
    plain = corpus("perf/callgraph-3.8.data")
    assert "--switch-events" in proflens("report", "--wall", plain, code=1).stderr
    some = Schedule(CLOCK, SCHED_SWITCH)
    some.stops(10, SLEEP, period=50)
    assert "every context" in proflens("top", "--wall", some.write(tmp_path / "a"), code=1).stderr
    blind = Schedule(CLOCK, {**SCHED_SWITCH, "flags": (5, 18)})  # exclude_kernel
    blind.runs(10, 20)
    assert "every context" in proflens("top", "--wall", blind.write(tmp_path / "c"), code=1).stderr
    (tmp_path / "b").write_text("main;work 3\n")
    assert "perf.data" in proflens("top", "--wall", tmp_path / "b", code=1).stderr


@pytest.mark.parametrize(
    "flags, waiting",
    [
        (
            ["-e", "context-switches/period=1/", "--call-graph", "dwarf", "--switch-events"],
            "sleeps",
        ),
        (["-e", "context-switches/period=1/", "--call-graph", "dwarf"], "sleeps"),
        (["--call-graph", "dwarf", "--switch-events"], "[blocked]"),
    ],
)
@pytest.mark.statistical
def test_a_program_that_mostly_sleeps(tmp_path, flags, waiting):
    program = tmp_path / "sleeper"
    run(tool("gcc"), "-O2", PROGRAMS / "sleeper.c", "-o", program)
    command = ["sh", "-c", 'exec "$0" > "$1"', program, tmp_path / "times"]
    recording = record(tmp_path / "perf.data", command, flags)
    computed, slept = map(int, (tmp_path / "times").read_text().split())
    if waiting == "sleeps" and "context-switches" not in proflens("script", recording).stdout:
        kernel_forbids("sampling context switches")
    report = proflens("report", "--wall", "-g", "none", "--sort", "sym", recording).stdout
    rows = [line.split() for line in report.splitlines() if line.startswith(" ")]
    children = {row[-1]: float(row[0].rstrip("%")) for row in rows}

    folded = proflens("convert", "--wall", "--to", "folded", recording).stdout.splitlines()
    weights = [(waiting in line, int(line.split()[-1])) for line in folded]
    waited = sum(weight for waits, weight in weights if waits)
    computing = sum(int(line.split()[-1]) for line in folded if "computes" in line)
    assert (computing, waited) == pytest.approx((computed, slept), abs=0.06 * (computed + slept))
    total = sum(weight for _, weight in weights)
    assert 100 * waited / total == pytest.approx(children[waiting], abs=0.1)
    assert 100 * computing / total == pytest.approx(children["computes"], abs=0.1)
