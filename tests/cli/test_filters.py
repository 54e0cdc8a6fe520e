"""A filter chooses the same samples in every view."""

import collections
import re

import pytest
from support import proflens
from support.binaries import build_inlines, functions, instructions, llvm_frames, sampled_everywhere
from support.perf_data import PerfData
from support.tables import as_json, csv_rows


def folded_counts(*arguments):
    counts = collections.Counter()
    for line in proflens("convert", "--to=folded", *arguments).stdout.splitlines():
        stack, count = line.rsplit(" ", 1)
        counts[stack] += int(count)
    return counts


def samples_by_view(recording, *flags):
    """Every sample must have the period 1."""
    report = as_json("report", "-n", "--no-children", recording, *flags)
    top = csv_rows(proflens("top", "--format=csv", "--nodefraction=0", recording, *flags).stdout)
    script = proflens("script", "-F", "period", "-i", recording, *flags).stdout
    return {
        "report": sum(row["samples"] for row in report),
        "top": sum(int(row["flat"]) for row in top),
        "script": len(script.split()),
        "folded": folded_counts(recording, *flags).total(),
    }


@pytest.fixture(scope="module")
def inlined(tmp_path_factory):
    """A recording, and llvm-symbolizer's names at each of its samples, innermost first."""
    folder = tmp_path_factory.mktemp("inlined")
    program = build_inlines(folder)
    recording, addresses = sampled_everywhere(folder / "perf.data", program)
    chains = llvm_frames(program, addresses).values()
    return recording, [[name for name, _, _ in chain] for chain in chains]


@pytest.mark.parametrize("flag", ["--focus", "--ignore"])
def test_patterns_find_inlined_functions(inlined, flag):
    recording, chains = inlined
    matching = sum(any(name.endswith("::twist") for name in chain) for chain in chains)
    assert 0 < matching < len(chains)
    expected = len(chains) - matching if flag == "--ignore" else matching
    counts = samples_by_view(recording, flag, "::twist$")
    assert counts == dict.fromkeys(counts, expected)
    for view in "flame", "html", "groups":
        assert "matched no function" not in proflens(view, recording, flag, "::twist$").stderr


def test_hiding_a_function_leaves_inlined_calls_that_are_shown(inlined):
    recording, _ = inlined
    stacks = folded_counts(recording, "--inline", "--hide", "^hot_loop$")
    assert any(stack.startswith("shapes::churn") for stack in stacks)
    assert not any("hot_loop" in stack for stack in stacks)


@pytest.mark.parametrize("focus", [[], ["--focus", "."]])
@pytest.mark.parametrize(
    "converted, flags", [(False, []), (False, ["--no-inline"]), (True, ["--no-inline"])]
)
def test_inlined_code_that_is_not_shown_goes_with_its_holder(
    inlined, tmp_path, converted, flags, focus
):
    path, chains = inlined
    program = path.with_name("inlines")
    ((start, size),) = [at for name, at in functions(program).items() if "hot_loop" in name]
    held = sum(0 <= at - start < size for at in instructions(program))
    others = folded_counts(path)
    del others["hot_loop"]
    if converted:
        proflens("convert", path, "--to=pprof", "-o", path := tmp_path / "inlined.pb.gz")
    flags = [*flags, *focus]
    assert folded_counts(path, *flags, "--hide", "^hot_loop$") == others
    assert others.total() == len(chains) - held
    assert folded_counts(path, *flags, "--show", "^hot_loop$|::twist$") == {"hot_loop": held}
    for view in [["report"]] + [["script"]] * (not converted):
        for pattern in ["--hide", "^hot_loop$"], ["--show", "::twist$|::churn$"]:
            assert not re.search(
                "::(twist|churn)", proflens(*view, "-i", path, *flags, *pattern).stdout
            )


