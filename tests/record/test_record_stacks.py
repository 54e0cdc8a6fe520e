"""What is sampled, and how whole its stacks are."""

import os
import re
from pathlib import Path

import pytest
from support.recorder import build_recorded, share, wait_until

pytestmark = pytest.mark.statistical


def test_the_default_has_whole_stacks_through_a_library_without_frame_pointers(anyone, recorded):
    result = anyone.record("--", recorded, "library", 400)
    count = len(anyone.sample_times())
    assert 360 <= count <= 440  # 999 Hz
    closing = rf"proflens: {count} samples.* in perf.data, \d+ kB. Next: proflens top"
    assert re.fullmatch(closing, result.stderr.splitlines()[-1])
    stacks = anyone.stacks()
    assert share(stacks, "_start", "main", "compare", "heavy") == share(stacks, "heavy") > 0.8
    top = anyone.proflens("top")
    assert "Type: cpu-clock" in top.stdout and top.stderr == ""
    assert anyone.file.stat().st_size < count * 8400 / 100  # perf's copy has 8192 bytes


def test_shares_follow_the_work(me, recorded):
    me.record(recorded, "shares", 1000)
    stacks = me.stacks()
    assert share(stacks, "heavy") == pytest.approx(0.75, abs=0.08)
    assert share(stacks, "light") == pytest.approx(0.25, abs=0.08)


def test_views_show_inlined_frames_as_for_any_unwound_stack(me, recorded):
    me.record(recorded, "shares", 100)
    assert "inlined_loop (inlined)" in me.proflens("report").stdout
    assert re.search(r"inlined_loop\S* \(inlined\)", me.proflens("script").stdout)
    assert "inlined_loop" not in me.proflens("report", "--no-inline").stdout


def test_threads_and_children_are_followed(anyone, recorded):
    anyone.record("sh", "-c", f"{recorded} family 300; true")
    stacks = anyone.stacks()
    assert share(stacks, "in_thread", "repeat") == pytest.approx(1 / 3, abs=0.08)
    assert share(stacks, "main", "family", "compare") == pytest.approx(1 / 3, abs=0.08)
    assert share(anyone.stacks("--comms", "helper"), "in_thread") > 0.98


def started_family(user, recorded):
    return user.started(recorded, "family", 20000)


def members_of(process):
    """Its second thread and its child, once it has both."""
    pid = int(process.stdout.readline())
    children = Path(f"/proc/{pid}/task/{pid}/children")
    wait_until(children.read_text)
    return max(map(int, os.listdir(f"/proc/{pid}/task")), key=lambda tid: tid != pid), int(
        children.read_text()
    )


def tids_in(user):
    return set(map(int, user.proflens("script", "-F", "tid", "-G").stdout.split()))


def test_attaching_takes_in_threads_and_children_that_are_there(anyone, recorded):
    with started_family(anyone, recorded) as process:
        thread, child = members_of(process)
        anyone.record("-p", process.pid, "-d", 0.5)
        assert process.poll() is None
    assert tids_in(anyone) == {process.pid, thread, child}
    times = anyone.sample_times()
    assert 0.3 < max(times) - min(times) < 0.8
    assert share(anyone.stacks("--comms", "helper"), "in_thread", "repeat") > 0.98


def test_one_thread_alone_and_a_command_that_only_sets_the_time(anyone, recorded):
    with started_family(anyone, recorded) as process:
        thread, _ = members_of(process)
        anyone.record("-t", thread, "--", "sleep", 0.3)
    assert tids_in(anyone) == {thread}


def test_attaching_follows_later_children_and_ends_with_the_process(anyone, recorded):
    with anyone.started("sh", "-c", f"read go; {recorded} shares 200; true") as shell:
        with anyone.started(anyone.program, "record", "-p", shell.pid) as recorder:
            wait_until(anyone.file.exists)
            shell.communicate("\n")
            assert recorder.wait(30) == 0
    assert share(anyone.stacks(), "main", "three_to_one") > 0.8


