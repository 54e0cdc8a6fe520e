"""A pytest plugin that tells failures which chance may have caused from all others.

A test samples a real program if it, or one of its fixtures, starts `perf record`. When only such
tests failed, and none by a crash, pytest exits with MAY_BE_CHANCE and `make test` runs them again.
"""

import os
import re
import sys

import pytest

MAY_BE_CHANCE = os.EX_TEMPFAIL
CRASH = re.compile(r"returncode=(-\d|99)|Sanitizer|runtime error:|TimeoutExpired")


class Chance:
    def __init__(self):
        self.recordings = 0
        self.recordings_before_test = 0
        self.recording_fixtures = set()
        self.failures_may_be_chance = []
        sys.addaudithook(self.count_recordings)

    def count_recordings(self, event, details):
        if event == "subprocess.Popen" and re.search(r"\bperf\W+record\b", str(details[1])):
            self.recordings += 1

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        before = self.recordings
        yield
        if self.recordings > before:
            self.recording_fixtures.add((fixturedef.baseid, fixturedef.argname))

    def pytest_runtest_logstart(self):
        self.recordings_before_test = self.recordings

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item):
        report = (yield).get_result()
        report.samples = self.recordings > self.recordings_before_test or any(
            item.nodeid.startswith(place) and name in item.fixturenames
            for place, name in self.recording_fixtures
        )

    def pytest_runtest_logreport(self, report):
        if report.failed:
            samples = getattr(report, "samples", False)
            self.failures_may_be_chance.append(samples and not CRASH.search(report.longreprtext))

    pytest_collectreport = pytest_runtest_logreport

    def pytest_sessionfinish(self, session, exitstatus):
        failures = self.failures_may_be_chance
        is_worker = hasattr(session.config, "workerinput")
        if exitstatus == pytest.ExitCode.TESTS_FAILED and failures and all(failures):
            session.exitstatus = exitstatus if is_worker else MAY_BE_CHANCE


def pytest_configure(config):
    config.pluginmanager.register(Chance())
