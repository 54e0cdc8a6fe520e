import random
import shutil

import pytest
from support import proflens, run, tool
from support import histograms as h

STEXT = 0xFFFFFFFF81000000


def util_linux(*arguments):
    program = shutil.which("readprofile", path="/usr/sbin:/sbin") or tool("readprofile")
    return run(program, *arguments, env={"LC_ALL": "C"})


def random_kernel(folder, seed):
    """Aliases, absolute and data symbols inside the text, sums that wrap, either byte order."""
    rng = random.Random(seed)
    step = rng.choice([1, 4, 16, 64])
    functions = h.random_functions(rng, STEXT, align=rng.choice([1, 16]))
    lines = h.system_map(functions).splitlines(keepends=True)
    for kind in rng.choices("twWtwWA?R", k=4):
        at = rng.randrange(1, len(lines))
        lines.insert(at, f"{lines[at][:16]} {kind} extra{at}\n")
    counts = [
        rng.choices([0, rng.randrange(999), 2**32 - 7], [20, 10, 1])[0]
        for _ in range((functions[-1].end - STEXT) // step)
    ]
    quiet = rng.randrange(len(counts) // 2)
    data = h.words([step, *[0] * quiet, *counts[quiet:]], rng.choice("<>"))
    return ["-p", h.write(folder / "p", data), "-m", h.write(folder / "map", "".join(lines))]


@pytest.mark.parametrize("seed", range(8))
def test_legacy_bins_equal_util_linux(tmp_path, seed):
    files = random_kernel(tmp_path, seed)
    for flags in [[], ["-i"], ["-vv"], ["-as"], ["-bv"], ["-ab"]]:
        theirs = util_linux(*files, *flags)
        ours = proflens("readprofile", "--legacy-bins", *files, *flags)
        assert ours.stdout == theirs.stdout, flags
        assert ours.stderr.startswith(theirs.stderr)
