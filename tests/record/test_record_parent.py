"""The recorder as a parent, and what it says when it may not record."""

import contextlib
import errno
import os
import pty
import re
import select
import signal
import subprocess
import sys

import pytest
from support import PROFLENS, PROGRAMS, kernel_forbids, proflens, run, tool
from support.recorder import paranoia, share, wait_until


@pytest.mark.parametrize(
    "script, code", [("exit 0", 0), ("exit 2", 2), ("exit 77", 77), ("kill -KILL $$", 137)]
)
def test_the_exit_status_is_the_childs(anyone, script, code):
    assert "in perf.data" in anyone.record("sh", "-c", script, code=code).stderr


@pytest.mark.parametrize(
    "command, cause",
    [
        ("no-such-program", "command not found"),
        ("./missing", "No such file"),
        ("./perf.data", "Permission denied"),
        ("./damaged", "Exec format error"),
    ],
)
def test_a_child_that_cannot_start_gives_127_and_spares_the_last_recording(me, command, cause):
    me.file.write_text("the last one")
    (me.folder / "damaged").write_text("\0\0")
    (me.folder / "damaged").chmod(0o755)
    assert re.search(f"{command}: .*{cause}", me.record(command, code=127).stderr)
    assert sorted(os.listdir(me.folder)) == ["damaged", "perf.data"]
    assert me.file.read_text() == "the last one"


def test_the_child_has_its_streams_and_its_own_flags(me):
    script = 'cat; echo "$@" >&2'
    result = me.record(
        "-F", 99, "sh", "-c", script, "sh", "-F", "--help", "--", "-wall", input="in"
    )
    assert result.stdout == "in" and "-F --help -- -wall\n" in result.stderr


def test_the_child_inherits_nothing_of_ours(me):
    look = [
        "sh",
        "-c",
        "grep -E '^Sig(Blk|Ign)' /proc/self/status; ulimit -n; nice; ls /proc/self/fd; env",
    ]
    limit = ["prlimit", "--nofile=500:1000"]
    recorded = me.run(*limit, me.program, "record", "--no-runtime-setup", *look)
    assert recorded.stdout == me.run(*limit, *look).stdout


@contextlib.contextmanager
def on_terminal(user, *words):
    """Yields the keyboard, and a function that reads the screen up to a pattern."""
    keyboard, terminal = pty.openpty()
    script = f'exec "$@" <>{os.ttyname(terminal)} >&0 2>&0'  # which makes it the controlling one
    seen = ""

    def expect(pattern):
        nonlocal seen
        while not re.search(pattern, seen, re.S):
            assert select.select([keyboard], [], [], 30)[0], seen
            seen += os.read(keyboard, 4096).decode()

    with user.started("sh", "-c", script, "sh", user.program, "record", *words) as recorder:
        yield recorder, keyboard, expect
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize("wrapper", [[], ["timeout", 100]])  # which leaves the terminal's group
def test_control_c_ends_the_recording_and_the_child(me, recorded, wrapper):
    with on_terminal(me, *wrapper, recorded, "shares", 60000) as (recorder, keyboard, expect):
        wait_until(lambda: me.file.exists() and me.file.stat().st_size > 2500)
        os.write(keyboard, b"\x03")
        expect("Next: proflens top")
        assert recorder.wait(30) == 128 + signal.SIGINT
    assert share(me.stacks(), "main", "heavy") > 0.5


def test_a_hangup_reaches_the_child_of_a_recorder_that_leads_its_session(me):
    with on_terminal(me, "sh", "-c", "echo ready; exec sleep 100") as (recorder, keyboard, expect):
        expect("ready")
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), keyboard)
        assert recorder.wait(30) == 128 + signal.SIGHUP


def test_the_childs_end_is_seen_though_our_parent_blocked_that_signal(me):
    blocking = ["env", "--block-signal=CHLD"]
    with me.started(*blocking, me.program, "record", "sh", "-c", "exit 4") as recorder:
        assert recorder.wait(30) == 4


def test_a_signal_ends_the_wait_for_a_fifos_reader(me):
    os.mkfifo(me.file)
    me.run("timeout", "-k", 20, 1, me.program, "record", "touch", "ran", code=124)
    assert os.listdir(me.folder) == ["perf.data"]


