import random
import struct

import pytest
from support import PROFLENS, corpus, proflens, run, tool
from support import histograms as h

ARCHITECTURES = (
    "386 68020 amd64 arm arm64 mips mips-le mips4k mips4k-le power power64 sparc sparc64".split()
)


def sample(name):
    return corpus(f"plan9/{name}")


def iprofile(binary, samples, *flags, **options):
    lines = "".join(f"{address:x} {count}\n" for address, count in samples.items())
    return proflens("iprofile", binary, "--counts", "-", *flags, input=lines, **options)


@pytest.mark.parametrize("name", ["classic-386", "classic-amd64", "classic-arm", "inferno-386"])
def test_kprof(name):
    files = sample(f"kprof/{name}.out"), sample(f"kprof/{name}.kpdata")
    expected = sample(f"kprof/{name}.txt").read_text()
    assert proflens("kprof", *files).stdout == expected
    assert proflens("kprof", "--layout", name.split("-")[0], *files).stdout == expected


def test_kprof_without_counts():
    kernel = sample("kprof/classic-386.out")
    totals = "total: {0}\tin kernel text: 0\toutside kernel text: {0}\n".format
    assert proflens("kprof", kernel, sample("kprof/zero.kpdata")).stdout == totals(0)
    result = proflens("kprof", kernel, sample("kprof/outside-only.kpdata"), code=1)
    assert result.stdout == totals(70) + "KTZERO f0100000 PGSIZE 4Kb\n"
    assert result.stderr == "kprof: no counts\n"


def test_tprof():
    def expected(name):
        return sample(f"tprof/{name}.txt").read_text()

    assert proflens("tprof", "--proc", sample("tprof/proc"), 42).stdout == expected("mips")
    result = proflens("tprof", "--data", sample("tprof/386.profile"), sample("arch/386.out"))
    assert result.stdout == expected("386")
    assert "250 ms fell outside the text" in result.stderr
    result = proflens("tprof", "--data", sample("tprof/go-386.profile"), 1, sample("go/386.out"))
    assert result.stdout == expected("go-386")


@pytest.mark.parametrize("kind", ["counts", "trace"])
def test_iprofile(kind):
    result = proflens(
        "iprofile", sample("arch/mips.out"), f"--{kind}", sample(f"iprofile/mips.{kind}")
    )
    assert result.stdout == sample("iprofile/mips.txt").read_text()


def test_counts_from_a_spreadsheet():
    rows = sample("iprofile/mips.counts").read_text().upper().splitlines()
    text = "address;count\r\n\r\n" + "".join(f'"0x{row}\r\n'.replace(" ", '";') for row in rows)
    result = proflens("iprofile", sample("arch/mips.out"), "--counts", "-", input=text)
    assert result.stdout == sample("iprofile/mips.txt").read_text()


@pytest.mark.parametrize("name", ["kprof", "tprof", "iprofile"])
def test_link(tmp_path, name):
    (tmp_path / name).symlink_to(PROFLENS)
    assert run(tmp_path / name, code=1).stderr.startswith(f"{name}: usage: {name} ")


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_symbols_and_places(name):
    symbols = [
        row
        for row in h.read_tsv(sample("arch/symbols.tsv"))
        if row["file"] == f"{name}.out" and row["function"] != "etext"
    ]
    table = iprofile(sample(f"arch/{name}.out"), {int(row["address"], 16): 1 for row in symbols})
    rows = [line.split()[2:] for line in table.stdout.splitlines()[1:]]
    assert rows == [[row["function"], row["source"]] for row in symbols]


def test_a_source_path_past_the_limit(tmp_path):
    functions = [h.Function("f", 0x1020, 0x1021)]
    history = h.aout_symbol(1, "f", "n" * 99) + h.aout_symbol(1, "z", [1] * 41)
    binary = h.write(tmp_path / "a", h.aout(functions, history=history, lines=bytes([5])))
    assert "path is too long" in iprofile(binary, {0x1020: 1}, code=1).stderr


