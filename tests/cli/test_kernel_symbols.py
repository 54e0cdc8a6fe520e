"""The kernel's and its modules' names, from made-up files at the places where real ones lie."""

import os
import struct

import pytest
from support import run, tool
from support.binaries import annotated
from support.perf_data import KERNEL, KERNEL_MARKER, PerfData
from support.programs import build_id
from support.tables import as_json

TEXT, MODULE = 0xFFFFFFFF9A000000, 0xFFFFFFFFC0400000
KERNEL_ID = "ab" * 20
SOURCE = """
int hot(int x) { return x * 3; }
__attribute__((section(".init.text"))) int setup(int x) { return x * 5; }
__attribute__((section(".text.unlikely"), aligned(64))) int rare(int x) { return x * 7; }
__attribute__((section(".noinstr.text"), aligned(256))) int entry(int x) { return x * 9; }
"""
# The kernel lays the sections out in order, each at its alignment, and the one for init elsewhere.
OFFSETS = {"hot": 0, "rare": 64, "entry": 256}


def recording_of(folder, addresses, module_path="/lib/modules/r/fs.ko", release=None):
    data = PerfData(build_ids={"[kernel.kallsyms]": KERNEL_ID})
    if release:
        features = data.features() | {4: data.string(release)}
        data.features = lambda: features
    data.mmap(0, -1, TEXT, 0x100000, "[kernel.kallsyms]_text", TEXT, mode=KERNEL)
    data.mmap(0, -1, MODULE, 0x4000, module_path, mode=KERNEL)
    for period, address in enumerate(addresses, 1):
        data.sample(10, 5, address, period=period, mode=KERNEL)
    folder.mkdir(exist_ok=True)
    return data.write(folder / "data")


def names(*arguments, **options):
    return [
        row["symbol"] for row in reversed(as_json("report", "--no-children", *arguments, **options))
    ]


def build_module(root):
    module = root / "lib/modules/r/fs.ko"
    module.parent.mkdir(parents=True)
    (root / "fs.c").write_text(SOURCE)
    run(tool("gcc"), "-O1", "-g", "-fno-toplevel-reorder", "-c", root / "fs.c", "-o", module)
    return module


@pytest.mark.parametrize(
    "packer, ending", [("", ""), ("xz", ".xz"), ("gzip", ".gz"), ("zstd", ".zst")]
)
def test_all_text_sections_of_a_module_however_compressed(tmp_path, packer, ending):
    module = build_module(tmp_path)
    if packer:
        packed = run(tool(packer), "-c", input=module.read_bytes()).stdout
        module.with_name(f"fs.ko{ending}").write_bytes(packed)
        module.unlink()
    addresses = [MODULE + offset for offset in OFFSETS.values()]
    recording = recording_of(tmp_path, addresses, f"/lib/modules/r/fs.ko{ending}")
    assert names(recording, "--symfs", tmp_path) == list(OFFSETS)
    for flags in [], ["--objdump", "objdump"]:
        (entry,) = annotated("entry", recording, "--symfs", tmp_path, *flags)
        first = entry["instructions"][0]
        assert (first["line"], first["samples"]) == (5, 1) and "%rdi,8)" in first["text"].replace(
            " ", ""
        )


def test_a_damaged_compressed_module_has_no_names(tmp_path):
    module = build_module(tmp_path)
    for packer in "xz", "gzip", "zstd":
        module.with_name("fs.ko.z").write_bytes(
            run(tool(packer), "-c", input=module.read_bytes()).stdout[:-30]
        )
        assert names(
            recording_of(tmp_path, [MODULE + 1], "/lib/modules/r/fs.ko.z"), "--symfs", tmp_path
        )[0].startswith("0x")


def kallsyms(text=TEXT, module=MODULE):
    return (
        f"{text:x} T _text\n{text + 0x40:x} T schedule\n{text + 0x80:x} T idle\n"
        f"{module - 0x9000:x} d counters\t[fs]\n{module + 0x10:x} t first\t[fs]\n"
        f"{module + 0x1100:x} t second\t[fs]\n{module + 0x2200:x} t third\t[fs]\n"
    )


SAMPLED = [TEXT + 0x44, MODULE + 0x20, MODULE + 0x1108]


@pytest.mark.parametrize(
    "text, module",
    [(TEXT, MODULE), (TEXT - 0x200000, MODULE + 0x1000), (TEXT, MODULE + 0x50000)],
    ids=["same boot", "another boot", "loaded again"],
)
def test_the_copy_of_kallsyms_in_the_cache_serves_modules(tmp_path, text, module):
    copy = tmp_path / f"cache/[kernel.kallsyms]/{KERNEL_ID}/kallsyms"
    copy.parent.mkdir(parents=True)
    copy.write_text(kallsyms(text, module))
    recording = recording_of(tmp_path, SAMPLED)
    assert names(recording, "--buildid-dir", tmp_path / "cache") == ["schedule", "first", "second"]


