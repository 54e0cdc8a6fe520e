"""Where debug data is found, and what it costs when it is damaged."""

import json
import lzma
import random
import re
import shutil
import subprocess
import sys
import time

import pytest
from support import PROFLENS, kernel_forbids, proflens, run, tool
from support.binaries import (
    INLINES,
    LOAD_ADDRESS,
    Recording,
    annotated,
    build_inlines,
    functions,
    instructions,
    llvm_frames,
    our_frames,
    sampled_at,
    sampled_everywhere,
)
from support.programs import build_id


@pytest.fixture
def program(tmp_path):
    return build_inlines(tmp_path / "build")


def line_of(marker):
    lines = (INLINES / "main.cpp").read_text().splitlines()
    return next(number for number, text in enumerate(lines, 1) if marker in text)


def section_range(binary, name):
    row = re.search(rf"{name} +\w+ +\w+ (\w+) (\w+)", run("readelf", "-SW", binary).stdout)
    return int(row[1], 16), int(row[2], 16)


def overwrite(path, offset, content):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(content)


def test_a_return_address_has_the_line_of_its_call(program, tmp_path):
    start = functions(program)["main"][0]
    listing = instructions(program, "-j.text")
    addresses = list(listing)
    calls = {b: a for a, b in zip(addresses, addresses[1:]) if re.match("call.*<_Z", listing[a])}
    recording = Recording().map_program(program)
    for address in calls:
        recording.sample(LOAD_ADDRESS + start, LOAD_ADDRESS + address)
    ours, _ = our_frames(recording.save(tmp_path / "perf.data"))
    expected = llvm_frames(program, list(calls.values()))
    assert expected != {calls[a]: chain for a, chain in llvm_frames(program, list(calls)).items()}
    assert {calls[address]: ours[address] for address in calls} == expected
    assert line_of("sink = hot_loop") in [chain[-1][2] for chain in expected.values()]


def test_a_separate_debug_file(program, tmp_path):
    recording, addresses = sampled_everywhere(tmp_path / "perf.data", program)
    expected = llvm_frames(program, addresses)
    run("objcopy", "--only-keep-debug", program, f"{program}.debug")
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={program}.debug", program)
    assert our_frames(recording)[0] == expected


def test_mini_debug_info(program, tmp_path):
    recording = sampled_at(tmp_path / "perf.data", program, [functions(program)["_Z8hot_loopl"][0]])
    symbols = tmp_path / "symbols"
    run("objcopy", "--only-keep-debug", program, symbols)
    run("objcopy", "--strip-debug", symbols)
    symbols.write_bytes(lzma.compress(symbols.read_bytes()))
    run("strip", program)
    assert annotated(recording)[0]["name"].startswith("[inlines+0x")
    run("objcopy", f"--add-section=.gnu_debugdata={symbols}", program)
    assert annotated(recording)[0]["name"] == "hot_loop"
    overwrite(program, section_range(program, ".gnu_debugdata")[0] + 60, b"damage")
    assert ".gnu_debugdata is damaged" in proflens("top", recording).stderr


def test_a_kernel_module_is_relocated(tmp_path):
    module = tmp_path / "loops.ko"
    run("g++", "-O2", "-g", "-c", INLINES / "other.cpp", "-o", module)
    start, size = functions(module)["_Z10other_unitl"]
    addresses = [a for a in instructions(module, "-j.text") if 0 <= a - start < size]
    recording = Recording()
    recording.map(module, LOAD_ADDRESS, 0x10000, mode=1)
    for address in addresses:
        recording.sample(LOAD_ADDRESS + address, mode=1)
    linked = tmp_path / "linked.so"
    run("g++", "-O2", "-g", module, INLINES / "main.cpp", "-o", linked)
    shift = functions(linked)["_Z10other_unitl"][0] - start
    expected = llvm_frames(linked, [address + shift for address in addresses])
    ours, _ = our_frames(recording.save(tmp_path / "perf.data"))
    assert ours == dict(zip(addresses, expected.values()))


def test_a_damaged_line_table_costs_only_its_unit(program, tmp_path):
    recording, addresses = sampled_everywhere(tmp_path / "perf.data", program)
    before, _ = our_frames(recording)
    overwrite(program, section_range(program, ".debug_line")[0] + 4, b"\x63\0")
    after, warnings = our_frames(recording)
    assert re.search(r"warning: .*inlines: \.debug_line.*unknown version 99", warnings)
    symbols = functions(program)
    for name, is_damaged in (("_Z8hot_loopl", True), ("_Z10other_unitl", False)):
        start, size = symbols[name]
        for address in (a for a in addresses if 0 <= a - start < size):
            names_only = [(frame[0], "", 0) for frame in before[address]]
            assert after[address] == (names_only if is_damaged else before[address])


