"""Finding the right binary, and naming addresses from it. binutils say what the names are."""

import json
import re
import shutil

import pytest

from support import proflens, record, run, tool
from support.perf_data import KERNEL, PerfData
from support.programs import build_calls, build_id, code_segment, symbol_addresses

BASE = 0x7F0000000000


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return build_calls(tmp_path_factory.mktemp("symbols"))


def sampled(binary, addresses, path=None, with_id=True, **header):
    """A recording in which the Nth of `addresses` has a period of N, from 1."""
    data = PerfData(**header)
    offset, address, size = code_segment(binary)
    identity = build_id(binary) if with_id else None
    data.mmap(1, 5, BASE + address, size, str(path or binary), offset, identity)
    for number, at in enumerate(addresses, 1):
        data.sample(10, 5, BASE + at, period=number)
    return data


def in_leaf(binary, **options):
    return sampled(binary, [symbol_addresses(binary)["leaf"] + 4], **options)


def names(data, *flags):
    """The symbols by rising period, and the warnings."""
    words = ["report", "-", "--no-children", "--format", "json", *flags]
    result = proflens(*words, input=data.file_bytes())
    return [row["symbol"] for row in reversed(json.loads(result.stdout))], result.stderr.decode()


def test_another_build_is_never_used(calls, tmp_path):
    data = in_leaf(calls, path=build_calls(tmp_path, "-O1"))
    symbols, warning = names(data)
    assert symbols[0].startswith("0x")
    assert re.search(r"100.00% .*calls \(the one here is another build\)", warning)
    assert "--symfs" in warning
    assert names(data, "--debug-dir", calls.parent) == (["leaf"], "")


def test_another_hosts_addresses_stay_unnamed_after_conversion(calls, tmp_path):
    recording = in_leaf(calls, with_id=False, host="elsewhere").write(tmp_path / "perf.data")
    for flags, is_named in ([], False), (["--trust-local-files"], True):
        proflens("convert", recording, "--to", "pprof", "-o", tmp_path / "out.pb.gz", *flags)
        assert ("leaf" in proflens("top", tmp_path / "out.pb.gz").stdout.split()) == is_named


def test_local_files_need_consent_for_another_hosts_recording(calls):
    data = in_leaf(calls, with_id=False, host="elsewhere")
    data.mmap(0, -1, 0xFFFFFFFF81000000, 1 << 24, "[kernel.kallsyms]_text", 1, mode=KERNEL)
    data.sample(10, 5, 0xFFFFFFFF81100000, period=2, mode=KERNEL)
    symbols, warning = names(data)
    assert all(symbol.startswith("0x") for symbol in symbols)
    assert "--trust-local-files" in warning
    assert names(data, "--trust-local-files")[0][0] == "leaf"
    assert names(in_leaf(calls, host="elsewhere"))[0] == ["leaf"]


