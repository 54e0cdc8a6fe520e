"""A file that is not the recorded one names no sample."""

import os
import shutil
import struct

import pytest
from support import proflens, record, run, tool
from support.binaries import LOAD_ADDRESS, PID, Recording, functions
from support.formats import folded, message, saved, top_rows
from support.perf_data import PerfData, padded
from support.programs import code_segment

SOURCE = """
#include <time.h>
volatile long sum;
__attribute__((noinline)) void LEAF(void) { for (long i = 0; i < 1000000; i++) sum += i; }
int main(void) { while (clock() < 100000) LEAF(); }
"""
REPLACED = "the file here is not the recorded one"


def build(output, leaf):
    output.parent.mkdir(parents=True, exist_ok=True)
    run(tool("gcc"), "-O1", f"-DLEAF={leaf}", "-x", "c", "-", "-o", output, input=SOURCE)
    return output


def by_linker(program, new):
    build(program, "new_leaf")


def by_copy(program, new):
    shutil.copyfile(new, program)


def by_copy_with_an_old_date(program, new):
    os.utime(new, (1, 1))
    shutil.copy2(new, program)


def by_rename(program, new):
    os.utime(new, (1, 1))  # as a package's files have old dates
    new.rename(program)


@pytest.mark.parametrize("replace", [by_linker, by_copy, by_copy_with_an_old_date, by_rename])
def test_a_program_that_was_rebuilt(tmp_path, replace):
    program, new = build(tmp_path / "svc", "old_leaf"), build(tmp_path / "new", "new_leaf")
    (tmp_path / "kept").mkdir()
    kept = shutil.copy(program, tmp_path / "kept")
    recording = record(tmp_path / "perf.data", [program], ["-B"], "cpu-clock:u")
    assert "old_leaf" in top_rows(recording) and REPLACED not in proflens("top", recording).stderr

    while (tmp_path / "clock").touch() or is_no_newer(tmp_path / "clock", recording):
        pass
    replace(program, new)
    result = proflens("top", recording)
    assert "_leaf" not in result.stdout and REPLACED in result.stderr
    assert "old_leaf" in top_rows(recording, "--binary", kept)
    assert "new_leaf" in top_rows(recording, "--trust-local-files")
    proflens("convert", recording, "--to=pprof", "-o", tmp_path / "converted")
    assert "new_leaf" not in top_rows(tmp_path / "converted")


def test_a_copy_of_the_recording_is_dated_by_its_samples(tmp_path):
    """The program was mapped a millisecond after the boot, and so before it was built."""
    program = build(tmp_path / "svc", "new_leaf")
    data, (offset, address, size) = PerfData(), code_segment(program)
    file = struct.pack("<IIQQ", 0, 0, program.stat().st_ino, 0)
    body = struct.pack("<iiQQQ", 1, 1, address, size, offset) + file + struct.pack("<II", 5, 2)
    data.add_timed(10, body + padded(program), 10**6, 1, 1)
    data.sample(2 * 10**6, 1, functions(program)["new_leaf"][0])
    assert folded(data.write(tmp_path / "perf.data")) == {"[svc]": 1}
    assert proflens("convert", "--to=folded", "-", input=data.pipe_bytes()).stdout == b"[svc] 1\n"


@pytest.mark.parametrize("seconds, name", [(-60, "[svc]"), (60, "new_leaf")])
def test_a_pprof_file_that_is_older_than_its_program(tmp_path, seconds, name):
    program = build(tmp_path / "svc", "new_leaf")
    offset, address, size = code_segment(program)
    content = message(
        (1, message((1, 1), (2, 2))),
        (2, message((1, [1]), (2, [1]))),
        (3, message((1, 1), (2, address), (3, address + size), (4, offset), (5, 3))),
        (4, message((1, 1), (2, 1), (3, functions(program)["new_leaf"][0]))),
        *((6, text) for text in ["", "samples", "count", str(program)]),
        (9, program.stat().st_mtime_ns + seconds * 10**9),
    )
    assert folded(saved(tmp_path, content)) == {name: 1}


def is_no_newer(path, other):
    """File dates advance in ticks of some milliseconds."""
    return path.stat().st_mtime_ns <= other.stat().st_mtime_ns


def test_a_program_that_was_deleted_while_it_ran(tmp_path):
    program = build(tmp_path / "svc", "new_leaf")
    old = build(tmp_path / "root" / program.relative_to("/"), "old_leaf")
    offset, address, size = code_segment(old)
    recording = Recording()
    recording.map(f"{program} (deleted)", LOAD_ADDRESS + address, size, offset)
    recording.sample(LOAD_ADDRESS + functions(old)["old_leaf"][0])
    path = recording.save(tmp_path / "perf.data")
    assert folded(path) == {"[svc]": 1}
    assert folded(path, "--symfs", tmp_path / "root") == {"old_leaf": 1}
    assert folded(path, "--binary", old) == {"old_leaf": 1}


@pytest.mark.parametrize("unmapped, warns", [(0, False), (1, False), (40, True)])
def test_a_jit_map_that_was_written_too_early(tmp_path, unmapped, warns):
    (tmp_path / f"perf-{PID}.map").write_text("1000 100 early\n")
    recording = Recording()
    recording.map("//anon", 0x1000, 0x1000)
    for address in [0x1010] * (200 - unmapped) + [0x1800] * unmapped:
        recording.sample(address)
    warning = proflens("top", recording.save(tmp_path / "perf.data"), "--symfs", tmp_path).stderr
    assert ("20.00%" in warning and "lacks some of the sampled code" in warning) == warns
    assert warns or "warning" not in warning
