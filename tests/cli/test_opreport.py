"""The opreport reader, against the percentages that opreport itself printed."""

import json
import re
import textwrap

import pytest
from support import EXAMPLES, corpus, proflens

HEADER = """\
warning: /e1000 could not be found.
CPU: Core 2, speed 2400 MHz (estimated)
Counted CYCLES events (Clock cycles when not halted) with a unit mask of 0x00 (none) count 1000
"""
LISTING = f"""{HEADER}\
samples  %  image name  app name  symbol name
40  40.0000  vmlinux-2.6.9  httpd  tcp_sendmsg
25  25.0000  libstdc++.so.6  httpd  std::map<int, long>::at(int const&) const
15  15.0000  anon (tgid:7 range:0x1000-0x2000) java  (no symbols)
10  10.0000  httpd  httpd  anonymous symbol from section .plt
6  6.0000  httpd  httpd  (anonymous namespace)::serve(int)
4  4.0000  vmlinux-2.6.9  java  tcp_sendmsg
"""
EXPECTED = {
    "tcp_sendmsg": 44,
    "std::map<int, long>::at(int const&) const": 25,
    "[anon]": 15,
    "[httpd]": 10,
    "(anonymous namespace)::serve(int)": 6,
}


def rows(*arguments, **options):
    result = proflens("top", "--format=json", "--nodefraction=0", *arguments, **options)
    return {row["name"]: row for row in json.loads(result.stdout)}


def flat(text, *flags):
    return {name: row["flat"] for name, row in rows("-", *flags, input=text).items()}


@pytest.mark.parametrize(
    "text",
    [
        LISTING,
        LISTING.replace("\n", "\r\n\r\n"),
        "\ufeffRun 3, after tuning\n" + LISTING.rstrip(),
        re.sub("  +", "\t", LISTING),
        re.sub("^", "    ", LISTING, flags=re.M),
    ],
)
def test_names_with_spaces_however_the_file_is_saved(text):
    assert flat(text) == EXPECTED


@pytest.mark.parametrize(
    "text, expected",
    [
        ("samples % symbol name\n3 75.0 f(int, int)\n1 25.0 g\n", {"f(int, int)": 3, "g": 1}),
        ("3 75.0 vmlinux f\n1 25.0 bash (no symbols)\n", {"f": 3, "[bash]": 1}),
        (
            "samples cum. samples % cum. % symbol name\n3 3 75 75 f\n1 4 25 100 g\n",
            {"f": 3, "g": 1},
        ),
        (HEADER + "samples % samples % symbol name\n3 100 4 100 f\n", {"f": 7}),  # by CPU
        (
            "  samples|      %|\n------------------\n       10 100.000 /bin/app\n"
            "\t  samples|      %|\n\t------------------\n"
            "\t        7 70.0000 /proc/kallsyms\n\t        3 30.0000 /bin/app\n",
            {"[kallsyms]": 7, "[app]": 3},
        ),
    ],
)
def test_layouts(text, expected):
    assert flat(text) == expected


@pytest.mark.parametrize(
    "name, event, function, samples, percent",
    [
        ("callgraph", "CPU_CLK_UNHALTED", "delay_tsc", 60789, 53.4352),
        ("operf-kallsyms", "cpu_clk_unhalted", "[libstdc++.so.6.0.13]", 455, 3.9473),  # cut short
        ("images-only", "inst_retired", "[no-vmlinux]", 367, 4.9468),
        ("two-events-details", "cpu_clk_unhalted", "myBench", 2501, 81.9463),
        ("two-events-image-app", "inst_retired", "myBench", 71175, 89.9617),
    ],
)
def test_real_listings(name, event, function, samples, percent):
    row = rows(corpus(f"oprofile/{name}.txt"), "--event", event)[function]
    assert (row["flat"], row["flat_percent"]) == (samples, pytest.approx(percent, abs=1e-4))


def test_second_event_is_named_and_gives_a_ratio(tmp_path):
    path = tmp_path / "listing"
    path.write_text(
        f"{HEADER}Counted INSTS events () with a unit mask of 0x00 () count 3000\n"
        "samples % samples % symbol name\n6 100 4 100 f\n"
    )
    assert "left out: INSTS" in proflens("top", path).stderr
    assert rows(path, "--ratio", "INSTS/CYCLES")["f"]["ratio"] == 4 * 3000 / (6 * 1000)


def test_call_graph():
    path = corpus("oprofile/callgraph.txt")
    flags = ["--format=json", "--nodefraction=0", "--edgefraction=0", "--nodecount=0"]
    tree = json.loads(proflens("tree", path, *flags).stdout)
    calls = {(x["name"], x["other"]): x["weight"] for x in tree if x["relation"] == "callee"}
    assert calls["poll_freewait", "free_poll_entry"] == 331
    assert rows(path, "--lines")["delay_tsc delay_32.c:43"]["flat"] == 60789


def test_patterns_and_short_names():
    assert flat(LISTING, "--focus=vmlinux|libstdc", "--short-names") == {
        "tcp_sendmsg": 44,
        "std::map::at": 25,
    }


@pytest.mark.parametrize(
    "line", ["x 1.0 a a f", "-3 1.0 a a f", "3 1,5 a a f", "3 1.0 a", "  3 1.0 a a f", HEADER]
)
def test_a_bad_line_is_an_error_with_its_number(line):
    result = proflens("top", "-", input=LISTING + line, code=1)
    assert "line 11:" in result.stderr and not result.stdout


@pytest.mark.parametrize("command", ["tree", "top --cum", "top --lines", "convert --to=folded"])
def test_views_that_need_more_say_so(command):
    assert "opreport" in proflens(*command.split(), "-", input=LISTING, code=1).stderr


def test_an_address_of_decimal_digits_is_no_percentage(tmp_path):
    path = tmp_path / "script.txt"
    path.write_text("    250000            401135 f\n" * 3)
    assert proflens("convert", path, "--to=folded").stdout == "f 750000\n"


IMAGES = (EXAMPLES / "formats/opreport-images.txt").read_text()


@pytest.mark.parametrize("indent", [" " * 2, " " * 4, " " * 7, " " * 8, "\t"])
def test_an_indented_listing_counts_the_images_of_a_program_once(indent):
    assert flat(textwrap.indent(IMAGES, indent)) == {"[kallsyms]": 7, "[server]": 3}


@pytest.mark.parametrize(
    "text, cause",
    [
        (re.sub(r"(?m)^\s+", "", IMAGES), "line 6: the images of a program must be indented"),
        (LISTING.replace("samples  %", "samples\u00a0\u00a0%"), "no-break spaces"),
    ],
)
def test_pasting_that_loses_the_layout_is_named(text, cause):
    assert cause in proflens("top", "-", input=text, code=1).stderr