def test_roots_are_searched_in_turn_for_binaries_and_jit_maps(calls, tmp_path):
    for folder in ("empty", "one/app", "two/tmp"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(calls, tmp_path / "one/app/server")
    (tmp_path / "two/tmp/perf-5.map").write_text("1000 100 old code\n1040 10 LazyCompile:*f a.js\n")
    data = in_leaf(calls, path="/app/server")
    data.mmap(1, 5, 0x1000, 0x1000, "//anon")
    for period, ip in enumerate([0x1044, 0x1080, 0x1000], 2):
        data.sample(10, 5, ip, period=period)
    roots = [word for root in ("empty", "one", "two") for word in ("--symfs", tmp_path / root)]
    assert names(data, *roots) == (["leaf", "LazyCompile:*f a.js", "old code"], "")


@pytest.mark.parametrize("place", ["link", "link without id", "system", "cache", "debug only"])
def test_separate_debug_files(place, tmp_path):
    program = build_calls(tmp_path, *(["-Wl,--build-id=none"] * (place == "link without id")))
    data = in_leaf(program, with_id=place != "link without id")
    identity = "" if place == "link without id" else build_id(program)
    by_id = f".build-id/{identity[:2]}/{identity[2:]}"
    debug, flags = {
        "system": (f"root/usr/lib/debug/{by_id}.debug", ["--symfs", tmp_path / "root"]),
        "cache": (f"cache/{by_id}/debug", ["--buildid-dir", tmp_path / "cache"]),
        "debug only": ("any/deep/name", ["--debug-dir", tmp_path / "any"]),
    }.get(place, (".debug/calls.debug", []))
    (tmp_path / debug).parent.mkdir(parents=True)
    run(tool("objcopy"), "--only-keep-debug", program, tmp_path / debug)
    run(tool("objcopy"), "--strip-all", program)
    assert "(stripped)" in names(data)[1]
    if place.startswith("link"):
        run(tool("objcopy"), f"--add-gnu-debuglink={tmp_path / debug}", program)
    if place == "debug only":
        program.unlink()
    assert names(data, *flags) == (["leaf"], "")


@pytest.mark.parametrize("flags", ["-fuse-ld=bfd", "-fuse-ld=lld", "-Wl,-z,ibtplt,-z,now"])
def test_plt_stubs_are_named_as_by_objdump(flags, tmp_path):
    program = build_calls(tmp_path, flags)
    listing = run(tool("objdump"), "-d", program).stdout
    stubs = re.findall(r"(?m)^(\w+) <(\w+@plt)>:", listing)
    assert len(stubs) > 5
    data = sampled(program, [int(address, 16) + 2 for address, _ in stubs])
    assert names(data)[0] == [name for _, name in stubs]


@pytest.mark.parametrize("flag", ["--kallsyms", "--vmlinux"])
def test_a_relocated_kernel(flag, tmp_path):
    (tmp_path / "k.s").write_text(".globl _text\n_text: .skip 64\nschedule: .skip 64\nidle: nop\n")
    image, linked, running = tmp_path / "vmlinux", 0xFFFFFFFF81000000, 0xFFFFFFFF9A000000
    link = ["-nostdlib", "-static", f"-Wl,-Ttext={linked:#x},-e,_text"]
    run(tool("gcc"), *link, tmp_path / "k.s", "-o", image)
    (tmp_path / "System.map").write_text(run(tool("nm"), "-n", image).stdout)
    data = PerfData(build_ids={"[kernel.kallsyms]": build_id(image)})
    data.mmap(0, -1, running, 0x1000, "[kernel.kallsyms]_text", running, mode=KERNEL)
    data.sample(10, 5, running + 70, mode=KERNEL)
    assert names(data, flag, image if flag == "--vmlinux" else tmp_path / "System.map") == (
        ["schedule"],
        "",
    )
    assert names(data)[0] == [f"{running + 70:#x}"]


def test_rust_and_cpp_names_are_demangled(tmp_path):
    mangled = {
        "_ZN4core3fmt5write17h0123456789abcdefE": "core::fmt::write",
        "_RNvNtCs1234_7mycrate3foo3bar": "mycrate::foo::bar",
        "_ZNSt6vectorIiSaIiEE9push_backERKi": "std::vector<int, std::allocator<int> >::push_back",
    }
    (tmp_path / "names.s").write_text("".join(f"{name}: .skip 16\n" for name in mangled))
    run(tool("gcc"), "-shared", "-nostdlib", tmp_path / "names.s", "-o", tmp_path / "names.so")
    addresses = symbol_addresses(tmp_path / "names.so")
    data = sampled(tmp_path / "names.so", [addresses[name] for name in mangled])
    assert names(data)[0] == list(mangled.values())


def test_a_32_bit_programs_vdso_is_not_ours():
    data = PerfData()
    data.mmap(1, 5, 0xF7F00000, 0x2000, "[vdso]")
    data.sample(10, 5, 0xF7F00A00)
    assert "[vdso32] (not found)" in names(data)[1]


def test_the_vdso_of_a_pipe_that_names_no_kernel_is_not_ours():
    data = PerfData()
    data.features = dict
    data.mmap(1, 5, BASE, 0x1000, "[vdso]")
    data.sample(10, 5, BASE + 0xA00)
    said = proflens("report", "-", input=data.pipe_bytes()).stderr
    assert b"[vdso] (recorded on another" in said


@pytest.mark.statistical
def test_the_vdso(tmp_path):
    source = "#include <time.h>\nint main() { for (int i = 0; i < 20000000; ++i) time(0); }"
    run(tool("gcc"), "-xc", "-", "-o", tmp_path / "clock", input=source)
    recording = record(tmp_path / "perf.data", [tmp_path / "clock"], [])
    rows = json.loads(proflens("report", recording, "-d", "[vdso]", "--format", "json").stdout)
    assert rows[0]["symbol"] == "__vdso_time"
