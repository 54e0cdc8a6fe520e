"""The terminal browser, driven in tmux."""

import collections
import random
import re

import pytest
from support import proflens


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


@pytest.mark.parametrize(
    "typed, names", [("^m|x$", {"main", "memcpy", "lex"}), ("MAIN|emit", {"emit"}), ("m(", set())]
)
def test_the_filter_is_the_pages_search(terminal, typed, names):
    terminal.start("tui", "app.txt")
    terminal.expect("q quit")
    screen = terminal.expect(f"filter: {re.escape(typed)}.*q quit", "/", typed, "Enter")
    assert set(rows_of(screen)) == names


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


@pytest.mark.statistical
def test_a_recording_is_annotated(terminal, two_loops):
    terminal.start("tui", two_loops)
    shown, reported = rows_of(terminal.expect("q quit")), report_of(two_loops)
    for name in "main", "heavy_loop", "light_loop":
        assert shown[name] == reported[name]
    terminal.expect(r"\d% +[0-9a-f]+  [a-z]+.*s source", "/", "heavy", "Enter", "a")
    terminal.expect(r"(9\d|100)\.\d\d% +5 +for[^\n]*the heavy line", "s")
    terminal.expect("filter: heavy", "q")


def test_control_z_gives_the_terminal_back_until_fg(terminal):
    terminal.start("tui", "app.txt", before="set -m;", after="; echo stopped; read line; fg")
    terminal.expect("q quit")
    terminal.expect(r"main\n  \+ +50.00%  parse", "Enter")
    assert "q quit" not in terminal.expect("stopped", "C-z")
    assert terminal.tmux("display", "-p", "#{alternate_on}#{cursor_flag}") == "01\n"
    terminal.expect(r"main\n  \+ +50.00%  parse.*q quit", "Enter")
    terminal.expect(r"parse  app\n    \+ +40.00%  lex", "Down", "+")
    terminal.expect("exit=0", "q")


def test_sums_over_a_tree_that_threads_share(terminal):
    pick = random.Random(1)
    stacks = [pick.choices("abcdefgh", range(1, 9), k=pick.randint(1, 60)) for _ in range(12_000)]
    (terminal.folder / "in").write_text("".join(f"{';'.join(each)} 1\n" for each in stacks))
    terminal.start("tui", "in", "-j", 3)
    rows = re.findall(r"([\d.]+)% +([\d.]+)%  (\w)", terminal.expect("q quit"))
    inclusive = collections.Counter(name for stack in stacks for name in set(stack))
    own = collections.Counter(stack[-1] for stack in stacks)
    assert len(rows) == 8
    for children, alone, name in rows:
        expected = inclusive[name] / 120, own[name] / 120
        assert (float(children), float(alone)) == pytest.approx(expected, abs=0.0051)


def test_a_recording_from_a_pipe_is_annotated(terminal, two_loops):
    terminal.start("tui", "-", before=f"cat {two_loops} |")
    terminal.expect("q quit")
    terminal.expect("the heavy line", "/", "heavy", "Enter", "a")


def test_a_long_name_keeps_its_own_part_and_is_found_as_shown(terminal):
    key = "alloc::string::String, " * 6
    rust = f"<hashbrown::map::HashMap<{key}u64> as core::iter::Extend<T>>::extend"
    java = f"void java.util.concurrent.ConcurrentHashMap.transfer({'java.lang.Object, ' * 5}int)"
    (terminal.folder / "long.folded").write_text(f"{rust} 3\n{java} 1\n")
    terminal.start("tui", "long.folded")
    terminal.expect(
        r"<HashMap as Extend>::extend.*  java.util.concurrent.ConcurrentHashMap.transfer"
    )
    terminal.expect(r"\|<HashMap as Extend>::extend.*\|transfer", "f")
    assert "transfer" not in terminal.expect(
        "filter: as Extend>.*Self", "f", "/", "as Extend>", "Enter"
    )
    terminal.expect(r"no regular expression: missing \)", "Escape", "/", "(Load|Store", "Enter")


def test_a_span_of_time_has_the_figures_of_its_flag(terminal):
    def sample(time):
        leaf = "stall" if 100 <= time < 160 else "serve"
        return f"app 7 {50 + time / 1000:.6f}: 1 cycles:\n\t10 {leaf} (/app)\n\t20 main (/app)\n\n"

    path = terminal.folder / "timed.txt"
    path.write_text("".join(map(sample, range(640))))
    terminal.start("tui", path.name)
    screen = terminal.expect(r"function {11}█{6}\n.*q quit", "End")
    assert re.search(r"time +█{64}\n", screen) and rows_of(screen)["stall"] == ("9.38", "9.38")
    screen = terminal.expect(r"0.04 to 0.14 s.*--time 50.04\S+ *$", "]", "]", "]", "}")
    flag = re.search(r"--time \S+", screen)[0].split()
    assert rows_of(screen) == report_of(path, *flag) and rows_of(screen)["stall"] == (
        "40.00",
        "40.00",
    )
    assert rows_of(terminal.expect("q quit", "Escape"))["stall"] == ("9.38", "9.38")


def test_a_long_name_can_be_read_whole(terminal):
    name = "store::Table<" + ", ".join(f"Column{number}" for number in range(40)) + ">::find_row"
    (terminal.folder / "long.txt").write_text(f"{name} 1\n")
    terminal.start("tui", "long.txt")
    terminal.expect("Table::find_row.*q quit")
    lines = terminal.expect("Name.*q back", "n").splitlines()
    assert name.replace(" ", "") in "".join(lines).replace(" ", "")
