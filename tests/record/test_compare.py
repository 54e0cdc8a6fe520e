"""`proflens compare` on real programs, and the example of a CI job."""

import json
import os
import re
import shutil

import pytest
from support import EXAMPLES, PROFLENS, _can_record, _only_recorder, kernel_forbids, run, tool

SOURCE = """static volatile long sink;
__attribute__((noinline)) void parse(void) { for (long i = 0; i < 10000000; ++i) sink += i; }
__attribute__((noinline)) void checksum(void) {
  for (long i = 0; i < %d; ++i) sink ^= i;
}
int main(void) { parse(); checksum(); return 0; }
"""
BUILD = "gcc -O1 -g bench.c -o bench"


@pytest.fixture(autouse=True)
def alone():
    if not _can_record():
        kernel_forbids("perf_event_open")
    with _only_recorder():
        yield


def run_in(folder, *command, env=None, **options):
    variables = {"XDG_CACHE_HOME": str(folder / "cache"), **(env or {})}
    return run(*command, cwd=folder, env=variables, timeout=300, **options)


def compare(folder, *words, **options):
    return run_in(folder, PROFLENS, "compare", *words, **options)


@pytest.mark.statistical
def test_it_names_the_function_and_its_line_and_keeps_the_runs(tmp_path):
    for name, rounds in ("old", 10**7), ("new", 5 * 10**7):
        (tmp_path / "bench.c").write_text(SOURCE % rounds)
        run(tool("gcc"), "-O1", "-g", "bench.c", "-o", name, cwd=tmp_path)
    words = ["--fail-above=5", "-o", "runs", "--", "./old", "--", "./new"]
    text = compare(tmp_path, *words, code=3).stdout
    assert text.startswith("Gate failed: `checksum` is ")
    assert "calls from `main`" in text and "It grew at `bench.c:4`" in text
    before, after = (sorted(tmp_path.glob(f"runs/{side}-*.data")) for side in ("before", "after"))
    assert 5 <= len(before) == len(after) < 100
    again = run_in(tmp_path, PROFLENS, "diff", "--before", *before, "--after", *after).stdout
    assert again.startswith("`checksum` is ")
    assert "must not mix" in compare(tmp_path, *words, code=2).stderr


def script(name):
    return [
        "--",
        "sh",
        "-c",
        f"echo {name} >>log; i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done",
    ]


def test_the_sides_take_turns_after_a_warm_up_until_the_budget_ends(tmp_path):
    result = compare(tmp_path, "--runs=3", "--format=json", *script("a"), *script("b"))
    assert "".join((tmp_path / "log").read_text().split()) == "ab" + "ab" + "ba" + "ab"
    report = json.loads(result.stdout)
    assert report["runs_before"] + report["runs_after"] + len(report["odd_runs"]) >= 6
    result = compare(tmp_path, "--budget=0.001", "--warmup=0", *script("c"), *script("d"))
    assert (tmp_path / "log").read_text().split()[8:] == list("cddc")


@pytest.mark.parametrize(
    "second, cause",
    [
        (
            ["sh", "-c", "echo no such input >&2; exit 7"],
            "exit code 7. Its output ends:\nno such input",
        ),
        (["./missing"], "./missing"),
        (["sh", "-c", "! test -e once && touch once"], "the program after failed in 3 of 3 runs"),
    ],
)
def test_a_program_that_fails_changes_nothing(tmp_path, second, cause):
    result = compare(tmp_path, "-o", "runs", *script("a"), "--", *second, code=1)
    assert cause in result.stderr and result.stdout == "" and not (tmp_path / "runs").exists()


def test_a_folder_that_cannot_be_made_is_refused_before_any_run(tmp_path):
    (tmp_path / "file").touch()
    result = compare(tmp_path, "-o", "file/runs", *script("a"), *script("b"), code=2)
    assert "cannot write in file/runs" in result.stderr and not (tmp_path / "log").exists()


def test_a_program_that_fails_once_does_not_pass(tmp_path):
    flaky = script("b")
    flaky[-1] += "; test $(grep -c b log) != 2"
    result = compare(tmp_path, "--runs=5", "--fail-above=500", *script("a"), *flaky, code=4)
    assert "Failed, and run again: 0 runs before and 1 after." in result.stdout


@pytest.mark.parametrize("words", ["", "-- a", "-- a --", "-- a -- x -- b", "--runs 1 -- a -- b"])
def test_bad_usage(tmp_path, words):
    assert compare(tmp_path, *words.split(), code=2).stdout == ""


@pytest.mark.statistical
def test_the_workflow_of_the_example_stops_a_regression(tmp_path):
    def git(*words):
        run(
            tool("git"),
            "-c",
            "user.name=ci",
            "-c",
            "user.email=ci@example.org",
            *words,
            cwd=tmp_path,
        )

    shutil.copytree(EXAMPLES / "ci", tmp_path / "ci")
    (tmp_path / "Makefile").write_text(f"bench: bench.c\n\t{BUILD}\n")
    (tmp_path / "bench.c").write_text(SOURCE % 10**7)
    git("init")
    git("add", ".")
    git("commit", "-m", "base")
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    (tmp_path / "bench.c").write_text(SOURCE % (5 * 10**7))
    step = re.search(r"- run: (.*)", (EXAMPLES / "ci/github-workflow.yml").read_text())[1]
    variables = {
        "PATH": f"{PROFLENS.parent}:{os.environ['PATH']}",
        "GITHUB_BASE_REF": "main",
        "GITHUB_STEP_SUMMARY": "summary",
    }
    run_in(tmp_path, "bash", "-c", step, env=variables, code=3)
    assert (tmp_path / "summary").read_text().startswith("**Gate failed: `checksum` is ")