@pytest.mark.parametrize(
    "view",
    [
        ["report", "--sort=sym,srcline"],
        ["convert", "--to=folded"],
        ["convert", "--to=callgrind", "--no-inline"],
        ["top", "--lines", "--noinlines", "--format=csv"],
    ],
)
def test_a_pattern_adds_no_inlined_frames_to_a_view(inlined, view):
    recording, _ = inlined
    assert proflens(*view, recording, "--focus", ".").stdout == proflens(*view, recording).stdout


@pytest.mark.parametrize("flag", ["--no-inline", "--noinlines"])
@pytest.mark.parametrize("converted", [False, True])
def test_no_inline_leaves_the_function_that_holds_the_code(inlined, tmp_path, flag, converted):
    path, chains = inlined
    if converted:
        proflens("convert", path, "--to=pprof", "-o", path := tmp_path / "inlined.pb.gz")
    twist = "::twist"
    assert any(name.endswith(twist) for chain in chains for name in chain[:-1])
    views = [["top"], ["tree"], ["flame"], ["groups", "--expand"], ["convert", "--to=folded"]]
    views += [["diff", path, "--format=csv"], ["annotate", "hot_loop", "--format=json"]]
    views += [["report", "--children"]] * converted
    for view in views:
        assert twist in proflens(*view, path, "--inline").stdout, view
        assert twist not in proflens(*view, path, flag).stdout, view
    counts = folded_counts(path, flag)
    program = inlined[0].with_name("inlines")
    ((start, size),) = [at for name, at in functions(program).items() if "hot_loop" in name]
    assert counts["hot_loop"] == sum(0 <= at - start < size for at in instructions(program)) > 0
    assert counts.total() == len(chains)


@pytest.mark.parametrize(
    "text",
    [
        "main;outer;inner_[i] 1\n",
        "app 1 1.0: 1 cycles:\n\t10 inner (inlined)\n\t10 outer (/app)\n\t20 main (/app)\n\n",
    ],
)
def test_no_inline_on_text_that_marks_inlined_frames(tmp_path, text):
    (path := tmp_path / "input").write_text(text)
    assert "inner" in next(iter(folded_counts(path)))
    assert folded_counts(path, "--no-inline") == {"main;outer": 1}
    assert folded_counts(path, "--no-inline", "--focus=inner") == {"main;outer": 1}
    assert folded_counts(path, "--no-inline", "--hide=outer") == {"main": 1}
    assert folded_counts(path, "--no-inline", "--show=inner|main") == {"main": 1}
    assert folded_counts(path, "--no-inline", "--show=inner") == {}


def flat_total(*arguments):
    rows = csv_rows(proflens("top", "--format=csv", *arguments).stdout)
    return sum(int(row["flat"]) for row in rows)


@pytest.mark.parametrize("flags", [[], ["--no-inline"]])
@pytest.mark.parametrize("converted", [False, True])
def test_symbols_count_marked_frames_in_their_holder(tmp_path, converted, flags):
    (path := tmp_path / "input").write_text(
        "main;foo;bar_[i] 5\nmain;foo 3\nbaz_[i] 2\n"
        "main;foo;bar_[i];baz_[i] 16\nmain;foo;bar_[i];leaf 32\n"
    )
    if converted:
        proflens("convert", path, "--to=pprof", "-o", path := tmp_path / "marked.pb.gz")
    assert flat_total(path, "-S", "foo", *flags) == 5 + 3 + 16
    assert flat_total(path, "-S", "bar_[i],main", *flags) == 0
    report = as_json("report", "-n", "--no-children", "-g", "none", path, "-S", "foo", *flags)
    assert sum(row["samples"] for row in report) == 5 + 3 + 16
    if not flags:
        assert "bar_[i]" in proflens("report", "--no-children", "-gnone", path, "-Sfoo").stdout


