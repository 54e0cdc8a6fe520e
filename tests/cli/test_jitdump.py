"""jitdump files are read as they are, with no `perf inject`."""

import json

import pytest
from support import proflens, record, tool
from support.binaries import PID, annotated
from support.jit_dump import CODE, Dump, jit_recording


def folded(*arguments):
    result = proflens("convert", "--to=folded", *arguments)
    rows = (line.rsplit(" ", 1) for line in result.stdout.splitlines())
    return {stack: int(count) for stack, count in rows}, result.stderr


def reusing_dump(order="<"):
    dump = Dump(order)
    dump.load(100, "first", CODE, 1)
    dump.load(100, "caller", CODE + 0x100, 2)
    dump.load(200, "second", CODE, 3)
    dump.move(300, CODE + 0x100, CODE + 2, 2)
    return dump


REUSED = [(time, CODE + 4, CODE + 0x107) for time in (150, 199, 200, 210, 220)] + [(301, CODE + 4)]


@pytest.mark.parametrize("order", "<>")
def test_a_reused_address_is_named_by_the_time_of_each_sample(tmp_path, order):
    recording = jit_recording(tmp_path, reusing_dump(order), REUSED)
    assert folded(recording)[0] == {"caller;first": 2, "caller;second": 3, "caller": 1}


def test_without_a_shared_clock_the_newest_code_wins(tmp_path):
    recording = jit_recording(tmp_path, reusing_dump(), REUSED, monotonic_clock=False)
    stacks, warnings = folded(recording)
    assert stacks == {"caller;caller": 5, "caller": 1}
    assert "-k mono" in warnings


def test_a_dump_that_is_cut_short_keeps_its_whole_records(tmp_path):
    dump = reusing_dump()
    dump.bytes = dump.bytes[:-5]
    stacks, warnings = folded(jit_recording(tmp_path, dump, REUSED[:5]))
    assert stacks == {"caller;first": 2, "caller;second": 3}
    assert f"jit-{PID}.dump" in warnings and "has no names" in warnings


def test_jit_code_is_annotated_also_from_a_bundle(tmp_path):
    (tmp_path / "loop.js").write_text("function spin() {\n  n++;\n  again();\n}\n")
    dump = Dump()
    dump.lines(CODE, tmp_path / "loop.js", (0, 2), (4, 3))
    dump.load(1, "spin", CODE, 1)
    recording = jit_recording(tmp_path, dump, [(5, CODE), (6, CODE + 4), (7, CODE + 4)])
    (function,) = annotated(recording)
    assert [(i["text"], i["samples"], i["line"]) for i in function["instructions"]] == [
        ("add $0x1, %rax", 1, 2),
        ("jmp 0x10000", 2, 3),
        ("ret", 0, 3),
    ]
    assert [line["text"] for line in function["lines"]] == ["  n++;", "  again();"]
    proflens("pack", recording, "--with-source", "-o", tmp_path / "all.tar")
    (tmp_path / f"jit-{PID}.dump").unlink()
    (tmp_path / "loop.js").unlink()
    assert annotated(tmp_path / "all.tar") == [function]
    assert "was not found" in folded(recording)[1]


@pytest.mark.statistical
def test_node(tmp_path):
    (tmp_path / "spin.js").write_text(
        "function spin(n) {\n  let sum = 0;\n"
        "  for (let i = 0; i < n; i++) sum = (sum * 31 + i) | 0;\n"
        "  return sum;\n}\nfor (let i = 0; i < 40; i++) spin(1e6);\n"
    )
    command = [tool("node"), "--perf-prof", "--no-turbo-inlining", "spin.js"]
    recording = record(tmp_path / "perf.data", command, ("-k", "mono"), cwd=tmp_path)
    result = proflens("annotate", "--format=json", "--functions=1", recording)
    (function,) = json.loads(result.stdout)["functions"]
    assert "spin" in function["name"] and function["samples"] > 50
    assert all(each["size"] > 0 for each in function["instructions"])
    assert max(function["lines"], key=lambda line: line["samples"])["line"] == 3
