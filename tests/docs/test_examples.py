"""Runs the commands that the manual and --help show."""

import contextlib
import os
import re
import shutil

import pytest
from docs.example_files import make_example_files
from docs.manual import PAGES, examples_in
from help_text import read_program
from support import PROFLENS, ROOT, _can_record, _only_recorder, kernel_forbids, run, tool
from support.fleet import needs_fleet

NOT_RUN = {
    r"^(sudo|tar|cmake --install) ": "changes the system: `make test-install` proves it",
    r"^(scp|ssh) ": "needs another machine",
    r"^spark-submit ": "needs a cluster: `make test-spark` proves it",
    r"http://": "needs a server: tests/cli/test_fetch.py proves it",
    r"^proflens tui ": "needs a terminal: tests/visual proves it",
    r"^(\w+=\S+ )?(fuzz/|build/|bench/|scripts/)": "a tool for development, which takes minutes",
}
# For what only another system has, and to save time.
STAND_INS = {
    "/proc/profile": "profile",
    "/proc/kallsyms": "System.map",
    "readprofile -m": "readprofile -p profile -m",
    "/386/9pc": "9pc",
    "/dev/kpdata": "kpdata",
    "/mnt/plan9/proc": "proc",
    "/mnt/9/proc": "proc",
    "opreport -l |": "cat listing.txt |",
    "perf record ": "perf record --no-bpf-event --no-buildid-cache ",
    "./server": "./app",
    "record -p 1234 -d 30": "record -p $$ -d 0.1",  # only ever the test's own shell
    "top -p 1234": "top -p $$ --last 1",
    "--fail-above 2": "--fail-above 50",  # the demo has too few samples to pass at 2%
    "| head": "| tail",  # reads to the end, so that no writer dies of a closed pipe
}
PRELUDE = """set -eo pipefail
exec >output  # given a pipe, perf record would write to that
make() { command make --dry-run -C "$ROOT" "$@"; }  # which proves that the target exists
"""


def all_examples():
    for page in PAGES:
        for commands in examples_in(page):
            yield page.name, commands
    for command in read_program(PROFLENS).walk():
        if command.words[-1] != "fleet" or command.subcommands:  # else that is not built
            commands = [line for line in command.examples if not line.startswith("#")]
            yield " ".join([*command.words, "--help"]), commands


def parameters():
    for place, commands in all_examples():
        runnable = [c for c in commands if not any(re.search(pattern, c) for pattern in NOT_RUN)]
        if runnable:
            marks = [needs_fleet] if "STORE" in "".join(runnable) else []
            yield pytest.param(runnable, id=f"{place}: {runnable[0][:70]}", marks=marks)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, home = tmp_path_factory.mktemp("files"), tmp_path_factory.mktemp("home")
    make_example_files(folder, home)
    return folder, home


@pytest.mark.parametrize("commands", parameters())
def test_example(files, tmp_path, commands):
    folder = shutil.copytree(files[0], tmp_path / "files")
    script = "\n".join(commands)
    for shown, stand_in in STAND_INS.items():
        script = script.replace(shown, stand_in)
    script = re.sub(r"perf record (?!.* -e )", "perf record -e cpu-clock ", script)
    assert not re.search(r"proflens (record|top) .*(-[pt] \d|-a\b)", script)
    records = bool(re.search(r"^(perf|proflens) (record|compare)|-p \$\$", script, re.M))
    if records and not _can_record():
        kernel_forbids("perf record")
    for name in re.findall(r"\b(valgrind|node) --", script):
        tool(name)
    environment = {
        "PATH": f"{PROFLENS.parent}:{os.environ['PATH']}",
        "HOME": str(files[1]),
        "XDG_CACHE_HOME": str(files[1] / ".cache"),
        "ROOT": str(ROOT),
        "BROWSER": "true",
    }
    with _only_recorder() if records else contextlib.nullcontext():
        # Without the exit, bash would become its last command, which `-p $$` would then name.
        run("bash", "-c", f"{PRELUDE}{script}\nexit", cwd=folder, env=environment)
