import tempfile
from pathlib import Path

import pytest
from support.recorder import build_recorded, recording_user


@pytest.fixture
def me():
    with recording_user("own") as user:
        yield user


@pytest.fixture
def nobody():
    with recording_user("nobody") as user:
        yield user


@pytest.fixture(params=["own", "nobody"])
def anyone(request):
    with recording_user(request.param) as user:
        yield user


@pytest.fixture(scope="session")
def programs():
    """A folder that every user may read."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="session")
def recorded(programs):
    return build_recorded(programs)
