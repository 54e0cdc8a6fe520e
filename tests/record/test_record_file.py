"""The file: who reads it, what it survives, and what names it later."""

import collections
import os
import re
import shutil
import signal
import stat
import subprocess
import time

import pytest
from support import excuse, perf, run, tool
from support.programs import build_id
from support.recorder import build_recorded, share

SELF = ["report", "--stdio", "--no-children", "-n", "-g", "none", "--sort", "comm,dso,sym"]


def counts_in(report):
    counts = collections.Counter()
    for count, row in re.findall(r"^ +[\d.]+% +(\d+) +(.*\S) *$", report, re.M):
        counts[" ".join(row.split())] += int(count)
    return counts


def assert_read_alike(user, path, program="perf"):
    flags = [*SELF, "-i", path, "--no-inline"]
    theirs = run("prlimit", "--as=8192000000", tool(program), *flags, env=user.env)
    ours = user.proflens(*flags)
    own_rows = [
        {
            row: count
            for row, count in counts_in(result.stdout).items()
            if " recorded [.] " in row and "0x" not in row and "@plt" not in row
        }
        for result in (ours, theirs)
    ]
    assert own_rows[0] == own_rows[1] != {}
    assert counts_in(ours.stdout).total() == counts_in(theirs.stdout).total()
    assert "out of order" not in theirs.stderr + ours.stderr


@pytest.mark.parametrize("program", ["perf", "perf-newer"])
@pytest.mark.parametrize("flags", [[], ["--wall"], ["-e", "cpu-clock,page-faults"]])
def test_perf_reads_it_with_the_same_counts(me, recorded, program, flags):
    me.record(*flags, recorded, "family", 400)
    assert_read_alike(me, me.file, program)


def test_perf_sees_the_same_chains_and_the_header(me, recorded):
    me.record("-e", "cpu-clock:u", recorded, "library", 100)
    script = ["script", "-i", me.file, "-F", "tid,time,ip", "--no-inline"]
    assert perf(*script).stdout.split() == me.proflens(*script).stdout.split()
    header = perf("report", "--header-only", "-i", me.file).stdout
    assert f"cmdline : proflens record -e cpu-clock:u {recorded} library 100" in header
    assert f"{build_id(recorded)} {recorded}" in perf("buildid-list", "-i", me.file).stdout


@pytest.mark.parametrize("program", ["perf", "perf-newer"])
def test_standard_output_gets_a_pipe_and_the_child_writes_to_errors(me, recorded, program):
    result = me.record("-o", "-", recorded, "shares", 200, text=False)
    assert re.match(rb"(proflens: note.*\n)?\d+\nproflens: \d+ samples", result.stderr)
    assert os.listdir(me.folder) == []
    me.file.write_bytes(result.stdout)
    assert_read_alike(me, me.file, program)
    assert "inlined_loop" in me.proflens("report").stdout


@pytest.mark.parametrize("program", ["perf", "perf-newer"])
def test_a_killed_recorder_leaves_all_but_its_last_second(me, recorded, program):
    with me.started(me.program, "record", recorded, "shares", 20000) as recorder:
        child = int(recorder.stdout.readline())
        time.sleep(1.7)
        killed_at = time.monotonic()  # the clock of the samples
        recorder.kill()
        recorder.wait()
        os.kill(child, 0)  # it runs on
    assert max(me.sample_times()) > killed_at - 1
    assert me.proflens("report").stderr == ""
    assert_read_alike(me, me.file, program)


def test_a_link_to_a_standard_stream_is_not_renamed(me, recorded):
    (me.folder / "stdout").symlink_to("/proc/self/fd/1")
    (me.folder / "stderr").symlink_to("/proc/self/fd/2")
    me.run("sh", "-c", f"{me.program} record -o stdout {recorded} shares 100 >perf.data")
    assert share(me.stacks(), "main", "heavy") > 0.5
    me.run("sh", "-c", f"{me.program} record -o stderr true 2>errors", code=2)
    assert "stderr is standard error" in (me.folder / "errors").read_text()
    assert sorted(os.listdir(me.folder)) == ["errors", "perf.data", "stderr", "stdout"]


def test_a_full_disk_ends_the_recording_and_not_the_child(me, recorded):
    script = f"{recorded} shares 2000; echo done"
    limit = ["prlimit", "--fsize=16000"]
    result = me.run(*limit, me.program, "record", "--cache-limit", 0, "sh", "-c", script, code=1)
    assert "perf.data: cannot write: File too large; the recording stops here" in result.stderr
    assert result.stdout.endswith("done\n")
    assert len(me.sample_times()) > 50
    assert_read_alike(me, me.file)


def test_the_last_recording_is_kept_and_the_new_one_is_private(anyone):
    anyone.file.write_text("the last one")
    anyone.file.chmod(0o666)
    anyone.record("true", umask=0)
    assert sorted(os.listdir(anyone.folder)) == ["perf.data", "perf.data.old"]
    assert (anyone.folder / "perf.data.old").read_text() == "the last one"
    assert stat.S_IMODE(anyone.file.stat().st_mode) == 0o600


def test_the_advised_command_works_for_any_name(me, recorded):
    advice = me.record("-o", "it's mine", recorded, "shares", 50).stderr.split("Next: proflens")[1]
    assert "heavy" in me.run("sh", "-c", f"{me.program} {advice}").stdout


