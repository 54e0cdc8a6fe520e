"""Memory samples and c2c beside perf."""

import re

import pytest
from support import perf, proflens, record
from support.branches import build_branchy
from support.memory import HEAP, LOAD, PID, add_access, memory_recording, recorded_accesses
from support.perf_data import PerfData
from support.programs import symbol_addresses
from support.report_text import assert_same_cells, assert_same_lines, assert_same_text, tables_of
from support.tables import as_json

ALL_FIELDS = "WEIGHT_STRUCT PHYS_ADDR DATA_PAGE_SIZE CODE_PAGE_SIZE"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_branchy(tmp_path_factory.mktemp("memory"), "gcc")


@pytest.fixture(scope="module")
def recording(program):
    return recorded_accesses(program, fields=ALL_FIELDS).write(program.with_name("memory.data"))


@pytest.mark.parametrize("flags", ["", "-n --sort mem,snoop,tlb,locked", "--sort sym,dso_daddr"])
def test_text(recording, flags):
    """But for the line of keys, where perf names one that has no column."""
    words = "report", "--stdio", "--mem-mode", "-i", recording, *flags.split()
    assert_same_text(*words, without=r"# Sort order.*\n")


@pytest.mark.parametrize(
    "keys",
    [
        "symbol_daddr,dso_daddr,sym",
        "local_weight,local_ins_lat",
        "weight,ins_lat",
        "blocked,locked,tlb",
        "phys_daddr,data_page_size,code_page_size",
        "addr,comm",
    ],
)
def test_keys(recording, keys):
    assert_same_cells(recording, "--mem-mode", "-n", "--sort", keys)


def test_a_plain_weight_and_the_newer_perf(program):
    path = recorded_accesses(program, fields="WEIGHT").write(program.with_name("plain.data"))
    keys = "local_weight,sym,symbol_daddr,snoop,tlb"
    for oracle in "perf", "perf-newer":
        assert_same_cells(path, "--mem-mode", "--sort", keys, program=oracle)


def test_mem_report(recording):
    words = "mem", "report", "--stdio", "-i", recording
    ours, theirs = (tool(*words).stdout for tool in (proflens, perf))
    rows = [
        sorted(line.split() for line in re.findall(r"(?m)^ +\d.*", text)) for text in (ours, theirs)
    ]
    assert rows[0] == rows[1] and len(rows[0]) > 100
    assert "Data Physical Address" in proflens("mem", "-p", "report", recording).stdout
    assert "Local Weight" not in proflens("mem", "-t", "store", "report", recording).stdout
    assert tables_of(proflens(*words, "-x", "|").stdout)[0][0][4].startswith("[.] ")
    assert "perf mem record" in proflens("mem", "record", "true", code=2).stderr


@pytest.mark.parametrize(
    "fields", ["addr,ip", "tid,weight,ins_lat", "phys_addr,data_page_size,code_page_size"]
)
def test_script(recording, fields):
    assert_same_lines("script", "-i", recording, "-F", fields)


def test_script_spells_out_data_sources(recording):
    words = "script", "-i", recording, "-F", "data_src,weight"
    assert proflens(*words).stdout.split() == perf(*words).stdout.split()


@pytest.mark.parametrize(
    "bits, text",
    [
        (1 << 6 | 1 << 11 | 3 << 33, "L3 hit"),
        (1 << 7 | 12 << 33, "LFB/MAB miss"),
        (1 << 6 | 13 << 33 | 1 << 37 | 3 << 43, "Remote socket, same board RAM hit"),
        (1 << 5 | 15 << 33, "N/A"),
    ],
)
def test_levels_by_number(program, bits, text):
    data = memory_recording(program)
    add_access(data, 5, 0x1000, HEAP, LOAD | bits, 9)
    path = data.write(program.with_name("level.data"))
    assert as_json("report", "--sort", "mem", path)[0]["mem"] == text


@pytest.mark.parametrize("flags", [[], ["-pie", "-fpie"], ["-fuse-ld=lld"]])
def test_variables_in_bss(tmp_path, flags):
    """perf leaves those unnamed, since most of .bss is mapped as anonymous memory."""
    program = build_branchy(tmp_path, "gcc", *flags)
    at, data = symbol_addresses(program), memory_recording(program)
    for latency, address in enumerate(
        [at["zeroed"] + 0x7000, at["shared_counters"] + 8, HEAP + 70], 1
    ):
        add_access(data, 5, at["main"], address, "l1", latency)
    rows = as_json("mem", "--sort", "symbol_daddr,dso_daddr,dcacheline", data.write(tmp_path / "a"))
    assert [(row["symbol_daddr"], row["dso_daddr"]) for row in rows] == [
        ("0x00007f0000000046", "[heap]"),
        ("shared_counters+0x8", "branchy"),
        ("zeroed+0x7000", "branchy"),
    ]
    assert [row["dcacheline"] for row in rows[:2]] == ["0x00007f0000000040", "shared_counters+0x0"]