@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \n"])
def test_another_boots_kallsyms_with_other_line_ends(tmp_path, line_end):
    text = kallsyms(TEXT - 0x200000, MODULE + 0x1000).replace("\n", line_end)
    (tmp_path / "kallsyms").write_bytes(text.encode())
    flags = "--kallsyms", tmp_path / "kallsyms"
    assert names(recording_of(tmp_path, SAMPLED), *flags) == ["schedule", "first", "second"]


def test_the_files_of_record_kcore(tmp_path):
    folder = recording_of(tmp_path / "perf.data", SAMPLED).parent
    (folder / "kcore_dir").mkdir()
    (folder / "kcore_dir/kallsyms").write_text(kallsyms())
    header = b"\x7fELF\x02\x01\x01".ljust(16, b"\0")
    header += struct.pack("<HHIQQQIHHHHHH", 4, 62, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0)
    segment = struct.pack("<II6Q", 1, 5, 120, TEXT, 0, 0x100, 0x100, 1)
    (folder / "kcore_dir/kcore").write_bytes(header + segment + b"\x90" * 0x100)
    assert names(folder) == ["schedule", "first", "second"]
    (function,) = annotated("schedule", folder)
    assert [each["text"] for each in function["instructions"]] == ["nop"] * 0x40


@pytest.mark.parametrize(
    "place", ["boot/vmlinux-5.0-old", "usr/lib/debug/boot/vmlinux-5.0-old.debug", "here/vmlinux"]
)
def test_vmlinux_under_the_recorded_release(tmp_path, place):
    assert os.uname().release != "5.0-old"
    image = tmp_path / place
    image.parent.mkdir(parents=True)
    link = [
        "-nostdlib",
        "-static",
        f"-Wl,-Ttext=0xffffffff81000000,-e,_text,--build-id=0x{KERNEL_ID}",
    ]
    source = ".globl _text\n_text: .skip 64\nschedule: .skip 64\nidle: nop\n"
    run(tool("gcc"), *link, "-x", "assembler", "-", "-o", image, input=source)
    assert build_id(image) == KERNEL_ID
    recording = recording_of(tmp_path, SAMPLED[:1], release="5.0-old")
    assert names(recording, "--symfs", tmp_path, cwd=image.parent) == ["schedule"]


@pytest.mark.parametrize("flags", [["--no-children", "-g", "none"], ["--children"]])
def test_samples_that_come_before_the_kernels_list_is_read_keep_their_threads(tmp_path, flags):
    """With chains they are more than may be put aside meanwhile."""
    data = PerfData()
    data.mmap(0, -1, TEXT, 0x100000, "[kernel.kallsyms]_text", TEXT, mode=KERNEL)
    data.comm(1, 5, 5, "even")
    data.comm(1, 6, 6, "odd")
    for time in range(10, 12_010):
        chain = [KERNEL_MARKER, TEXT + 0x44, *[TEXT + 0x84] * 100]
        data.sample(time, 5 + time % 2, chain[1], chain, period=1 + time % 2, mode=KERNEL)
    (tmp_path / "kallsyms").write_text(kallsyms())
    report = "report", data.write(tmp_path / "data"), "--kallsyms", tmp_path / "kallsyms", *flags
    for jobs in "-j1", "-j2", "-j8":
        rows = [row for row in as_json(*report, jobs) if row["period"] > 0]
        assert [(row["comm"], row["symbol"], row["period"]) for row in rows] == [
            ("odd", "schedule", 12_000),
            ("even", "schedule", 6_000),
        ]


def test_the_running_kernels_list_is_kept_until_it_may_have_changed(tmp_path):
    root, cache = tmp_path / "root", tmp_path / "cache"
    recording = recording_of(tmp_path, [TEXT + 0x44])

    def name_with(symbol, boot, events, address=TEXT):
        for path, text in {
            "proc/kallsyms": f"{address:x} T _stext\n{address and address + 0x40:x} T {symbol}\n",
            "proc/sys/kernel/random/boot_id": f"{boot}\n",
            "sys/kernel/uevent_seqnum": f"{events}\n",
        }.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        return names(recording, "--symfs", root, env={"XDG_CACHE_HOME": str(cache)})[0]

    assert name_with("hidden", "boot-1", 7, address=0).startswith("0x")
    assert name_with("first", "boot-1", 7) == "first"
    assert name_with("not_read", "boot-1", 7) == "first"
    assert name_with("after_insmod", "boot-1", 8) == "after_insmod"
    assert name_with("after_reboot", "boot-2", 8) == "after_reboot"
    assert [path.stat().st_mode & 0o777 for path in cache.glob("*/kallsyms/*")] == [0o600] * 3
