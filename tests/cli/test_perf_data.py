"""Reading perf.data: files written from the kernel's layouts, whose weights are known."""

import calendar
import collections
import json
import os
import random
import re

import pytest

from support import corpus, kernel_forbids, perf, proflens, record, tool
from support.perf_data import (
    BRANCH_COUNTERS,
    DEFER_CHAIN,
    DEFERRED_MARKER,
    FIELDS,
    HARDWARE_INDEX,
    INHERIT,
    KERNEL,
    KERNEL_MARKER,
    SAMPLE_ID_ALL,
    USER_MARKER,
    Event,
    PerfData,
    padded,
)


def weights(source, keys="comm,dso", *flags):
    """The self period of each row. `source` is a path, or bytes for standard input."""
    piped = {"input": source} if isinstance(source, bytes) else {}
    words = ["--format", "json", "--no-children", "--sort", keys, *flags]
    rows = json.loads(proflens("report", "-" if piped else source, *words, **piped).stdout)
    return {tuple(row[key] for key in keys.split(",")): row["period"] for row in rows}


def two_libraries(data, samples=300):
    """Fills `data`, and returns what it should add up to."""
    rng, expected = random.Random(1), collections.Counter()
    data.comm(1, 5, 5, "app")
    data.mmap(2, 5, 0x1000, 0x1000, "/none/a.so")
    data.mmap(3, 5, 0x2000, 0x1000, "/none/b.so")
    for number in range(samples):
        ip, period = rng.randrange(0x1000, 0x3000), rng.randrange(1, 1000)
        callers = [rng.randrange(0x1000, 0x1004) for _ in range(rng.randrange(4))]
        data.sample(10 + number, 5, ip, [USER_MARKER, ip, *callers], period)
        expected["app", "a.so" if ip < 0x2000 else "b.so"] += period
    return expected


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("compression", [None, 81, 83])
@pytest.mark.parametrize("mode", ["file", "pipe"])
def test_every_container(order, compression, mode, tmp_path):
    data = PerfData(order=order)
    expected = two_libraries(data)
    if compression:
        data.records = data.compressed(compression)
    content = data.file_bytes() if mode == "file" else data.pipe_bytes()
    (tmp_path / "perf.data").write_bytes(content)
    assert weights(tmp_path / "perf.data") == expected
    assert weights(content) == expected


def test_big_endian_files_read_as_in_perf(tmp_path):
    data = PerfData([Event("my-event")], order=">")
    two_libraries(data)
    for word in "QI":
        (tmp_path / "be.data").write_bytes(data.file_bytes(bitmap_word=word))
        flags = ["report", "-i", tmp_path / "be.data", "--stdio", "--no-children", "-g", "none"]
        ours, theirs = (run(*flags, "-s", "comm,dso").stdout for run in (proflens, perf))
        assert "my-event" in ours
        assert ours.split("(Tip")[0] == theirs.split("(Tip")[0]


@pytest.mark.parametrize("size", [80, 96, 128, 136, 160])
def test_attribute_sizes(size):
    data = PerfData([Event(size=size)])
    expected = two_libraries(data, 20)
    assert weights(data.file_bytes()) == weights(data.pipe_bytes()) == expected


@pytest.mark.parametrize("branch_type", [0, HARDWARE_INDEX | BRANCH_COUNTERS])
def test_every_sample_field_is_stepped_over(branch_type):
    """The cgroup is near the end, so it is only found if every field before it has its size."""
    fields = " ".join(name for name in FIELDS if name not in ("READ", "WEIGHT_STRUCT"))
    data = PerfData([Event(fields=fields, branch_type=branch_type)])
    data.add_timed(19, data.words(77) + padded("/web"), 1)
    data.sample(2, 5, 0x1000, period=9, CGROUP=data.words(77))
    assert weights(data.file_bytes(), "cgroup") == {("/web",): 9}


