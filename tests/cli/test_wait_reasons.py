"""Why threads waited, and which of the program's functions pays for it."""

import calendar
import os

import pytest
from support import PROGRAMS, kernel_forbids, proflens, record, run, tool
from support.binaries import annotated
from support.fleet import fleet, needs_fleet
from support.formats import pprof_file, saved
from support.tables import as_json, by
from support.waits import MS, Threads

REASONS = "lock sleep disk network poll child page_fault preempted unknown".split()
MUTEX = "___pthread_mutex_lock __GI___lll_lock_wait | do_futex futex_wait schedule"
CONDITION = "pthread_cond_wait@@GLIBC_2.3.2 | do_futex futex_wait schedule"
WAITS = [
    ("lock", MUTEX),
    ("lock", "syscall | __x64_sys_futex futex_wait_queue schedule"),
    ("sleep", "__nanosleep | do_nanosleep schedule"),
    ("disk", "read | ext4_file_read_iter filemap_read io_schedule schedule"),
    ("disk", "write | ext4_buffered_write_iter rwsem_down_write_slowpath schedule"),
    ("network", "read | pipe_read schedule"),
    ("network", "read | tcp_recvmsg sk_wait_data schedule_timeout schedule"),
    ("poll", "epoll_wait | ep_poll schedule_hrtimeout_range schedule"),
    ("poll", "__poll | do_sys_poll do_poll.constprop.0 schedule"),
    ("child", "wait4 | do_wait schedule"),
    ("child", "__pthread_clockjoin_ex | futex_wait schedule"),
    ("page_fault", "memcpy | exc_page_fault handle_mm_fault filemap_fault io_schedule schedule"),
    ("preempted", "| irqentry_exit_to_user_mode schedule"),
    ("unknown", "ioctl | some_driver_wait schedule"),
    # Without the kernel's frames, as for a user without privileges.
    ("sleep", "clock_nanosleep@GLIBC_2.2.5"),
    ("network", "__libc_recv"),
    ("disk", "fsync"),
    ("unknown", "read"),
]


def test_each_wait_has_its_reason_and_its_function(tmp_path):
    data, time = Threads(tmp_path), 10
    data.starts(time, 1, "app")
    for number, (_, stack) in enumerate(WAITS, 1):
        data.runs(time, time + 1, 1, "main work | memcpy")
        data.waits(
            time + 1, time := time + 1 + number, 1, f"main f{number} std::mutex::lock | {stack}"
        )
    data.waits(time, time + 7, 1, "main work | memcpy | schedule", preempted=True)
    data.exits(time + 7, 1)
    rows = by("name", as_json("top", "--wall", "--nodefraction=0", *data.arguments()))
    for number, (reason, _) in enumerate(WAITS, 1):
        row = rows[f"f{number}"]
        assert {each: row[each] for each in REASONS if row[each]} == {reason: number * MS}
    assert (rows["memcpy"]["running"], rows["work"]["preempted"]) == (len(WAITS) * MS, 7 * MS)
    assert all(
        row["flat"] == sum(row[each] for each in ["running", *REASONS]) for row in rows.values()
    )
    assert sum(row["flat"] for row in rows.values()) == rows["main"]["cum"] == (time + 7 - 10) * MS
    assert "schedule" not in rows


def test_core_is_a_standard_library_only_in_rust(tmp_path):
    data = Threads(tmp_path)
    data.starts(1, 1, "app")
    data.waits(1, 3, 1, "main _ZN4core4loadEv | fsync")
    data.waits(3, 8, 1, "main _ZN4core3fmt5write17h0123456789abcdefE | fsync")
    data.waits(8, 9, 1, "main _ZN4core17handle_connectionEv | fsync")
    data.exits(9, 1)
    rows = as_json("top", "--wall", *data.arguments())
    expected = {"core::load": 2 * MS, "main": 5 * MS, "core::handle_connection": MS}
    assert {row["name"]: row["flat"] for row in rows} == expected


def test_elapsed_time_is_dated_from_before_the_first_sample(tmp_path):
    data, noon = Threads(tmp_path), calendar.timegm((2026, 1, 2, 12, 0, 0))
    data.starts(1, 1, "app")
    data.waits(60_000, 60_001, 1, "main | fsync")
    data.exits(60_001, 1)
    arguments = data.arguments()
    os.utime(arguments[0], (noon, noon))
    text = proflens("top", "--wall", *arguments, env={"TZ": "UTC"}).stdout
    assert "Time: 2026-01-02 11:59:00 UTC" in text


