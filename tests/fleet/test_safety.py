"""Killed, starved and racing writers lose nothing and double nothing."""

import json
import random
import shutil
import subprocess
import time

import pytest
from support import PROFLENS, run
from support.fleet import (
    batches,
    fleet,
    needs_fleet,
    random_profiles,
    rows,
    sql,
    stored_stacks,
    total,
)

pytestmark = needs_fleet


def start(*arguments):
    command = [PROFLENS, "fleet", *arguments, "--format", "json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def whole_profiles(store, profiles):
    """The files that the store shows, having checked that it holds all of each, once."""
    stacks = stored_stacks(store)
    shown = [f for f, weights in profiles.items() if next(iter(weights)) in stacks]
    assert stacks == total(profiles[file] for file in shown)
    return set(shown)


def killed_copies(store, command, *arguments):
    """Runs the command on copies of the store, and kills it at moments spread over its work."""
    rounds, chance = 4, random.Random(1)
    began = time.monotonic()
    fleet(command, shutil.copytree(store, store.with_name("timed")), *arguments)
    duration = time.monotonic() - began
    for number in range(rounds):
        copy = shutil.copytree(store, store.with_name(f"copy{number}"))
        with start(command, copy, *arguments) as child:
            time.sleep(duration * (0.2 + 0.8 * (number + chance.random()) / rounds))
            child.kill()
        yield copy


@pytest.fixture
def filled(tmp_path):
    profiles = random_profiles(tmp_path, 12, days=4)
    files = list(profiles)
    fleet("add", tmp_path / "store", *files[:6])
    fleet("add", tmp_path / "store", *files[6:])
    return tmp_path / "store", profiles


def test_killing_add(tmp_path, filled):
    store, old = filled
    new = random_profiles(tmp_path, 24, seed=2, days=6)
    for copy in killed_copies(store, "add", *new):
        shown = whole_profiles(copy, old | new)
        assert shown >= set(old)
        assert rows("add", copy, *new)[0]["added"] == len(old | new) - len(shown)
        assert whole_profiles(copy, old | new) == set(old | new)
        assert not [path for path in (copy / "_work").iterdir() if path.is_dir()]


def test_killing_compact(filled):
    store, profiles = filled
    for copy in killed_copies(store, "compact"):
        assert whole_profiles(copy, profiles) == set(profiles)
        assert rows("compact", copy)[0]["batches_after"] == 4


def test_killing_remove(filled):
    store, profiles = filled
    doomed = {row["id"]: row["source"] for row in rows("list", store)[::2]}
    kept = {file for file in profiles if str(file) not in doomed.values()}
    for copy in killed_copies(store, "remove", *doomed):
        assert whole_profiles(copy, profiles) >= kept


def test_a_full_disk(tmp_path, filled):
    store, old = filled
    new = random_profiles(tmp_path, 2, seed=2, days=1, stacks=3000)
    before = batches(store)
    for limit, command in ((3000, ["add", store, *new]), (100, ["compact", store])):
        result = run("prlimit", f"--fsize={limit}", PROFLENS, "fleet", *command, code=1)
        assert str(store) in result.stderr and "File too large" in result.stderr
        assert batches(store) == before
        assert not [path for path in (store / "_work").iterdir() if path.is_dir()]
    assert whole_profiles(store, old | new) == set(old)
    fleet("add", store, *new)
    assert whole_profiles(store, old | new) == set(old | new)


def test_four_writers_with_the_same_files(tmp_path):
    store, profiles = tmp_path / "store", random_profiles(tmp_path, 40)
    files = list(profiles)
    writers = [start("add", store, *files[n * 5 : 25 + n * 5], f"--label=w={n}") for n in range(4)]
    for writer in writers:
        output, errors = writer.communicate()
        assert writer.returncode == 0, errors
        assert sum(json.loads(output)[0].values()) == 25
    weight = sum(total(profiles.values()).values())
    listed = rows("list", store)
    for _ in range(2):
        assert whole_profiles(store, profiles) == set(files)
        assert sql(store, "SELECT count(DISTINCT id), sum(weight) FROM samples") == [(40, weight)]
        assert rows("list", store) == listed
        fleet("compact", store)


def test_readers_and_writers_during_rewrites(tmp_path, filled):
    store, old = filled
    new = random_profiles(tmp_path, 8, seed=2)
    gone = rows("list", store)[0]
    kept = {file for file in old if str(file) != gone["source"]}
    children = [start("compact", store), start("remove", store, gone["id"])]
    children += [start("add", store, *new), start("compact", store)]
    while any(child.poll() is None for child in children):
        assert whole_profiles(store, old | new) >= kept
    for child in children:
        assert child.communicate()[1] == "" and child.returncode == 0
    assert whole_profiles(store, old | new) == kept | set(new)