def test_line_directive(tmp_path):
    """gram.c has `#line 70 "gram.y"` at its line 10, and then includes 5 lines at line 20."""
    names = [(1, "f", "/"), (2, "f", "gram.c"), (3, "f", "gram.y"), (4, "f", "inc.h")]
    files = [(1, "z", [1, 2]), (10, "z", [1, 3]), (70, "Z", [1, 3]), (20, "z", [4]), (25, "z", [])]
    functions = [h.Function(f"f{i}", 0x1020 + i, 0x1021 + i) for i in range(4)]
    history = b"".join(h.aout_symbol(*entry) for entry in names + files + [(99, "z", [])])
    binary = h.write(tmp_path / "a", h.aout(functions, history=history, lines=bytes([5, 7, 10, 8])))
    table = iprofile(binary, {function.start: 1 for function in functions}).stdout
    places = [line.split()[3] for line in table.splitlines()[1:]]
    assert places == ["/gram.c:5", "/gram.y:72", "inc.h:3", "/gram.y:85"]


def check_against_nm(binary, listing):
    rows = [line.split(maxsplit=2) for line in listing.splitlines()]
    names = {}
    for address, kind, name in (row for row in rows if len(row) == 3):
        if kind in "Tt" and name != "runtime.etext":
            names.setdefault(int(address, 16), set()).add(name)
    lines = iprofile(binary, dict.fromkeys(names, 1)).stdout.splitlines()[1:]
    assert len(lines) == len(names) > 500
    for line, address in zip(lines, sorted(names)):
        assert line[15:].rstrip() in names[address]


@pytest.mark.parametrize("name", ["386", "amd64"])
def test_go_linker_output(name):
    check_against_nm(sample(f"go/{name}.out"), sample(f"go/{name}.nm").read_text())


def test_elf_symbols_agree_with_nm():
    listing = run(tool("nm"), "-n", corpus("readprofile/vmlinux")).stdout
    starts = {row[2]: int(row[0], 16) for row in map(str.split, listing.splitlines())}
    samples = {starts["sum_words"]: 3, starts["_etext"] - 1: 2, starts["_etext"]: 9}
    result = iprofile(corpus("readprofile/vmlinux"), samples)
    assert h.table_counts(result.stdout, 2) == {"sum_words": 3, "take_lock": 2}
    assert "9 cycles fell outside the text" in result.stderr


def kprof_data(samples, functions, base, width, outside=0, tick=None):
    size = (functions[-1].end - base) // width
    counts = h.buckets(samples, base, width, size)
    header = [(sum(counts) + outside) % 2**32, outside]
    header += [tick, size, 4, width.bit_length() - 1] if tick else []
    return h.words(header + counts[len(header) :], ">")


@pytest.mark.parametrize("seed", range(4))
def test_scattered_samples_come_back(tmp_path, seed):
    rng = random.Random(seed)
    magic, order, base = [
        (0x1EB, "<", 0x1000),
        (0x2AB, ">", 0x1000),
        (0x8A97, "<", 0xFFFFFFFF80200000),
        (0x9CB, ">", 0x2000),
    ][seed]
    *functions, last = h.random_functions(rng, base + 0x100)
    functions.append(last._replace(end=(last.end | 31) + 1))
    samples = h.scatter(rng, functions)
    binary = h.write(tmp_path / "a.out", h.aout(functions, magic, etext=seed % 2 == 0))

    def counts(command, data, *flags):
        result = proflens(command, binary, *flags, h.write(tmp_path / "data", data))
        return h.table_counts(result.stdout, 2)

    def expected(deciding):
        return h.by_function(functions, samples, deciding)

    width = 4 << seed
    assert counts("kprof", kprof_data(samples, functions, base, 8, 5)) == expected(lambda a: a | 7)
    inferno = kprof_data(samples, functions, base, width, 5, tick=1000)
    assert counts("kprof", inferno) == expected(lambda address: address & -width)
    process = [sum(samples.values()), *h.buckets(samples, base, 8, 512)[1:]]
    assert counts("tprof", h.words(process, order), "--data") == expected(lambda a: a & -8)
    trace = "".join(
        f"{address:#x}\n" for address in rng.sample([*samples.elements()], sum(samples.values()))
    )
    assert counts("iprofile", trace, "--trace") == h.by_function(functions, samples)


PAIR = [h.Function("low", 0x80000040, 0x80000080), h.Function("high", 0x80000080, 0x80000100)]


