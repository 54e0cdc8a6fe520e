"""A pytest plugin that tells failures which chance may have caused from all others.

When only tests marked `statistical` failed, none by a crash and none beside perf, pytest exits with
MAY_BE_CHANCE and `make test` runs them again. Two readers of one file leave nothing to chance, so
what perf read in a test that failed is kept.
"""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from support import read_by_perf

MAY_BE_CHANCE = os.EX_TEMPFAIL
CRASH = re.compile(r"returncode=(-\d|99)|Sanitizer|runtime error:|TimeoutExpired")


def keep(item, files):
    """Copies the folders of temporary files, with the programs that a recording needs."""
    kept = item.config.rootpath / "build/kept"
    base = item.config._tmp_path_factory.getbasetemp()
    copies = {}
    for file in dict.fromkeys(files):
        if not file.parent.is_relative_to(base):
            yield str(file)
            continue
        # The parent of a test's own folder has the files of all tests.
        source = file if file.parent == base else file.parent
        if source not in copies:
            kept.mkdir(parents=True, exist_ok=True)
            folder = tempfile.mkdtemp(prefix=f"{item.originalname}-", dir=kept)
            copies[source] = shutil.copytree(
                source, Path(folder), symlinks=True, dirs_exist_ok=True
            )
        yield str(copies[source] / file.relative_to(source))


class Chance:
    def __init__(self):
        self.failures = []

    def pytest_runtest_logstart(self):
        read_by_perf.clear()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item):
        report = (yield).get_result()
        if report.failed:
            report.kept = list(keep(item, read_by_perf))
            report.may_be_chance = bool(
                item.get_closest_marker("statistical")
                and not report.kept
                and not CRASH.search(report.longreprtext)
            )

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.failures.append(report)

    pytest_collectreport = pytest_runtest_logreport

    def pytest_terminal_summary(self, terminalreporter):
        for report in self.failures:
            for file in getattr(report, "kept", []):
                terminalreporter.line(f"Kept for {report.nodeid}: {file}")

    def pytest_sessionfinish(self, session, exitstatus):
        if exitstatus != pytest.ExitCode.TESTS_FAILED or hasattr(session.config, "workerinput"):
            return
        if self.failures and all(getattr(r, "may_be_chance", False) for r in self.failures):
            session.exitstatus = MAY_BE_CHANCE


def pytest_configure(config):
    config.pluginmanager.register(Chance())
