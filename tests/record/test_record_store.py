"""`proflens record --store`, and the systemd unit that runs it."""

import configparser
import re
import shlex
import subprocess

import pytest
from support import PROFLENS, ROOT, _can_record, _only_recorder, kernel_forbids, run, tool
from support.fleet import needs_fleet, rows
from support.tables import as_json

pytestmark = needs_fleet
SOURCE = """#include <stdlib.h>
#include <unistd.h>
int main(int count, char** words) { alarm(atoi(words[1])); for (;;) {} }
"""
UNITS = ROOT / "packaging/systemd"


@pytest.fixture
def folder(tmp_path):
    if not _can_record():
        kernel_forbids("perf_event_open")
    run(tool("gcc"), "-xc", "-", "-o", tmp_path / "spin", input=SOURCE)
    (tmp_path / "tmp").mkdir()
    with _only_recorder():
        yield tmp_path


def record(folder, *words, **options):
    variables = {"XDG_CACHE_HOME": str(folder / "cache"), "TMPDIR": str(folder / "tmp")}
    return run(PROFLENS, "record", *words, cwd=folder, env=variables, **options)


@pytest.mark.statistical
def test_a_program_is_recorded_at_intervals_until_it_ends(folder):
    flags = "--store=store --label=service=spin --scale=3 -d 0.3 --every 1".split()
    record(folder, *flags, "--", "./spin", "5", code=128 + 14)
    listed = rows("list", folder / "store")
    assert 2 <= len(listed) <= 6 and {row["labels"] for row in listed} == {"service=spin"}
    (first, *_) = as_json("top", folder / "store", "--by=service")
    assert first["name"] == "main" and 0.1 < first["label_weight"] < 3.2
    assert not list(folder.glob("tmp/*")) and not (folder / "perf.data").exists()


def test_waits_are_stored_as_elapsed_time(folder):
    record(folder, "--store=store", "--wall", "--", "sleep", "0.2")
    (stored,) = rows("list", folder / "store")
    assert stored["event"] == "wall-clock" and int(stored["weight"]) >= 2 * 10**8


def test_a_time_without_samples_counts_too(folder):
    record(folder, "--store=store", "-F1", "--", "sleep", "0.2")
    assert rows("trend", folder / "store")[0]["self_cost"] == 0


@pytest.mark.parametrize(
    "flags, code",
    [
        ("--store=store --label=x", 2),
        ("--store=spin", 1),
        ("--store=spin/store", 1),
        ("--store=store -o perf.data", 2),
        ("--label=a=b", 2),
        ("--store=store --every=1", 2),
    ],
)
def test_nothing_runs_if_the_store_would_refuse(folder, flags, code):
    record(folder, *flags.split(), "--", "touch", "ran", code=code)
    assert not (folder / "ran").exists() and not (folder / "store").exists()


def test_a_program_that_cannot_start_leaves_nothing(folder):
    record(folder, "--store=stores/new", "--", "./missing", code=127)
    assert not (folder / "stores").exists() and not list(folder.glob("tmp/*"))


def test_a_failed_run_is_kept_out_of_the_store(folder):
    record(folder, "--store=store", "--", "true")
    result = record(folder, "--store=store", "--", "sh", "-c", "exit 7", code=7)
    assert "failed, with exit code 7" in result.stderr and len(rows("list", folder / "store")) == 1
    run(PROFLENS, "info", re.search(r"kept as (\S+)", result.stderr)[1])


def test_a_recording_that_the_store_refuses_is_kept(folder):
    result = record(folder, "--store=store", "--", "sh", "-c", "touch store", code=1)
    run(PROFLENS, "info", re.search(r"kept as (\S+)", result.stderr)[1])


def test_the_units_command_fills_a_store(folder):
    unit = configparser.RawConfigParser(strict=False)
    unit.read(UNITS / "proflens-record.service")
    command = unit["Service"]["ExecStart"]
    with subprocess.Popen([folder / "spin", "60"]) as child:
        # In place of the whole machine.
        stand_ins = {
            " -a ": f" -p {child.pid} ",
            "${DURATION}": "0.5",
            "${STORE}": "store",
            "%H": "h1",
        }
        for shown, stand_in in (stand_ins | {"$FLAGS": "--label service=web"}).items():
            assert shown in command
            command = command.replace(shown, stand_in)
        try:
            record(folder, *shlex.split(command)[2:])
        finally:
            child.kill()
    assert rows("list", folder / "store")[0]["label"] == {"host": "h1", "service": "web"}
