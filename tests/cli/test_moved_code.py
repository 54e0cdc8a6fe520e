"""Code that is not in the file at its recorded path: deleted, copied, compiled or contained."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import PROGRAMS, kernel_forbids, proflens, record, run, tool
from support.perf_data import PerfData
from support.programs import build_calls, build_id, code_segment, symbol_addresses
from support.tables import as_json

HUGE = 2 << 20
BASE = 0x7F0000000000


@pytest.fixture(scope="module")
def mover(tmp_path_factory):
    program = tmp_path_factory.mktemp("moved") / "mover"
    run(tool("gcc"), "-O1", "-no-pie", PROGRAMS / "moved_code.c", "-o", program)
    return program


@contextlib.contextmanager
def started(*command):
    """The process, once it is ready, and its own idea of its pid."""
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process, int(process.stdout.readline())
        finally:
            process.stdin.close()


def record_running(output, process, pid, *flags):
    """Attaches to our child, and lets it do its work meanwhile."""
    release = "import sys; print(flush=True, file=sys.stdout); sys.stdin.readline()"
    ends = process.stdin.fileno(), process.stdout.fileno()
    redirect = f"import os; os.dup2({ends[0]}, 1); os.dup2({ends[1]}, 0); "
    command = [tool("python3"), "-c", redirect + release]
    return record(output, command, ["-p", pid, *flags], "cpu-clock:u", pass_fds=ends)


def hottest(*arguments, **options):
    return as_json("top", "-n", "1", *arguments, **options)[0]["name"]


@pytest.mark.parametrize("how, name", [("huge", "in_huge_page"), ("memfd", "Calc::Sum")])
def test_from_the_start_and_attached(mover, tmp_path, how, name):
    launched = record(tmp_path / "launched.data", [mover, how], [], "cpu-clock:u")
    with started(mover, how) as (process, pid):
        attached = record_running(tmp_path / "attached.data", process, pid)
    try:
        assert [hottest(launched), hottest(attached)] == [name, name]
    finally:
        first_pid = proflens("script", "-F", "pid", launched).stdout.split()[0]
        for each in first_pid, pid:
            Path(f"/tmp/perf-{each}.map").unlink(missing_ok=True)


def in_text_of(mover, path, *maps):
    """A sample in the huge page, after these mappings, whose starts count from that page."""
    offset, address, _ = code_segment(mover)
    hot = symbol_addresses(mover)["in_huge_page"]
    data = PerfData()
    for time, (kind, start, length) in enumerate(maps, 1):
        start += hot
        if kind == "file":
            data.mmap(
                time, 5, BASE + start, length, path, offset + start - address, build_id(mover)
            )
        else:
            data.mmap(time, 5, BASE + start, length, "//anon")
    data.sample(10, 5, BASE + hot + 1)
    return hottest("-", "--debug-dir", mover.parent, input=data.file_bytes())


WHOLE = ("file", -4096, HUGE + 8192)


@pytest.mark.parametrize(
    "path, maps, name",
    [
        ("/lib/libbig.so", [WHOLE, ("anon", 0, HUGE)], "in_huge_page"),
        ("/bin/big", [WHOLE, ("anon", 0, 4096)], "in_huge_page"),
        ("/bin/big", [("file", -4096, 4096), ("anon", 0, HUGE)], "in_huge_page"),
        ("/bin/big", [("anon", 0, HUGE), ("file", HUGE, 4096)], "in_huge_page"),
        # A JIT has taken the place of a library that was unloaded.
        ("/lib/libbig.so", [WHOLE, ("anon", 0, 4096)], "[JIT] tid 5"),
        ("/lib/libbig.so", [WHOLE, ("anon", -4 * HUGE, 8 * HUGE)], "[JIT] tid 5"),
    ],
)
def test_which_anonymous_memory_is_text(mover, path, maps, name):
    assert in_text_of(mover, path, *maps) == name


def test_a_deleted_file_is_matched_under_its_own_name(tmp_path):
    program = build_calls(tmp_path, name="libsvc.so")
    offset, address, size = code_segment(program)
    data = PerfData()
    data.mmap(1, 5, BASE + address, size, f"{program} (deleted)", offset, build_id(program))
    data.sample(10, 5, BASE + symbol_addresses(program)["leaf"])
    recording = data.write(tmp_path / "perf.data")
    run(tool("objcopy"), "--only-keep-debug", program, tmp_path / "svc.debug")
    run(tool("objcopy"), "--strip-all", program)
    assert hottest(recording).startswith("[libsvc.so+0x")
    run(tool("objcopy"), f"--add-gnu-debuglink={tmp_path / 'svc.debug'}", program)
    for flags in [], ["--dsos", "libsvc.so"], ["--dsos", program], ["--focus", "svc.so$"]:
        assert hottest(recording, *flags) == "leaf"


def test_a_deleted_file_is_read_from_its_process(mover, tmp_path):
    with started(shutil.copy(mover, tmp_path)) as (process, pid):
        (tmp_path / "mover").unlink()
        recording = record_running(tmp_path / "perf.data", process, pid, "-B")
        assert hottest(recording) == "in_huge_page"
    assert hottest(recording) == "[mover]"


@contextlib.contextmanager
def container(program, outer_folder, *words):
    """The program in its own namespaces, where /tmp is `outer_folder`; and its pid outside."""
    unshare = [tool("unshare"), "--map-root-user", "--pid", "--fork", "--mount"]
    if run(*unshare, "true", code=None).returncode != 0:
        kernel_forbids("namespaces")
    inside = 'mount --bind "$1" /tmp && shift && exec "$@"'
    with started(*unshare, "sh", "-c", inside, "sh", outer_folder, program, *words) as (
        process,
        inner,
    ):
        assert inner == 1
        yield process, int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())


@pytest.mark.parametrize("words, name", [([], "in_huge_page"), (["memfd"], "Calc::Sum")])
def test_a_process_in_a_container(mover, tmp_path, words, name):
    inner = f"/tmp/mover-{os.getpid()}"
    (tmp_path / "root").mkdir()
    shutil.copy(mover, tmp_path / "root" / Path(inner).name)
    with container(inner, tmp_path / "root", *words) as (process, pid):
        recording = record_running(tmp_path / "perf.data", process, pid, "-B")
        assert hottest(recording) == name
        assert hottest(recording, "--symfs", f"/proc/{pid}/root") == name
        proflens("pack", recording, "-o", tmp_path / "all.tar")
    assert hottest(tmp_path / "all.tar") == name
    assert hottest(recording).startswith("[")


def test_a_process_that_only_has_the_recorded_pid_is_not_asked(mover, tmp_path):
    (tmp_path / "root").mkdir()
    shutil.copy(mover, tmp_path / "root")
    with container("/tmp/mover", tmp_path / "root", "memfd") as (_, pid):
        listed = int((tmp_path / "root/perf-1.map").read_text().split()[0], 16)
        data = PerfData()
        data.mmap(0, pid, listed, 4096, "//anon")
        data.sample(0, pid, listed)
        recording = data.write(tmp_path / "perf.data")
        assert hottest(recording) == "Calc::Sum"
        os.utime(recording, (1e9, 1e9))  # from before it started
        assert hottest(recording) == f"[JIT] tid {pid}"