@pytest.mark.parametrize(
    "flag, expected", [("-Sfoo", 5 + 3), ("-Sbar", 0), ("-dlib.so", 5 + 3), ("-dapp", 2)]
)
def test_symbols_and_dsos_count_inlined_lines_in_their_holder(tmp_path, flag, expected):
    callers = "\t10 foo (/lib.so)\n\t20 main (/app)\n"
    stacks = {5: "\t10 bar (inlined)\n" + callers, 3: callers, 2: "\t20 main (/app)\n"}
    (path := tmp_path / "input").write_text(
        "".join(f"app 1 1.0: {period} cycles:\n{stack}\n" for period, stack in stacks.items())
    )
    assert flat_total(path, flag) == expected


def test_a_function_keeps_its_shade_whatever_else_is_drawn(tmp_path):
    def fills(names, *flags):
        (path := tmp_path / "input").write_text("".join(f"{name} 1\n" for name in names))
        svg = proflens("flame", path, *flags).stdout
        return dict(re.findall(r'<title>(f\d+)\b[^<]*</title><rect [^>]*fill="(#\w+)"', svg))

    names = [f"f{number}" for number in range(12)]
    whole = fills(names)
    assert len(whole) == 12 and len(set(whole.values())) > 1
    assert fills(["a", *reversed(names)]) == whole
    assert fills(["a", "b", *names], "--ignore=^a$") == whole


@pytest.fixture
def threads(tmp_path):
    """Each thread has twice the samples of the one before, so a sum tells which were chosen."""
    data = PerfData()
    for number, name in enumerate(["worker-1", "worker-22", "io[1]", "io1", "a\\b"]):
        data.comm(1, 1, 1 + number, name)
        for sample in range(2**number):
            data.sample(100 * (1 + number) + sample, 1, 0x1000, tid=1 + number)
    return data.write(tmp_path / "perf.data")


@pytest.mark.parametrize(
    "comms, expected",
    [
        ("worker-*", 1 + 2),
        ("worker-?", 1),
        ("worker", 0),
        ("io[0-9],*-22", 8 + 2),
        ("io[1]", 4 + 8),
        (r"io\[1]", 4),
        ("a\\b", 16),
        ("*,io1", 31),
    ],
)
def test_comms_are_names_or_globs(threads, comms, expected):
    counts = samples_by_view(threads, "--comms", comms)
    assert counts == dict.fromkeys(counts, expected)


def test_report_drops_the_command_column_only_for_one_command(threads):
    one = proflens("report", threads, "--comms", "worker-?").stdout
    assert "# comm: worker-1\n" in one and "Command" not in one
    both = proflens("report", threads, "--comms", "worker-*").stdout
    assert "# comm:" not in both
    assert set(re.findall(r"% +(worker\S+)", both)) == {"worker-1", "worker-22"}


NAMES = {"[x+0x1a30]": 1, "alpha": 2, "f(int)": 4, "JS:*g /a.js:1:1": 8, "main.(*T).run": 16}


@pytest.mark.parametrize(
    "patterns, weight",
    [
        (["[x+0x1a30]"], 1),
        (["f(int)"], 4),
        (["JS:*g /a.js:1:1", "[x+0x1a30]"], 9),
        (["\\Q(*T)", "^[a-b]l"], 18),
    ],
)
def test_a_name_as_it_is_printed_finds_itself(patterns, weight):
    text = "".join(f"root;{name} {count}\n" for name, count in NAMES.items())
    flags = [f"--focus={pattern}" for pattern in patterns]
    top = as_json("top", "-", *flags, input=text)
    assert sum(row["flat"] for row in top) == weight


@pytest.mark.parametrize("flag", ["-n", "--nodecount", "--limit"])
def test_one_flag_limits_the_rows_of_every_view(tmp_path, flag):
    (tmp_path / "a").write_text("f 1\ng 2\nh 3\n")
    assert len(as_json("top", tmp_path / "a", flag, 2)) == 2
    assert len(as_json("diff", tmp_path / "a", tmp_path / "a", flag, 2)["rows"]) == 2
