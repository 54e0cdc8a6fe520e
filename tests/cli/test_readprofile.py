import random
import re
import subprocess

import pytest
from support import PROFLENS, corpus, proflens, run
from support import histograms as h

STEXT = 0xFFFFFFFF81000000
REVERSED = "readprofile: Assuming reversed byte order. Use -n to force native byte order.\n"


def sample(name):
    return corpus(f"readprofile/{name}")


def readprofile(profile, *flags, symbols="System.map", **options):
    profile = sample(f"{profile}.profile") if isinstance(profile, str) else profile
    symbols = sample(symbols) if isinstance(symbols, str) else symbols
    return proflens("readprofile", "-p", profile, "-m", symbols, *flags, **options)


LISTINGS = ["basic", "basic-a", "basic-ab", "basic-b", "basic-bv", "basic-s", "basic-v"]


@pytest.mark.parametrize("name", [*LISTINGS, "huge", "straddle", "unknown-only", "zero"])
@pytest.mark.parametrize("folder, mode", [("right", []), ("legacy", ["--legacy-bins"])])
def test_listing(name, folder, mode):
    profile, flags = ("basic", ["-" + name[6:]]) if name.startswith("basic-") else (name, [])
    result = readprofile(profile, *flags, *mode)
    assert (result.stdout, result.stderr) == (sample(f"{folder}/{name}.txt").read_text(), "")


@pytest.mark.parametrize("symbols", ["System.map.gz", "kallsyms"])
def test_other_maps(symbols):
    assert readprofile("basic", symbols=symbols).stdout == sample("right/basic.txt").read_text()


def test_map_as_people_save_it(tmp_path):
    lines = sample("System.map").read_text().splitlines()
    lines.insert(6, "ffffffff81000010 R data_in_the_text")
    lines.insert(9, "                 U undefined")
    lines.append(lines.pop(12))
    text = "\ufeffKernel symbols\r\n\r\n" + "\r\n".join(line.replace(" ", "\t") for line in lines)
    result = readprofile("basic", symbols=h.write(tmp_path / "map", text))
    assert result.stdout == sample("right/basic.txt").read_text()


def test_byte_order():
    result = readprofile("swapped")
    assert (result.stdout, result.stderr) == (sample("right/basic.txt").read_text(), REVERSED)
    assert readprofile("swapped", "--info").stdout == "Sampling_step: 4\n"
    assert readprofile("swapped", "--no-auto", "-i").stdout == f"Sampling_step: {4 << 24}\n"


def test_link_and_long_options(tmp_path):
    (tmp_path / "readprofile").symlink_to(PROFLENS)
    files = [f"--profile={sample('basic.profile')}", "--mapfile", sample("System.map")]
    result = run(tmp_path / "readprofile", *files, "--histbin", "--all")
    assert result.stdout == sample("right/basic-ab.txt").read_text()
    assert run(tmp_path / "readprofile", "-V").stdout.startswith("readprofile from proflens ")
    assert "-t is not supported" in run(tmp_path / "readprofile", "-t", code=1).stderr


@pytest.mark.parametrize(
    "profile, symbols, cause",
    [
        ("basic", "kallsyms-hidden", 'can\'t find "_stext" in'),
        ("basic", "bad-line.map", "bad-line.map: line 10: wrong map line"),
        ("basic", "vmlinux", "not a symbol map"),
        ("basic", "vmlinux.map", "profile longer than the text. Wrong map file?"),
        ("short", "System.map", "profile address out of range. Wrong map file?"),
    ],
)
def test_map_does_not_fit(profile, symbols, cause):
    result = readprofile(profile, symbols=symbols, code=1)
    assert result.stdout == "" and result.stderr.startswith("readprofile: ")
    assert cause in result.stderr


@pytest.mark.parametrize(
    "content, cause",
    [(b"", "input file is empty"), (b"\4\0\0\0\1", "cut short"), (bytes(64), "power of two")],
)
def test_bad_profile(tmp_path, content, cause):
    assert cause in readprofile(h.write(tmp_path / "p", content), code=1).stderr


