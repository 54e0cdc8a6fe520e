"""A packed histogram keeps the symbols that --map or --binary gave it."""

import pytest
from support import histograms, proflens
from support.examples import FUNCTIONS, MAP
from support.formats import folded, saved


@pytest.mark.parametrize(
    "flag, symbols",
    [("--map", MAP), ("--binary", histograms.aout(FUNCTIONS))],
    ids=["map", "a.out"],
)
def test_without_the_file_of_symbols(tmp_path, flag, symbols):
    counts = saved(tmp_path, f"{FUNCTIONS[1].start:x} 3\n{FUNCTIONS[4].start:x} 5\n")
    proflens("pack", counts, flag, saved(tmp_path, symbols, "symbols"), "-o", tmp_path / "all.tar")
    (tmp_path / "symbols").unlink()
    assert folded(tmp_path / "all.tar") == {"f1": 3, "f4": 5}
