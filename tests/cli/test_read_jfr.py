"""JFR files against `jfr print`, and made-up chunks against arithmetic."""

import gzip
import json
import re
from collections import Counter
from datetime import datetime
from decimal import Decimal

import pytest
from support import PROGRAMS, TOOLS, corpus, proflens, run, tool
from support.formats import facts, folded, refusal, saved, timed_samples, top_rows
from support.jfr import START, Chunk, example

JDKS = {"17": "", "25": f"{TOOLS}/jdk25/bin/"}
# The event, and the field that weighs it.
KINDS = {
    "jdk.ExecutionSample": ("cpu", None),
    "jdk.CPUTimeSample": ("cpu-time", "samplingPeriod"),
    "jdk.ObjectAllocationSample": ("alloc", "weight"),
    "jdk.JavaMonitorEnter": ("lock", "duration"),
    "jdk.ThreadPark": ("park", "duration"),
    "profiler.Malloc": ("malloc", "size"),
    "profiler.WallClockSample": ("wall", "samples"),
}


def printed_events(path, types, jdk=""):
    flags = "--json", "--stack-depth", 2048, "--events", ",".join(types)
    text = run(tool(jdk + "jfr"), "print", *flags, path, timeout=300).stdout
    return json.loads(text)["recording"]["events"]


def name_of(frame):
    method = frame["method"]
    if method["descriptor"].endswith(")L;"):
        return method["name"]
    holder = re.sub(r"(\$\$Lambda).*|[./+]\d.*", r"\1", method["type"]["name"]).replace("/", ".")
    return f"{holder}.{method['name']}".lstrip(".")


def stack_of(values):
    trace = values["stackTrace"] or {"frames": [], "truncated": False}
    names = [name_of(frame) for frame in trace["frames"]] + ["[truncated]"] * trace["truncated"]
    return ";".join(name.replace(";", ":") for name in reversed(names)) or "[unknown]"


def amount(value):
    if isinstance(value, int):
        return value
    minutes, seconds = re.fullmatch(r"PT(?:(\d+)M)?(?:([\d.]+)S)?", value).groups("0")
    return int((60 * int(minutes) + Decimal(seconds)) * 10**9)


def check_stacks(path, events):
    for kind in {event["type"] for event in events}:
        name, field = KINDS[kind]
        expected = Counter()
        chosen = [event["values"] for event in events if event["type"] == kind]
        for values in chosen:
            expected[stack_of(values)] += amount(values[field]) if field else 1
        flags = ["--sample-index", "samples"] if field in (None, "samples") else []
        # jfr turns ticks into time with floating point.
        slack = len(chosen) if field in ("duration", "samplingPeriod") else 0
        assert folded(path, "--event", name, *flags) == pytest.approx(+expected, abs=slack), kind


@pytest.fixture(scope="module", params=JDKS)
def recorded(request, tmp_path_factory):
    folder, jdk = tmp_path_factory.mktemp("jvm"), JDKS[request.param]
    run(tool(jdk + "javac"), "-d", folder, PROGRAMS / "Busy.java", timeout=300)
    settings = "settings=profile" + (",jdk.CPUTimeSample#enabled=true" if jdk else "")
    flags = "-XX:+UseSerialGC", "-Xmx64m", f"-XX:StartFlightRecording:filename=a.jfr,{settings}"
    run(tool(jdk + "java"), *flags, "Busy", cwd=folder, timeout=300)
    return folder / "a.jfr", printed_events(folder / "a.jfr", KINDS, jdk)


def test_every_stack_of_a_running_jvm(recorded):
    path, events = recorded
    assert path.read_bytes().count(b"FLR\0\0\2") > 1
    assert len({event["type"] for event in events}) >= 4
    check_stacks(path, events)


def test_threads_times_and_lines(recorded):
    path, events = recorded
    samples = [event["values"] for event in events if event["type"] == "jdk.ExecutionSample"]
    unknown = {"javaName": ""}  # a JVM now and then loses a sample's thread
    expected = sorted(
        (
            datetime.fromisoformat(x["startTime"]).timestamp(),
            (x["sampledThread"] or unknown)["javaName"],
        )
        for x in samples
    )
    found = timed_samples(path, "--event", "cpu")
    assert sorted(thread for thread, _ in found) == sorted(thread for _, thread in expected)
    assert [float(time) for _, time in found] == pytest.approx([x for x, _ in expected], abs=1e-5)
    leaves = [x["stackTrace"]["frames"][0] for x in samples if x["stackTrace"]]
    lines = Counter(x["lineNumber"] for x in leaves if name_of(x) == "Busy.compute")
    rows = top_rows(path, "--event", "cpu", "--lines")
    assert lines and all(rows[f"Busy.compute Busy.java:{n}"][0] == lines[n] for n in lines)


