"""What the end-to-end tests share: the program, the real tools and the corpus."""

import contextlib
import fcntl
import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROFLENS = Path(os.environ.get("PROFLENS", ROOT / "build/release/proflens"))
CORPUS = Path(os.environ.get("PROFLENS_CORPUS", ROOT.parent / "shared/corpus"))
TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "proflens/tools"
ORACLE = os.environ.get("PROFLENS_PERF", "perf")  # the perf that we are compared with
EXAMPLES = ROOT / "examples"
PROGRAMS = ROOT / "tests/programs"
SANITIZER_EXIT = "exitcode=99"  # their default, 1, would pass for a clean refusal
FROM_CONDA = "dotnet", "go", "perf-newer", "py-spy", "python3.12", "python3.13", "samply"
EXCUSED = "excused: "
# What perf says when the kernel refuses it.
REFUSED = re.compile(r"perf_event_paranoid|[Pp]ermission|not permitted|sys_perf_event_open")

read_by_perf = []  # the files of the current test, for tests/chance.py


def run(*command, code=0, timeout=120, env=None, **options):
    """Runs a program and checks its exit code, unless that is None. Output is text by default."""
    if not isinstance(options.get("input"), bytes) and options.setdefault("text", True):
        options.setdefault("errors", "surrogateescape")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    environment = {**os.environ, "ASAN_OPTIONS": SANITIZER_EXIT, "UBSAN_OPTIONS": SANITIZER_EXIT}
    result = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        timeout=timeout,
        env={**environment, **(env or {})},
        **options,
    )
    assert code is None or result.returncode == code, f"{command}: {result.stderr[-3000:]}"
    return result


def proflens(*arguments, **options):
    return run(PROFLENS, *arguments, **options)


def excuse(reason):
    """Skips a test for a cause that CI cannot mend by installing. Any other skip fails it."""
    pytest.skip(EXCUSED + reason)


def kernel_forbids(what):
    excuse(f"the kernel forbids {what}")


def corpus(name):
    """A path in the corpus, which is no part of the repository and may be absent."""
    part = Path(name).parts[0]
    if not (CORPUS / part).exists():
        excuse(f"there is no corpus at {CORPUS / part if CORPUS.exists() else CORPUS}")
    assert (CORPUS / name).exists()
    return CORPUS / name


def tool(name):
    """The path of a program; skips the test without it, which fails CI."""
    if path := shutil.which(name):
        return path
    from_conda = TOOLS in Path(name).parents or Path(name).name in FROM_CONDA
    if from_conda and not any(map(shutil.which, ["micromamba", "mamba", "conda"])):
        excuse(f"{name} comes from conda-forge, and there is no micromamba, mamba or conda")
    pytest.skip(f"{name} is not installed")


def perf(*arguments, program=ORACLE, **options):
    """Runs a perf command that reads a recording, with its memory capped."""
    paths = (word for word in arguments if isinstance(word, Path))
    read_by_perf.extend(path for path in paths if path.exists())
    return run("prlimit", "--as=8192000000", tool(program), *arguments, **options)


@contextlib.contextmanager
def _only_recorder():
    with open(Path(tempfile.gettempdir()) / f"proflens-record-{os.getuid()}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _perf_record(output, command, flags, **options):
    flags = ["--no-buildid-cache", "--no-bpf-event", *flags]
    with _only_recorder():
        return run(tool("perf"), "record", *flags, "-o", output, "--", *command, **options)


@functools.cache
def _can_record():
    with tempfile.TemporaryDirectory() as folder:
        probe = _perf_record(f"{folder}/probe", ["true"], ["-B", "-e", "cpu-clock"], code=None)
    assert probe.returncode == 0 or REFUSED.search(probe.stderr), probe.stderr
    return probe.returncode == 0


def record(output, command, flags=("-g",), event="cpu-clock", **options):
    """Records a child process, one at a time; skips the test where that is not permitted."""
    if not _can_record():
        kernel_forbids("perf record")
    _perf_record(output, command, ["-e", event, *flags], **options)
    return output
