"""Chrome's traces, V8's heap profiles and speedscope, and how JSON formats are told apart."""

import json
import random
import re
import sys
from collections import Counter

import pytest
from support import EXAMPLES, corpus, proflens, run, tool
from support.formats import facts, folded, refusal, saved, timed_samples, top_rows

FORMATS = EXAMPLES / "formats"
COUNTS = "--sample-index", "samples"
SCRIPT = """
function inner(n) { const kept = []; for (let i = 0; i < n; i++) kept.push({ i }); return kept; }
function outer() { return inner(50000); }
globalThis.kept = [];
for (let i = 0; i < 60; i++) globalThis.kept[i % 4] = outer();
"""


def slice_event(name, start, duration, tid=1):
    return {"ph": "X", "name": name, "pid": 1, "tid": tid, "ts": start, "dur": duration}


def test_a_trace_has_the_samples_of_the_same_runs_cpuprofile(tmp_path):
    flags = ["--cpu-prof", "--cpu-prof-name=a.cpuprofile", "--trace-event-file-pattern=a.json"]
    flags += ["--trace-event-categories", "disabled-by-default-v8.cpu_profiler,v8"]
    run(tool("node"), *flags, saved(tmp_path, SCRIPT, "a.js"), cwd=tmp_path)

    def by_function(name):
        # V8 also runs a profiler of its own for a trace, and the two sample at other moments.
        return folded(tmp_path / name, *COUNTS)

    whole = json.loads((tmp_path / "a.cpuprofile").read_text())
    events = json.loads((tmp_path / "a.json").read_text())["traceEvents"]
    ours = min(
        (x for x in events if x["name"] == "Profile"),
        key=lambda x: abs(x["args"]["data"]["startTime"] - whole["startTime"]),
    )
    saved(tmp_path, json.dumps([x for x in events if x.get("id", ours["id"]) == ours["id"]]), "b")
    assert any("outer;inner" in stack for stack in by_function("a.json"))
    assert by_function("b") == by_function("a.cpuprofile")
    assert sum(folded(tmp_path / "b").values()) == sum(folded(tmp_path / "a.cpuprofile").values())


def test_chunks_belong_to_the_thread_of_their_profile():
    path = FORMATS / "chrome-samples.json"
    # At 1100, 1300, 1250 and 1700, and the profile ends at 1800.
    assert folded(path, "--tid", 2, "-c", "main") == {"main": 550_000, "main;parse": 150_000}
    assert [float(time) for _, time in timed_samples(path, "--event", "cpu")] == [
        0.0011,
        0.00125,
        0.0013,
        0.0017,
    ]
    assert folded(path, "--event", "duration") == {"Task": 900_000}


@pytest.mark.parametrize("name, samples", [("116", 1600), ("70-worker", 3380), ("65", 4081)])
def test_traces_of_chrome(name, samples):
    assert sum(folded(corpus(f"timelines/chrome{name}.json"), *COUNTS).values()) == samples


def test_durations_where_there_are_no_samples():
    path = FORMATS / "chrome-slices.json"
    expected = {
        "build": 49_500,
        "build;compile": 30_500,
        "build;compile;parse": 20_000,
        "link": 30_000,
    }
    assert folded(path) == expected
    assert folded(path, *COUNTS) == dict.fromkeys(expected, 1)
    assert folded(path, "-c", "worker") == {"link": 30_000}
    assert folded(path, "--time", "0.000065,0.000090")["build"] == 25_001  # both ends count
    assert facts(path)["other", "counter events", "count"] == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_long_trace_in_any_order_and_layout(tmp_path, seed):
    """Strings and nested objects that look like the start of an event are no place to cut."""
    chance, events, expected = random.Random(seed), [], Counter()

    def call(path, start, end):
        events.append(slice_event(path[-1], start, end - start))
        events[-1]["args"] = chance.choice([{}, [{"ph": 1}, {"ph": '\\"},{"ph":'}], "x" * 99])
        expected[";".join(path)] += 1000 * (end - start)
        cuts = sorted(chance.sample(range(start + 1, end), 6)) if end - start > 12 else []
        for first, last in zip(cuts[::2], cuts[1::2]):
            expected[";".join(path)] -= 1000 * (last - first)
            call([*path, chance.choice("abc")], first, last)

    call(["main"], 0, 10**8)
    chance.shuffle(events)
    trace = {
        "metadata": {"traceEvents": "y" * 600_000},
        "traceEvents": events,
        "after": [{"ph": 1}],
    }
    text = json.dumps([trace, events, trace][seed], indent=[None, 1, 0][seed])
    assert len(json.dumps(events)) > 600_000 and folded(saved(tmp_path, text)) == expected


