"""Reads the commands and their flags from the program's --help, which prints its flag tables."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

HELP_COLUMN = 34  # as in src/cli/command_line.cpp


@dataclass
class Flag:
    section: str
    names: list[str]  # none for a positional argument
    value: str  # what the help calls it; empty for a switch
    help: str

    @property
    def needs_value(self) -> bool:
        return bool(self.value) and not self.value.startswith("[")

    @property
    def choices(self) -> list[str]:
        """Literal values are in lower case, and placeholders in upper case."""
        return [word for word in self.value.strip("[]").split("|") if word.islower()]

    @property
    def takes_folder(self) -> bool:
        return self.value == "DIR"

    @property
    def takes_file(self) -> bool:
        """Or may be left without a value, and be followed by the input."""
        names_file = re.search(r"FILE|RULES|PROGRAM|^\[[A-Z]", self.value)
        return bool(names_file) or "--files-from" in self.names


@dataclass
class Command:
    words: list[str]  # as typed, such as proflens fleet add
    summary: str
    classic: bool = False
    usage: list[str] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    subcommands: list["Command"] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)  # commands, and comments on them

    @property
    def options(self) -> list[Flag]:
        return [flag for flag in self.flags if flag.names]

    def walk(self) -> Iterator["Command"]:
        yield self
        for command in self.subcommands:
            yield from command.walk()


def parse_flags(section: str, lines: list[str]) -> Iterator[Flag]:
    rest = iter(lines)
    for line in rest:
        left, text = line[:HELP_COLUMN], line[HELP_COLUMN:]
        if not left.endswith(" ") or not text:  # too wide for its column
            left, text = line, next(rest)
        if section == "Positionals":
            yield Flag("Arguments", [], left.strip(), text.strip())
            continue
        names, _, value = left.strip().partition(" ")
        if not names.startswith("-"):
            raise ValueError(f"not a flag: {line!r}")
        yield Flag(section, names.split(","), value, text.strip())


def read_command(program: Path, words: list[str], classic: bool = False) -> Command:
    text = subprocess.check_output([str(program), *words[1:], "--help"], text=True)
    head, *paragraphs = (paragraph.splitlines() for paragraph in re.split(r"\n\n+", text))
    usage = [line.removeprefix("Usage:").strip() for line in head[1:]]
    command = Command(words, head[0], classic, usage)
    has_subcommands = "COMMAND" in usage[0]
    for lines in paragraphs:
        heading = lines.pop(0)[:-1] if lines[0].endswith(":") else ""
        if heading == "Examples":
            command.examples = [line.strip() for line in lines]
        elif not lines[0].startswith(" "):
            command.notes += lines
        elif has_subcommands:
            command.subcommands += [
                read_command(program, [*words, line.split()[0]], heading == "Classic tools")
                for line in lines
            ]
        else:
            command.flags += parse_flags(heading, lines)
    return command


def read_program(program: Path) -> Command:
    return read_command(program, ["proflens"])