def test_parks_and_monitors_are_waits(recorded):
    path, events = recorded
    for kind, function in ("jdk.JavaMonitorEnter", "Busy.enter"), ("jdk.ThreadPark", "Busy.nap"):
        waits = [x["values"] for x in events if x["type"] == kind]
        waited = sum(amount(x["duration"]) for x in waits if function in stack_of(x))
        rows = top_rows(path, "--wall", "--tagfocus", "wait=lock")
        assert waited > 0 and rows[function][0] == pytest.approx(waited, abs=10)
    assert (
        "Busy.enter (lock), woken by main" in proflens("top", "--wall", "-c", "waiter", path).stdout
    )
    assert "waiter" in proflens("timeline", "--wall", path).stdout


@pytest.mark.parametrize(
    "name, types",
    [
        ("jdk11", ["jdk.ExecutionSample", "jdk.ThreadPark"]),
        ("jdk17-wide-keys", ["jdk.ExecutionSample"]),
        ("async-cpu-alloc-lock", ["jdk.ExecutionSample", "jdk.JavaMonitorEnter"]),
        ("async-wall", ["profiler.WallClockSample"]),
        ("async-malloc", ["profiler.Malloc"]),
    ],
)
def test_files_of_other_writers(tmp_path, name, types):
    path = corpus(f"jfr/{name}.jfr.gz")
    check_stacks(
        path, printed_events(saved(tmp_path, gzip.decompress(path.read_bytes()), "a.jfr"), types)
    )


@pytest.mark.parametrize(
    "name, samples, nanoseconds_each",
    [
        ("async-six-chunks.jfr.gz", 1776, 10**7),
        ("async-wall-old.jfr.gz", 14723, 10**7),
        ("async-wall.jfr.gz", 2579, 5 * 10**7),
        ("jdk21-datadog.jfr", 14202, 10**7),
        ("mixed-writers.jfr.gz", 1012, 10**7),
    ],
)
def test_the_default_event_and_its_interval(name, samples, nanoseconds_each):
    path = corpus("jfr/" + name)
    assert sum(folded(path, "--sample-index", "samples").values()) == samples
    assert sum(folded(path).values()) == samples * nanoseconds_each


def test_wall_samples_are_all_of_the_elapsed_time():
    path = corpus("jfr/async-wall.jfr.gz")
    assert folded(path, "--wall") == folded(path)


def test_chunks_have_their_own_ids(tmp_path):
    path = saved(tmp_path, gzip.compress(example()))
    assert folded(path) == {"App.main;App.work;a.B.get": 1, "[truncated];App.é": 1}
    assert folded(path, "--no-inline")["App.main;App.work"] == 1
    assert folded(path, "--sample-index", "park") == {"App.main;App.idle": 30 * 10**6}
    assert [time for _, time in timed_samples(path, "--event", "cpu")] == [
        Decimal(START + 1000 * ticks) / 10**9 for ticks in (10, 50_000)
    ]
    assert "App.work(int, Y[])" in proflens("report", "-v", "--event", "cpu", path).stdout


def test_frame_kinds(tmp_path):
    stack = "A.slow;A.fast|JIT compiled;A.tiny|Inlined;libjvm.so.gc|C++;.schedule|Kernel"
    path = saved(tmp_path, Chunk().add("jdk.ExecutionSample", 1, stack).bytes())
    events = json.loads(proflens("convert", "--to", "chrome", path).stdout)["traceEvents"]
    assert [(x["name"], x["cat"]) for x in events if x["ph"] == "X"] == [
        ("A.slow", "interpreted"),
        ("A.fast", "jit"),
        ("A.tiny", "inlined"),
        ("gc", "library"),
        ("schedule", "kernel"),
    ]


def test_names_that_change_between_runs_and_wide_letters(tmp_path):
    stack = "a/B$$Lambda$14/0x0000000800c03000.run;java/lang/invoke/LambdaForm$MH+0x0008.go;名.𝒇"
    path = saved(tmp_path, Chunk().add("jdk.ExecutionSample", 1, stack).bytes())
    assert folded(path) == {"a.B$$Lambda.run;java.lang.invoke.LambdaForm$MH.go;名.𝒇": 1}


