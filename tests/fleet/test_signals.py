"""Ctrl-C, closed pipes and terminals."""

import fcntl
import os
import pty
import re
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import PROFLENS
from support.fleet import fleet, needs_fleet, stored_stacks, write_folded

pytestmark = needs_fleet
STACKS = {"main;f": 3}


@pytest.fixture
def store(tmp_path):
    fleet("add", tmp_path / "store", write_folded(tmp_path / "first", STACKS))
    return tmp_path / "store"


def start(*arguments, **options):
    def obey_ctrl_c():  # which a shell switches off for what it runs in the background
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.Popen([PROFLENS, *arguments], preexec_fn=obey_ctrl_c, **options)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_ctrl_c_during_add_leaves_the_store_as_it_was(tmp_path, store):
    os.mkfifo(tmp_path / "slow")
    second = write_folded(tmp_path / "second", {"g": 1})
    with start("fleet", "add", store, second, tmp_path / "slow", "-j1") as child:
        with (tmp_path / "slow").open("w"):
            child.send_signal(signal.SIGINT)
            assert child.communicate() == (b"", b"")
    assert child.returncode == -signal.SIGINT
    assert stored_stacks(store) == STACKS


def test_ctrl_c_during_a_query_deletes_what_was_spilled(tmp_path, store):
    os.mkfifo(tmp_path / "slow")
    query = f"FROM read_csv('{tmp_path}/slow')"
    with start("fleet", "sql", store, query, env=os.environ | {"TMPDIR": str(tmp_path)}) as child:
        with (tmp_path / "slow").open("w"):
            [spill] = tmp_path.glob("proflens-*")
            (spill / "block").touch()
            child.send_signal(signal.SIGINT)
            assert child.wait() == -signal.SIGINT
    assert not spill.exists()


def test_a_killed_view_takes_its_child_along(store):
    with (store / "_proflens_store").open() as marker:
        fcntl.flock(marker, fcntl.LOCK_EX)
        awaited = re.compile(rf"-> FLOCK .*:{os.fstat(marker.fileno()).st_ino} ")
        with start("top", store) as view:
            wait_for(lambda: awaited.search(Path("/proc/locks").read_text()))
            view.kill()
            view.communicate(timeout=60)  # the child holds standard error open while it lives


@pytest.mark.parametrize("command", ["fleet list", "fleet compact", "top"])
def test_a_closed_pipe_ends_it_quietly(store, command):
    read_end, write_end = os.pipe()
    os.close(read_end)
    with start(*command.split(), store, stdout=write_end) as child:
        os.close(write_end)
        assert child.communicate()[1] == b""
    assert child.returncode in (0, -signal.SIGPIPE)
    assert stored_stacks(store) == STACKS


def test_progress_shows_on_a_terminal_and_is_erased(tmp_path, store):
    os.mkfifo(tmp_path / "slow")
    screen, terminal = pty.openpty()
    with start("fleet", "add", store, tmp_path / "slow", stderr=terminal) as child:
        with (tmp_path / "slow").open("w") as slow:
            time.sleep(1.1)  # quicker work shows none
            slow.write("g 1\n")
        assert child.wait() == 0
    shown = b""
    while select.select([screen], [], [], 0.1)[0]:
        shown += os.read(screen, 1000)
    os.close(terminal)
    os.close(screen)
    assert shown.endswith(b"Adding: 1 of 1\r\x1b[K")
