"""Finds the code and the commands in the README and docs/."""

import re
import shlex
import textwrap

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)(?: \w+)?\n(.*?)^```$", re.M | re.S)
STARTS_WITH_COMMAND = re.compile(r"(\$|proflens|perf|make) ")
PLACEHOLDER = re.compile(r"\[|\.\.\.|\b(?!STORE\b)[A-Z]{2,}\b")


def page_id(page):
    return page.name


def fenced_blocks(page):
    return FENCE.findall(page.read_text())


def prose(page):
    return FENCE.sub("", page.read_text())


def is_whole(command):
    try:
        shlex.split(command, comments=True)
    except ValueError:  # inside quotes
        return False
    return not command.endswith("\\")


def commands_of(block):
    """Where there are prompts, the other lines are output."""
    if block.startswith("$ "):
        return re.findall(r"^\$ (.*)", block, re.M)
    commands = []
    for line in filter(None, block.splitlines()):
        if commands and not is_whole(commands[-1]):
            commands[-1] += "\n" + line
        else:
            commands.append(line)
    return commands


def examples_in(page):
    """Lists of commands, each to be run in order in a folder of its own."""
    indented = re.findall(r"\n\n((?:    .*\n)+)", prose(page))
    for language, block in fenced_blocks(page) + [("", textwrap.dedent(x)) for x in indented]:
        if language == "sh" or (not language and STARTS_WITH_COMMAND.match(block)):
            yield commands_of(block)
    # In running text, a command with no arguments is only being named.
    for span in re.findall(r"`([^`]+)`", prose(page)):
        command = " ".join(span.replace(r"\|", "|").split())
        if command.startswith("make ") or (
            re.match(r"proflens (?!bundle )\S+ ", command) and not PLACEHOLDER.search(command)
        ):
            yield [command]
