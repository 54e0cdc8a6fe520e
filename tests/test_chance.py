"""Which failures get a second run, and which skips fail CI."""

import re
from pathlib import Path

import pytest
from support import EXAMPLES, ROOT, run

TESTS = f"""
import os, shutil
import pytest
from support import corpus, kernel_forbids, perf, run, tool

statistical = pytest.mark.statistical

def fails_once(name):
    is_first = not os.path.exists(name)
    with open(name, "a") as runs:
        runs.write("x")
    assert not is_first

def test_good(): pass
def test_plain(): fails_once("plain")
@statistical
def test_marked(): fails_once("marked")
@statistical
def test_always(): assert False
@statistical
def test_crash(): run("sh", "-c", "kill -KILL $$")
@statistical
def test_parity(tmp_path):
    shutil.copy("{EXAMPLES}/demo.data", tmp_path)
    assert not perf("evlist", "-i", tmp_path / "demo.data").stdout
def test_folder(tmp_path):
    os.mkfifo(tmp_path.parent / "of-another-test")
    (tmp_path / "own").touch()
    assert perf("version", tmp_path, code=None) is None

@statistical
def test_tool(): tool("no-such-program")
@pytest.mark.skipif(True, reason="why")
def test_condition(): pass
@pytest.mark.parametrize("n", [])
def test_empty(n): pass
@pytest.mark.xfail
def test_expected(): assert False
def test_kernel(): kernel_forbids("this")
def test_corpus(): corpus("perf/a.data")
"""


@pytest.fixture
def run_tests(tmp_path):
    """As `make test` runs them."""
    (tmp_path / "pytest.ini").write_text("[pytest]\nmarkers = statistical\n")
    (tmp_path / "test_some.py").write_text(TESTS)

    def run_tests(chosen, code, ci="true"):
        environment = {"PYTHONPATH": str(ROOT / "tests"), "PROFLENS_CORPUS": "corpus", "CI": ci}
        command = [ROOT / "scripts/run-tests", "-p", "chance", "-p", "skips", "-k", chosen]
        return run(*command, cwd=tmp_path, env=environment, code=code).stdout

    return run_tests


@pytest.mark.parametrize(
    "chosen, code, runs",
    [
        ("marked", 0, {"marked": "xx"}),
        ("plain", 1, {"plain": "x"}),
        ("marked or plain", 1, {"marked": "x", "plain": "x"}),
        ("marked or crash", 1, {"marked": "x"}),
        ("marked or always", 75, {"marked": "xx"}),
    ],
)
def test_only_statistical_tests_run_again(run_tests, tmp_path, chosen, code, runs):
    run_tests(f"good or {chosen}", code)
    assert {name: (tmp_path / name).read_text() for name in runs} == runs


def test_what_perf_read_is_kept_and_not_read_again(run_tests, tmp_path):
    (kept,) = re.findall(r"Kept for \S+test_parity: (.*)", run_tests("parity", 1))
    assert Path(kept).is_relative_to(tmp_path / "build/kept")
    assert Path(kept).read_bytes() == (EXAMPLES / "demo.data").read_bytes()


def test_a_folder_that_perf_read_is_kept_without_its_neighbours(run_tests):
    (kept,) = re.findall(r"Kept for \S+test_folder: (.*)", run_tests("folder", 1))
    assert [file.name for file in Path(kept).iterdir()] == ["own"]


def test_a_skip_fails_only_ci(run_tests):
    chosen = "tool or condition or empty or expected"
    assert re.search(r"^2 failed, 2 errors in", run_tests(chosen, 1), re.MULTILINE)
    assert "Not run: no-such-program is not installed" in run_tests(chosen, 0, ci="")


def test_a_skipped_file_fails_ci(run_tests, tmp_path):
    (tmp_path / "test_more.py").write_text("import pytest\npytest.importorskip('no_such_module')\n")
    assert "CI allows no skip" in run_tests("good", 1)


def test_what_cannot_be_installed_is_listed(run_tests, tmp_path):
    output = run_tests("kernel or corpus", 0)
    assert "Not run: the kernel forbids this: test_some.py::test_kernel" in output
    assert "Not run: there is no corpus at corpus: test_some.py::test_corpus" in output
    (tmp_path / "corpus/perf").mkdir(parents=True)
    assert "1 failed" in run_tests("corpus", 1)


def test_the_other_runners_skip_nothing():
    files = [*ROOT.glob("tests/**/*_test.cpp"), *ROOT.glob("web/tests/*.js")]
    skip = re.compile(r"GTEST_SKIP|DISABLED_|\.(skip|todo)\(|\b(skip|todo):")
    assert files and not [file for file in files if skip.search(file.read_text())]
