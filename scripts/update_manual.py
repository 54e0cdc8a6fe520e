#!/usr/bin/python3
"""Runs the manual's `console` blocks, and puts what they print into the pages.

    scripts/update_manual.py [SESSION...]

A block opens with ```console SESSION, and its commands start with `$ `. The blocks of a session
run in order, the guide's first, in one copy of examples/guide. Where a command's output ends with
a line of `...`, the new output is cut to as many lines. $PROFLENS names the program to run.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GUIDE = ROOT / "docs/guide.md"
PAGES = [GUIDE, ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {GUIDE})]
BLOCK = re.compile(r"^```console (?P<session>\w+)\n(?P<text>.*?)^```$", re.M | re.S)
STEP = re.compile(r"^\$ (?P<command>.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.M)
SHOWN_FOLDER = "/home/me"


@dataclass
class Step:
    command: str
    output: str  # with both streams, and the exit code unless that is 0


def shown_steps(session: str) -> Iterator[Step]:
    for page in PAGES:
        for block in BLOCK.finditer(page.read_text()):
            if block["session"] == session:
                yield from (Step(**step.groupdict()) for step in STEP.finditer(block["text"]))


def all_sessions() -> list[str]:
    blocks = (block for page in PAGES for block in BLOCK.finditer(page.read_text()))
    return list(dict.fromkeys(block["session"] for block in blocks))


def environment_in(scratch: Path) -> dict[str, str]:
    program = Path(os.environ.get("PROFLENS", ROOT / "build/release/proflens")).resolve()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return {
        "PATH": f"{program.parent}:{cache}/proflens/tools/bin:{os.environ['PATH']}",
        "HOME": str(scratch),
        "GOCACHE": str(cache / "go-build"),  # or Go would compile its library each time
        "LANG": "C.UTF-8",
    }


def run_step(shown: Step, folder: Path, environment: dict[str, str]) -> Step:
    result = subprocess.run(
        ["bash", "-c", shown.command],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=600,
    )
    lines = result.stdout.replace(str(folder), SHOWN_FOLDER).rstrip().splitlines()
    shown_lines = shown.output.splitlines()
    if shown_lines[-1:] == ["..."] and len(lines) >= len(shown_lines):
        lines[len(shown_lines) - 1 :] = ["..."]
    if result.returncode != 0:
        lines.append(f"[exit code {result.returncode}]")
    return Step(shown.command, "".join(line.rstrip() + "\n" for line in lines))


def run_session(session: str) -> list[Step]:
    """Stops at a command that does not exit as the manual shows."""
    steps = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / "guide"
        shutil.copytree(ROOT / "examples/guide", folder)
        for shown in shown_steps(session):
            step = run_step(shown, folder, environment_in(folder.parent))
            if exit_note(step) != exit_note(shown):
                raise RuntimeError(
                    f"another exit code than shown:\n$ {step.command}\n{step.output}"
                )
            steps.append(step)
    return steps


def exit_note(step: Step) -> list[str]:
    return re.findall(r"^\[exit code -?\d+\]$", step.output, re.M)


def write_session(session: str, steps: list[Step]) -> None:
    rest = iter(steps)

    def renewed(block: re.Match[str]) -> str:
        if block["session"] != session:
            return block[0]
        text = STEP.sub(lambda step: f"$ {step['command']}\n{next(rest).output}", block["text"])
        return f"```console {session}\n{text}```"

    for page in PAGES:
        page.write_text(BLOCK.sub(renewed, page.read_text()))


def main() -> None:
    known = all_sessions()
    if not set(sys.argv[1:]) <= set(known):
        sys.exit(f"{__doc__}\nThe sessions are: {' '.join(known)}")
    for session in sys.argv[1:] or known:
        print(session, file=sys.stderr)
        try:
            write_session(session, run_session(session))
        except RuntimeError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
