"""The terminal browser and the pager, driven in tmux."""

import re
import shlex
import time

import pytest
from support import PROFLENS, SANITIZER_EXIT, proflens, run, tool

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

    def start(self, *words, before=""):
        command = shlex.join(map(str, [PROFLENS, *words]))
        checks = f"export ASAN_OPTIONS={SANITIZER_EXIT} UBSAN_OPTIONS={SANITIZER_EXIT}"
        plain = "unset NO_COLOR PAGER PROFLENS_PAGER LESS; export TERM=tmux-256color; trap : INT"
        script = f"{checks}; {plain}; {before} {command}; echo exit=$?; exec cat"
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


def rows_of(text):
    """Each function's children and self percentages, in the browser or in a report."""
    rows = re.findall(r"^[-+ ] +([\d.]+)% +([\d.]+)% +\S+ +(\S+) *$", text, re.M)
    return {name: (children, own) for children, own, name in rows}


def report_of(path, *flags):
    report = proflens("report", path, "--children", "-g", "none", "--sort", "symbol", *flags)
    return rows_of(report.stdout)


def test_a_file_opens_the_browser_with_the_numbers_of_report(terminal):
    path = terminal.folder / "app.txt"
    terminal.start("app.txt")
    rows = rows_of(terminal.expect("q quit"))
    assert list(rows) == ["main", "lex", "parse", "memcpy", "emit", "worker"]
    assert rows["parse"] == ("50.00", "0.00") and rows == report_of(path, "--event", "cycles")
    assert rows_of(terminal.expect("faults: 4.*25.00", "Tab")) == report_of(
        path, "--event", "faults"
    )
    terminal.expect("Keys.*annotate", "?")
    terminal.expect("exit=0", "q", "q")


def test_without_a_terminal_a_file_gets_the_report(terminal):
    path = terminal.folder / "app.txt"
    assert proflens(path).stdout == proflens("report", path).stdout
    assert "needs a terminal" in proflens("tui", path, code=2).stderr


def test_callers_and_callees(terminal):
    terminal.start("tui", "app.txt")
    terminal.expect("callees.*q quit")
    terminal.expect(r"main\n  \+ +50.00%  parse.*\n  \+ +30.00%  emit", "Enter")
    terminal.expect(r"parse  app\n    \+ +40.00%  lex.*\n    \+ +10.00%  parse", "Down", "+")
    terminal.expect(r"main\n\+ +60.00%", "Home", "Left")
    terminal.expect(r"callers.*lex\n  \+ +40.00%  parse.*\n  \+ +20.00%  worker", "Down", "c", "+")
    screen = terminal.expect(r"\n +Self  Module", "s")
    assert "main" not in screen
    terminal.expect(r"memcpy\n  - +30.00%  emit  app\n  \+ +30.00%  main", "End", "Right", "Right")


def test_filter_and_zooms(terminal):
    terminal.start("tui", "app.txt")
    terminal.expect("q quit")
    assert list(
        rows_of(terminal.expect("filter: mem.*q quit", "/", "mex", "BSpace", "m", "Enter"))
    ) == ["memcpy"]
    terminal.expect("module: libc.so.6", "d")
    assert list(rows_of(terminal.expect(r"libc.so.6 *\n", "Escape"))) == ["memcpy"]
    terminal.expect("worker", "d")
    rows = rows_of(terminal.expect(r"cycles: 20.*thread: pool \(11\)", "End", "t"))
    assert rows == {"lex": ("100.00", "100.00"), "worker": ("100.00", "0.00")}
    terminal.expect(r"80.00%  app \(10\)", "T")
    assert rows_of(terminal.expect("thread: app", "Down", "Enter"))["lex"] == ("50.00", "50.00")