def test_counters_read_by_a_leader_weigh_their_gain():
    group_with_ids, fields = 8 | 4, "IP TID TIME READ IDENTIFIER"
    flags = (SAMPLE_ID_ALL, INHERIT)
    data = PerfData([Event(name, fields, flags, group_with_ids) for name in ("lead", "other")])
    for time, (tid, lead, other) in enumerate([(5, 10, 7), (6, 100, 0), (5, 30, 7), (6, 101, 4)]):
        data.sample(time + 1, 5, 1, tid=tid, READ=data.words(2, lead, 100, other, 101))
    rows = json.loads(proflens("report", "-", "--format", "json", input=data.file_bytes()).stdout)
    assert {(r["event"], r["comm"]): (r["samples"], r["period"]) for r in rows} == {
        ("lead", ":5"): (2, 30),
        ("lead", ":6"): (2, 101),
        ("other", ":5"): (1, 7),
        ("other", ":6"): (1, 4),
    }


def test_deferred_user_chains_join_their_samples():
    data = PerfData([Event(flags=(SAMPLE_ID_ALL, DEFER_CHAIN))])
    # Another CPU's buffer may bring the user part first.
    data.add_timed(22, data.words(42, 2, 0x1100, 0x1200), 9, 5, 5)
    for time, cookie, period in [(5, 42, 1), (6, 42, 2), (20, 43, 4)]:
        chain = [KERNEL_MARKER, 0xF000, DEFERRED_MARKER, cookie]
        data.sample(time, 5, 0xF000, chain, period, mode=KERNEL)
    flags = ["--no-children", "-q", "-g", "folded,0,period"]
    lines = proflens("report", "-", *flags, input=data.file_bytes()).stdout.decode().split("\n")
    assert lines[1:3] == ["4 0xf000", "3 0xf000;0x1100;0x1200"]


def test_changes_apply_in_time_whatever_the_file_order():
    data = PerfData()
    data.comm(1, 5, 5, "shell")
    data.mmap(2, 5, 0x1000, 0x3000, "/none/old.so")
    data.round()
    for time, pid, ip, period in [
        (9, 5, 0x2000, 1),  # before the overlap
        (11, 5, 0x2000, 2),
        (11, 5, 0x3800, 4),  # above the hole
        (12, 6, 0x2000, 8),  # the child keeps what it inherited
        (21, 6, 0x2000, 16),  # renamed by exec
        (31, 6, 0x2000, 32),  # the pid is used again
    ]:
        data.sample(time, pid, ip, period=period)
    data.round()
    data.fork(30, 6, 6, parent=5)
    data.comm(20, 6, 6, "tool")
    data.mmap(10, 5, 0x2000, 0x1000, "/none/new.so")
    data.fork(8, 6, 6, parent=5)
    data.round()
    assert weights(data.file_bytes(), "comm,dso,symbol") == {
        ("shell", "old.so", "0x0000000000001000"): 1 + 8,
        ("shell", "new.so", "0000000000000000"): 2 + 32,
        ("shell", "old.so", "0x0000000000002800"): 4,
        ("tool", "old.so", "0x0000000000001000"): 16,
    }


def test_kernel_modules_and_bpf_programs(tmp_path):
    (tmp_path / "kallsyms").write_text(
        "ffffffff81000000 T _text\nffffffffa0000000 t hda_probe\t[snd_hda]\n"
    )
    data, module, program = PerfData(), 0xFFFFFFFFA0000000, 0xFFFFFFFFC0000000
    data.mmap(0, -1, module, 0x1000, "/lib/modules/x/snd-hda.ko.xz", mode=KERNEL)
    for time, flags in [(1, 0), (3, 1)]:
        body = data.pack("QIHH", program, 64, 1, flags) + padded("bpf_prog_1_filter")
        data.add_timed(17, body, time)
    for time, ip, period in [(2, module + 8, 1), (2, program + 8, 2), (4, program + 8, 4)]:
        data.sample(time, 5, ip, period=period, mode=KERNEL)
    assert weights(data.file_bytes(), "dso,symbol", "--kallsyms", tmp_path / "kallsyms") == {
        ("[snd_hda]", "hda_probe"): 1,
        ("bpf_prog_1_filter", "bpf_prog_1_filter"): 2,
        ("[unknown]", f"{program + 8:#x}"): 4,
    }


