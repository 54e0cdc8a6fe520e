"""Runs `proflens record` on the test's own children, one at a time, with software events."""

import collections
import contextlib
import os
import pwd
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from support import PROFLENS, PROGRAMS, SANITIZER_EXIT, _can_record, _only_recorder
from support import excuse, kernel_forbids, run, tool


def paranoia():
    return int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


def build_recorded(folder, *flags, name="recorded"):
    source = PROGRAMS / "recorded.c"
    run(tool("gcc"), "-O2", "-g", "-pthread", *flags, source, "-o", folder / name)
    return folder / name


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class User:
    """A user with a working folder and a cache. pytest's own folders are closed to `nobody`."""

    def __init__(self, home, name):
        self.home, self.folder = home, home / "work"
        self.cache = home / "cache/proflens/recorded"
        self.env = {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache"), "LC_ALL": "C"}
        self.identity = {}
        self.program = PROFLENS
        self.folder.mkdir()
        if name == "nobody":
            entry = pwd.getpwnam(name)
            self.identity = {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": []}
            self.program = shutil.copy(PROFLENS, home)
            for folder in home, self.folder:
                os.chown(folder, entry.pw_uid, entry.pw_gid)
        self.sees_kernel = paranoia() <= 1 or (os.getuid() == 0 and name != "nobody")

    @property
    def file(self):
        return self.folder / "perf.data"

    def run(self, *command, env=None, **options):
        env = {**self.env, **(env or {})}
        return run(*command, cwd=self.folder, env=env, **self.identity, **options)

    def proflens(self, *words, **options):
        return self.run(self.program, *words, **options)

    def record(self, *words, **options):
        return self.proflens("record", *words, **options)

    @contextlib.contextmanager
    def started(self, *command, **options):
        """A process in a group of its own, all of which is ended afterwards."""
        env = {**os.environ, **self.env, "ASAN_OPTIONS": SANITIZER_EXIT}
        streams = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        with subprocess.Popen(
            [str(word) for word in command],
            cwd=self.folder,
            env=env,
            text=True,
            start_new_session=True,
            **streams,
            **self.identity,
            **options,
        ) as process:
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, 9)

    def stacks(self, *flags):
        """The weight of each stack, as a tuple of names from the root."""
        weights = collections.Counter()
        for line in self.proflens("convert", "--to", "folded", *flags).stdout.splitlines():
            stack, weight = line.rsplit(" ", 1)
            weights[tuple(name.removesuffix("_[i]") for name in stack.split(";"))] += int(weight)
        return weights

    def sample_times(self):
        lines = self.proflens("script", "-F", "time", "-G").stdout.split()
        return [float(line.rstrip(":")) for line in lines]


def share(stacks, *names):
    """Of the stacks that have all these functions, in this order."""

    def has_all(stack):
        rest = iter(stack)
        return all(name in rest for name in names)

    return sum(weight for stack, weight in stacks.items() if has_all(stack)) / stacks.total()


@contextlib.contextmanager
def recording_user(name):
    if not _can_record() or (name == "nobody" and paranoia() > 2):
        kernel_forbids("recording")
    if name == "nobody" and os.getuid() != 0:
        excuse("only root can become nobody")
    with tempfile.TemporaryDirectory() as home, _only_recorder():
        yield User(Path(home), name)
