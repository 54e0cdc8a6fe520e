"""A path that a profile or a binary names is opened only if it is a regular file."""

import os
import shutil

import pytest
from support import EXAMPLES, proflens, run, tool
from support.binaries import PID, Recording, sampled_everywhere
from support.formats import saved

SOURCE = """static inline __attribute__((always_inline)) int inner(int n) { return n * n; }
int main(int count, char **words) { return inner(count); }
"""
KINDS = {
    "FIFO": os.mkfifo,
    "device": lambda path: os.symlink("/dev/zero", path),
    "folder": os.mkdir,
}


@pytest.fixture(params=KINDS)
def spoil(request):
    def replace(path):
        path.unlink(missing_ok=True)
        KINDS[request.param](path)

    return replace


def messages(*arguments):
    result = proflens(*arguments, timeout=30)
    return result.stdout + result.stderr


@pytest.mark.parametrize("name", ["program", f"perf-{PID}.map", f"jit-{PID}.dump"])
def test_the_files_of_a_recording(tmp_path, spoil, name):
    spoil(tmp_path / name)
    recording = Recording()
    recording.map("/program", 0x1000, 0x1000)
    recording.map("//anon", 0x2000, 0x1000)
    recording.map(f"/jit-{PID}.dump", 0x3000, 0x1000)
    recording.sample(0x1000)
    recording.sample(0x2000)
    flags = recording.save(tmp_path / "perf.data"), "--symfs", tmp_path
    assert "/program (not found)" in messages("top", *flags)
    assert "1 files" in messages("pack", *flags, "-o", tmp_path / "all.tar")


def test_a_folder_of_debug_files(tmp_path, spoil):
    spoil(tmp_path / "first")
    shutil.copy(EXAMPLES / "demo", tmp_path / "second")
    assert "main" in messages("top", EXAMPLES / "demo.data", "--debug-dir", tmp_path)


def built(folder, *flags):
    run(tool("gcc"), "-g", *flags, saved(folder, SOURCE, "a.c"), "-o", "a", cwd=folder)
    return sampled_everywhere(folder / "perf.data", folder / "a")[0]


def test_a_debug_link(tmp_path, spoil):
    recording = built(tmp_path)
    run(tool("objcopy"), "--only-keep-debug", "a", "a.debug", cwd=tmp_path)
    run(tool("objcopy"), "-S", "--add-gnu-debuglink=a.debug", "a", cwd=tmp_path)
    assert "stripped" not in messages("top", recording)
    spoil(tmp_path / "a.debug")
    assert "stripped" in messages("top", recording)


def test_split_dwarf_and_source(tmp_path, spoil):
    recording = built(tmp_path, "-gsplit-dwarf")
    assert "return n * n" in messages("annotate", recording, "--symbol=main")
    for path in *tmp_path.glob("*.dwo"), tmp_path / "a.dwp", tmp_path / "a.c":
        spoil(path)
    text = messages("annotate", recording, "--symbol=main")
    assert "split debug files" in text and "return n * n" not in text


def test_a_dwz_file(tmp_path, spoil):
    recording = built(tmp_path)
    link = saved(tmp_path, f"{tmp_path}/common\0" + "x" * 20)
    run(tool("objcopy"), "--add-section", f".gnu_debugaltlink={link}", tmp_path / "a")
    spoil(tmp_path / "common")
    assert "common was not found" in messages("top", "--lines", recording)
