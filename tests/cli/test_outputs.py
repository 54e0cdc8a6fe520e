"""No output replaces an input, and a stream that is closed or a child that fails is an error."""

import os
import select
import subprocess

import pytest
from support import EXAMPLES, PROFLENS, proflens, run
from support.formats import folded, pprof_file, saved

STACKS = "main;f 10\n"


@pytest.fixture
def stacks(tmp_path):
    return saved(tmp_path, STACKS, "a.folded")


def assert_refused(kept, *arguments, **options):
    before = kept.read_bytes()
    assert "is an input" in proflens(*arguments, code=2, **options).stderr
    assert kept.read_bytes() == before


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_log_that_a_stream_is_added_to_is_not_replaced(stacks, tmp_path, stream):
    log = saved(tmp_path, "earlier\n", "log")
    with log.open("a") as end:
        command = PROFLENS, "convert", stacks, "--to=folded", "-o", f"/dev/{stream}"
        subprocess.run(command, check=True, **{stream: end})
    assert log.read_text() == "earlier\n" + STACKS


def test_a_glob_that_meets_the_output_does_not_count_it(stacks, tmp_path):
    total = tmp_path / "all.pb.gz"
    proflens("convert", stacks, "--to=pprof", "-o", total)
    assert_refused(total, "convert", stacks, total, "--to=pprof", "-o", total)
    assert_refused(total, "convert", stacks, total, "--to=pprof", "-o", total, "--append")
    assert_refused(total, "convert", total, "--to=pprof", "--focus=typo", "-o", total)


def test_a_mistyped_filter_empties_no_file(stacks, tmp_path):
    older = saved(tmp_path, "older", "out")
    result = proflens("convert", stacks, "--to=pprof", "--focus=typo", "-o", older, code=1)
    assert "no sample is left" in result.stderr and older.read_text() == "older"


def test_append_keeps_all_that_the_file_has(stacks, tmp_path):
    total = tmp_path / "all.pb.gz"
    append = "--to=pprof", "--append", "-o", total
    proflens("convert", stacks, *append)
    total.chmod(0o600)
    proflens("convert", stacks, *append)
    proflens("convert", stacks, "--focus=typo", *append)
    proflens("convert", saved(tmp_path, "main;g 1\nmain;h 2\n"), "--focus=^g$", *append)
    assert folded(total) == {"main;f": 20, "main;g": 1}
    assert total.stat().st_mode & 0o777 == 0o600


def test_append_refuses_to_lose_a_weight_or_a_foreign_file(stacks, tmp_path):
    both = pprof_file({"f": [7, 1]}, [("cpu", "nanoseconds"), ("samples", "count")])
    for content, cause in [(both, "cpu"), (b"notes\n", "total")]:
        total = saved(tmp_path, content, "total")
        result = proflens("convert", stacks, "--to=pprof", "--append", "-o", total, code=1)
        assert cause in result.stderr and total.read_bytes() == content
    proflens("convert", stacks, "--to=folded", "--append", "-o", total, code=2)
    proflens("convert", stacks, "--to=pprof", "--append", code=2)


def test_rules_maps_and_standard_input_are_inputs(stacks, tmp_path):
    rules = saved(tmp_path, '[[rule]]\ngroup="g"\nexact=["f"]\n', "r.toml")
    for command in "flame", "html":
        assert_refused(rules, command, stacks, "--groups", rules, "-o", rules)
    symbols, trace = saved(tmp_path, "1000 T f\n2000 T etext\n", "map"), saved(tmp_path, "1100\n")
    for command in ["flame"], ["convert", "--to=folded"], ["pack"]:
        assert_refused(symbols, *command, trace, "--map", symbols, "-o", symbols)
    with open(stacks) as file:
        assert_refused(stacks, "flame", "-", "-o", stacks, stdin=file)


def test_a_binary_that_the_profile_leads_to_is_an_input(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))  # the user's may have a copy
    program = saved(tmp_path, (EXAMPLES / "demo").read_bytes(), "demo")
    assert_refused(program, "flame", EXAMPLES / "demo.data", "--debug-dir", tmp_path, "-o", program)


def closing(descriptor, *arguments, code):
    return proflens(*arguments, code=code, preexec_fn=lambda: os.close(descriptor))


def test_a_closed_standard_stream(stacks, tmp_path):
    for words in ["--version"], ["top", stacks]:
        assert "standard output: cannot write" in closing(1, *words, code=1).stderr
    assert "standard input" in closing(0, "top", "-", code=1).stderr
    for descriptor in range(3):
        copy = tmp_path / f"copy{descriptor}"
        unended = saved(
            tmp_path, STACKS.strip()
        )  # gives a warning, which must not land in the copy
        closing(descriptor, "convert", unended, "--to=folded", "-o", copy, code=0)
        assert copy.read_text() == STACKS


def test_a_warning_comes_before_the_end(tmp_path):
    """The second input is a FIFO, which gets its writer only once the warning has come."""
    os.mkfifo(tmp_path / "late")
    command = [PROFLENS, "convert", "--to=folded", "-j1", saved(tmp_path, "f 1"), tmp_path / "late"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        came_early = select.select([child.stderr], [], [], 60)[0]
        (tmp_path / "late").write_text("f 2\n")
        output, warnings = child.communicate()
    assert came_early and b"line end" in warnings and output == b"f 3\n"


def test_a_failed_child_is_seen_where_sigchld_is_ignored():
    words = "annotate", EXAMPLES / "demo.data", "--debug-dir", EXAMPLES, "--objdump=false"
    assert "false" in run("env", "--ignore-signal=CHLD", PROFLENS, *words, code=1).stderr


@pytest.mark.parametrize(
    "flags", [["--nodecount=1", "--nodecount=2"], ["--format=csv", "--format=json"]]
)
def test_a_second_value_is_not_ignored(stacks, flags):
    assert "takes one value" in proflens("top", stacks, *flags, code=2).stderr
