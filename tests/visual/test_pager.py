"""The pager, driven in tmux."""

import pytest
from support import tool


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


def test_a_pager_that_fails_is_an_error(terminal):
    terminal.start(*long_listing(terminal, 100), before="PAGER=false")
    terminal.expect("the pager 'false' failed.*exit=1")
