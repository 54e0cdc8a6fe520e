"""Every fuzz target has seeds, and runs on them without a fault."""

import os

from support import PROFLENS, run
from support.examples import write_seeds

TARGETS = PROFLENS.parent / "fuzz/fuzz_targets"


def test_every_target_on_its_seeds(tmp_path):
    write_seeds(tmp_path)
    assert sorted(os.listdir(tmp_path)) == run(TARGETS).stdout.split()
    replayed = run(TARGETS, tmp_path, timeout=600).stderr.splitlines()
    assert {str(seed) for seed in tmp_path.glob("*/*")} <= set(replayed)
