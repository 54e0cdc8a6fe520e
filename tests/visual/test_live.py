"""`top -p` and `tui -p`, on the test's own children."""

import json
import os

import pytest
from support import proflens
from support.recorder import build_recorded, recording_user


@pytest.fixture
def me():
    with recording_user("own") as user:
        yield user


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return build_recorded(tmp_path_factory.mktemp("recorded"))


def watch(terminal, user, *words):
    terminal.start(*words, before=f"XDG_CACHE_HOME={user.env['XDG_CACHE_HOME']}")


def test_top_refreshes_forgets_and_leaves_its_last_table(terminal, me, recorded):
    script = f"{recorded} shares 2000; exec {recorded} library 60000"
    with me.started("sh", "-c", script) as process:
        watch(terminal, me, "top", "-p", process.pid, "--last", 1, "--cum")
        terminal.expect(f"process {process.pid}, last 1 s.*three_to_one.*q quit")
        terminal.expect(r"\A(?!.*three_to_one).*compare.*q quit")
        assert "q quit" not in terminal.expect("compare.*exit=0", "C-c")
        assert process.poll() is None
    assert not (terminal.folder / "perf.data").exists()


def test_top_ends_with_the_process(terminal, me, recorded):
    with me.started(recorded, "shares", 1500) as process:
        watch(terminal, me, "top", "-p", process.pid)
        terminal.expect("inlined_loop.*exit=0")


def test_the_browser_refreshes_pauses_and_annotates(terminal, me, recorded):
    with me.started(recorded, "shares", 60000) as process:
        watch(terminal, me, "tui", "-p", process.pid)
        terminal.expect(f"process {process.pid}, last 1 s.*heavy")
        terminal.expect("last [2-5] s.*filter: heavy", "/", "heavy", "Enter")
        terminal.expect("paused", "p")
        terminal.expect(r"\d% +[0-9a-f]+  [a-z]+.*q back", "a")
        process.kill()
        terminal.expect(r"\(ended\).*heavy", "q", "p")
        terminal.expect("exit=0", "C-c")


@pytest.mark.parametrize("command, shown", [("top", "last 2 s"), ("tui", "last 2 s.*No function")])
def test_a_process_that_does_nothing(terminal, me, recorded, command, shown):
    with me.started(recorded, "nap", 100000) as process:
        process.stdout.readline()
        watch(terminal, me, command, "-p", process.pid)
        terminal.expect(shown)
        terminal.expect("exit=0", "f", "a", "T", "C-c")


def test_without_a_terminal_top_prints_one_table(me, recorded):
    with me.started(recorded, "nap", 100000) as process:
        result = me.proflens("top", "-p", process.pid, "--last", 2, "--wall", "--format", "json")
    assert "nap" in [row["name"] for row in json.loads(result.stdout)]
    assert os.listdir(me.folder) == []


def test_with_a_file_it_is_a_filter(terminal):
    path = terminal.folder / "app.txt"
    by_pid = proflens("top", path, "--pid", 10).stdout
    assert "parse" in by_pid and "pid=10" in by_pid
    for words in [path], ["-i", path], [f"--input={path}"]:
        assert proflens("top", "-p", 10, *words).stdout == by_pid
    assert proflens("top", "-p", 10, input=path.read_text()).stdout == by_pid
    assert "parse" not in proflens("top", "-p", 11, path).stdout
    assert "--last needs -p" in proflens("top", "--last", 3, path, code=2).stderr
    terminal.start("tui", "-p", 10, "app.txt")
    terminal.expect("app.txt.*parse")
