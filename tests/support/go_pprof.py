"""`go tool pprof`, the reference for pprof files and views."""

import functools

from support import run, tool


@functools.cache
def _program():
    # Go builds the tool on first use.
    return run(tool("go"), "tool", "-n", "pprof", timeout=600).stdout.strip()


def pprof(*arguments):
    return run(_program(), "-symbolize=none", *arguments).stdout
