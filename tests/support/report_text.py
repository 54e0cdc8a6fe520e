"""Compares `perf report` text, which may differ in its tip and in the order of ties."""

import itertools
import re

from support import ORACLE, perf, proflens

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


def tables_of(text):
    """For each event, its rows as sorted lists of cells. The text must be of `-t '|'`."""
    tables = []
    for line in text.splitlines():
        if line.startswith("# Samples:"):
            tables.append([])
        elif line.strip() and not line.startswith("#"):
            cells = [cell.strip() for cell in line.split("|")]
            # perf adds an empty column of IPC to any list that spells out `symbol`.
            tables[-1].append([cell for cell in cells if cell.split() != ["-", "-"]])
    return [sorted(table) for table in tables]


def assert_same_cells(recording, *flags, program="perf"):
    words = "report", "-f", "--stdio", "-t", "|", "-i", recording, *flags
    theirs = tables_of(perf(*words, program=ORACLE if program == "perf" else program).stdout)
    assert any(theirs)
    assert tables_of(proflens(*words).stdout) == theirs


def assert_same_text(*words, without=""):
    texts = (without_tip(tool(*words).stdout) for tool in (proflens, perf))
    ours, theirs = (re.sub(without, "", text) for text in texts)
    assert "%" in theirs
    assert ignoring_ties(ours) == ignoring_ties(theirs)


def assert_same_lines(*words):
    expected = perf(*words).stdout
    assert expected
    assert proflens(*words).stdout.split("\n") == expected.split("\n")
