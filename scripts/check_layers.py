#!/usr/bin/python3
"""Checks that each folder of src/ includes only what its line in src/CMakeLists.txt allows, and
that nothing below cli/ prints, exits, handles a signal or names a flag. No two headers may define
a type of one name, which the linker would take for one type without a word."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

TARGET = re.compile(
    r"^proflens_(?:library\(|program\(\S+ )(\S+) PUBLIC ([^)]*?)(?:PRIVATE|\))", re.M
)
INCLUDE = re.compile(r'#include "(\w+/[^"]+)"')
TYPE = re.compile(r"^(?:struct|class|enum class) (\w+)(?: final)? [:{]", re.M)
COMMENT_OR_LITERAL = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|R"(\w*)\([\s\S]*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""
)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*[a-z]")
FLAG_DEFINITION = re.compile(r'"[!\w,-]*--[!\w,-]+"')
# Messages name these as perf's own, though `report` takes them too.
PERF_FLAGS = {"--call-graph", "--no-branch-stack", "--no-itrace"}
CALL = r"(?<![\w.>])(?<!\w::)(?:std::)?(?:%s)\("
FRONT_END_WORK = {
    "print": re.compile(
        CALL % "v?[fd]?printf|f?puts|putchar|perror"
        + r"|fmt::v?print|std::(?:cout|cerr|clog)|\bstd(?:out|err)\b"
        + r"|(?<!descriptor\(\), )STDERR_FILENO"  # but a child's may be redirected
    ),
    "exit": re.compile(CALL % "exit|_exit|_Exit|quick_exit|abort|terminate"),
    "handle a signal": re.compile(CALL % "signal|sigaction|raise"),
}
FRONT_ENDS = ("cli/", "apps/")
EXEMPT_FILES = {
    "tui/terminal.cpp",  # it draws on the terminal, and must give that back when it is suspended
    "io/stream_link.cpp",  # it only asks whether a path leads to standard error
}


def allowed_folders(build_file: str) -> dict[str, set[str]]:
    """For each folder: itself, those that it names, and those that they may use."""
    allowed: dict[str, set[str]] = {}
    for folder, names in TARGET.findall(build_file):
        allowed[folder] = {folder}.union(*(allowed.get(name, ()) for name in names.split()))
    return allowed


def source_files(source: Path) -> dict[str, str]:
    files = sorted([*source.rglob("*.h"), *source.rglob("*.cpp")])
    return {file.relative_to(source).as_posix(): file.read_text() for file in files}


def wrong_includes(source: Path) -> Iterator[str]:
    allowed = allowed_folders((source / "CMakeLists.txt").read_text())

    def folder_of(path: str) -> str:
        return next((folder for folder in allowed if path.startswith(folder + "/")), "")

    for name, text in source_files(source).items():
        file, folder = source / name, folder_of(name)
        if not folder:
            yield f"{file}: its folder has no line in CMakeLists.txt"
            continue
        for number, line in enumerate(text.splitlines(), 1):
            included = INCLUDE.match(line)
            if included and folder_of(included[1]) not in allowed[folder]:
                yield f"{file}:{number}: {folder}/ may not include {included[1]}"


def front_end_work(text: str) -> Iterator[tuple[int, str]]:
    """The position of each such deed, and what it is."""
    code = COMMENT_OR_LITERAL.sub(lambda found: " " * len(found[0]), text)
    for deed, pattern in FRONT_END_WORK.items():
        yield from ((found.start(), deed) for found in pattern.finditer(code))


def named_flags(text: str, flags: set[str]) -> Iterator[tuple[int, str]]:
    for literal in COMMENT_OR_LITERAL.finditer(text):
        for flag in FLAG.findall(literal[0]):
            if flag in flags and not literal[0].startswith("/"):
                yield literal.start(), f"name {flag}; format an Option of base/option.h"


def work_below_cli(source: Path) -> Iterator[str]:
    files = source_files(source)
    front = "".join(text for name, text in files.items() if name.startswith(FRONT_ENDS))
    flags = set(FLAG.findall(" ".join(FLAG_DEFINITION.findall(front)))) - PERF_FLAGS
    for name, text in files.items():
        if name.startswith(FRONT_ENDS):
            continue
        deeds = [] if name in EXEMPT_FILES else front_end_work(text)
        for position, deed in sorted([*deeds, *named_flags(text, flags)]):
            line = text.count("\n", 0, position) + 1
            yield f"{source / name}:{line}: only cli/ and apps/ may {deed}"


def repeated_types(source: Path) -> Iterator[str]:
    first_in: dict[str, str] = {}
    for name, text in source_files(source).items():
        for found in TYPE.findall(text) if name.endswith(".h") else ():
            if first_in.setdefault(found, name) != name:
                yield f"{source / name}: {first_in[found]} defines {found} too"


if __name__ == "__main__":
    root = Path(sys.argv[1])
    sys.exit("\n".join([*wrong_includes(root), *work_below_cli(root), *repeated_types(root)]) or 0)
