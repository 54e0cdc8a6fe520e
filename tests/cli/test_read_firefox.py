"""The Firefox Profiler's formats against the files' own arrays, and samply against the binary."""

import json
from collections import Counter

import pytest
from support import EXAMPLES, corpus, proflens, record, run, tool
from support.formats import firefox_slabs, folded, refusal, saved, timed_samples, top_rows

PROCESSED = EXAMPLES / "formats/firefox.json"
GECKO = EXAMPLES / "formats/firefox-gecko.json"
PROGRAM = """volatile long sum;
static inline __attribute__((always_inline)) void step(void) {
  for (int i = 0; i < 99; i++) sum += i;
}
__attribute__((noinline)) void spin(void) { for (int i = 0; i < 1500000; i++) step(); }
int main(void) { spin(); return 0; }
"""


def as_version(version):
    """The example, with the changes that the format's changelog lists up to that version."""
    profile = json.loads(PROCESSED.read_text())
    profile["meta"]["preprocessedProfileVersion"] = version
    thread = profile["threads"][0]
    functions, frames, stacks = (thread[x + "Table"] for x in ("func", "frame", "stack"))
    if version < 41:
        thread["libs"] = profile.pop("libs")
    if version >= 50:
        del thread["samples"]["time"]
        thread["samples"]["timeDeltas"] = [1, 1, 2.5]
    if version >= 56:
        profile["shared"] = {"stringArray": thread.pop("stringArray")}
    if version >= 58:
        profile["shared"]["sources"] = {"filename": [0, functions.pop("fileName")[0]]}
        functions["source"] = [1, 1, 1]
    if version >= 60:
        for name in "stack", "frame", "func", "resource":
            profile["shared"][name + "Table"] = thread.pop(name + "Table")
    if version >= 66:
        stacks["prefixOffset"] = [
            0 if x is None else n - x for n, x in enumerate(stacks.pop("prefix"))
        ]
    if version >= 70:
        frames["lib"] = profile["shared"]["resourceTable"].pop("lib") * 3
    return profile


@pytest.mark.parametrize("version", [40, 49, 50, 56, 58, 60, 65, 66, 70, 99])
def test_every_version(tmp_path, version):
    text = json.dumps(as_version(version))
    path = saved(tmp_path, firefox_slabs(text) if version in (65, 70) else text)
    assert folded(path, "--pid", 7, "--tid", 8, "-d", "app") == {
        "main": 2,
        "main;work": 1,
        "main;work;grow": 3,
    }
    assert folded(path, "--no-inline") == {"main": 2, "main;work": 4}
    assert folded(path, "--event", "cpu-time") == {"main;work": 20, "main;work;grow": 10}
    assert top_rows(path, "--lines")["work a.c:9"] == (1, 4)
    assert [float(time) for _, time in timed_samples(path, "--event", "samples")] == [
        0.001,
        0.002,
        0.0045,
    ]


def test_a_newer_version_of_another_shape_is_refused_by_name(tmp_path):
    profile = as_version(99)
    profile["shared"]["stackTable"]["parent"] = profile["shared"]["stackTable"].pop("prefixOffset")
    assert "version 99 of Firefox's processed format" in refusal(
        saved(tmp_path, json.dumps(profile))
    )


def test_a_stack_that_calls_itself(tmp_path):
    profile = as_version(49)
    profile["threads"][0]["stackTable"]["prefix"][1] = 1
    assert "threads[0].stackTable[1]" in refusal(saved(tmp_path, json.dumps(profile)))


def test_gecko_frames_and_child_processes(tmp_path):
    assert folded(GECKO) == {"(root);draw": 1, "(root);draw;[app]": 1, "(root);draw;read": 1}
    assert top_rows(GECKO, "--lines")["draw https:/a.example/x.js:14"] == (1, 3)
    parent, child = (json.loads(GECKO.read_text()) for _ in range(2))
    child["meta"]["startTime"] = 1000
    child["threads"][0] |= {"name": "child", "pid": 9, "tid": 9}
    parent["processes"] = [child]
    times = timed_samples(saved(tmp_path, json.dumps({"profile": parent})), "-c", "child")
    assert [float(time) for _, time in times] == [1.001, 1.002, 1.003]


def weights_by_thread(profile):
    weights = Counter()
    for thread in profile["threads"]:
        samples = thread["samples"]
        rows = samples.get("data") or samples.get("stack") or []
        weights[thread["name"].replace(" ", "_")] += sum(samples.get("weight") or [1] * len(rows))
    return sum(map(weights_by_thread, profile.get("processes", [])), weights)


@pytest.mark.parametrize(
    "name", ["firefox-v58", "firefox-v68", "gecko-v13", "gecko-v9-devtools", "samply-v41"]
)
def test_real_files(name):
    path, found = corpus(f"timelines/{name}.json"), Counter()
    for stack, weight in folded(path, "--split", "comm").items():
        found[stack.split(";")[0]] += weight
    content = json.loads(path.read_text())
    assert found == +weights_by_thread(content.get("profile", content))


@pytest.mark.statistical
@pytest.mark.parametrize("flags", [["-pie"], ["-no-pie"], ["-fuse-ld=lld"]], ids=" ".join)
def test_samplys_addresses_are_named_from_local_binaries(tmp_path, flags):
    program, path = tmp_path / "app", tmp_path / "a.json.gz"
    run(tool("gcc"), "-O1", "-g", *flags, saved(tmp_path, PROGRAM, "a.c"), "-o", program)
    # samply records by itself only where the kernel lets everybody do so.
    recording = record(tmp_path / "perf.data", [program])
    run(tool("samply"), "import", "--save-only", "-o", path, recording)
    rows = top_rows(path)
    assert rows["spin"][1] >= rows["step"][0] > sum(flat for flat, _ in rows.values()) / 2
    assert "sum += i" in proflens("annotate", "spin", path).stdout
    run(tool("gcc"), "-O0", tmp_path / "a.c", "-o", program)
    assert "spin" not in top_rows(path) and "another build" in proflens("top", path).stderr
