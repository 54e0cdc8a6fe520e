"""What the end-to-end tests share: the program, the real tools and the corpus."""

import contextlib
import fcntl
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROFLENS = Path(os.environ.get("PROFLENS", ROOT / "build/release/proflens"))
CORPUS = Path(os.environ.get("PROFLENS_CORPUS", ROOT.parent / "shared/corpus"))
EXAMPLES = ROOT / "examples"
PROGRAMS = ROOT / "tests/programs"
SANITIZER_EXIT = "exitcode=99"  # their default, 1, would pass for a clean refusal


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


def corpus(name):
    """A path in the corpus; skips the test without it."""
    if not (CORPUS / name).exists():
        pytest.skip(f"{CORPUS / name} is missing")
    return CORPUS / name


def tool(name):
    """The path of a program; skips the test without it."""
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def perf(*arguments, **options):
    """Runs a perf command that reads a recording, with its memory capped."""
    return run("prlimit", "--as=8192000000", tool("perf"), *arguments, **options)


@contextlib.contextmanager
def _only_recorder():
    with open(Path(tempfile.gettempdir()) / f"proflens-record-{os.getuid()}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _perf_record(output, command, flags, **options):
    with _only_recorder():
        return run(tool("perf"), "record", "-N", *flags, "-o", output, "--", *command, **options)


@functools.cache
def _can_record():
    with tempfile.TemporaryDirectory() as folder:
        return _perf_record(f"{folder}/probe", ["true"], ["-B"], code=None).returncode == 0


def record(output, command, flags=("-g",), event="cpu-clock", **options):
    """Records a child process, one at a time; skips the test where that is not permitted."""
    if not _can_record():
        pytest.skip("perf record is not permitted here")
    _perf_record(output, command, ["-e", event, *flags], **options)
    return output
