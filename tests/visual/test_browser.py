"""Runs web/tests: the pages' arithmetic in Node.js, and the pages and the SVG in browsers."""

import json
import shutil

import pytest
from support import PROFLENS, PROGRAMS, ROOT, record, run, tool
from support.fleet import needs_fleet, simulated_store
from support.stacks import TypedEvent, TypedPerfData
from support.waits import MS, Threads


def run_in_node(name, **variables):
    if not (ROOT / "web/node_modules/axe-core").exists():
        pytest.skip("web/node_modules is missing: run scripts/install-web-tools")
    environment = {"PROFLENS": str(PROFLENS), **variables}
    script = ROOT / f"web/tests/{name}.test.js"
    result = run(tool("node"), script, env=environment, code=None, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr


def run_in_chromium(name, **variables):
    run_in_node(name, CHROMIUM=tool("chromium"), **variables)


@pytest.mark.parametrize("name", ["figures", "search"])
def test_without_a_browser(name):
    run_in_node(name)


@pytest.mark.parametrize("name", ["page", "habits", "compare", "svg", "reading"])
def test_in_chromium(name):
    run_in_chromium(name)


@pytest.mark.parametrize("name", ["page", "habits", "compare", "svg"])
def test_in_firefox(name):
    run_in_node(name, FIREFOX=tool("firefox-esr"), IN_FIREFOX="true")


@needs_fleet
def test_a_fleets_review_in_chromium(tmp_path):
    run_in_chromium("fleet", STORE=str(simulated_store(tmp_path)[0]))


def record_inlined_work(source, folder):
    program = folder / source.stem
    run(tool("g++"), "-g", "-O1", "-fno-omit-frame-pointer", "-pthread", source, "-o", program)
    return str(record(folder / f"{source.stem}.data", [program]))


@pytest.mark.statistical
def test_recording_in_chromium(tmp_path):
    source, copy = PROGRAMS / "inlined_work.cpp", tmp_path / "moved.cpp"
    shutil.copy(source, copy)
    moved = record_inlined_work(copy, tmp_path)
    copy.unlink()
    run_in_chromium("recording", RECORDING=record_inlined_work(source, tmp_path), MOVED=moved)


def test_a_long_wait_in_chromium(tmp_path):
    fields, switch_record, switch_out = "IP TID TIME CALLCHAIN CPU PERIOD IDENTIFIER", 14, 1 << 13
    clock = TypedEvent(name="cpu-clock", type=1, config=0, fields=fields, flags=(18, 26))
    data = TypedPerfData([clock])

    def run_for_a_second(start):
        for time in range(start, start + 1000, 10):
            data.sample(time * MS + MS // 2, 1, 0x10, period=10 * MS)

    data.fork(100_000 * MS, 1, 1, 0)
    run_for_a_second(100_000)
    data.add_timed(switch_record, b"", 101_000 * MS, 1, 1, switch_out)
    data.add_timed(switch_record, b"", 113_000 * MS, 1, 1, 0)
    run_for_a_second(113_000)
    run_in_chromium("wall", RECORDING=str(data.write(tmp_path / "perf.data")))


def test_lanes_in_chromium(tmp_path):
    data, start = Threads(tmp_path), 100_000
    lock, sleep = "work update | pthread_mutex_lock | futex_wait", "janitor nap | | do_nanosleep"
    for tid, name in enumerate(["app", "janitor", "worker"], 1):
        data.starts(start, tid, name)
    data.runs(start, start + 2000, 1, "main serve")
    data.waits(start, start + 1200, 2, sleep)
    data.runs(start + 1200, start + 1400, 2, "janitor compact")
    data.waits(start + 1400, start + 1999, 2, sleep)
    for first, past in (0, 500), (600, 1200), (1400, 2000):
        data.runs(start + first, start + past, 3, "work handle")
    data.waits(start + 500, start + 600, 3, "work handle", preempted=True)
    data.waits(start + 1200, start + 1400, 3, lock)
    run_in_chromium("lanes", RECORDING=json.dumps([str(word) for word in data.arguments()]))