def test_a_damaged_compressed_section(program, tmp_path):
    recording, addresses = sampled_everywhere(tmp_path / "perf.data", program)
    run("objcopy", "--compress-debug-sections=zlib", program)
    overwrite(program, section_range(program, ".debug_info")[0] + 100, b"damage")
    result = proflens("annotate", "hot_loop", recording)
    assert ".debug_info: damaged compressed data" in result.stderr
    assert "call" in result.stdout


def test_random_damage_never_costs_samples(program, tmp_path):
    recording, addresses = sampled_everywhere(tmp_path / "perf.data", program)
    whole = program.read_bytes()
    generator = random.Random(1)
    for name in ("info", "abbrev", "line", "rnglists", "str", "line_str"):
        offset, size = section_range(program, ".debug_" + name)
        for _ in range(4):
            program.write_bytes(whole)
            for _ in range(1 + size // 400):
                overwrite(program, offset + generator.randrange(size), generator.randbytes(1))
            assert sorted(our_frames(recording)[0]) == sorted(addresses)


# debuginfod cannot be told which interface to use, so it gets a network with only loopback.
WITH_LOOPBACK = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))  # SIOCSIFFLAGS, IFF_UP
print(flush=True)
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture
def beside_server(tmp_path):
    """Runs commands where Debian's debuginfod serves the folder `served`."""
    isolated = [tool("unshare"), "--map-root-user", "--net"]
    if run(*isolated, "true", code=None).returncode != 0:
        kernel_forbids("network namespaces")
    sources = shutil.copytree(INLINES, tmp_path / "sources")
    identity = build_id(build_inlines(tmp_path / "served", sources=sources))
    server = [tool("debuginfod"), "-d", tmp_path / "index", "-F", tmp_path / "served"]
    process = subprocess.Popen(
        [*isolated, sys.executable, "-c", WITH_LOOPBACK, *server],
        env={},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )

    def run_beside(*command, cache="cache", **options):
        urls = "http://127.0.0.1:8002"
        enter = [tool("nsenter"), f"-t{process.pid}", "--user", "--net", "--preserve-credentials"]
        env = {"DEBUGINFOD_URLS": urls, "DEBUGINFOD_CACHE_PATH": tmp_path / cache, "no_proxy": "*"}
        return run(*enter, *command, env=env, **options)

    try:
        assert process.stdout.readline()
        for attempt in range(200):
            probe = [tool("debuginfod-find"), "executable", identity]
            if run_beside(*probe, cache=f"probe{attempt}", code=None).returncode == 0:
                break
            time.sleep(0.05)
        yield run_beside
    finally:
        process.kill()
        process.communicate()


def test_debuginfod_gives_programs_debug_files_and_sources(beside_server, tmp_path):
    program = tmp_path / "served/inlines"
    addresses = [functions(program)["_Z8hot_loopl"][0]]
    expected = annotated(sampled_at(tmp_path / "here.data", program, addresses))[0]
    elsewhere = sampled_at(tmp_path / "perf.data", program, addresses, path="/nowhere/inlines")
    beside_server(PROFLENS, "annotate", elsewhere, code=1)
    assert not (tmp_path / "cache").exists()

    def fetched(recording, **options):
        words = "annotate", "--debuginfod", "--format=json", recording
        result = beside_server(PROFLENS, *words, **options)
        return {**json.loads(result.stdout)["functions"][0], "module": str(program)}

    assert fetched(elsewhere) == expected
    # The server reads the same disk, so sources must reach the cache before they are removed.
    identity = build_id(program)
    beside_server("debuginfod-find", "source", identity, tmp_path / "sources/main.cpp")
    beside_server("debuginfod-find", "source", identity, tmp_path / "sources/inlines.h")
    shutil.rmtree(tmp_path / "sources")
    assert fetched(elsewhere) == expected

    with_symbols_only = tmp_path / "inlines"
    run("objcopy", "--strip-debug", program, with_symbols_only)
    recording = sampled_at(tmp_path / "symbols.data", with_symbols_only, addresses)
    assert annotated(recording)[0]["lines"] == []
    assert fetched(recording) == expected
