"""Compares `perf report` text, which may differ in its tip and in the order of ties."""

import itertools
import re

from support import perf, proflens

COLOUR = re.compile(r"\x1b\[\d*m")
BRANCH = re.compile(r"^([ |]*)--(\d[\d.]*%?)--")


def without_tip(text):
    """Nor the share of stacks that ended early, which perf does not tell."""
    return re.sub(r"(?m)^# (\(Tip: |\(Cannot load tips|.* ended early, ).*\n", "", text)


def both_reports(recording, flags):
    common = [
        "report",
        "-i",
        recording,
        "--stdio",
        "-f",
        "--no-branch-stack",
        "--no-itrace",
        *flags,
    ]
    # perf marks the remainder as inlined in some runs and not in others.
    theirs = perf(*common).stdout.replace("[...] (inlined)", "[...]")
    return without_tip(proflens(*common).stdout), without_tip(theirs)


def graph_paths(lines):
    """Each frame of a graph with the frames above it, which does not depend on sibling order."""
    paths, above = [], []
    for line in lines:
        if not line.strip(" |"):
            continue
        branch = BRANCH.match(line)
        column = len(branch[1]) + 10 if branch else len(line) - len(line.lstrip(" |-"))
        above = [(at, text) for at, text in above if at < column + (not branch)]
        above.append((column, line.lstrip(" |")))
        paths.append(tuple(above))
    return sorted(paths)


def ignoring_ties(text):
    """For tables whose first column is a percentage and whose graphs are trees."""
    rows = []
    for line in COLOUR.sub("", text).splitlines():
        if rows and re.match(r" {12}|$", line) and not rows[-1][0].startswith("#"):
            rows[-1][1].append(line)
        else:
            rows.append((line, []))
    runs = itertools.groupby(rows, key=lambda row: row[0].split("%")[0])
    return [row for _, run in runs for row in sorted((r, graph_paths(g)) for r, g in run)]
