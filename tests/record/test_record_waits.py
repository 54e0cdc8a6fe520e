"""--wall, with the kernel's samples at each switch and, for `nobody`, without."""

import pytest
from support import PROGRAMS, run, tool
from support.recorder import build_recorded, share

pytestmark = pytest.mark.statistical
TOO_SHORT = "[wait too short to catch]"


def weight_of(stacks, *names):
    return share(stacks, *names) * stacks.total()


@pytest.mark.parametrize("flags", [[], ["-O0"], ["-fno-omit-frame-pointer"]])
def test_a_sleep_has_its_time_and_its_callers(anyone, flags):
    result = anyone.record("--wall", build_recorded(anyone.folder, *flags), "nap", 300)
    assert result.stderr.endswith("Next: proflens top --wall --cum\n")
    slept = weight_of(anyone.stacks("--wall"), "_start", "main", "nap", "usleep")
    assert 295e6 < slept < 400e6


def test_a_locks_callers_and_a_short_sleep_show(anyone):
    program = anyone.folder / "contended"
    run(tool("g++"), "-O2", "-pthread", PROGRAMS / "contended_lock.cpp", "-o", program)
    anyone.record("--wall", program)
    stacks = anyone.stacks("--wall")
    assert stacks.total() == pytest.approx(5e9, rel=0.15)  # five threads, for a second
    waits_for_lock = sum(
        weight
        for stack, weight in stacks.items()
        if "update_totals" in stack and any("lock_wait" in name for name in stack)
    )
    assert waits_for_lock > 0.05e9
    assert weight_of(stacks, "serve", "back_off") > 0.1e9
    assert weight_of(stacks, "main", "std::thread::join") > 0.9e9
    assert (share(stacks, TOO_SHORT) > 0) == (not anyone.sees_kernel)
    assert all(len(stack) <= 2 for stack in stacks if TOO_SHORT in stack)  # no callers are guessed
    assert anyone.proflens("top", "--wall").stderr == ""


def test_a_thread_that_sleeps_through_the_whole_recording(anyone, recorded):
    with anyone.started(recorded, "nap", 100000) as process:
        process.stdout.readline()
        anyone.record("--wall", "-p", process.pid, "-d", 0.4)
    assert 350e6 < weight_of(anyone.stacks("--wall"), "main", "nap", "usleep") < 600e6


def test_the_file_serves_for_cpu_time_too(anyone, recorded):
    anyone.record("--wall", recorded, "shares", 200)
    assert share(anyone.stacks(), "main", "three_to_one") > 0.8
