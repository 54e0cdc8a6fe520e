"""store-v1/ was written by the first release. Every later one must read it: never make it again.

On 2026-01-01, with service=web and scale 2.5, a pprof file of samples and CPU time:
  main > serve with parse inlined, labelled route=/a    4    40 ms
  main > serve > serve                                  2    20 ms
On 2026-01-02, with service=db, FOLDED, and a second copy of it with other labels that lost a race.
"""

import shutil
from pathlib import Path

from support import proflens
from support.fleet import (
    expected_tables,
    fleet,
    needs_fleet,
    rows,
    sql,
    sql_tables,
    stored_stacks,
    write_folded,
)

pytestmark = needs_fleet
STORE = Path(__file__).with_name("store-v1")
FOLDED = {"main;scan": 7, "main;scan;größe": 0.5}
WEB = {"main;serve;parse": 100_000_000, "main;serve;serve": 50_000_000}


def test_views():
    assert [(r["recorded"], r["labels"], r["scale"]) for r in rows("list", STORE)] == [
        ("2026-01-01T00:00:00Z", "service=web", 2.5),
        ("2026-01-02T00:00:00Z", "service=db", 1),
    ]
    assert stored_stacks(STORE, "--where=service=web") == WEB
    assert stored_stacks(STORE, "--since=2026-01-02") == FOLDED
    labelled = ["--until=2026-01-01", "--tagfocus=route=/a", "--sample-index=samples"]
    assert stored_stacks(STORE, *labelled) == {"main;serve;parse": 4}
    lines = proflens("top", STORE, "--where=service=web", "--lines").stdout
    assert "parse web.c:12" in lines


def test_sql():
    assert sql_tables(STORE, "--where=service=web") == expected_tables(WEB)
    own, inclusive, pairs = sql_tables(STORE, "--where=service=web", "--sample-index=samples")
    assert own == {"parse": 4, "serve": 2}
    assert inclusive == {"main": 6, "serve": 6, "parse": 4}
    assert pairs == {"main;;serve": 6, "serve;;parse": 4}


def test_new_batches_have_the_same_hashes(tmp_path):
    store = shutil.copytree(STORE, tmp_path / "store")
    files = write_folded(tmp_path / "a", FOLDED), write_folded(tmp_path / "b", {"main;scan": 1}, 2)
    assert rows("add", store, *files) == [{"added": 1, "already_present": 1, "rejected": 0}]
    assert sql(store, "SELECT self_count FROM self_weights WHERE function = 'scan'") == [(8,)]
    fleet("compact", store)
    assert stored_stacks(store, "--since=2026-01-02") == FOLDED | {"main;scan": 8}
