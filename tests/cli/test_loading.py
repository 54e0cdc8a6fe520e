"""What every command's way in must get right: default inputs, filters, bundles and sums."""

import collections

import pytest
from support import proflens
from support.binaries import build_inlines, sampled_everywhere
from support.formats import folded, saved
from support.histograms import aout, system_map
from support.perf_data import Event, PerfData
from support.tables import as_json


def listing(period, rows):
    heading = f"Counted CYCLES events (cycles) with a unit mask of 0x00 (none) count {period}\n"
    total = sum(count for count, *_ in rows)
    lines = [f"{count} {100 * count / total:.4f} {' '.join(names)}\n" for count, *names in rows]
    return heading + "samples % image name app name symbol name\n" + "".join(lines)


@pytest.mark.parametrize("command", [["convert", "--to=folded"], ["groups", "--expand"]])
def test_a_pipe_comes_before_an_older_recording(tmp_path, command):
    saved(tmp_path, "older 1\n", "perf.data")
    piped = proflens(*command, input="newer 1\n", cwd=tmp_path).stdout
    assert "newer" in piped and "older" not in piped
    assert "older" in proflens(*command, cwd=tmp_path).stdout


def test_inputs_by_flag_and_by_position_are_all_added(tmp_path):
    first, second = saved(tmp_path, "a 1\n", "first"), saved(tmp_path, "b 2\n", "second")
    assert folded("-i", first, second) == folded(first, "-i", second) == {"a": 1, "b": 2}


@pytest.mark.parametrize("flag, value", [("--cpu", "3"), ("--time", "1,2")])
def test_report_refuses_a_filter_that_the_format_cannot_serve(tmp_path, flag, value):
    assert (
        f"{flag} needs"
        in proflens("report", saved(tmp_path, "a;b 1\n"), flag, value, code=1).stderr
    )


def test_a_file_is_no_folder_to_search(tmp_path):
    path = saved(tmp_path, "a 1\n")
    assert "is not a folder" in proflens("top", path, "--debug-dir", path, code=2).stderr


@pytest.mark.parametrize("flag, make", [("--map", system_map), ("--binary", aout)])
def test_a_bundled_histogram_keeps_its_functions(tmp_path, flag, make):
    Function = collections.namedtuple("Function", "name start end")
    program = saved(tmp_path, make([Function("f", 0x1020, 0x1030), Function("g", 0x1030, 0x1040)]))
    histogram = saved(tmp_path, "1024 5\n1034 7\n", "counts")
    proflens("pack", histogram, flag, program, "-o", tmp_path / "all.tar")
    program.unlink()
    assert folded(tmp_path / "all.tar") == {"f": 5, "g": 7}


def test_listings_of_different_rates_are_added_by_their_events(tmp_path):
    often = saved(tmp_path, listing(1000, [(30, "app", "app", "f")]), "often")
    rarely = saved(tmp_path, listing(3000, [(30, "app", "app", "g")]), "rarely")
    proflens("convert", often, rarely, "--to=callgrind", "-o", tmp_path / "sum")
    shares = {row["name"]: row["flat_percent"] for row in as_json("top", tmp_path / "sum")}
    assert shares == {"f": 25, "g": 75}


def test_short_names_keep_programs_apart(tmp_path):
    rows = [(30, "libc.so", "httpd", "copy"), (10, "libc.so", "java", "copy")]
    rules = saved(tmp_path, '[[rule]]\ngroup = "web"\non = "name"\nexact = "httpd"\n', "rules.toml")
    path = saved(tmp_path, listing(1000, rows))
    groups = as_json("groups", path, "--rules", rules, "--short-names")
    assert {x["group"]: x["self"] for x in groups if x["kind"] == "group"} == {
        "web": 30,
        "other": 10,
    }


def test_raw_events_that_differ_in_a_later_term_are_not_added(tmp_path):
    paths = []
    for mask in (1, 2):
        data = PerfData([Event(f"cpu/event=0xd1,umask={mask}/")])
        data.sample(1, 1, 0x1000)
        paths.append(tmp_path / f"{mask}.data")
        data.write(paths[-1])
    assert sum(folded(paths[0], paths[0]).values()) == 2
    assert "cannot be added" in proflens("convert", "--to=folded", *paths, code=1).stderr


def test_diff_looks_up_inlined_frames_whichever_input_comes_first(tmp_path):
    recording, _ = sampled_everywhere(tmp_path / "perf.data", build_inlines(tmp_path))
    converted = tmp_path / "app.pb.gz"
    proflens("convert", recording, "--to=pprof", "-o", converted)
    proflens("pack", recording, "-o", tmp_path / "all.tar")
    assert "(inline)" in proflens("top", converted).stdout
    for other in (recording, tmp_path / "all.tar", "-"):
        for sides in ([other, converted], [converted, other]):
            with recording.open("rb") as piped:
                rows = as_json("diff", *sides, "--ignore-files", stdin=piped)["rows"]
            assert rows and all(row["self_percent_delta"] == 0 for row in rows)


def test_diff_reads_standard_input_only_once():
    assert "only once" in proflens("diff", "-", "-", input="a 1\n", code=2).stderr
