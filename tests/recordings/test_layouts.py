"""Old and foreign layouts of perf.data, which a clone tests with no corpus and no recording."""

import pytest
from recordings import layouts
from recordings.layouts import HERE, RECORDED, STACKS, WRITTEN
from support import proflens
from support.formats import folded
from support.report_text import ignoring_ties, without_tip


@pytest.fixture(scope="module")
def symbols(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    link = root / layouts.RECORDED_IN.relative_to("/")
    link.parent.mkdir()
    link.symlink_to(HERE / "programs")
    return "--symfs", root


@pytest.mark.parametrize("name", sorted({*RECORDED, *WRITTEN} - layouts.NOT_READ_BY_PERF))
def test_the_text_is_perfs(symbols, name):
    ours = proflens(*layouts.view_of(name), HERE / f"{name}.data", *symbols).stdout
    theirs = (HERE / f"{name}.txt").read_text()
    assert "leaf" in theirs and "render" in theirs
    if "pipe" in name:
        assert ours == theirs
    else:
        assert ignoring_ties(without_tip(ours)) == ignoring_ties(theirs)


@pytest.mark.parametrize("name", WRITTEN)
def test_the_stacks_are_those_written(symbols, name):
    expected = {stack: count * period for stack, (count, period) in STACKS.items()}
    assert folded(HERE / f"{name}.data", *symbols) == expected
