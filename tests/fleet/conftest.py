import pytest
from support.fleet import oldest_duckdb


@pytest.fixture(params=["linked", "oldest"])
def each_duckdb(request, monkeypatch):
    """Runs a test on the DuckDB that was linked, and again on the oldest that is accepted."""
    if request.param == "oldest":
        monkeypatch.setenv("LD_LIBRARY_PATH", str(oldest_duckdb()))
    return request.param
