"""Writes the man pages, the completions and the classic tools' links: generate.py PROGRAM FOLDER"""

import gzip
import shutil
import subprocess
import sys
from pathlib import Path

from completions import bash_completion, zsh_completion
from help_text import read_program
from man_pages import man_page, page_name


def main(executable: Path, folder: Path) -> None:
    program = read_program(executable)
    version = subprocess.check_output([executable, "--version"], text=True).strip()
    shutil.rmtree(folder, ignore_errors=True)
    for name in "man", "fleet-man", "classic":
        (folder / name).mkdir(parents=True)
    for command in program.walk():
        pages = folder / ("fleet-man" if len(command.words) > 2 else "man")
        page = gzip.compress(man_page(command, version).encode(), mtime=0)
        (pages / f"{page_name(command.words)}.1.gz").write_bytes(page)
        if command.classic:
            (folder / "classic" / command.words[-1]).symlink_to("../../../bin/proflens")
    (folder / "proflens.bash").write_text(bash_completion(program))
    (folder / "_proflens").write_text(zsh_completion(program))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
