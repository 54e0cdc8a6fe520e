import os

import pytest

os.environ["PERF_CONFIG"] = os.devnull  # so that neither perf nor we read the user's settings

pytest.register_assert_rewrite("support")
pytest_plugins = ["chance", "skips"]
