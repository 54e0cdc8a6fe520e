"""Every histogram format through the views that all formats share."""

import csv
import random
from collections import Counter

import pytest
from support import PROGRAMS, corpus, proflens, run, tool
from support import histograms as h

OTHER_NAMES = {"*unknown*": "[unknown]", "*outside*": "[outside the text]"}
# The data, its symbols, the counts that were put in, and the format.
CASES = [
    ("readprofile/basic.profile", "readprofile/System.map.gz", "basic", "readprofile"),
    ("readprofile/swapped.profile", "readprofile/kallsyms", "basic", "readprofile"),
    ("readprofile/huge.profile", "readprofile/System.map", "huge", "readprofile"),
    ("readprofile/straddle.profile", "readprofile/System.map", "straddle", "readprofile"),
    ("readprofile/insn-step4.profile", "readprofile/vmlinux", "insn-step4", "readprofile"),
    *(
        (f"plan9/kprof/{name}.kpdata", f"plan9/kprof/{name}.out", name, "kprof")
        for name in ["classic-386", "classic-amd64", "classic-arm", "inferno-386"]
    ),
    ("plan9/tprof/386.profile", "plan9/arch/386.out", "386", "tprof"),
    ("plan9/tprof/go-386.profile", "plan9/go/386.out", "go-386", "tprof"),
    ("plan9/tprof/go-386.profile", "plan9/go/386.nm", "go-386", "tprof"),
    ("plan9/tprof/proc/42/profile", "plan9/arch/mips.out", "../../mips", "tprof"),
    ("plan9/iprofile/mips.counts", "plan9/arch/mips.out", "mips", "iprofile-counts"),
    ("plan9/iprofile/mips.trace", "plan9/arch/mips.out", "mips", "iprofile-trace"),
]


def rows(*arguments, **options):
    table = proflens(*arguments, "--format", "csv", **options).stdout
    return list(csv.DictReader(table.splitlines()))


def flat(*arguments, measure="samples", **options):
    table = rows("top", "--nodefraction", "0", "--sample-index", measure, *arguments, **options)
    return {row["name"]: int(row["flat"]) for row in table if row["flat"] != "0"}


@pytest.mark.parametrize("data, symbols, counts, name", CASES)
def test_every_count_reaches_the_views(data, symbols, counts, name):
    flag = "--binary" if symbols.endswith((".out", "vmlinux")) else "--map"
    files = corpus(data), flag, corpus(symbols)
    expected = {
        OTHER_NAMES.get(row["function"], row["function"]): int(row["ticks"])
        for row in h.read_tsv(corpus(data).parent / f"{counts}.tsv")
        if row["ticks"] != "0"
    }
    assert flat(*files) == expected
    assert ["format", name] in map(str.split, proflens("info", *files).stdout.splitlines())
    hottest = max(expected, key=expected.get)
    report = proflens("report", "-n", *files).stdout.splitlines()
    first = next(line for line in report if not line.startswith("#"))
    assert str(expected[hottest]) in first.split() and first.rstrip().endswith(hottest)


def test_ticks_become_time():
    files = [corpus(f"plan9/kprof/inferno-386.{kind}") for kind in ("kpdata", "out")]
    assert flat(files[0], "--binary", files[1], measure="cpu")["boot"] == 110 * 10**6


@pytest.mark.parametrize("data", ["readprofile/basic.profile", "plan9/tprof/386.profile"])
def test_symbols_are_asked_for(data):
    assert "--binary FILE or --map FILE" in proflens("top", corpus(data), code=1).stderr


def test_counts_are_folded_stacks_unless_symbols_are_named():
    assert flat("-", input="1020 3\n1030 4\n", measure="0") == {"1020": 3, "1030": 4}


FUNCTIONS = [h.Function("a", 0x1000, 0x1006), h.Function("b", 0x1006, 0x1020)]


def gmon_files(folder, data, functions=FUNCTIONS, digits=16):
    listing = h.system_map(functions, None, "etext").splitlines(keepends=True)
    symbols = h.write(folder / "map", "".join(line[16 - digits :] for line in listing))
    return h.write(folder / "gmon.out", data), "--map", symbols


@pytest.mark.parametrize("order, pointer, digits", [("<", "Q", 16), (">", "I", 8)])
def test_gmon_layouts(tmp_path, order, pointer, digits):
    arcs = [(0x1010, 0x1002, 7), (0x1018, 0x1002, 2), (0x9000, 0x1008, 1)]
    data = h.gmon(0x1000, 0x1020, [400, 1, 0, 2], arcs, order, pointer, rate=1000)
    files = gmon_files(tmp_path, data + data[20:], digits=digits)
    assert flat(*files) == {"a": 600, "b": 206}
    assert flat(*files, measure="cpu") == {"a": 600 * 10**6, "b": 206 * 10**6}
    assert flat(*files, measure="calls") == {"a": 18, "b": 2}


