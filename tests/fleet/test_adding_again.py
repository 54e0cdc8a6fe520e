"""A profile counts once, and what is asked of a known one is applied or is said not to be."""

import shutil
import subprocess

import pytest
from support import EXAMPLES, PROFLENS, proflens
from support.fleet import (
    fleet,
    needs_fleet,
    random_profiles,
    rows,
    sql,
    stored_stacks,
    total,
    write_folded,
)

pytestmark = needs_fleet
STACKS = {"main;f": 3, "main;g": 4}
DEMO = EXAMPLES / "demo.data"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    """Whoever has recorded examples/demo has its names in their own."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def file(tmp_path):
    return write_folded(tmp_path / "a", STACKS)


def facts(store):
    return [(row["labels"], row["scale"], row["recorded"][:10]) for row in rows("list", store)]


@pytest.mark.parametrize(
    "flag, kept, changed",
    [
        ("--label=v=2", "the labels v=1", ("v=2", 5, "2026-01-01")),
        ("--scale=1", "the scale 5", ("v=1", 1, "2026-01-01")),
        ("--recorded=2026-02-03", "the time 2026-01-01T12:00:00Z", ("v=1", 5, "2026-02-03")),
    ],
)
def test_other_labels_scale_or_time(store, file, flag, kept, changed):
    first = ["--label=v=1", "--scale=5"]
    fleet("add", store, file, *first)
    assert "not changed" not in fleet("add", store, file, *first).stderr
    said = fleet("add", store, file, flag).stderr
    assert f"not changed: {file} is in the store with {kept}; `fleet relabel`" in said
    assert facts(store) == [("v=1", 5, "2026-01-01")]
    assert rows("add", store, file, flag, "--replace") == [
        {"added": 0, "already_present": 0, "rejected": 0, "replaced": 1}
    ]
    assert facts(store) == [changed]
    assert sql(store, "SELECT count(*) FROM stored_profiles") == [(1,)]


@pytest.mark.parametrize(
    "first, kept", [([], "no duration"), (["--duration=5"], "the duration 5 s")]
)
def test_another_duration(store, file, first, kept):
    fleet("add", store, file, *first)
    assert "not changed" not in fleet("add", store, file, *first).stderr
    said = fleet("add", store, file, "--duration=7").stderr
    assert f"not changed: {file} is in the store with {kept};" in said


def test_a_replaced_profile_keeps_its_duration(store, file):
    for flags, seconds in (["--duration=2"], 2), ([], 2), (["--duration=7"], 7):
        fleet("add", store, file, "--replace", *flags)
        assert sql(store, "SELECT duration_ns FROM stored_profiles") == [(seconds * 10**9,)]


def test_without_a_filter_that_it_had(store, file):
    fleet("add", store, file, "--focus=^f$")
    said = fleet("add", store, file).stderr
    assert "no other filter" in said and "--replace" in said
    assert stored_stacks(store) == {"main;f": 3}
    fleet("add", store, file, "--replace")
    assert stored_stacks(store) == STACKS


def test_after_symbols_were_installed(store, tmp_path):
    recording = shutil.copy(DEMO, tmp_path)
    fleet("add", store, recording)
    said = fleet("add", store, recording, "--debug-dir", EXAMPLES).stderr
    assert "no symbols installed since" in said and "--replace" in said
    assert "escape_time" not in proflens("top", store).stdout
    fleet("add", store, recording, "--debug-dir", EXAMPLES, "--replace")
    assert stored_stacks(store) == stored_stacks(recording, "--debug-dir", EXAMPLES)
    assert "escape_time" in proflens("top", store).stdout


def test_replacing_never_loses_names(store, tmp_path):
    recording, symbols = shutil.copy(DEMO, tmp_path), ["--debug-dir", EXAMPLES]
    whole = stored_stacks(recording, *symbols)
    fleet("add", store, recording, *symbols, "--label=v=1")
    said = fleet("add", store, recording, "--label=v=2", "--replace", code=1).stderr
    assert "the store has names in demo that are not found now" in said
    assert stored_stacks(store, "--where=v=1") == whole
    for flags in ["--focus=blur"], ["--no-inline"], []:
        assert rows("add", store, recording, *symbols, "--replace", *flags)[0]["replaced"] == 1
    assert stored_stacks(store) == whole


def test_replacing_some_keeps_the_others_and_what_cannot_be_read(store, tmp_path):
    profiles = random_profiles(tmp_path, 8, days=2)
    files = list(profiles)
    fleet("add", store, *files[:7], "--label=v=1")
    files[3].unlink()
    [counts] = rows("add", store, *files[3:], files[4], "--label=v=2", "--replace", code=1)
    assert counts == {"added": 1, "already_present": 1, "rejected": 1, "replaced": 3}
    assert stored_stacks(store, "--where=v=1") == total(profiles[file] for file in files[:4])
    assert stored_stacks(store, "--where=v=2") == total(profiles[file] for file in files[4:])


def test_a_recording_and_its_bundles_count_once(store, tmp_path):
    recording = shutil.copy(DEMO, tmp_path)
    bare, whole = tmp_path / "bare.tar", tmp_path / "whole.tar.zst"
    proflens("pack", recording, "-o", bare)
    proflens("pack", recording, "--debug-dir", EXAMPLES, "-o", whole)
    assert rows("add", store, bare, whole, recording) == [
        {"added": 1, "already_present": 2, "rejected": 0}
    ]
    fleet("add", store, "-", "--replace", input=whole.read_bytes())
    assert stored_stacks(store) == stored_stacks(recording, "--debug-dir", EXAMPLES)


def test_a_recording_that_was_cut_short_does_not_count_beside_the_whole(store, tmp_path):
    half = tmp_path / "half.data"
    half.write_bytes(DEMO.read_bytes()[:50_000])
    result = fleet("add", store, half, DEMO, "--debug-dir", EXAMPLES, code=1)
    assert f"not added: {half}: it is cut short" in result.stderr
    assert stored_stacks(store) == stored_stacks(DEMO, "--debug-dir", EXAMPLES)

    proflens("convert", half, "--to=pprof", "-o", tmp_path / "half.pb.gz")
    assert rows("add", store, tmp_path / "half.pb.gz")[0]["added"] == 1


def test_a_rejected_file_is_named_before_the_command_ends(store, tmp_path):
    command = [PROFLENS, "fleet", "add", store, tmp_path / "absent", "-", "-j1"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["timeout", "60", *command], text=True, **pipes) as child:
        assert "not added" in child.stderr.readline()
        child.communicate("main;f 1\n")
    assert stored_stacks(store) == {"main;f": 1}