def test_ticks_after_a_cut_map_are_unknown(tmp_path):
    text = sample("System.map").read_text()
    cut = h.write(tmp_path / "map", text[: text.index("ffffffff810006c0")])
    result = readprofile("basic", symbols=cut)
    assert h.table_counts(result.stdout, 1)["*unknown*"] == 37 + 1976 + 421
    assert "has no _etext" in result.stderr


@pytest.mark.parametrize("seed", range(6))
def test_scattered_samples_come_back(tmp_path, seed):
    rng = random.Random(seed)
    step = 1 << seed
    functions = h.random_functions(rng, STEXT)
    samples = h.scatter(rng, functions)
    size = (functions[-1].end - STEXT) // step
    counts = h.buckets(samples, STEXT, step, size + 1)[:size]
    inside = {a: n for a, n in samples.items() if (a - STEXT) // step < size - 1}
    result = readprofile(
        h.write(tmp_path / "p", h.words([step, *counts], "<>"[seed % 2])),
        symbols=h.write(tmp_path / "map", h.system_map(functions)),
    )
    expected = h.by_function(functions, inside, lambda address: address | (step - 1))
    totals = {"*unknown*": counts[-1], "total": sum(inside.values())}
    assert h.table_counts(result.stdout, 1) == expected | totals


def instructions(profile, *flags, symbols="vmlinux.map", image="vmlinux", **options):
    image = sample(image) if isinstance(image, str) else image
    return readprofile(profile, "-v", "-v", "-k", image, *flags, symbols=symbols, **options)


def without_assembly(text):
    """Keeps the targets of branches, which every disassembler agrees on."""
    return re.sub(r"(?m):\t.*?((?:[0-9a-f]+ <.*>)?)$", r": \1", text)


@pytest.mark.parametrize("name", ["insn-step1", "insn-step4"])
def test_instructions(name):
    expected = sample(f"right/{name}.txt").read_text()
    listing = instructions(name, "-l", "50").stdout
    assert without_assembly(listing) == without_assembly(expected)
    assert "ffffffff81000000:\tpush   %rbx\n" in listing


def test_limit_is_exclusive():
    assert "ffffffff81000020:" in instructions("insn-step4", "-l", "7").stdout
    assert "ffffffff81000020:" not in instructions("insn-step4", "-l", "8").stdout


@pytest.mark.parametrize("step", [1, 2, 8, 16, 32])
def test_instructions_add_up_to_their_function(tmp_path, step):
    counts = random.Random(step).choices(range(1, 99), k=0x70 // step)
    listing = instructions(h.write(tmp_path / "p", h.words([step, *counts], "<"))).stdout
    functions = re.findall(r"(?m)^ +(\d+) \w+ .*\n((?:\d+\t.*\n)*)", listing)
    assert sum(int(ticks) for ticks, _ in functions) == sum(counts[:-1])
    for ticks, lines in functions:
        assert sum(int(line.split("\t")[0]) for line in lines.splitlines()) == int(ticks)


def test_instructions_of_a_kernel_that_moved_at_boot(tmp_path):
    def moved(text):
        return text.replace("ffffffff81", "ffffffffa7")

    symbols = h.write(tmp_path / "kallsyms", moved(sample("vmlinux.map").read_text()))
    assert instructions("insn-step4", symbols=symbols).stdout == moved(
        instructions("insn-step4").stdout
    )


def test_image_does_not_fit(tmp_path):
    other = h.write(tmp_path / "map", sample("vmlinux.map").read_text().replace("0030", "0028"))
    assert "cold_path is at" in instructions("insn-step4", symbols=other, code=1).stderr
    assert "does not fit" in instructions("basic", symbols="System.map", code=1).stderr
    assert "failed to stat" in instructions("insn-step4", image=tmp_path / "no", code=1).stderr
    assert "needs -v -v" in readprofile("basic", "-l", "5", code=1).stderr


def test_profile_from_a_pipe():
    with sample("basic.profile").open("rb") as data:
        with subprocess.Popen(["cat"], stdin=data, stdout=subprocess.PIPE) as cat:
            result = proflens("readprofile", "-p", "-", "-m", sample("kallsyms"), stdin=cat.stdout)
    assert result.stdout == sample("right/basic.txt").read_text()
