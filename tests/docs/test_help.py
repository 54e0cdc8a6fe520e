"""Every command's --help, and what a slip of the fingers gets."""

import pytest
from help_text import read_program
from support import EXAMPLES, PROFLENS, ROOT, proflens

PROGRAM = read_program(PROFLENS)
COMMANDS = [command for command in PROGRAM.walk() if command is not PROGRAM]
HAS_FLEET = PROFLENS.with_name("proflens-fleet").exists()


def each(commands):
    built = [command for command in commands if HAS_FLEET or "fleet" not in command.words]
    return pytest.mark.parametrize("command", built, ids=lambda command: " ".join(command.words))


def swapped(word):
    return word[1] + word[0] + word[2:]


def complaint(*words):
    result = proflens(*words, code=None)
    assert result.returncode in (1, 2) and result.stdout == ""
    return result.stderr


def test_every_command_is_listed():
    files = (ROOT / "src/apps/proflens").rglob("*_command.cpp")
    names = {file.stem.removesuffix("_command").replace("_", "-") for file in files}
    assert {command.words[1] for command in COMMANDS} == names


@each(COMMANDS)
def test_help_opens_with_examples(command):
    assert " ".join(command.words) + " " in "\n".join(command.examples)
    assert command.examples[0].startswith("# ")
    assert all(flag.help for flag in command.flags)
    head, first, *_ = proflens("help", *command.words[1:]).stdout.split("\n\n")
    assert head.startswith(command.summary) and first.startswith("Examples:")


@each(COMMANDS)
def test_mistyped_command(command):
    *before, name = command.words[1:]
    assert f"did you mean {name}?" in complaint(*before, swapped(name))


@each(command for command in COMMANDS if command.options)
def test_mistyped_flag(command):
    longest = max((name for flag in command.options for name in flag.names), key=len)
    assert f"did you mean {longest}?" in complaint(*command.words[1:], longest + "x")


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("--verison", "--version"),
        ("REPORT", "report"),
        ("annot", "annotate"),
        ("help reprot", "report"),
        ("top --node 3", "--nodecount"),
        ("top -nodecount=3", "--nodecount"),
        ("top -ignore=malloc", "--ignore"),
        ("report -stdio", "--stdio"),
    ],
)
def test_other_slips(typed, meant):
    assert f"did you mean {meant}?" in complaint(*typed.split())


def test_nothing_close_gets_no_guess():
    assert "did you mean" not in complaint("zebra") + complaint("top", "--zebra")


def test_a_value_may_look_like_a_flag():
    first = proflens("script", EXAMPLES / "demo.data", "-F", "-time").stdout.splitlines()[0]
    assert first.split()[0] == "demo" and "." not in first
