import re
import shutil
import struct

import pytest
from support import proflens, run, tool
from support.binaries import (
    INLINES,
    LOAD_ADDRESS,
    Recording,
    annotated,
    build_inlines,
    functions,
    instructions,
    sampled_at,
)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_inlines(tmp_path_factory.mktemp("annotate"))


def code_of(program, name):
    start, size = functions(program)[name]
    return instructions(program, f"--start-address={start}", f"--stop-address={start + size}")


def is_real_xor(text):
    return re.match(r"xor (%\w+),(?!\1)", text)


@pytest.fixture(scope="module")
def recording(program):
    """hot_loop has 3 samples of 10 on inlined code and 1 of 50 on its call; main has 1 of 20."""
    code = code_of(program, "_Z8hot_loopl")
    inlined = next(address for address, text in code.items() if is_real_xor(text))
    call = next(address for address, text in code.items() if text.startswith("call"))
    samples = Recording().map_program(program)
    for address, period in [(inlined, 10)] * 3 + [(call, 50), (functions(program)["main"][0], 20)]:
        samples.sample(LOAD_ADDRESS + address, period=period)
    return samples.save(program.parent / "perf.data")


def test_a_pipe_comes_before_perf_data(recording, tmp_path):
    (tmp_path / "perf.data").write_text("an older file")
    piped = proflens("annotate", "hot_loop", input=recording.read_bytes(), cwd=tmp_path)
    assert piped.stdout.decode() == proflens("annotate", "hot_loop", recording).stdout


def test_text(recording):
    text = proflens("annotate", "hot_loop", recording).stdout
    assert re.match(r"hot_loop\n  in .*inlines: 80.00% of cpu-clock\S*, 4 samples\n", text)
    hottest = text.split("Hottest lines\n")[1].split("\n\n")[0].splitlines()
    assert [line.split()[:2] for line in hottest] == [["62.50%", "1"], ["37.50%", "3"]]
    assert "inlines.h:14  state = (state * 31) ^ value;" in hottest[1]
    assert re.search(r"62.50% +1 +[0-9a-f]+: +call +0x\w+ <other_unit>", text)
    assert re.search(r"main.cpp:8  total \+= shapes::churn.*\n +inlines.h:\d+ .*\[shapes::", text)
    assert re.search(r"j\w+ +0x\w+ <\+0x\w+>", text) and re.search(r"# 0x\w+ <sink>", text)


def test_without_a_symbol_the_hottest_functions_come_first(recording):
    assert [(f["name"], f["percent"]) for f in annotated(recording)] == [
        ("hot_loop", 80),
        ("main", 20),
    ]
    assert len(annotated(recording, "--functions=1")) == 1


@pytest.mark.parametrize("words", ["main", "main perf.data", "perf.data main", "-s main", "mai"])
def test_ways_to_name_symbol_and_file(recording, words):
    assert [f["name"] for f in annotated(*words.split(), cwd=recording.parent)] == ["main"]


def test_source_only_charges_inlined_code_to_its_call(recording):
    text = proflens("annotate", "hot_loop", recording, "--source-only").stdout
    assert re.search(r"37.50% +3 +8 +total \+= shapes::churn", text)
    assert re.search(r"37.50% +3 +37.50% +14 +state = ", text)
    assert "  }\n" in text and "%r" not in text


def test_weight_is_conserved(recording):
    for function in annotated(recording):
        for key in ("weight", "samples"):
            assert sum(each[key] for each in function["instructions"]) == function[key]
            assert sum(each[key] for each in function["lines"]) == function[key]


@pytest.mark.parametrize("flags", [[], ["--objdump=objdump"]])
def test_syntax(recording, flags):
    def texts(*more):
        return " ".join(i["text"] for i in annotated(recording, *flags, *more)[0]["instructions"])

    assert "%rax" in texts() and "%" not in texts("-M", "intel") and "rax" in texts("-M", "intel")


