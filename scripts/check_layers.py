#!/usr/bin/python3
"""Checks that each folder of src/ includes only what its line in src/CMakeLists.txt allows."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

TARGET = re.compile(
    r"^proflens_(?:library\(|program\(\S+ )(\S+) PUBLIC ([^)]*?)(?:PRIVATE|\))", re.M
)
INCLUDE = re.compile(r'#include "(\w+/[^"]+)"')


def allowed_folders(build_file: str) -> dict[str, set[str]]:
    """For each folder: itself, those that it names, and those that they may use."""
    allowed: dict[str, set[str]] = {}
    for folder, names in TARGET.findall(build_file):
        allowed[folder] = {folder}.union(*(allowed.get(name, ()) for name in names.split()))
    return allowed


def violations(source: Path) -> Iterator[str]:
    allowed = allowed_folders((source / "CMakeLists.txt").read_text())

    def folder_of(path: str) -> str:
        return next((folder for folder in allowed if path.startswith(folder + "/")), "")

    for file in sorted([*source.rglob("*.h"), *source.rglob("*.cpp")]):
        folder = folder_of(file.relative_to(source).as_posix())
        if not folder:
            yield f"{file}: its folder has no line in CMakeLists.txt"
            continue
        for number, line in enumerate(file.read_text().splitlines(), 1):
            included = INCLUDE.match(line)
            if included and folder_of(included[1]) not in allowed[folder]:
                yield f"{file}:{number}: {folder}/ may not include {included[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or 0)
