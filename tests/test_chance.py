"""Which failures get a second run."""

import sys

import pytest
from support import ROOT, run

TESTS = """
import pytest
from support import run

@pytest.fixture(scope="module")
def recording():
    run("echo", "perf", "record")

def test_first_user(recording): pass
def test_later_user(recording): assert False
def test_own_recording(): run("echo", "perf", "record", code=1)
def test_plain(): assert False
def test_crash(recording): run("sh", "-c", "kill -KILL $$")
"""


@pytest.mark.parametrize(
    "chosen, code", [("user or own", 75), ("user or plain", 1), ("user or crash", 1)]
)
def test_exit_code(tmp_path, chosen, code):
    (tmp_path / "test_some.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-p", "chance", "-k", chosen]
    result = run(*command, cwd=tmp_path, env={"PYTHONPATH": str(ROOT / "tests")}, code=code)
    assert "1 passed" in result.stdout