def test_sources_that_moved(tmp_path):
    sources = shutil.copytree(INLINES, tmp_path / "old/src")
    program = build_inlines(tmp_path, sources=sources)
    recording = sampled_at(tmp_path / "perf.data", program, [functions(program)["main"][0]])
    expected = annotated(recording)
    assert all(line["text"] is not None for line in expected[0]["lines"])
    (tmp_path / "old").rename(tmp_path / "new")
    assert "no source text for" in proflens("annotate", recording).stderr
    assert annotated(recording, f"--remap-source={tmp_path}/old={tmp_path}/new") == expected
    assert annotated(recording, f"--remap-source={tmp_path}/ol={tmp_path}/ne") != expected
    assert annotated(recording, "--source-dir", tmp_path / "new") == expected


def test_calls_through_the_got_are_named(tmp_path):
    (tmp_path / "a.c").write_text('int puts(const char*); int main() { return !puts("a"); }')
    for flags, name in ((["-fno-plt"], "puts"), ([], "puts@plt")):
        run("gcc", "-O2", *flags, tmp_path / "a.c", "-o", tmp_path / "a")
        start = functions(tmp_path / "a")["main"][0]
        (main,) = annotated(sampled_at(tmp_path / "perf.data", tmp_path / "a", [start]))
        assert [i["target_name"] for i in main["instructions"] if "call" in i["text"]] == [name]


def test_pprof_with_and_without_its_binary(tmp_path):
    program = build_inlines(tmp_path)
    code = code_of(program, "_Z8hot_loopl")
    recording = sampled_at(tmp_path / "perf.data", program, code)
    proflens("convert", recording, "--to=pprof", "-o", tmp_path / "cpu.pb.gz")
    (expected,) = annotated(recording)
    assert annotated(tmp_path / "cpu.pb.gz") == [expected]
    program.unlink()
    (bare,) = annotated(tmp_path / "cpu.pb.gz")
    assert "was not found" in bare["why_no_code"]
    assert [i["samples"] for i in bare["instructions"]] == [1] * len(code)
    assert [(a["line"], a["samples"]) for a in bare["lines"]] == [
        (b["line"], b["samples"]) for b in expected["lines"]
    ]


def test_a_histogram_also_from_a_bundle(tmp_path):
    program = build_inlines(tmp_path)
    start, size = functions(program)["_Z8hot_loopl"]
    header = struct.pack("<BQQII15sc", 0, start, start + 32, 4, 100, b"seconds", b"s")
    histogram = tmp_path / "gmon.out"
    histogram.write_bytes(b"gmon\1" + bytes(15) + header + struct.pack("<4H", 5, 0, 7, 0))
    (function,) = annotated(histogram, "--binary", program)
    first_in_third_bucket = min(a for a in code_of(program, "_Z8hot_loopl") if a >= start + 16)
    sampled = {int(i["address"], 16): i["samples"] for i in function["instructions"] if i["weight"]}
    assert (sampled, function["bucket_width"]) == ({start: 5, first_in_third_bucket: 7}, 8)
    proflens("pack", histogram, "--binary", program, "-o", tmp_path / "all.tar")
    program.unlink()
    assert annotated(tmp_path / "all.tar") == [function]
    (by_objdump,) = annotated(tmp_path / "all.tar", "--objdump", tool("objdump"))
    assert {
        int(i["address"], 16): i["samples"] for i in by_objdump["instructions"] if i["weight"]
    } == sampled


def test_source_text_cannot_drive_a_terminal(tmp_path):
    (tmp_path / "a.c").write_text("int main() { return 0; } // \x1b[2J\r\n")
    run(tool("gcc"), "-g", tmp_path / "a.c", "-o", tmp_path / "a")
    start = functions(tmp_path / "a")["main"][0]
    result = proflens("annotate", sampled_at(tmp_path / "perf.data", tmp_path / "a", [start]))
    assert "// \\x1b[2J\n" in result.stdout and "\x1b" not in result.stdout


def test_refusals(recording, tmp_path):
    assert "did you mean hot_loop" in proflens("annotate", "hot_lopp", recording, code=1).stderr
    assert "cannot run" in proflens("annotate", recording, "--objdump=/nowhere", code=1).stderr
    (tmp_path / "stacks").write_text("a;b 1\n")
    assert "no addresses or lines" in proflens("annotate", tmp_path / "stacks", code=1).stderr
    proflens("annotate", recording, "--source-only", "--no-source", code=2)
    proflens("annotate", recording, "--remap-source=a", code=2)
    proflens("annotate", "a", "b", recording, code=2)
