"""annotate beside objdump and `perf annotate`."""

import csv
import io
import os
import re

import pytest
from support import perf, proflens, record, run, tool
from support.binaries import annotated, build_inlines, functions, instructions, sampled_at

LIBC = "/usr/lib/x86_64-linux-gnu/libc.so.6"


def with_one_symbol(library, output):
    """A copy whose only function is all of .text, so that not a byte is left out."""
    start, size = re.search(
        r"\.text +\w+ +(\w+) \w+ (\w+)", run("readelf", "-SW", library).stdout
    ).groups()
    source = output.with_suffix(".s")
    run("objcopy", "-Obinary", "-j.text", library, output.with_suffix(".bin"))
    source.write_text(
        f'.globl all\n.type all, @function\nall: .incbin "{output.with_suffix(".bin")}"\n'
        ".size all, . - all\n"
    )
    run("gcc", "-nostdlib", "-shared", f"-Wl,-Ttext=0x{start}", source, "-o", output)
    assert functions(output)["all"] == (int(start, 16), int(size, 16))
    return int(start, 16)


def test_instructions_of_all_of_libc(tmp_path):
    if not os.path.exists(LIBC):
        pytest.skip("there is no x86-64 libc")
    start = with_one_symbol(LIBC, tmp_path / "all.so")
    recording = sampled_at(tmp_path / "perf.data", tmp_path / "all.so", [start])
    listing = proflens("annotate", recording, "--no-source", "--format=csv").stdout
    ours = {int(row[2], 16): row[4] for row in list(csv.reader(io.StringIO(listing)))[1:]}
    expected = instructions(LIBC, "-j.text")
    assert list(ours) == list(expected)
    assert any("zmm" in text for text in ours.values())
    # Padding is spelled in many ways.
    real = [a for a, text in expected.items() if "nop" not in ours[a]]
    alike = sum(ours[a].split()[0] == expected[a].split()[0] for a in real)
    assert alike > 0.98 * len(real)


def test_counts_equal_perf_annotate(tmp_path):
    recording = record(tmp_path / "perf.data", [build_inlines(tmp_path)], ("-F", "5000"))
    text = perf("annotate", "--stdio", "-n", "--no-source", "-i", recording, "hot_loop").stdout
    rows = re.findall(r"^ +(\d+) : +([0-9a-f]+): ", text, re.MULTILINE)
    (function,) = annotated("hot_loop", recording)
    ours = {int(each["address"], 16): each["samples"] for each in function["instructions"]}
    assert ours == {int(address, 16): int(count) for count, address in rows}
    assert sum(ours.values()) == function["samples"] > 100


OTHER_MACHINE = """
int table[64];
__attribute__((noinline)) int callee(int x) { return table[x & 63] + 0x12345678; }
int work(int n) { int sum = 0; while (n-- > 0) sum += callee(n) * table[sum & 63]; return sum; }
"""


def cross_compiled(folder, *target):
    (folder / "work.c").write_text(OTHER_MACHINE)
    link = ["-nostdlib", "-static", "-fuse-ld=lld", "-Wl,-e,work"]
    run(tool("clang-19"), "-O2", "-g", *target, *link, folder / "work.c", "-o", folder / "work")
    symbols = run(tool("llvm-nm-19"), "-S", folder / "work").stdout
    start, size = (int(n, 16) for n in re.search(r"(\w+) (\w+) T work", symbols).groups())
    start &= ~1
    bounds = f"--start-address={start}", f"--stop-address={start + size}"
    listing = instructions(folder / "work", *bounds, objdump="llvm-objdump-19")
    return sampled_at(folder / "perf.data", folder / "work", listing), list(listing)


def check_listing(function, addresses):
    found = function["instructions"]
    assert [(int(i["address"], 16), i["samples"]) for i in found] == [(a, 1) for a in addresses]
    names = [each["target_name"] or "" for each in found]
    assert "callee" in names or any("<callee>" in each["text"] for each in found)
    assert any(name.startswith("+0x") for name in names)
    assert {line["line"] for line in function["lines"] if line["samples"]} == {4}


@pytest.mark.parametrize(
    "target",
    [
        "--target=aarch64-linux-gnu",
        "--target=i686-linux-gnu",
        "--target=armv7-linux-gnueabihf -marm",
        "--target=armv7-linux-gnueabihf -mthumb",
    ],
)
def test_other_machines_in_process(tmp_path, target):
    recording, addresses = cross_compiled(tmp_path, *target.split())
    (function,) = annotated(recording, env={"PATH": ""})
    check_listing(function, addresses)
    assert not any(each["text"].startswith(".inst") for each in function["instructions"])


@pytest.mark.parametrize("target", ["riscv64-linux-gnu -gdwarf-4 -mno-relax", "powerpc-linux-gnu"])
def test_objdump_serves_the_rest(tmp_path, target):
    recording, addresses = cross_compiled(tmp_path, *f"--target={target}".split())
    assert "--objdump" in annotated(recording)[0]["why_no_code"]
    check_listing(annotated(recording, "--objdump", tool("llvm-objdump-19"))[0], addresses)