def test_the_two_measures_of_allocation_are_never_added(tmp_path):
    chunk = Chunk().add("jdk.ObjectAllocationInNewTLAB", 1, "A.f", allocationSize=16, tlabSize=900)
    chunk.add("jdk.ObjectAllocationOutsideTLAB", 2, "A.f", allocationSize=5000)
    assert folded(saved(tmp_path, chunk.bytes()), "--event", "alloc") == {"A.f": 5900}
    path = saved(tmp_path, chunk.add("jdk.ObjectAllocationSample", 3, "A.f", weight=70).bytes())
    assert [folded(path, "--event", x) for x in ("alloc", "alloc-tlab")] == [
        {"A.f": 70},
        {"A.f": 5900},
    ]


def test_leaks_are_paired_by_time_across_chunks(tmp_path):
    first = Chunk().add("profiler.Malloc", 5, "A.again", address=8, size=1)
    first.add("profiler.Malloc", 1, "A.freed", address=8, size=20).add(
        "profiler.Free", 3, address=8
    )
    first.add("profiler.Malloc", 2, "A.later", address=16, size=300)
    path = saved(tmp_path, first.bytes() + Chunk(30).add("profiler.Free", 9, address=16).bytes())
    assert folded(path, "--event", "leak") == {"A.again": 1}
    assert sum(folded(path).values()) == 321


def test_units_come_from_the_metadata_and_other_events_are_listed(tmp_path):
    chunk = Chunk().add("jdk.JavaMonitorEnter", 1, "A.f", units="MILLISECONDS", duration=3)
    chunk.add("com.shop.Order", 2, "A.buy", item="tea").add("com.shop.Order", 3, "A.buy", item=None)
    path = saved(tmp_path, chunk.add("jdk.CPUTimeSamplesLost", lostSamples=4).bytes())
    assert folded(path) == {"A.f": 3 * 10**6}
    found = facts(path)
    assert (found["other", "com.shop.Order", "count"], found["input", "", "lost_samples"]) == (2, 4)
    assert folded(path, "--event", "com.shop.Order") == {"A.buy": 2}


def test_an_event_that_is_not_the_default_is_whole_when_it_is_chosen(tmp_path):
    chunk = (
        Chunk()
        .add("jdk.ExecutionSample", 1, "A.run")
        .add("jdk.ThreadPark", -(10**9), duration=10**9)
    )
    for ticks in range(600):
        chunk.add("jdk.ObjectAllocationInNewTLAB", ticks, "A.f", tlabSize=10)
    path = saved(tmp_path, chunk.bytes())
    assert "left out: alloc, park" in proflens("top", path).stderr
    for flag in "--event", "--sample-index":
        assert folded(path, flag, "alloc") == {"A.f": 6000}
    assert facts(path)["event", "alloc", "samples"] == 600
    assert facts(path)["input", "", "seconds"] < 1  # the park began long before the recording


def test_a_file_cut_short_gives_its_whole_chunks(tmp_path):
    one = Chunk().add("jdk.ExecutionSample", 1, "A.f").bytes()
    unfinished = Chunk().add("jdk.ExecutionSample", 1, "A.f").bytes(state=3)
    many = gzip.compress(one + Chunk().add("a.Big", text="x" * 10**5).bytes(), 0)
    for content in one + one[:2], one + one[:-1], unfinished + b"more events", many[:-900]:
        result = proflens("convert", "--to", "folded", saved(tmp_path, content))
        assert result.stdout == "A.f 1\n" and "cut short" in result.stderr
    assert "inside its first chunk" in refusal(saved(tmp_path, one[:-1]))


def test_versions(tmp_path):
    newer = Chunk(major=3).add("jdk.ExecutionSample", 1, "A.f").bytes()
    assert folded(saved(tmp_path, newer)) == {"A.f": 1}
    assert "JFR version 3.1" in refusal(saved(tmp_path, newer[:68] + bytes(len(newer) - 68)))
    assert "JDK 7 or 8" in refusal(saved(tmp_path, Chunk(major=0).bytes()))


def test_a_type_that_holds_itself(tmp_path):
    chunk = Chunk()
    chunk.types["a.Loop"] = ["next a.Loop"]
    chunk.key("a.Loop", b"")
    assert "nested deeper than the limit" in refusal(saved(tmp_path, chunk.bytes()))
