"""What a large debug file said about addresses is kept, and changes no answer."""

import os
import random

import pytest
from support import proflens
from support.binaries import build_inlines, llvm_frames, our_frames, sampled_at, sampled_everywhere

LARGE = 64 << 20


@pytest.fixture
def program(tmp_path):
    return build_inlines(tmp_path / "build")


@pytest.fixture
def env(tmp_path):
    return {"XDG_CACHE_HOME": str(tmp_path / "cache")}


def kept_files(tmp_path):
    return list((tmp_path / "cache").glob("proflens/sources/*"))


def spoil_the_debug_data(program, name):
    """So that only the cache has the right name."""
    program.write_bytes(program.read_bytes().replace(name, name.upper()))


def test_a_second_view_needs_no_debug_data(program, tmp_path, env):
    recording, addresses = sampled_everywhere(tmp_path / "perf.data", program)
    expected = llvm_frames(program, addresses)
    os.truncate(program, LARGE)
    proflens("top", recording, env=env)
    assert len(kept_files(tmp_path)) == 1
    spoil_the_debug_data(program, b"main.cpp")
    assert our_frames(recording, env=env)[0] == expected


@pytest.mark.parametrize("view", [["top", "--files"], ["tree"], ["flame"], ["annotate"]], ids=str)
def test_a_small_file_is_not_kept_and_gives_the_same(program, tmp_path, env, view):
    recording, _ = sampled_everywhere(tmp_path / "perf.data", program)
    small = proflens(*view, recording, env=env).stdout
    assert not kept_files(tmp_path)
    os.truncate(program, LARGE)
    assert [proflens(*view, recording, env=env).stdout for _ in range(2)] == [small, small]


def test_other_addresses_are_added(program, tmp_path, env):
    recording, addresses = sampled_everywhere(tmp_path / "perf.data", program)
    expected = llvm_frames(program, addresses)
    os.truncate(program, LARGE)
    for part in addresses[::2], addresses[1::2]:
        proflens("top", sampled_at(tmp_path / "part.data", program, part), env=env)
    spoil_the_debug_data(program, b"main.cpp")
    assert our_frames(recording, env=env)[0] == expected


def test_a_damaged_cache_is_made_again(program, tmp_path, env):
    recording, _ = sampled_everywhere(tmp_path / "perf.data", program)
    os.truncate(program, LARGE)
    expected = our_frames(recording, env=env)
    (kept,) = kept_files(tmp_path)
    whole, rng = kept.read_bytes(), random.Random(1)
    for at in 0, 20, *rng.sample(range(len(whole)), 3):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]:
            kept.write_bytes(damaged)
            assert our_frames(recording, env=env) == expected
            assert len(kept.read_bytes()) == len(whole)


def test_what_had_a_warning_is_not_kept(tmp_path, env):
    program = build_inlines(tmp_path / "build", "-gsplit-dwarf")
    recording, _ = sampled_everywhere(tmp_path / "perf.data", program)
    os.truncate(program, LARGE)
    (tmp_path / "build/main.dwo").unlink()
    for _ in range(2):
        assert "split debug files" in proflens("top", recording, env=env).stderr
    assert not kept_files(tmp_path)
