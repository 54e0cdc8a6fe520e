"""Folded stacks, V8 profiles and callgrind files."""

import json
import random

import pytest
from support import corpus, proflens
from support.formats import callgrind_rows, folded, refusal, saved


@pytest.mark.parametrize(
    "text",
    [
        "a;b c 1\na;b c 2\na 4",
        "\ufeffa;b c 3\r\n\r\na 4\r\n",
        "# took 3\n// 2 stacks\na;b c\t3\t\n  a   4  \n",
        "a; b c; 3\ra 4.0\r",
    ],
)
def test_folded_as_people_save_it(tmp_path, text):
    assert folded(saved(tmp_path, text)) == {"a;b c": 3, "a": 4}


def test_folded_fractions_stay_exact(tmp_path):
    assert folded(saved(tmp_path, "a 2\nb 0.1\nb 0.2\nc -0.025\n")) == dict(a=2, b=0.3, c=-0.025)


def test_folded_lines_that_share_a_long_beginning(tmp_path):
    stem = ";".join(f"function_{number}" for number in range(9))
    stacks = {stem[:size].rstrip(";") + tail: size for size in range(1, 90) for tail in ("x", ";y")}
    assert folded(saved(tmp_path, "".join(f"{k} {v}\n" for k, v in stacks.items()))) == stacks


def test_folded_with_two_counts_warns(tmp_path):
    assert "two numbers" in proflens("top", saved(tmp_path, "a;b 1 2\na 3 4\n")).stderr


def test_folded_refusals(tmp_path):
    assert "line 8" in refusal(corpus("stacks/simple-with-invalids.folded"))
    assert "UTF-8" in refusal(corpus("stacks/simple-utf16-le.folded"))


def test_folded_limits(tmp_path):
    assert "line 2: a name" in refusal(saved(tmp_path, "a 1\n" + "a" * (2**20 + 1) + " 1\n"))
    assert "line 2: a stack" in refusal(saved(tmp_path, "a 1\n" + "a;" * 2**20 + "a 1\n"))
    assert "line 2" in refusal(saved(tmp_path, "a;b 1\na;b 99999999999999999999\n"))


def v8_profile(**changes):
    def node(number, name, children=(), hits=0):
        frame = {"functionName": name, "url": "file:///x/a.js", "lineNumber": 4}
        return {"id": number, "callFrame": frame, "children": list(children), "hitCount": hits}

    nodes = [node(1, "(root)", [7]), node(7, "", [3], 1), node(3, "f", [], 3)]
    times = {"samples": [3, 7, 3], "timeDeltas": [10, 30, -5]}
    profile = {"nodes": nodes, "startTime": 1000, "endTime": 1100, **times, **changes}
    return json.dumps({key: value for key, value in profile.items() if value is not None})


def test_a_v8_sample_lasts_until_the_next(tmp_path):
    path = saved(tmp_path, v8_profile())
    assert folded(path) == {"(anonymous a.js:5)": 60_000, "(anonymous a.js:5);f": 30_000}
    assert folded(path, "--time", "0,0.001036") == {"(anonymous a.js:5);f": 30_000}


def test_v8_hit_counts_share_the_duration(tmp_path):
    path = saved(tmp_path, v8_profile(samples=None, timeDeltas=None))
    assert folded(path) == {"(anonymous a.js:5)": 25_000, "(anonymous a.js:5);f": 75_000}


@pytest.mark.parametrize("name", ["chrome65", "node10-old-layout"])
def test_both_v8_layouts(name):
    assert folded(corpus(f"stacks/{name}.cpuprofile"), "--sample-index", "samples") == {
        "(anonymous)": 1,
        "(anonymous);a;b;d": 14,
        "(anonymous);a;c;d": 14,
    }


@pytest.mark.parametrize(
    "text, cause",
    [
        (v8_profile(samples=[3, 9, 3]), "samples[1]: there is no node 9"),
        (v8_profile(timeDeltas=[1]), "fewer times"),
        (v8_profile(endTime="soon"), "wrong type"),
        (v8_profile().replace('"children": []', '"children": [1]'), "its own ancestor"),
        (v8_profile()[:200], "offset 200: the JSON is cut short"),
    ],
    ids=range(5),
)
def test_v8_refusals(tmp_path, text, cause):
    assert cause in refusal(saved(tmp_path, text))


CALLGRIND = """positions: instr line
events: Ir Dr
fl=(1) a.c
fn=(1) main
0x400 16 20 1
cfn=(2) (below main)
calls=1 0x500 50
+4 * 400 40
cfi=(2) b.c
cfn=(3) g
calls=3 0x600 20
-2 +1 400
fn=(2)
0x500 51 100 10
cfi=(2)
cfn=(3)
calls=2 0x600 20
* * 300 30
fl=(2)
fn=(3)
0x600 20 650 30
fi=(1)
+8 3 50
"""


def test_callgrind_costs_and_events(tmp_path):
    path = saved(tmp_path, CALLGRIND)
    assert callgrind_rows(path) == {"main": (20, 820), "(below main)": (100, 400), "g": (700, 700)}
    assert callgrind_rows(path, "--event", "Dr")["(below main)"] == (10, 40)
    assert "left out: Dr" in proflens("top", path).stderr
    assert callgrind_rows(saved(tmp_path, CALLGRIND * 2))["main"] == (40, 1640)


@pytest.mark.parametrize(
    "text, cause",
    [
        (CALLGRIND + "fn=(9)\n", "line 24: the name (9)"),
        (CALLGRIND + "1 2 3x\n", "line 24: '3x'"),
        (CALLGRIND + "1 2 3 4 5\n", "line 24: there are more costs"),
        (CALLGRIND + "calls=1 2\n", "before the cost of a call"),
        ("creator: callgrind-3.19.0\n" + CALLGRIND, "cut short"),
    ],
    ids=range(5),
)
def test_callgrind_refusals(tmp_path, text, cause):
    assert cause in refusal(saved(tmp_path, text))


def test_v8_samples_add_up_alike_with_and_without_a_time_range(tmp_path):
    rng = random.Random(1)
    times = {
        "samples": rng.choices([1, 3, 7], k=300),
        "timeDeltas": rng.choices(range(-3, 30), k=300),
    }
    path = saved(tmp_path, v8_profile(**times, endTime=9000))
    assert folded(path) == folded(path, "--time", "0%-100%")
    assert sum(folded(path, "--sample-index", "samples").values()) == 300