def test_a_trace_that_ends_early(tmp_path):
    one = json.dumps(slice_event("a", 1, 2))
    for text in f"[{one}", f"[{one},\n", f"[{one},{one[:-4]}", f'{{"traceEvents":[{one}]':
        result = proflens("convert", "--to", "folded", saved(tmp_path, text))
        assert result.stdout == "a 2000\n" and "cut short" in result.stderr
    assert folded(saved(tmp_path, f"[{one},\n]")) == {"a": 2000}
    assert f"offset {len(one) + 2}: not valid JSON" in refusal(saved(tmp_path, f"[{one},?,{one}]"))
    assert "traceEvents[1]" in refusal(saved(tmp_path, f'[{one},{{"ph":"X","ts":[]}}]'))


def test_a_slice_that_overlaps_the_last_by_rounding_keeps_its_time(tmp_path):
    events = [slice_event("all", 0, 200), slice_event("a", 0, 11), slice_event("in_a", 5, 6)]
    events.append(slice_event("b", 10, 90))
    result = proflens("convert", "--to", "folded", saved(tmp_path, json.dumps(events)))
    assert result.stdout == "all 100000\nall;a 5000\nall;a;in_a 5000\nall;b 90000\n"
    assert result.stderr == ""


@pytest.mark.parametrize("events_first", [True, False])
def test_the_formats_own_list_of_samples(tmp_path, events_first):
    trace = json.loads((FORMATS / "chrome-stack-frames.json").read_text())
    trace["samples"] *= 3000  # so that the list is read in many pieces
    path = saved(tmp_path, json.dumps(trace, sort_keys=not events_first, indent=1))
    assert folded(path, "-c", "main", "--pid", 1) == {"main": 150_000, "main;parse": 900_000}
    assert folded(path, *COUNTS) == {"main": 3000, "main;parse": 6000}
    assert folded(path, "--event", "duration") == {"Task": 900_000}


def test_listed_samples_whose_frames_are_lacking(tmp_path):
    text = (FORMATS / "chrome-stack-frames.json").read_text()
    assert "samples[0]: stackFrames has no 9" in refusal(
        saved(tmp_path, text.replace('"parent": 1', '"parent": 9'))
    )
    assert "its own ancestor" in refusal(
        saved(tmp_path, text.replace('"parent": 1', '"parent": 2'))
    )
    result = proflens("convert", "--to", "folded", saved(tmp_path, text[:-20]))
    assert result.stdout == "Task 900000\n" and "cut short" in result.stderr


def test_slices_last_on_the_timeline(tmp_path):
    events = [slice_event("serve", 0, 10**7), slice_event("pause", 6 * 10**6, 5 * 10**5)]
    text = proflens("timeline", saved(tmp_path, json.dumps(events))).stdout
    assert "█" * 20 in text and "pause" in text and re.search("1 episode of (499|500) ms", text)


def test_clangs_totals_do_not_count_again(tmp_path):
    run(tool("clang-19"), "-c", "-ftime-trace", saved(tmp_path, "int a;", "a.c"), cwd=tmp_path)
    events = json.loads((tmp_path / "a.json").read_text())["traceEvents"]
    (whole,) = (x["dur"] for x in events if x["name"] == "ExecuteCompiler")
    assert sum(folded(tmp_path / "a.json").values()) == 1000 * whole


def test_huge_integers_and_halves_of_surrogate_pairs(tmp_path):
    event = slice_event("\ud83d \U0001f600 \\ud83d", 1, 2) | {
        "args": [2**64, -(2**70), "1" * 30]
    }
    assert folded(saved(tmp_path, json.dumps([event]))) == {"\ufffd \U0001f600 \\ud83d": 2000}
    content = json.loads((FORMATS / "firefox.json").read_text()) | {"pages": event}
    assert folded(saved(tmp_path, json.dumps(content))) == folded(FORMATS / "firefox.json")


def test_a_heap_profile_of_node(tmp_path):
    flags = "--heap-prof", "--heap-prof-name=a.heapprofile", "--heap-prof-interval=4096"
    run(tool("node"), *flags, saved(tmp_path, SCRIPT, "a.js"), cwd=tmp_path)
    path, sizes = tmp_path / "a.heapprofile", Counter()
    waiting = [json.loads(path.read_text())["head"]]
    while waiting:
        node = waiting.pop()
        sizes[node["callFrame"]["functionName"]] += node["selfSize"]
        waiting += node["children"]
    rows = top_rows(path)
    assert sum(flat for flat, _ in rows.values()) == sum(sizes.values()) > 10**6
    assert all(rows[name][0] == size for name, size in sizes.items() if name and size)
    assert folded(FORMATS / "heapprofile.json", *COUNTS) == {"main": 1, "main;parse": 2}


