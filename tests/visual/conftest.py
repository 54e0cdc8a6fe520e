import pytest
from support import PROGRAMS, record, run, tool


@pytest.fixture(scope="session")
def two_loops(tmp_path_factory):
    """A recording of tests/programs/two_loops.c."""
    folder = tmp_path_factory.mktemp("two_loops")
    run(tool("gcc"), "-g", "-O0", PROGRAMS / "two_loops.c", "-o", folder / "two_loops")
    return record(folder / "perf.data", [folder / "two_loops"])