@pytest.mark.parametrize("seed", range(3))
def test_gmon_keeps_every_tick(tmp_path, seed):
    rng = random.Random(seed)
    functions = h.random_functions(rng, 0x1000, align=4)
    samples = h.scatter(rng, functions)
    end = functions[-1].end
    exact = h.gmon(0x1000, end, h.buckets(samples, 0x1000, 4, (end - 0x1000) // 4))
    assert flat(*gmon_files(tmp_path, exact, functions)) == h.by_function(functions, samples)
    counts = rng.choices(range(99), k=rng.randrange(5, 200))
    uneven = flat(*gmon_files(tmp_path, h.gmon(0xF00, end, counts), functions))
    assert sum(uneven.values()) == sum(counts)


GOOD_GMON = h.gmon(0x1000, 0x1020, [1, 2, 3, 4])


@pytest.mark.parametrize(
    "data, cause",
    [
        (GOOD_GMON[:-1], "offset 61"),
        (GOOD_GMON + b"\x09", "unknown record 9"),
        (GOOD_GMON.replace(b"gmon\1", b"gmon\7"), "version 7"),
        (h.gmon(0x1000, 0x2000, [1, 2]), "does not fit"),
        (h.gmon(0x1000, 0x1020, [1] * 16, pointer="I"), "not a histogram of a 64-bit program"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_gmon(tmp_path, data, cause):
    assert cause in proflens("top", *gmon_files(tmp_path, data), code=1).stderr


@pytest.mark.parametrize("name", ["68020", "386", "amd64", "arm64", "mips-le", "power64"])
def test_aout_lines(name):
    known = [
        row for row in h.read_tsv(corpus("plan9/arch/lines.tsv")) if row["file"] == f"{name}.out"
    ]
    counts = "".join(f"{row['address']} {2**index}\n" for index, row in enumerate(known))
    expected = Counter()
    for index, row in enumerate(known):
        expected[f"{row['function']} {row['source']}"] += 2**index
    assert (
        flat("-", "--lines", "--binary", corpus(f"plan9/arch/{name}.out"), input=counts) == expected
    )


def test_annotate_aout(tmp_path):
    functions = [h.Function("spin", 0x1020, 0x1028), h.Function("main", 0x1028, 0x102E)]
    # push %ebp; mov $1,%eax; jmp spin+1 / call spin; ret
    code = bytes.fromhex("55 b801000000 ebf9  e8f3ffffff c3")
    history = h.aout_symbol(1, "f", "a.c") + h.aout_symbol(1, "z", [1])
    binary = h.write(
        tmp_path / "8.out", h.aout(functions, history=history, lines=bytes([3, 1]), text=code)
    )
    table = rows("annotate", "-i", "-", "--binary", binary, input="1021 7\n1026 2\n1028 1\n")
    assert [(row["text"].split()[0], row["samples"], row["line"]) for row in table] == [
        ("push", "0", "3"),
        ("mov", "7", "4"),
        ("jmp", "2", "4"),
        ("call", "1", "4"),
        ("ret", "0", "4"),
    ]
    assert table[3]["target_name"] == "spin"


@pytest.mark.parametrize("moved", [False, True])
def test_annotate_kernel(tmp_path, moved):
    flags = ["--binary", corpus("readprofile/vmlinux")]
    if moved:
        text = corpus("readprofile/vmlinux.map").read_text().replace("ffffffff81", "ffffffffa7")
        flags += ["--map", h.write(tmp_path / "kallsyms", text)]
    table = rows("annotate", "-i", corpus("readprofile/insn-step4.profile"), *flags)
    known = h.read_tsv(corpus("readprofile/insn-step4.instructions.tsv"))
    table = [row for row in table if row["function"] != "get_flag"]  # which `known` leaves out
    assert {int(row["address"], 16): row["samples"] for row in table if row["samples"] != "0"} == {
        int(row["address"], 16): row["ticks"] for row in known if row["ticks"] != "0"
    }


def test_iprofile_places_from_dwarf(tmp_path):
    program = tmp_path / "program"
    run(tool("cc"), "-g", "-o", program, PROGRAMS / "gprof_workload.c")
    starts = {row[-1]: row[0] for row in map(str.split, run("nm", program).stdout.splitlines())}
    trace = "\n".join(starts[name] for name in ["main", "main", "inner"])
    table = proflens("iprofile", program, "--trace", "-", input=trace).stdout.splitlines()[1:]
    places = run(tool("addr2line"), "-e", program, starts["main"], starts["inner"]).stdout
    assert [line.split()[3] for line in table] == places.split()