@pytest.fixture
def server(tmp_path):
    """Forty idle threads, and one that waits for a lock until a janitor lets go of it."""
    data = Threads(tmp_path)
    for tid in range(10, 50):
        data.starts(1, tid, "pool")
        data.waits(1, 1001, tid, f"main take_task | {CONDITION}")
        data.exits(1001, tid)
    data.starts(1, 2, "worker")
    data.starts(1, 3, "janitor")
    data.runs(1, 31, 3, "main sweep")
    data.waits(1, 31, 2, f"main log_line | {MUTEX}")
    data.wakes(31, 3, "main sweep | pthread_mutex_unlock | futex_wake try_to_wake_up", woken=2)
    data.waits(31, 41, 2, "main back_off | nanosleep | do_nanosleep schedule")
    data.wakes(41, 3, "main sweep | | hrtimer_wakeup", woken=2, in_interrupt=True)
    data.exits(31, 3)
    data.exits(41, 2)
    return data.arguments()


def test_an_idle_pool_does_not_drown_the_rest(server):
    rows = as_json("top", "--wall", *server)
    assert [(row["name"], row["flat"], row["idle"]) for row in rows[:4]] == [
        ("log_line", 30 * MS, 0),
        ("sweep", 30 * MS, 0),
        ("back_off", 10 * MS, 0),
        ("take_task", 40_000 * MS, 40_000 * MS),
    ]
    text = proflens("top", "--wall", *server).stdout
    assert "40 threads of pools were idle" in text and "take_task (idle)\n" in text


@needs_fleet
def test_a_store_keeps_waits_apart_from_cpu_time(server, tmp_path):
    store, cpu = tmp_path / "store", saved(tmp_path, pprof_file({"f": [7]}))
    of_file = as_json("top", *server, "--wall")
    fleet("add", store, *server, "--wall", "--recorded=2026-01-01")
    assert as_json("top", store) == of_file
    assert "threads of pools were idle" in proflens("top", store).stdout
    fleet("add", store, cpu, "--recorded=2026-01-01")
    fleet("compact", store)
    assert as_json("top", store) == as_json("top", cpu)
    assert "count wall-clock (choose with --event)" in proflens("top", store).stderr
    assert as_json("top", store, "--event=wall-clock") == of_file


def test_many_threads_at_one_mutex_are_not_idle(tmp_path):
    data = Threads(tmp_path)
    for tid in range(10, 20):
        data.waits(1, 1001, tid, f"main contended | {MUTEX}")
    assert as_json("top", "--wall", *data.arguments())[0]["idle"] == 0


def test_what_ended_a_wait(server):
    rows = by("name", as_json("top", "--wall", *server))
    assert (rows["log_line"]["woken_by"], rows["log_line"]["woken_in"]) == ("janitor", "sweep")
    assert (rows["back_off"]["woken_by"], rows["back_off"]["woken_in"]) == ("[interrupt]", None)
    assert (
        "30ms  log_line (lock), woken by janitor in sweep"
        in proflens("top", "--wall", *server).stdout
    )


def test_graphs_keep_all_frames_and_filters_see_them(server):
    folded = proflens("convert", "--wall", "--to=folded", *server).stdout
    assert f"main;back_off;nanosleep;do_nanosleep;schedule {10 * MS}\n" in folded
    for flags in ["--focus", "do_nanosleep"], ["--tagfocus", "wait=sleep"], ["-S", "back_off"]:
        rows = as_json("top", "--wall", "--nodefraction=0", *server, *flags)
        assert {row["name"]: row["flat"] for row in rows} == {"back_off": 10 * MS, "main": 0}


@pytest.fixture(scope="module")
def stalls(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stalls")
    run(
        tool("g++"),
        "-O2",
        "-g",
        "-pthread",
        PROGRAMS / "stalling_server.cpp",
        "-o",
        folder / "server",
    )
    flags = ["-e", "context-switches/period=1/", "--call-graph", "dwarf,4096", "--switch-events"]
    recording = record(folder / "perf.data", [folder / "server"], flags, "cpu-clock/freq=999/")
    if "context-switches" not in proflens("script", "-G", recording).stdout:
        kernel_forbids("sampling context switches")
    return recording


@pytest.mark.statistical
def test_a_real_server_that_stalls(stalls):
    rows = by("name", as_json("top", "--wall", stalls))
    longest = {
        name: max(REASONS[:-2], key=rows[name].get)
        for name in ("write_log", "back_off", "take_task")
    }
    assert longest == {"write_log": "lock", "back_off": "sleep", "take_task": "lock"}
    assert rows["take_task"]["idle"] > 0.9 * rows["take_task"]["flat"]

    (function,) = annotated("--wall", "write_log", stalls)
    hottest = max(function["instructions"], key=lambda each: each["weight"])
    assert hottest["text"].startswith("call") and hottest["target_name"].startswith(
        "pthread_mutex_lock"
    )

    episodes = [each for each in as_json("timeline", stalls) if each["function"] == "rebuild_index"]
    assert len(episodes) == 4
    assert episodes[0]["period"] == pytest.approx(750 * MS, rel=0.1)
    assert {each["stalled_function"] for each in episodes} == {"write_log"}