def test_unknown_and_lost_records_are_warned_of():
    data = PerfData()
    data.add(40000, b"x" * 24)
    expected = two_libraries(data, 10)
    data.add_timed(2, data.words(100, 17), 50)
    data.add_timed(13, data.words(3), 51)
    result = proflens("report", "-", input=data.file_bytes())
    assert weights(data.file_bytes()) == expected
    assert b"# Total Lost Samples: 3\n" in result.stdout
    assert b"1 records of unknown types, such as 40000" in result.stderr
    assert b"17 records were lost" in result.stderr


def sample_count(result):
    return sum(row["samples"] for row in json.loads(result.stdout))


@pytest.mark.parametrize("mode", ["file", "killed", "pipe"])
def test_a_cut_file_yields_every_whole_sample(mode):
    data = PerfData()
    two_libraries(data, 12)
    content = data.pipe_bytes() if mode == "pipe" else data.file_bytes()
    if mode == "killed":
        content = content[:48] + bytes(8) + content[56:]
    ends = [content.index(record) + len(record) for record in data.records[3:]]
    for cut in [ends[0] + 1, ends[3] + 9, ends[7] - 1, ends[-1] - 1]:
        result = proflens("report", "-", "--format", "json", input=content[:cut])
        assert sample_count(result) == sum(end <= cut for end in ends)
        assert b"cut short" in result.stderr


def test_a_file_cut_in_its_features_is_whole_but_warned_of():
    data = PerfData()
    two_libraries(data, 12)
    result = proflens("report", "-", "--format", "json", input=data.file_bytes()[:-20])
    assert sample_count(result) == 12
    assert b"after its samples" in result.stderr


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda record: record[:6] + b"\4\0" + record[8:], "shorter than its header"),
        (lambda record: record[:6] + b"\xf8\xff" + record[8:], "runs past the end"),
        (lambda record: record[:6] + b"\x10\0" + record[8:16], "shorter than its fields"),
        (lambda record: record[:56] + b"\xff" * 8 + record[64:], "a field needs"),
        (lambda record: record[:48] + b"\xff" * 8 + record[56:], "period"),
        (lambda record: b"\x51\0\0\0" + record[4:], "zstd"),
    ],
)
def test_a_malformed_record_is_an_error_with_its_offset(damage, cause, tmp_path):
    data = PerfData()
    two_libraries(data, 12)
    start = data.file_bytes().index(data.records[8])
    data.records[8] = damage(data.records[8])
    result = proflens("report", data.write(tmp_path / "bad.data"), code=1)
    offset = int(re.search(r"bad.data: offset (\d+): .*" + cause, result.stderr)[1])
    assert start <= offset <= start + len(data.records[8])
    assert result.stdout == ""


def test_random_damage_never_crashes():
    original, rng = corpus("perf/lost-samples-4.4.data").read_bytes(), random.Random(3)
    for _ in range(25):
        damaged = bytearray(original[: rng.choice([len(original), rng.randrange(600)])])
        for _ in range(30 * bool(damaged)):
            damaged[rng.randrange(len(damaged))] = rng.choice([0, 255, rng.randrange(256)])
        result = proflens("report", "-", "--header", input=bytes(damaged), code=None)
        assert result.returncode == 0 or (result.returncode, result.stdout) == (1, b"")


@pytest.mark.parametrize("rounds", [True, False])
def test_threads_change_nothing_and_weight_is_conserved(rounds, tmp_path):
    data = PerfData()
    expected = two_libraries(data, 45_000)
    for at in range(45_000, 0, -500) if rounds else []:
        data.records.insert(at, data.encode(68))
    path = data.write(tmp_path / "perf.data")
    flags = ["report", path, "--percent-limit", "2"]
    assert len({proflens(*flags, "--jobs", jobs).stdout for jobs in (1, 2, 7)}) == 1
    assert weights(path, "comm,dso", "--jobs", "3") == expected