@pytest.mark.parametrize(
    "flags, period",
    [
        (["-F", 250], 4_000_000),
        (["-c", 500_000], 500_000),
        (["-e", "task-clock/freq=500/"], 2_000_000),
    ],
)
def test_rates(me, recorded, flags, period):
    me.record(*flags, recorded, "shares", 400)
    periods = me.proflens("script", "-F", "period", "-G").stdout.split()
    assert set(periods) == {str(period)}
    assert len(periods) == pytest.approx(400e6 / period, rel=0.15)


def test_several_events_and_their_modifiers(me, recorded):
    me.record("-e", "cpu-clock:u,faults/period=1/u", recorded, "shares", 100)
    events = set(me.proflens("script", "-F", "event", "-G").stdout.split())
    assert events == {"cpu-clock:u:", "page-faults:u:"}


def test_kernel_stacks_are_taken_where_allowed_and_else_it_says_so_once(anyone):
    result = anyone.record("dd", "if=/dev/zero", "of=/dev/null", "bs=64k", "count=100000")
    modules = anyone.proflens("report", "--sort", "dso", "-g", "none").stdout
    assert ("[kernel.kallsyms]" in modules) == anyone.sees_kernel
    assert result.stderr.count("time in the kernel is unseen") == (not anyone.sees_kernel)
    if anyone.sees_kernel:
        assert share(anyone.stacks(), "__libc_start_call_main", "vfs_read") > 0.5


def test_a_recursion_deeper_than_the_copy_is_completed(anyone, recorded):
    anyone.record(recorded, "stays", 1500)
    stacks = anyone.stacks()
    assert share(stacks, "_start", "main", *["recurse"] * 101, "lasting_leaf") > 0.95
    assert share(stacks, *["recurse"] * 102) == 0


def test_a_recursion_that_is_entered_again_and_again_is_completed(anyone, recorded):
    """Only between two readings that find it inside. How many do depends on the machine's load."""
    anyone.record(recorded, "deep", 1000)
    stacks = anyone.stacks()
    assert share(stacks, "_start", "main", "first_caller", *["recurse"] * 101, "first_leaf") > 0.05
    assert share(stacks, *["recurse"] * 102) == 0


def test_a_frame_with_untouched_pages_is_passed(anyone, recorded):
    anyone.record(recorded, "untouched", 1000)
    assert share(anyone.stacks(), "_start", "main", "untouched_frame", "heavy") > 0.85


def assert_no_false_callers(stacks):
    assert share(stacks, "first_caller", "second_leaf") == 0
    assert share(stacks, "second_caller", "first_leaf") == 0


def test_deep_stacks_follow_a_change_of_callers(me, recorded):
    me.record(recorded, "phases", 700)
    stacks = me.stacks()
    assert_no_false_callers(stacks)
    assert share(stacks, "first_caller") > 0.02 and share(stacks, "second_caller") > 0.02


def test_a_caller_that_looks_like_a_returned_frame_is_not_replaced(me, recorded):
    me.record(recorded, "detours", 1000)
    stacks = me.stacks()
    assert_no_false_callers(stacks)
    assert share(stacks, "second_leaf") > 0.05


def test_frames_that_have_returned_give_no_callers(me, recorded):
    me.record(recorded, "bursts", 1000)
    stacks = me.stacks()
    assert share(stacks, "first_leaf") > 0 and share(stacks, "stay_shallow", "recurse") == 0


def test_callers_that_cannot_be_known_stay_cut_and_are_counted(me, recorded):
    result = me.record(recorded, "restless", 600)
    stacks = me.stacks("--sample-index", "samples")
    assert_no_false_callers(stacks)
    cut = int(re.search(r"\((\d+) with a cut stack\)", result.stderr)[1])
    assert cut == pytest.approx(stacks.total() * (1 - share(stacks, "_start")), abs=3)
    assert cut > 500
    for warnings in result.stderr, me.proflens("report", "-g", "none").stderr:
        assert f"({cut} of " in warnings and "deeper than the copy" in warnings


def test_frame_pointers_complete_what_is_otherwise_unknown(me):
    me.record(build_recorded(me.folder, "-fno-omit-frame-pointer"), "restless", 600)
    stacks = me.stacks()
    assert_no_false_callers(stacks)
    whole = share(stacks, "main", "either_caller", *["recurse"] * 101, "first_leaf")
    assert whole == share(stacks, "first_leaf") > 0.2
