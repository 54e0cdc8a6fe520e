"""A command's man page, in roff."""

import itertools
from collections.abc import Iterator

from help_text import Command

ABOUT = """\
.SH DESCRIPTION
Every command detects its input's format from the content: perf.data, pprof, folded stacks and more.
Results go to standard output, and warnings to standard error.
The whole manual is in
.IR share/doc/proflens ,
under the prefix that this program is installed in.
.SH OPTIONS
.TP
.B \\-\\-no\\-pager
Before the command: never start a pager.
.TP
.B \\-\\-version
Print the version.
.SH ENVIRONMENT
.TP
.BR PROFLENS_PAGER ", " PAGER
The pager for long text on a terminal; empty for none.
.TP
.B DEBUGINFOD_URLS
The servers that
.B \\-\\-debuginfod
asks for missing binaries, debug files and sources.
.TP
.B PPROF_TMPDIR
Where the copies of fetched profiles are kept, in place of ~/pprof.
.TP
.B BROWSER
What
.B html \\-\\-open
starts.
.TP
.B NO_COLOR
Turns the terminal browser's colours off.
.SH "EXIT STATUS"
0 for success, 1 for bad input, 2 for bad usage, 3 for a failed
.B diff
gate and 4 for one that cannot tell.
The classic tools keep their originals' codes."""


def roff(text: str) -> str:
    """Text that stays as it is, so that it can be pasted into a shell."""
    special = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
    return r"\&" + "".join(special.get(character, character) for character in text)


def page_name(words: list[str]) -> str:
    return "-".join(words)


def flag_sections(command: Command) -> Iterator[str]:
    for section, flags in itertools.groupby(command.flags, lambda flag: flag.section):
        yield f'.SH "{section.upper()}"'
        for flag in flags:
            names = ", ".join(rf"\fB{roff(name)}\fR" for name in flag.names)
            value = rf"\fI{roff(flag.value)}\fR" if flag.value else ""
            yield from [".TP", f"{names} {value}".strip(), roff(flag.help)]


def page_lines(command: Command, version: str) -> Iterator[str]:
    name = page_name(command.words)
    yield f'.TH "{name.upper()}" 1 "" "{version}" "proflens manual"'
    yield from [".nh", ".ad l", ".SH NAME", rf"{name} \- {roff(command.summary)}"]
    yield from [".SH SYNOPSIS", ".nf", *map(roff, command.usage), ".fi"]
    yield from [".SH EXAMPLES", ".nf", *map(roff, command.examples), ".fi"]
    if len(command.words) == 1:
        yield ABOUT
    if command.classic:
        yield ".SH DESCRIPTION"
        yield roff(f"The link lib/proflens/classic/{command.words[-1]} runs this command too.")
    if command.subcommands:
        yield ".SH COMMANDS"
        for child in command.subcommands:
            yield from [".TP", f".BR {roff(page_name(child.words))} (1)", roff(child.summary)]
        yield from [".PP", *map(roff, command.notes)]
    yield from flag_sections(command)
    parent = page_name(command.words[:-1]) or "perf-record"
    yield from ['.SH "SEE ALSO"', f".BR {roff(parent)} (1)"]


def man_page(command: Command, version: str) -> str:
    return "".join(line + "\n" for line in page_lines(command, version))