def test_more_waiting_samples_than_fit_in_memory(tmp_path):
    """Without rounds every sample waits for the end, where a map that they need may still come."""
    data = PerfData([Event(fields="IP TID TIME PERIOD RAW")])
    for number in range(1400):
        data.sample(10 + number, 5, 0x1000, period=number, RAW=data.pack("I", 60004) + bytes(60004))
    data.mmap(1, 5, 0x1000, 0x1000, "/none/late.so")
    expected = {(":5", "late.so"): sum(range(1400))}
    assert weights(data.write(tmp_path / "perf.data")) == weights(data.pipe_bytes()) == expected


def test_tracepoints(tmp_path):
    event = "sched:sched_process_exec"
    if event not in perf("list", "tracepoint", code=None).stdout:
        kernel_forbids("tracepoints")
    path = record(tmp_path / "perf.data", [tool("env"), "true"], event=event)
    rows = json.loads(proflens("report", path, "--format", "json", "--sort", "comm").stdout)
    theirs = perf("script", "-i", path, "-F", "comm", "-G").stdout.split()
    assert (
        {(row["event"], row["comm"]) for row in rows} == {(event, comm) for comm in theirs} != set()
    )


def test_percentages_of_a_time_span_that_runs_backwards_are_refused(tmp_path):
    data = PerfData()
    data.sample(5, 1, 0x1000)
    features = data.features() | {21: data.words(6, 5)}  # the first and last sample's time
    data.features = lambda: features
    path = data.write(tmp_path / "perf.data")
    assert "percentages" in proflens("top", path, "--time=0%-100%", code=1).stderr


@pytest.mark.parametrize("flags", [["--no-children", "-g", "none"], ["--children"]])
@pytest.mark.parametrize("is_compressed", [False, True])
def test_a_directory_of_threads_needs_no_scratch_file(tmp_path, flags, is_compressed):
    """The changes are in the last file, and more samples come before it than could be held."""
    header, samples, changes = PerfData(), PerfData(), PerfData()
    features = header.features() | {24: header.words(1)}  # the directory's version
    header.features = lambda: features
    header.comm(0, 1, 1, "app")
    for time in 2, 2, 2, 4:
        samples.sample(time, 1, 0x1100)
    changes.mmap(1, 1, 0x1000, 0x1000, "/missing/early")
    changes.mmap(3, 1, 0x1000, 0x1000, "/missing/late")
    folder = tmp_path / "perf.data"
    folder.mkdir()
    header.write(folder / "data")
    samples.records *= 100_000
    for number, part in enumerate([samples, samples, changes]):
        records = part.compressed(81) if is_compressed else part.records
        (folder / f"data.{number}").write_bytes(b"".join(records))
    words = "report", folder, *flags, "--sort=dso", "--format=json"
    rows = json.loads(proflens(*words, env={"TMPDIR": str(tmp_path / "nowhere")}).stdout)
    assert {row["dso"]: row["samples"] for row in rows} == {"early": 600_000, "late": 200_000}


@pytest.mark.parametrize("notes_clock, start", [(False, "11:00:00"), (True, "09:00:05")])
def test_a_recording_is_dated_by_its_start(tmp_path, notes_clock, start):
    second, noon = 10**9, calendar.timegm((2026, 1, 2, 12, 0, 0))
    data = PerfData()
    if notes_clock:  # as by perf record -k: at nine, the samples' clock stood at 95 s
        data.more_features[29] = data.pack("IIQQ", 1, 1, (noon - 3 * 3600) * second, 95 * second)
    data.sample(100 * second, 1, 0x1000)
    data.sample(3700 * second, 1, 0x1000)
    os.utime(data.write(tmp_path / "hour.data"), (noon, noon))
    text = proflens("top", tmp_path / "hour.data", env={"TZ": "UTC"}).stdout
    assert f"Time: 2026-01-02 {start} UTC" in text
