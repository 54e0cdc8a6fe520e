"""Each example, cut at every 97th byte, is refused or read with a warning."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import EXAMPLES, proflens, run, tool
from support.constraints import is_sanitized
from support.examples import Example, profile_examples
from support.formats import saved

STEP = 97
DEMO = Example("perf", "demo", (EXAMPLES / "demo.data").read_bytes())


def record_ends(content):
    """Of a recording in pipe mode, which does not say how long it is."""
    ends = [16]
    while ends[-1] < len(content):
        ends.append(ends[-1] + int.from_bytes(content[ends[-1] + 6 : ends[-1] + 8], "little"))
    return ends


def is_valid_prefix(example, size):
    content = example.content
    if content.startswith(b"PERFILE2\x10"):
        return size in record_ends(content)
    last_line = content[:size].rpartition(b"\n")[2]
    return b"\0" not in content and not last_line.strip()


def check_cuts(folder, content, flags, step=STEP, may_pass=lambda size: False):
    def read(size):
        path = saved(folder, content[:size], f"cut-{size}")
        result = proflens(*flags, path, code=None)
        path.unlink()
        return result.returncode, *(
            x.replace(path.name, "FILE") for x in (result.stdout, result.stderr)
        )

    code, whole, usual_warnings = read(len(content))
    assert code == 0
    sizes = range(0, len(content), step)
    with ThreadPoolExecutor(2) as pool:
        for size, (code, text, messages) in zip(sizes, pool.map(read, sizes)):
            if code != 0:
                assert (code, text) == (1, "") and "FILE" in messages, (size, messages)
            elif text != whole and not may_pass(size):
                assert "cut short" in messages and "cut short" not in usual_warnings, size


@pytest.mark.parametrize("example", profile_examples(), ids=lambda e: f"{e.target} {e.name}")
def test_each_format(tmp_path, example):
    target = "cwp-pairwise" if example.target == "cwp-pairwise" else "cwp-inclusive"
    flags = ["convert", "--to", target, "--symfs", tmp_path]
    if "map" in example.beside:
        flags += ["--map", saved(tmp_path, example.beside["map"], "map")]
    check_cuts(tmp_path, example.content, flags, may_pass=lambda at: is_valid_prefix(example, at))


def test_the_demo_recording(tmp_path):
    step = STEP * (11 if is_sanitized() else 1)  # a run takes that much longer
    check_cuts(tmp_path, DEMO.content, ["top", "--symfs", tmp_path], step)


@pytest.mark.parametrize("compressor", ["gzip", "zstd"])
def test_compressed_text(tmp_path, compressor):
    text = "".join(f"main;f{number} {number**3}\n" for number in range(200)).encode()
    packed = gzip.compress(text) if compressor == "gzip" else run(tool("zstd"), input=text).stdout
    check_cuts(tmp_path, packed, ["top"])


def test_a_number_that_may_have_lost_digits(tmp_path):
    warning = proflens("top", saved(tmp_path, "a;b 100\na;c 12")).stderr
    assert "line 2 has no line end" in warning


def test_the_demo_program(tmp_path):
    """Its section headers are at its end, so any cut takes its symbols."""
    content = (EXAMPLES / "demo").read_bytes()
    for size in range(0, len(content), STEP * (11 if is_sanitized() else 1)):
        saved(tmp_path, content[:size], "demo")
        flags = "--lines", "--symfs", tmp_path, "--debug-dir", tmp_path
        no_copies = {"XDG_CACHE_HOME": str(tmp_path)}
        warnings = proflens("top", EXAMPLES / "demo.data", *flags, env=no_copies).stderr
        assert "demo (" in warnings, size
