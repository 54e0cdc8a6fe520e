import gzip
import random
import struct

import pytest
from support import corpus, proflens, run, tool
from support.binaries import protobuf_fields
from support.formats import folded, message, pprof_file, refusal, saved, top_rows

HEAP = [("objects", "count"), ("space", "bytes")]
TYPE = (1, message((1, 1), (2, 2)))
STRINGS = [(6, text) for text in ["", "cpu", "nanoseconds", "_ZN2ns1fEi", "main"]]
FUNCTION = (5, message((1, 1), (2, 4)))
LOCATION = (4, message((1, 1), (4, message((1, 1)))))
SAMPLE = (2, message((1, [1]), (2, [5])))


def test_the_last_sample_type_is_the_default_and_any_can_be_chosen(tmp_path):
    path = saved(tmp_path, pprof_file({"a;b+c": [1, 300], "a": [2, -40]}, HEAP))
    assert folded(path) == {"a;b;c": 300, "a": -40}
    assert folded(path, "--sample-index", "objects") == {"a;b;c": 1, "a": 2}


@pytest.mark.parametrize("text", ["\n@x[\n", "\nlibc`read+0x1\n5\n", "\nevents: Ir\nfn=f\n"])
def test_bytes_that_look_like_a_text_format(tmp_path, text):
    """Samples come first, so there is no NUL byte for a long way."""
    content = message(TYPE, *[SAMPLE] * 200, LOCATION, FUNCTION, *STRINGS, (6, text))
    assert b"\0" not in content[:1024]
    assert folded(saved(tmp_path, content)) == {"main": 1000}


def test_fields_in_any_order_with_arbitrary_ids_and_unpacked_lists(tmp_path):
    ids = [2**63 + 5, 300, 2**21 + 1, 2**28 + 1]
    fields = [
        TYPE,
        (2, message((1, ids[0]), (2, 7), (1, ids[1]))),
        (2, message((1, ids[1:] + ids[1:2]), (2, [4]))),
        (5, message((1, 2**40), (3, 3))),
        FUNCTION,
        (4, message((4, message((1, 2**40))), (1, ids[0]))),
        *[(4, message((1, number), (4, message((1, 1))))) for number in ids[1:]],
    ]
    for seed in range(4):
        random.Random(seed).shuffle(fields)
        path = saved(tmp_path, message(*fields[:seed], *STRINGS, *fields[seed:], (99, "new")))
        assert folded(path) == {"main;ns::f": 7, "main;main;main;main": 4}


def test_compressed_input_and_standard_input(tmp_path):
    plain = pprof_file({"a;b": [3]})
    for content in plain, gzip.compress(plain), run(tool("zstd"), input=plain).stdout:
        assert proflens("convert", "-", "--to", "folded", input=content).stdout == b"a;b 3\n"


def test_gzip_files_of_one_member_of_two_and_damaged(tmp_path):
    plain = pprof_file({"a;b": [3]})
    whole = gzip.compress(plain)
    for content in whole, gzip.compress(plain[:9]) + gzip.compress(plain[9:]):
        assert folded(saved(tmp_path, content)) == {"a;b": 3}
    assert "cut short" in refusal(saved(tmp_path, whole[:-9]))
    assert "damaged gzip" in refusal(saved(tmp_path, whole[:-8] + b"crc!" + whole[-4:]))


def test_drop_and_keep_frames(tmp_path):
    samples = {"a;new;x": [1], "a;b+new(int)+y;x": [2], "a;newer;x": [4], "new;a": [8]}
    path = saved(tmp_path, pprof_file(samples, drop="new.*", keep="newer"))
    assert folded(path) == {"a": 1, "a;b": 2, "a;newer;x": 4, "new;a": 8}


