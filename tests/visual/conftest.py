import re
import shlex
import time

import pytest
from support import PROFLENS, PROGRAMS, SANITIZER_EXIT, record, run, tool

RUNS = [
    ("app 10/10", "cycles", 40, "main;parse;lex"),
    ("app 10/10", "cycles", 10, "main;parse;parse;memcpy"),
    ("app 10/10", "cycles", 30, "main;emit;memcpy"),
    ("pool 10/11", "cycles", 20, "worker;lex"),
    ("app 10/10", "faults", 3, "main;emit"),
    ("app 10/10", "faults", 1, "main;parse"),
]


class Terminal:
    """A tmux server of the test's own. After the command, its shell prints the exit code."""

    def __init__(self, folder):
        self.folder = folder

    def tmux(self, *words, code=0):
        options = ["-u", "-f", "/dev/null", "-S", self.folder / "tmux"]
        return run(tool("tmux"), *options, *words, code=code, env={"LC_ALL": "C.UTF-8"}).stdout

    def start(self, *words, before="", after=""):
        command = shlex.join(map(str, [PROFLENS, *words]))
        checks = f"export ASAN_OPTIONS={SANITIZER_EXIT} UBSAN_OPTIONS={SANITIZER_EXIT}"
        plain = "unset NO_COLOR PAGER PROFLENS_PAGER LESS; export TERM=tmux-256color; trap : INT"
        script = f"{checks}; {plain}; {before} {command}{after}; echo exit=$?; exec cat"
        self.tmux("new-session", "-d", "-x", 100, "-y", 24, "-c", self.folder, "sh", "-c", script)

    def expect(self, pattern, *keys, colors=False):
        """Presses the keys, and returns the screen once it matches."""
        if keys:
            self.tmux("send-keys", *keys)
        deadline = time.monotonic() + 30
        while True:
            screen = self.tmux("capture-pane", "-p", *(["-e"] if colors else []))
            if re.search(pattern, screen, re.S):
                return screen
            assert time.monotonic() < deadline, f"no {pattern!r} in\n{screen}"
            time.sleep(0.02)


@pytest.fixture
def terminal(tmp_path_factory):
    terminal = Terminal(tmp_path_factory.mktemp("t"))  # a socket's path must be short
    with open(terminal.folder / "app.txt", "w") as script:
        for thread, event, period, stack in RUNS:
            print(f"{thread} 1.000000: {period} {event}:", file=script)
            for name in reversed(stack.split(";")):
                module = "/lib/libc.so.6" if name == "memcpy" else "/bin/app"
                print(f"\t{name.encode().hex()[:6]} {name} ({module})", file=script)
            print(file=script)
    yield terminal
    terminal.tmux("kill-server", code=None)


@pytest.fixture(scope="session")
def two_loops(tmp_path_factory):
    """A recording of tests/programs/two_loops.c."""
    folder = tmp_path_factory.mktemp("two_loops")
    run(tool("gcc"), "-g", "-O0", PROGRAMS / "two_loops.c", "-o", folder / "two_loops")
    return record(folder / "perf.data", [folder / "two_loops"])