def test_an_output_that_cannot_be_made_stops_all_before_the_child_runs(me):
    result = me.record("-o", "no/such.data", "touch", "ran", code=1)
    assert "no/such.data: cannot create: No such file" in result.stderr
    assert "Is a directory" in me.record("-o", ".", "touch", "ran", code=1).stderr
    assert os.listdir(me.folder) == []


@pytest.mark.statistical
def test_lost_samples_are_counted_and_maps_and_forks_are_not_lost(me, recorded):
    script = f"""echo; read go; {recorded} shares 600; {recorded} library 300 >/dev/null
        echo end; read go; {recorded} library 100"""
    with me.started(me.program, "record", "sh", "-c", script) as recorder:
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGSTOP)
        print(file=recorder.stdin, flush=True)
        assert recorder.stdout.readline() and recorder.stdout.readline() == "end\n"
        recorder.send_signal(signal.SIGCONT)
        _, errors = recorder.communicate("\n")
    lost = int(re.search(r"warning: (\d+) samples were lost", errors)[1])
    assert lost > 300 and lost + len(me.sample_times()) == pytest.approx(1000, abs=100)
    assert f"{lost} samples were lost" in me.proflens("top").stderr
    statistics = perf("report", "--stats", "-i", me.file).stdout
    assert re.search(r"FORK events: +3 ", statistics) and re.search(r"COMM events: +4 ", statistics)
    assert f"Total Lost Samples: {lost}" in perf(*SELF, "-i", me.file).stdout


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_names_outlive_a_program_that_is_written_over_and_deleted(anyone, flags):
    program = build_recorded(anyone.folder, *flags)
    anyone.record(program, "shares", 100)
    other = build_recorded(anyone.folder, "-O0", "-Dheavy=renamed", *flags, name="other")
    program.write_bytes(other.read_bytes())  # the same inode
    assert share(anyone.stacks(), "main", "heavy") > 0.5
    program.unlink()
    assert share(anyone.stacks(), "main", "heavy") > 0.5
    shutil.rmtree(anyone.cache)
    assert share(anyone.stacks(), "heavy") == 0


def test_a_program_that_is_deleted_as_it_runs(anyone, recorded):
    program = shutil.copy(recorded, anyone.folder)
    with anyone.started(program, "shares", 20000) as process:
        process.stdout.readline()
        os.unlink(program)
        anyone.record("-p", process.pid, "-d", 0.2)
    assert share(anyone.stacks(), "_start", "main", "heavy") > 0.5


def test_perf_can_use_the_copies(me, recorded):
    program = shutil.copy(recorded, me.folder)
    me.record(program, "shares", 100)
    os.unlink(program)
    assert "heavy" in perf("--buildid-dir", me.cache, *SELF, "-i", me.file).stdout


def test_a_jits_map_outlives_its_process(anyone, recorded):
    pid = int(anyone.record(recorded, "jit", 200).stdout)
    assert not os.path.exists(f"/tmp/perf-{pid}.map")
    assert share(anyone.stacks(), "_start", "main", "generated_loop") > 0.9


def test_an_ended_container_keeps_its_names(me, recorded):
    unshare = [tool("unshare"), "--mount", "--pid", "--fork"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode != 0:
        excuse("the kernel forbids new namespaces")
    script = "mount -t tmpfs none /tmp && cat >/tmp/app && chmod +x /tmp/app && /tmp/app jit 300"
    result = me.record(*unshare, "sh", "-c", script, input=recorded.read_bytes())
    assert int(result.stdout) < 10  # its inner pid
    assert share(me.stacks(), "main", "generate_code", "generated_loop") > 0.8


def cached_files(user):
    return {path.name: path.stat().st_size for path in user.cache.rglob("*") if path.is_file()}


def test_only_what_was_sampled_is_kept_and_only_for_the_user(me, recorded):
    library = me.folder / "libunused.so"
    run(tool("gcc"), "-shared", "-nostdlib", "-xc", "/dev/null", "-o", library)
    me.record("env", f"LD_PRELOAD={library}", recorded, "shares", 100)
    assert build_id(recorded)[2:] in cached_files(me)
    assert build_id(library)[2:] not in cached_files(me)
    assert stat.S_IMODE(me.cache.stat().st_mode) == 0o700
    assert "rm -r clears" in " ".join(me.record("--help").stdout.split())


def test_the_cache_is_bounded_and_the_longest_unused_go_first(me, recorded):
    me.cache.mkdir(parents=True)
    for age, name in enumerate(["recent", "ancient"], 1):
        (me.cache / name).write_bytes(bytes(4_000_000))
        os.utime(me.cache / name, (time.time() - age * 1000,) * 2)
    me.record("-e", "cpu-clock:u", "--cache-limit", 8, recorded, "shares", 100)
    files = cached_files(me)
    assert sum(files.values()) <= 8_000_000
    assert "recent" in files and "ancient" not in files and build_id(recorded)[2:] in files


def test_without_a_cache_it_records_all_the_same(nobody, recorded):
    nobody.record("--cache-limit", 0, recorded, "shares", 50)
    assert not nobody.cache.exists()
    result = nobody.record(recorded, "shares", 50, env={"XDG_CACHE_HOME": str(recorded)})
    assert result.stderr.count("names last only as long as the binaries") == 1
    assert share(nobody.stacks(), "main", "heavy") > 0.5