def test_total_past_32_bits(tmp_path):
    samples = {0x80000040: 4 * 10**9, 0x80000048: 4 * 10**9, 0x800000F8: 2 * 10**9}
    binary = h.write(tmp_path / "a", h.aout(PAIR, 0x2AB))
    data = h.write(tmp_path / "d", kprof_data(samples, PAIR, 0x80000000, 8))
    lines = proflens("kprof", binary, data).stdout.splitlines()
    assert lines[0].startswith("total: 10000000000\t")
    assert lines[-2:] == ["8000000000\t 80.0\tlow", "2000000000\t 20.0\thigh"]
    assert (
        f"{2**62}  80.0 low" in iprofile(binary, {0x80000040: 2**62, 0x80000080: 2**60}).stdout
    )


def test_last_alias_gets_the_counts_and_ties_sort_by_address(tmp_path):
    aliased = [PAIR[0], PAIR[1]._replace(name="alias"), PAIR[1]]
    table = iprofile(h.write(tmp_path / "a", h.aout(aliased)), {0x80000090: 1, 0x80000050: 1})
    assert list(h.table_counts(table.stdout, 2)) == ["low", "high"]


def test_base(tmp_path):
    binary = h.write(tmp_path / "a", h.aout(PAIR))
    data = h.write(tmp_path / "d", kprof_data({0x80000080: 7}, PAIR, 0x80000020, 8, tick=1000))
    assert "does not fit" in proflens("kprof", binary, data, code=1).stderr
    result = proflens("kprof", "--base", "80000020", binary, data)
    assert result.stdout.endswith("KTZERO 80000020\nms\t  %\tsym\n7\t100.0\thigh\n")
    assert "another base address" in iprofile(binary, {0x5080: 3}, code=1).stderr
    moved = iprofile(binary, {0x5080: 3}, "--base", "0x5000")
    assert h.table_counts(moved.stdout, 2) == {"high": 3}


def test_time_in_no_function_is_told(tmp_path):
    data = h.write(tmp_path / "d", kprof_data({0x80000010: 3, 0x80000080: 1}, PAIR, 0x80000000, 8))
    result = proflens("kprof", h.write(tmp_path / "a", h.aout(PAIR)), data)
    assert result.stdout.endswith("1\t 25.0\thigh\n") and "note: 3 ms" in result.stderr


GOOD_AOUT = h.aout(PAIR)
GOOD_DATA = kprof_data({0x80000080: 9000}, PAIR, 0x80000000, 8)


@pytest.mark.parametrize(
    "text, data, flags, cause",
    [
        (b"#!/bin/rc\n", GOOD_DATA, [], "not an a.out or ELF file: unknown magic 0x23212f62"),
        (struct.pack(">I", 0x84B) + GOOD_AOUT[4:], GOOD_DATA, [], "Alpha"),
        (GOOD_AOUT[:20], GOOD_DATA, [], "cut short"),
        (GOOD_AOUT[:-1], GOOD_DATA, [], "cut short"),
        (GOOD_AOUT[:16] + bytes(4) + GOOD_AOUT[20:], GOOD_DATA, [], "no text symbols"),
        (GOOD_AOUT.replace(b"\xd4", b"T"), GOOD_DATA, [], "obsolete fixed-width names"),
        (GOOD_AOUT, GOOD_DATA[:7], [], "data file too short"),
        (GOOD_AOUT, GOOD_DATA[:-8], [], "does not fit"),
        (GOOD_AOUT, GOOD_DATA * 2, [], "does not fit"),
        (GOOD_AOUT, bytes(4) + GOOD_DATA[4:], [], "add up to 9000, but its total is 0"),
        (GOOD_AOUT, GOOD_DATA, ["--layout", "inferno"], "only sample size 4 supported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(tmp_path, text, data, flags, cause):
    files = h.write(tmp_path / "text", text), h.write(tmp_path / "data", data)
    result = proflens("kprof", *flags, *files, code=1)
    assert result.stdout == "" and result.stderr.startswith(f"kprof: {tmp_path}")
    assert cause in result.stderr


@pytest.mark.parametrize(
    "flag, text, cause",
    [
        ("--counts", "80000040 1\n80000044\n", "line 2: expected a hex address and a decimal"),
        ("--counts", "80000040 -1\n", "line 1: expected"),
        ("--trace", "80000040 1\n", "line 1: expected one hex address"),
        ("--trace", "", "no line has"),
    ],
)
def test_bad_address_list(tmp_path, flag, text, cause):
    binary = h.write(tmp_path / "a", GOOD_AOUT)
    assert cause in proflens("iprofile", binary, flag, "-", input=text, code=1).stderr