def test_a_child_that_outlasts_control_c_gets_it_once_and_keeps_its_terminal(me):
    script = """import signal, sys
heard = []
signal.signal(signal.SIGINT, lambda *_: heard.append(1))
print("ready", sys.stdout.isatty())
sys.exit(int(input()) + len(heard))"""
    with on_terminal(me, sys.executable, "-c", script) as (recorder, keyboard, expect):
        expect("ready True")
        os.write(keyboard, b"\x03")
        expect("in perf.data")
        os.write(keyboard, b"40\n")
        assert recorder.wait(30) == 41


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_for_the_recorder_alone_is_passed_on(me, recorded, number):
    with me.started(me.program, "record", recorded, "shares", 20000) as recorder:
        recorder.stdout.readline()
        recorder.send_signal(number)
        assert recorder.wait(30) in (128 + number, 128 + signal.SIGTERM)
        assert "in perf.data" in recorder.stderr.read()


def test_a_signal_ends_an_attached_recording_and_leaves_the_process(me, recorded):
    with me.started(recorded, "shares", 20000) as process:
        with me.started(me.program, "record", "-p", process.pid) as recorder:
            wait_until(me.file.exists)
            recorder.send_signal(signal.SIGINT)
            assert recorder.wait(30) == 0
        assert process.poll() is None


def test_after_the_duration_the_child_runs_on(me, recorded):
    me.record("-d", 0.2, "sh", "-c", f"{recorded} shares 700; exit 5", code=5)
    assert 0 < len(me.sample_times()) < 400


def test_a_daemon_does_not_hold_the_recorder(me):
    with me.started(me.program, "record", "sh", "-c", "sleep 100 & exit 4") as recorder:
        assert recorder.wait(30) == 4


def test_a_daemon_is_named_with_the_command_that_records_it(me, recorded):
    script = f"{recorded} shares 20000 2>&- & true"
    with me.started(me.program, "record", "sh", "-c", script) as recorder:
        daemon = int(recorder.stdout.readline())
        assert recorder.wait(30) == 0
        assert f"proflens record -p {daemon}\n" in recorder.stderr.read()
        me.record("-p", daemon, "-d", 0.2)
    assert share(me.stacks(), "main", "heavy") > 0.5
    assert "record -p" not in me.record("sh", "-c", "true | cat").stderr


@pytest.mark.parametrize(
    "number, advice",
    [
        (errno.EPERM, "filter of system calls.*EPERM.*docker run --cap-add PERFMON"),
        (errno.ENOSYS, "no perf events.*ENOSYS"),
        (errno.EACCES, "EACCES.*To mend it: sudo "),
    ],
)
def test_a_refusal_names_its_cause_and_cure(tmp_path, number, advice):
    run(tool("gcc"), PROGRAMS / "refuse_perf_events.c", "-o", tmp_path / "refuse")
    before = paranoia()
    result = run("./refuse", number, PROFLENS, "record", "touch", "ran", cwd=tmp_path, code=1)
    assert re.search(advice, result.stderr, re.S)
    assert os.listdir(tmp_path) == ["refuse"] and paranoia() == before


def test_what_a_plain_user_may_not_do(nobody):
    if paranoia() != 2:
        kernel_forbids("nothing of this")
    refusal = nobody.record("-e", "cpu-clock:k", "true", code=1).stderr
    assert "sudo sysctl kernel.perf_event_paranoid=1" in refusal
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as roots:
        assert (
            f"process {roots.pid} is another user's"
            in nobody.record("-p", roots.pid, code=1).stderr
        )


def test_little_lockable_memory_gives_smaller_rings(nobody, recorded):
    nobody.run("prlimit", "--memlock=0", nobody.program, "record", recorded, "library", 200)
    assert share(nobody.stacks(), "_start", "compare") > 0.9


def test_a_process_that_is_gone(me):
    ended = me.run("sh", "-c", "echo $$").stdout.strip()
    assert f"there is no process or thread {ended}" in me.record("-p", ended, code=1).stderr


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "give a command"),
        (["-F", 0, "true"], "above 0"),
        (["-F", 10, "-c", 10, "true"], "not both"),
        (["-d", -1, "true"], "above 0"),
        (["-p", 0], "not above 0"),
        (["-e", "cpu-clok", "true"], "did you mean cpu-clock"),
        (["-e", "cpu-clock:p", "true"], "other modifiers"),
        (["-e", "cpu-clock/period=x/", "true"], "neither period=N nor freq=N"),
        (["--wall", "-e", "cs", "true"], "already"),
        (["-g", "true"], "always recorded"),
        (["--call-graph", "dwarf", "true"], "always recorded"),
    ],
)
def test_bad_usage(tmp_path, words, message):
    assert message in proflens("record", *words, cwd=tmp_path, code=2).stderr