@pytest.mark.parametrize(
    "fields, cause",
    [
        ([TYPE, SAMPLE, FUNCTION, *STRINGS], "location that is not defined"),
        ([TYPE, SAMPLE, LOCATION, *STRINGS], "function 1 is not defined"),
        ([TYPE, SAMPLE, LOCATION, LOCATION, FUNCTION, *STRINGS], "defined twice"),
        ([TYPE, SAMPLE, LOCATION, FUNCTION, *STRINGS[:4]], "string 4"),
        ([TYPE, TYPE, SAMPLE, LOCATION, FUNCTION, *STRINGS], "2 sample types"),
        ([TYPE, SAMPLE, (2, message((2, [1, 2]))), *STRINGS], "has 2 values"),
        ([TYPE, *STRINGS, (6, "x" * (2**20 + 1))], "limit of 1 MiB"),
        ([TYPE, *STRINGS, (2, message((1, b"\1" * (2**20 + 1))))], "deeper than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_profile_is_refused_with_its_offset(tmp_path, fields, cause):
    text = refusal(saved(tmp_path, message(*fields)))
    assert cause in text and "offset" in text


def test_a_file_cut_anywhere_is_refused(tmp_path):
    whole = pprof_file({"a;b+c": [1], "a": [2]})
    for size in range(1, len(whole), 7):
        refusal(saved(tmp_path, whole[:size]))


def test_a_false_length_is_refused_at_once(tmp_path):
    assert "4 GiB" in refusal(saved(tmp_path, message(TYPE) + b"\x12\xff\xff\xff\xff\x7f"))


@pytest.mark.parametrize("layout", ["<I", ">I", "<Q", ">Q"])
def test_gperftools_of_any_word_size_and_byte_order(tmp_path, layout):
    words = [0, 3, 0, 10000, 0, 5, 2, 0x1100, 0x2100, 2, 1, 0x2200, 0, 1, 0]
    maps = b"build=/x/app\n1000-2000 r-xp 0 00:00 1 $build\n2000-3000 r-xp 0 00:00 2 /x/a b.so\n"
    content = b"".join(struct.pack(layout, word) for word in words)
    assert folded(saved(tmp_path, content + maps)) == {
        "[a b.so];[app]": 50_000_000,
        "[a b.so]": 20_000_000,
    }
    assert "offset" in refusal(saved(tmp_path, content[:-3]))


HEADER = "      flat  flat%   sum%        cum   cum%\n"


def listing(tmp_path, *rows, total="Showing nodes accounting for 1s, 10% of 10s total"):
    return saved(tmp_path, f"File: x\nType: cpu\n{total}\n{HEADER}" + "\n".join(rows))


def test_listing_units(tmp_path):
    rows = ["1.5mins 1% 1% 2hrs 1% a", "20ms 1% 1% 1.28s 1% b", "0 0% 1% 7us 1% c"]
    path = listing(tmp_path, *rows, total="1.5mins of 3hrs total (  50%)")
    assert top_rows(path) == {"a": (9e10, 72e11), "b": (2e7, 128e7), "c": (0, 7000)}
    path = listing(tmp_path, "1.50kB 1% 1% 2MB 1% a", total="2MB of 1GB total")
    assert top_rows(path) == {"a": (1536, 2 << 20)}


@pytest.mark.parametrize(
    "label, name",
    [
        ("f /a/b.cc (inline)", "f"),
        ("f mpi/mpi_amd64_gas.s (partial-inline)", "f"),
        ("f aes-x86_64.s", "f"),
        ("f ../../a.h:12:3", "f"),
        ("f /my dir/a.cc", "f"),
        ("A::operator /(int) /a/b.cc", "A::operator /(int)"),
        ("A::operator /", "A::operator /"),
        ("operator| (map<a, b>, 100%) a/b.h", "operator| (map<a, b>, 100%)"),
        ("sort[go.shape.struct { X a/b.T }]", "sort[go.shape.struct { X a/b.T }]"),
        ("0000000000401000 main a.c:1", "main"),
    ],
)
def test_listing_names(tmp_path, label, name):
    path = listing(tmp_path, f"1s 10% 10% 1s 10%  {label}")
    assert f") {name}\n" in proflens("convert", path, "--to", "callgrind").stdout.split("fn=")[1]


@pytest.mark.parametrize(
    "row, cause",
    [("1s 1% 1% 1s 1%", "name"), ("1kB 1% 1% 1s 1% f", "unit"), ("what is this", "weight")],
)
def test_a_bad_row_of_a_listing_is_named(tmp_path, row, cause):
    text = refusal(listing(tmp_path, "1s 1% 1% 1s 1% f", row))
    assert "line 6" in text and cause in text


@pytest.mark.parametrize("name", ["go-sample.top.txt", "go-sample.tree.txt", "go-labels.top.txt"])
def test_a_listing_gives_the_rows_of_its_profile(name):
    profile = top_rows(corpus(f"pprof/{name.split('.')[0]}.pb.gz"))
    rows = top_rows(corpus(f"pprof/expected/{name}"))
    assert len(rows) > 10 and rows.items() <= profile.items()


def test_a_tree_listing_gives_the_calls_of_its_profile():
    def calls(name):
        lines = proflens("tree", corpus(name), "--format", "csv").stdout.splitlines()
        return {tuple(line.split(",")[:4]) for line in lines}

    assert calls("pprof/expected/go-sample.tree.txt") == calls("pprof/go-sample.pb.gz")


def converted(path):
    """The fields of what `convert` writes, and its strings."""
    written = proflens("convert", path, "--to=pprof", text=False).stdout
    fields = protobuf_fields(gzip.decompress(written))
    return fields, [text.decode() for text in fields[6]]


def test_conversion_keeps_columns_folding_the_url_and_the_kernels_anchor(tmp_path):
    kernel, url = "[kernel.kallsyms]_text", "https://example.com/cpu"
    mapping = (3, message((1, 1), (2, 0x1000), (3, 0x2000), (5, 6), (7, 1)))
    location = (
        4,
        message((1, 1), (2, 1), (3, 0x1100), (4, message((1, 1), (2, 7), (3, 9))), (5, 1)),
    )
    parts = TYPE, SAMPLE, mapping, location, FUNCTION, *STRINGS, (6, url), (6, kernel), (15, 5)
    fields, strings = converted(saved(tmp_path, message(*parts)))
    (location,), (mapping,) = (map(protobuf_fields, fields[number]) for number in (4, 3))
    assert location[5] == [1] and protobuf_fields(location[4][0])[3] == [9]
    assert strings[fields[15][0]] == url and strings[mapping[5][0]] == kernel


def test_only_utf8_is_written(tmp_path):
    assert "caf\ufffd" in converted(saved(tmp_path, b"caf\xc3 1\n"))[1]


def test_what_pprof_allows_is_read(tmp_path):
    future = message((99, "new"), TYPE, SAMPLE, LOCATION, FUNCTION, *STRINGS)
    assert folded(saved(tmp_path, future)) == {"main": 5}
    assert folded(saved(tmp_path, message((6, "")))) == {}


def test_inlined_lines_count_towards_the_limit_of_frames(tmp_path):
    location = (4, message((1, 1), *[(4, message((1, 1)))] * 10_000))
    sample = (2, message((1, [1] * 10_000), (2, [1])))
    path = saved(tmp_path, message(TYPE, sample, location, FUNCTION, *STRINGS))
    assert "deeper than the limit of 1048576 frames" in refusal(path)
