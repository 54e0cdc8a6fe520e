import pytest

pytest.register_assert_rewrite("support")
pytest_plugins = ["chance", "skips"]
