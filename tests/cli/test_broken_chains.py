"""Chains that the kernel could not follow to their start are not presented as whole."""

import json
import re

import pytest
from support import PROGRAMS, proflens, record, run, tool
from support.binaries import LOAD_ADDRESS, Recording, functions
from support.fleet import fleet, needs_fleet
from support.formats import saved
from support.programs import build_calls
from support.stacks import build_chains

NONSENSE = 0x20
ENDED_EARLY = r"([\d.]+)% of the stacks \((\d+) of (\d+)\) ended early"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """It keeps no frame pointers."""
    return build_chains(tmp_path_factory.mktemp("chains"))


def recording_of(program, folder, counts):
    """Of {chain from the leaf: samples}. A chain has the program's functions, and addresses."""
    inside = {
        name: LOAD_ADDRESS + at + size // 2 for name, (at, size) in functions(program).items()
    }
    recording = Recording().map_program(program)
    for chain, count in counts.items():
        for _ in range(count):
            recording.sample(*(inside.get(frame, frame) for frame in chain))
    return recording.save(folder / "perf.data")


def test_the_share_is_in_the_heading_and_in_one_warning(program, tmp_path):
    counts = {("spin", NONSENSE): 20, ("spin",): 10, ("spin", "main", NONSENSE): 70}
    path = recording_of(program, tmp_path, counts)
    for command in ["report", "--children"], ["top"], ["tree"]:
        result = proflens(*command, path)
        assert re.findall(ENDED_EARLY, result.stdout) == [("30.0", "30", "100")]
        assert re.findall(ENDED_EARLY, result.stderr) == [("30.0", "30", "100")]
        assert "30.0%  chains keeps no frame pointer" in result.stderr
        assert "--call-graph dwarf" in result.stderr and "-fno-omit-frame-pointer" in result.stderr


def test_the_share_survives_conversion_and_merging(program, tmp_path):
    path = recording_of(program, tmp_path, {("spin",): 10, ("spin", "main"): 30})
    proflens("convert", path, "--to=pprof", "-o", tmp_path / "one")
    proflens("convert", path, tmp_path / "one", "--to=pprof", "-o", tmp_path / "two")
    assert re.findall(ENDED_EARLY, proflens("top", tmp_path / "two").stdout) == [
        ("25.0", "20", "80")
    ]


def assert_views_tell(path, share):
    for command in "top", "report", "flame":
        result = proflens(command, path)
        unwrapped = re.sub(r"</text>\s*<text[^>]*>", " ", result.stdout)
        assert re.findall(ENDED_EARLY, unwrapped) == [share]
        assert re.findall(ENDED_EARLY, result.stderr) == [share]
    assert re.findall(ENDED_EARLY, proflens("groups", path).stderr) == [share]


@needs_fleet
def test_the_share_survives_in_a_store(program, tmp_path):
    fleet("add", tmp_path / "S", recording_of(program, tmp_path, {("spin",): 10, ("main",): 30}))
    assert_views_tell(tmp_path / "S", ("25.0", "10", "40"))


def test_the_text_of_perf_script_is_judged_by_its_names(tmp_path):
    places = {"qsort": "/lib/libc.so.6", "[unknown]": "[unknown]"}
    chains = ["compare", "compare qsort [unknown]", "compare qsort main [unknown]", "work fiber"]
    text = "".join(
        "app 7 1.000001: 1 cycles:\n"
        + "".join(f"\t{0x20:16x} {name} ({places.get(name, '/app')})\n" for name in chain.split())
        + "\n"
        for chain in chains * 5
    )
    assert_views_tell(saved(tmp_path, text), ("50.0", "10", "20"))


@pytest.mark.parametrize("broken, whole", [(0, 100), (4, 4), (49, 951)])
def test_a_few_get_no_warning(program, tmp_path, broken, whole):
    result = proflens("top", recording_of(program, tmp_path, {("spin",): broken, ("main",): whole}))
    assert "ended early" not in result.stdout + result.stderr


def test_a_view_of_self_time_gets_no_warning(program, tmp_path):
    path = recording_of(program, tmp_path, {("spin",): 10})
    result = proflens("report", "--no-children", "-g", "none", path)
    assert "ended early" not in result.stdout + result.stderr


def test_the_kernels_limit_on_depth_is_named(program, tmp_path):
    warning = proflens("top", recording_of(program, tmp_path, {("spin",) * 127: 10})).stderr
    assert "100.0%  the kernel stops at 127 frames" in warning and "pointer" not in warning


def share_under_main(recording):
    result = proflens("report", "--format=json", "--sort=symbol", recording)
    shares = {row["symbol"]: row["children"] for row in json.loads(result.stdout)}
    return shares.get("main", 0), result.stderr


@pytest.mark.statistical
def test_a_real_recording_and_the_advice(tmp_path):
    program = tmp_path / "two_loops"
    run(
        tool("gcc"),
        "-O2",
        "-fno-inline",
        "-fomit-frame-pointer",
        PROGRAMS / "two_loops.c",
        "-o",
        program,
    )
    share, warning = share_under_main(record(tmp_path / "fp.data", [program], ["-g"]))
    assert float(re.search(ENDED_EARLY, warning)[1]) == pytest.approx(100 - share, abs=10)
    assert "two_loops keeps no frame pointer" in warning
    advice = re.search(r"Record with (--call-graph \w+)", warning)[1].split()
    assert share_under_main(record(tmp_path / "dwarf.data", [program], advice))[0] > 90


@pytest.mark.statistical
def test_threads_that_keep_frame_pointers_get_no_warning(tmp_path):
    recording = record(tmp_path / "perf.data", [build_calls(tmp_path)], ["-g"])
    assert "ended early" not in proflens("top", recording).stderr
