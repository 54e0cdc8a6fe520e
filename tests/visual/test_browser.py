"""Runs web/tests, which drive the pages and the SVG in Chromium."""

import pytest
from support import PROFLENS, ROOT, run, tool


def run_in_chromium(name, **variables):
    if not (ROOT / "web/node_modules/playwright-core").exists():
        pytest.skip("web/node_modules is missing: run scripts/install-web-tools")
    environment = {"PROFLENS": str(PROFLENS), "CHROMIUM": tool("chromium"), **variables}
    result = run(tool("node"), ROOT / f"web/tests/{name}.test.js", env=environment, code=None)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("name", ["page", "svg", "compare", "tree"])
def test_in_chromium(name):
    run_in_chromium(name)


@pytest.mark.statistical
def test_recording_in_chromium(two_loops):
    run_in_chromium("recording", RECORDING=str(two_loops))