def test_the_flame_graph_follows_the_terminals_size(terminal):
    terminal.start("tui", "app.txt")
    terminal.expect("q quit")
    terminal.expect(r"\|main {75}\|worker *\n\|parse {44}\|emit {25}\|lex", "f")
    terminal.tmux("resize-window", "-x", 50, "-y", 10)
    terminal.expect(r"\|main {35}\|worker")
    terminal.expect(r"30.00%  30  emit  app\n\|emit *\n\|memcpy", "Down", "Down", "Right", "Enter")
    terminal.expect(r"\|lex {26}\|memcpy", "c")
    terminal.tmux("resize-window", "-x", 2, "-y", 2)
    terminal.expect(r"\A.{0,8}\Z", "Down", "f", "Down", "Enter", "f")
    terminal.tmux("resize-window", "-x", 100, "-y", 24)
    terminal.expect(r"\|lex {56}\|memcpy")
    terminal.expect("exit=0", "/", "C-c")
    assert terminal.tmux("display", "-p", "#{alternate_on}#{cursor_flag}") == "01\n"


def test_a_listing_shows_only_the_weights_that_it_has(terminal):
    header = "function,file,dso,inclusive_count,inclusive_count_fraction"
    (terminal.folder / "fleet.csv").write_text(f"{header}\nrun,a.c,app,80,0.8\n")
    terminal.start("fleet.csv")
    terminal.expect(r"Children  Module +Function\n +80.00%  app +run")
    terminal.expect("only this kind of weight", "s")
    terminal.expect("no addresses", "a")


def test_wide_characters_escapes_and_standard_input(terminal):
    names = "日本語" * 30 + " 1\n\x1bkowned\x07\x1b[2J 1\n"
    (terminal.folder / "odd").write_text(names)
    terminal.start("tui", "-", before="cat odd |")
    assert r"\x1bkowned\x07\x1b[2J" in terminal.expect("日本語.*q quit")
    terminal.expect(r"\[2J {28}\|(日本語){8}\s*\n", "f")
    terminal.expect(r"filter: 本.*Self", "f", "/", "本", "Enter")


@pytest.mark.parametrize("setting, colored", [("NO_COLOR=1", False), ("NO_COLOR=", True)])
def test_no_color(terminal, setting, colored):
    terminal.start("tui", "app.txt", before=setting)
    screen = terminal.expect("q quit", colors=True) + terminal.expect(r"\|all", "f", colors=True)
    assert bool(re.search(r"\x1b\[(\d+;)*[34][0-8]", screen)) == colored


def test_a_recording_is_annotated(terminal, two_loops):
    terminal.start("tui", two_loops)
    shown, reported = rows_of(terminal.expect("q quit")), report_of(two_loops)
    for name in "main", "heavy_loop", "light_loop":
        assert shown[name] == reported[name]
    terminal.expect(r"\d% +[0-9a-f]+  [a-z]+.*s source", "/", "heavy", "Enter", "a")
    terminal.expect(r"(9\d|100)\.\d\d% +5 +for[^\n]*the heavy line", "s")
    terminal.expect("filter: heavy", "q")


def long_listing(terminal, lines):
    (terminal.folder / "many").write_text("".join(f"name{n:05} 1\n" for n in range(lines)))
    return "top", "many", "--nodecount", "0", "--nodefraction", "0"


def test_only_long_text_is_paged(terminal):
    terminal.start(*long_listing(terminal, 3), before="PAGER='sed s/name/paged/'")
    terminal.expect("name00002.*exit=0")


@pytest.mark.parametrize(
    "before, flags, expected",
    [
        ("PAGER='sed s/name/paged/'", [], "paged00099"),
        ("PAGER='sed s/name/paged/' PROFLENS_PAGER=", [], "name00099"),
        ("PAGER='sed s/name/paged/'", ["--no-pager"], "name00099"),
        ("PAGER=no-such-pager", [], "name00099"),
    ],
)
def test_the_choice_of_pager(terminal, before, flags, expected):
    terminal.start(*flags, *long_listing(terminal, 100), before=before)
    terminal.expect(f"{expected}.*exit=0")


def test_leaving_less_early_is_no_error(terminal):
    tool("less")
    terminal.start(*long_listing(terminal, 8000))
    assert "exit=" not in terminal.expect("name00010.*\n:")
    terminal.tmux("send-keys", "C-c")
    assert "proflens:" not in terminal.expect("exit=0", "q", "q")