def test_real_page_faults(program):
    path = record(program.with_name("faults.data"), [program], ["-d", "-c", "1"], "page-faults:u")
    assert_same_lines("script", "-i", path, "-F", "tid,addr")
    assert_same_cells(path, "--mem-mode", "-n", "--sort", "dso,snoop,tlb,locked")
    # The loader reads this table.
    assert " _DYNAMIC+0x" in proflens("script", "-F", "+addr", path).stdout


def test_c2c_counts_as_perf(recording):
    text = perf("c2c", "report", "--stdio", "-i", recording).stdout
    shared, pareto = text.split("Shared Data Cache Line Table")[1].split("Distribution Pareto")
    theirs = {
        cells[1]: tuple(int(cells[at]) for at in (6, 7, 9, 10))
        for cells in map(str.split, re.findall(r"(?m)^ +\d+ +0x[1-9a-f].*", shared))
    }
    rows, ours = as_json("c2c", "report", recording), {}
    for row in rows:
        counts = [row[key] for key in ("local_hitm", "remote_hitm", "loads", "stores")]
        ours[row["line"]] = tuple(map(sum, zip(ours.get(row["line"], [0] * 4), counts)))
    ours.pop("0x0")
    assert ours == theirs and len(ours) == 4

    first_line = pareto.split("-" * 70)[2]
    their_offsets = re.findall(r"% +(0x\w+) .* (\d+) +\d+ +\[\.\] (\w+) +\S+ +(\S+)", first_line)
    assert sorted(
        (int(at, 16), int(count), name, line) for at, count, name, line in their_offsets
    ) == sorted(
        (row["offset"], row["loads"] + row["stores"], row["code"].split("+")[0], row["source"])
        for row in rows
        if row["line"] == rows[0]["line"]
    )
    totals = as_json("c2c", "report", "--stats", recording)[0]
    for key, label in ("loads", "Load Operations"), ("locked", "Locked Load/Store Operations"):
        assert totals[key] == int(re.search(rf"(?m)^  {label} +: +(\d+)", text)[1])


def test_c2c_tells_false_sharing_from_true(recording):
    rows = as_json("c2c", "report", recording)
    assert (rows[0]["sharing"], rows[0]["data"], rows[0]["tids"]) == (
        "false",
        "shared_counters+0x0",
        str(PID),
    )
    sharing = {int(row["line"], 16): row["sharing"] for row in rows}
    assert (sharing[HEAP + 0x1000], sharing[HEAP]) == ("true", None)
    text = proflens("c2c", "report", recording).stdout
    assert re.search(
        r"#1 .* false sharing.*\n.*\n(.*choose\+0x.*branchy.c:\d+.*\n)+.*often\+0x", text
    )


def test_c2c_flags(program):
    data, main = memory_recording(program), symbol_addresses(program)["main"]
    for time in range(4, 2004):
        add_access(data, time, main + time % 2, HEAP, "local", 50, PID + time // 2 % 2)
    add_access(data, 3000, main, HEAP + 64, "remote", 300)
    add_access(data, 3001, main, HEAP + 640, LOAD | 1 << 39, 70)
    path = data.write(program.with_name("flags.data"))

    def rows(*flags):
        found = as_json("c2c", "report", path, *flags)
        return [(int(row["line"], 16) - HEAP, row["tids"], row["loads"]) for row in found]

    assert rows() == [(0, "600,601", 1000)] * 2
    assert rows("-c", "tid") == [(0, "600", 1000), (0, "601", 1000)]
    assert rows("-c", "pid", "--show-all") == [(0, "600,601", 2000), (64, "600", 1)]
    assert rows("-c", "pid", "--double-cl") == [(0, "600,601", 2000), (0, "600", 1)]
    assert rows("-d", "rmt") == [(64, "600", 1)]
    assert rows("-d", "peer") == [(640, "600", 1)]


@pytest.mark.parametrize(
    "words", ["report --mem-mode", "mem report", "c2c report", "script -F addr"]
)
def test_without_memory_samples(tmp_path, words):
    data = PerfData()
    data.sample(1, 1, 0x1000)
    assert re.search(
        "perf .*record", proflens(*words.split(), data.write(tmp_path / "a"), code=1).stderr
    )
