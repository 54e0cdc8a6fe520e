"""Writes CWP tables and folded stacks, and reads what `cover` and `diff` print."""

import csv
import io
import json

from support import proflens

INCLUSIVE = ["function", "file", "dso", "inclusive_count", "inclusive_count_fraction"]


def inclusive_table(path, counts, total=None):
    """`counts` maps a function's name and file to its count."""
    total = total or sum(counts.values())
    with open(path, "w", newline="") as file:
        rows = [[*key, "program", count, count / total] for key, count in counts.items()]
        csv.writer(file).writerows([INCLUSIVE, *rows])
    return path


def folded(path, counts):
    path.write_text("".join(f"{stack} {count}\n" for stack, count in counts.items()))
    return path


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def as_json(*arguments, **options):
    return json.loads(proflens(*arguments, "--format", "json", **options).stdout)


def by(key, rows):
    return {row[key]: row for row in rows}
