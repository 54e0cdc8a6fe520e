"""A pytest plugin: where CI is set, a skipped test fails, unless support.excuse() skipped it."""

import collections
import os

import pytest
from support import EXCUSED


def reason_of(report):
    if hasattr(report, "wasxfail"):
        return f"expected to fail: {report.wasxfail}"
    return report.longrepr[2].removeprefix("Skipped: ")


def fail_unless_excused(report):
    if os.environ.get("CI") and report.skipped and not reason_of(report).startswith(EXCUSED):
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {reason_of(report)}"
        vars(report).pop("wasxfail", None)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_unless_excused((yield).get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report():
    fail_unless_excused((yield).get_result())


def pytest_terminal_summary(terminalreporter):
    tests = collections.defaultdict(list)
    for report in terminalreporter.stats.get("skipped", []):
        tests[reason_of(report).removeprefix(EXCUSED)].append(report.nodeid)
    for reason, names in sorted(tests.items()):
        files = sorted({name.split("::")[0] for name in names})
        where = names[0] if len(names) == 1 else f"{len(names)} tests in {', '.join(files)}"
        terminalreporter.line(f"Not run: {reason}: {where}")
