"""Folded stacks, V8 profiles and callgrind files."""

import bz2
import json
import lzma
import random
import re

import pytest
from support import corpus, proflens, run, tool
from support.formats import callgrind_rows, folded, refusal, saved, top_rows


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


def test_folded_with_two_counts_is_read_only_on_request(tmp_path):
    path = saved(tmp_path, "a;b 1 2\na 3 4\n")
    assert "two numbers" in refusal(path)
    assert folded(path, "--input-format=folded") == {"a;b 1": 2, "a 3": 4}


@pytest.mark.parametrize(
    "text, expected",
    [
        ("\ufeffmain;a 5\n\ufeffmain;a 7\n", {"main;a": 12}),
        ("main 1234567890123456\n", {"main": 1234567890123456}),
        ("main;hot 30\nmain;v16\x01?0l 1\n", {"main;hot": 30, "main;v16\\x01?0l": 1}),
        (
            'process 7:"py a";hot 30\nprocess 7:"py a";process 8:"py -c x = 1\nf()";work 10\n',
            {
                'process 7:"py a";hot': 30,
                'process 7:"py a";process 8:"py -c x = 1\\x0af()";work': 10,
            },
        ),
    ],
    ids=["joined files", "a count like an address", "a control byte", "py-spy's commands"],
)
def test_folded_oddities(tmp_path, text, expected):
    assert folded(saved(tmp_path, text)) == expected


@pytest.mark.parametrize("flags", [[], ["--format=csv"]])
def test_a_name_cannot_drive_the_terminal_or_turn_the_text(tmp_path, flags):
    path = saved(tmp_path, b"\xff\x9b31m\xe2\x80\xae" + "日本 1\n".encode())
    assert "\\xff\\x9b31m\\u202e日本" in proflens("top", path, *flags).stdout


@pytest.mark.parametrize(
    "content, cause",
    [
        (lzma.compress(b"a 1\n"), "compressed with xz"),
        (bz2.compress(b"a 1\n"), "compressed with bzip2"),
        ("a 1\n".encode("utf-16"), "this is UTF-16"),
        (b"a 10000000000000\nb 0.000001\n", "line 2: with the decimals"),
    ],
    ids=["xz", "bzip2", "UTF-16", "decimals"],
)
def test_a_refusal_names_its_cause(tmp_path, content, cause):
    assert cause in refusal(saved(tmp_path, content))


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
    with_callers = saved(
        tmp_path, CALLGRIND.replace("fn=(2)\n", "frfn=(1)\nfn=(2)\nfi=(7)\n"), "callers"
    )
    assert callgrind_rows(with_callers) == callgrind_rows(path)
    assert callgrind_rows(saved(tmp_path, CALLGRIND * 2))["main"] == (40, 1640)


def test_callgrind_inherited_events(tmp_path):
    path = saved(tmp_path, "event: S = Ir + 2 Dr\nevent: T = 10 * S + Dr : more\n" + CALLGRIND)
    assert callgrind_rows(path, "--event", "S")["(below main)"] == (120, 480)
    assert callgrind_rows(path, "--event", "T")["(below main)"] == (1210, 4840)
    circular = saved(tmp_path, "event: S = S + Ir\n" + CALLGRIND)
    assert "not a sum of the file's events" in refusal(circular, "--event", "S")


def test_xdebugs_events_have_units(tmp_path):
    path = saved(tmp_path, "events: Time_(10ns) Memory_(bytes)\nfl=a.php\nfn=f\n3 100000000 4096\n")
    result = proflens("top", path)
    assert re.search(r"\b(1s|1000ms) total", result.stdout)
    offered = re.search(r"left out: (\S+)", result.stderr)[1]
    for name in offered, "memory":
        assert [flat for flat, _ in top_rows(path, "--event", name).values()] == [4096]


def test_callgrind_with_basic_blocks(tmp_path):
    flags = "--tool=callgrind", "--dump-bbs=yes", f"--callgrind-out-file={tmp_path}/out"
    total = re.search(r"Collected : (\d+)", run(tool("valgrind"), *flags, "true").stderr)[1]
    assert sum(flat for flat, _ in callgrind_rows(tmp_path / "out").values()) == int(total)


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


def test_a_folded_thread_that_looks_like_a_comment(tmp_path):
    stacks = saved(tmp_path, "# took 3\nmain;f 5\n# io;work 7\n// a;work 1\n")
    assert top_rows(stacks)["work"] == (8, 8) and top_rows(stacks)["# io"] == (0, 7)
    assert "# took" not in top_rows(stacks)


@pytest.mark.parametrize(
    "text",
    [
        "a;b 1\na;c 2\na;d\u00a03\n",
        "a;b 1\na;c 2\na;d \x1b[32m3\x1b[0m\n",
        "a;b\u00a01\n",
        "a\u00a01\n",
        "Counted\u00a0CYCLES events count 1000\nsamples % symbol name\n4 100 f\n",
    ],
)
def test_what_pasting_leaves_in_text_is_named(tmp_path, text):
    assert "no-break spaces or colour codes" in refusal(saved(tmp_path, text))


def test_zstd_that_begins_with_a_skippable_frame(tmp_path):
    packed = run(tool("pzstd"), "-c", input=b"a;b 3\n").stdout
    assert packed.startswith(b"\x50\x2a\x4d\x18") and folded(saved(tmp_path, packed)) == {"a;b": 3}