def test_every_profile_of_a_speedscope_file():
    path = FORMATS / "speedscope.json"
    assert folded(path, "--split", "comm") == {
        "one;main": 2_500_000,
        "one;main;parse": 2_500_000,
        "two;main;parse": 10**9,
    }
    assert [float(time) for _, time in timed_samples(path, "-c", "one")] == [0, 0.0065]
    evented = FORMATS / "speedscope-evented.json"
    assert folded(evented) == {"main": 3000, "main;parse": 7000, "parse": 1000}


def test_speedscope_events_that_do_not_nest(tmp_path):
    content = json.loads((FORMATS / "speedscope-evented.json").read_text())
    content["profiles"][0]["events"][2]["frame"] = 0
    assert "profiles[0].events[2]" in refusal(saved(tmp_path, json.dumps(content)))


def test_speedscope_of_py_spy(tmp_path):
    work = "def work():\n    return sum(i * i for i in range(8_000_000))\nwork()\n"
    command = sys.executable, saved(tmp_path, work, "a.py")
    path = tmp_path / "a.json"
    # It may fail once its child has gone, and has written the file by then.
    run(tool("py-spy"), "record", "-f", "speedscope", "-o", path, "--", *command, code=None)
    content, expected = json.loads(path.read_text()), Counter()
    for profile in content["profiles"]:
        for sample, weight in zip(profile["samples"], profile["weights"]):
            names = (content["shared"]["frames"][x]["name"] for x in sample)
            expected[";".join(names)] += round(weight * 1e9) if sample else 0
    assert any("work" in stack for stack in expected) and folded(path) == +expected


@pytest.mark.parametrize("target", ["speedscope", "firefox", "otlp"])
def test_what_is_written_is_read(tmp_path, target):
    symbols = "--symfs", EXAMPLES, "--debug-dir", EXAMPLES, "--inline"
    proflens("convert", EXAMPLES / "demo.data", *symbols, "--to", target, "-o", tmp_path / "a")
    assert folded(tmp_path / "a", *symbols) == folded(EXAMPLES / "demo.data", *symbols)


@pytest.mark.parametrize("target", ["speedscope", "otlp"])
def test_decimals_are_written_and_read(tmp_path, target):
    proflens("convert", saved(tmp_path, "a;b 0.25\na 3\n"), "--to", target, "-o", tmp_path / "a")
    assert folded(tmp_path / "a", tmp_path / "input") == {"a;b": 0.5, "a": 6}


def test_a_written_trace_is_read(tmp_path):
    source = FORMATS / "chrome-slices.json"
    proflens("convert", source, "--to", "chrome", "-o", tmp_path / "a")
    assert folded(tmp_path / "a") == folded(source)


@pytest.mark.parametrize("path", sorted(FORMATS.glob("*.json")), ids=lambda path: path.name)
def test_json_is_known_by_its_keys_in_any_order(tmp_path, path):
    content = json.loads(path.read_text())
    if isinstance(content, dict):
        other = {"note": {"traceEvents": [], "text": "x" * 20_000}}
        content = other | dict(reversed(content.items()))
    copy = saved(tmp_path, "\ufeff" + json.dumps(content, indent=2))
    assert facts(copy)["input", "", "format"] == path.stem.split("-")[0]
    assert folded(copy) == folded(path)


@pytest.mark.parametrize(
    "content, looks_like",
    [
        ('{"name": "app", "nodes": [], "version": 3\n}', "JSON with the keys name, nodes, version"),
        ('{"snapshot": {"meta": {}}, "nodes": [1]}', "a V8 heap snapshot"),
        ("<!DOCTYPE html>\n<p>Not found</p>\n", "HTML"),
        (b"\x7fELF" + bytes(60), "an ELF program"),
        (b"go 1.23 trace\0\0\0" + bytes(range(200)), "Go's execution trace"),
        (bytes(range(200)), "binary data"),
        ('```json\n{"traceEvents": []}\n```\n', "text that begins '```json'\n"),
        ("Durchl\xe4ufe f\xfcr M\xe4rz\n".encode("latin-1"), "text that begins 'Durchl\\xe4ufe"),
    ],
)
def test_an_unknown_file_is_described(tmp_path, content, looks_like):
    message = refusal(saved(tmp_path, content))
    assert f"it looks like {looks_like}" in message and "jfr" in message and "speedscope" in message
