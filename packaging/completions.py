"""Completion scripts for bash and zsh."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from help_text import Command, Flag

OWN_FLAGS = ["--no-pager", "--version"]  # of the program itself, before any command


def flag_names(command: Command) -> list[str]:
    if command.subcommands:
        return ["-h", "--help", *(OWN_FLAGS if len(command.words) == 1 else [])]
    return [name for flag in command.options for name in flag.names]


def bash_completion(program: Command) -> str:
    words = []
    values: dict[str, list[str]] = defaultdict(list)
    for command in program.walk():
        typed = " ".join(command.words)
        # Subcommands come before -h, which is every command's first flag.
        following = [child.words[-1] for child in command.subcommands] + flag_names(command)
        words.append(f"{quote(typed)}) words={quote(' '.join(following))} ;;")
        for flag in command.options:
            paths = "dirnames" if flag.takes_folder else "default" if flag.takes_file else ""
            if flag.needs_value or flag.choices:
                action = f"words={quote(' '.join(flag.choices))} paths={quote(paths)}"
                values[action] += [quote(f"{typed} {name}") for name in flag.names]
    cases = [f"{' | '.join(patterns)}) {action} ;;" for action, patterns in values.items()]
    template = Path(__file__).with_name("proflens.bash.in").read_text()
    return template.replace("# @WORDS@", "\n    ".join(words)).replace(
        "# @VALUES@", "\n    ".join(cases)
    )


def zsh_text(text: str) -> str:
    return re.sub(r"([\\\[\]:])", r"\\\1", text)


def zsh_specs(flag: Flag) -> Iterator[str]:
    """As `_arguments` takes them. Any flag may repeat."""
    action = f"({' '.join(flag.choices)})" if flag.choices else " "
    action = "_files -/" if flag.takes_folder else "_files" if flag.takes_file else action
    value = f"{':' if flag.needs_value else '::'}{zsh_text(flag.value)}:{action}"
    for name in flag.names:
        joint = "" if not flag.value else "=" if name.startswith("--") else "+"
        yield f"*{name}{joint}[{zsh_text(flag.help)}]{value if flag.value else ''}"


def zsh_function(command: Command) -> Iterator[str]:
    name = "_" + "_".join(command.words)
    yield f"{name}() {{"
    if command.subcommands:
        children = [quote(f"{child.words[-1]}:{child.summary}") for child in command.subcommands]
        yield "  local context state state_descr line; typeset -A opt_args"
        yield f"  local -a subcommands=({' '.join(children)})"
        yield f"  _arguments {' '.join(flag_names(command))} '1: :->name' '*:: :->rest' && return"
        yield "  case $state in"
        yield "    name) _describe command subcommands || _files ;;"
        yield f"    rest) (( $+functions[{name}_$words[1]] )) && {name}_$words[1] ;;"
        yield "  esac"
    else:
        specs = [quote(spec) for flag in command.options for spec in zsh_specs(flag)]
        yield " \\\n    ".join(["  _arguments -S", *specs, "'*:file:_files'"])
    yield "}"


def zsh_completion(program: Command) -> str:
    lines = ["#compdef proflens", "# Generated from the program's --help."]
    lines += [line for command in program.walk() for line in zsh_function(command)]
    return "\n".join([*lines, '_proflens "$@"', ""])
