"""The verdicts of `proflens diff --fail-above`, and what it takes for the same function."""

import json
import random

import pytest
from pytest import approx
from support import EXAMPLES, proflens
from support.formats import message, pprof_file, saved
from support.perf_data import PerfData
from support.tables import as_json, by, csv_rows, folded, inclusive_table

CODES = {"passed": 0, "failed": 3, "cannot_tell": 4}


def gate(verdict, *arguments):
    report = as_json("diff", *arguments, "--fail-above", 2, code=CODES[verdict])
    assert report["gate"] == verdict
    return report


def five_runs(folder, name, f, g=990):
    return [folded(folder / f"{name}{n}", {"main;f": f + n, "main;g": g + n}) for n in range(5)]


def cpuprofile(path, hits):
    """`hits` maps a function's name, file and line to its samples of a millisecond."""
    nodes = [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": []}]
    samples = []
    for (name, url, line), count in hits.items():
        frame = {"functionName": name, "url": url, "lineNumber": line - 1}
        nodes.append({"id": len(nodes) + 1, "callFrame": frame})
        nodes[0]["children"].append(len(nodes))
        samples += [len(nodes)] * count
    times = {"startTime": 0, "endTime": 1000 * (len(samples) + 1)}
    deltas = [1000] * len(samples)
    path.write_text(json.dumps({"nodes": nodes, **times, "samples": samples, "timeDeltas": deltas}))
    return path


def assert_cannot_tell_in_every_format(arguments, cause):
    flags = ["diff", *arguments, "--fail-above", 2]
    assert cause in gate("cannot_tell", *arguments)["gate_reason"]
    text = proflens(*flags, code=4).stdout
    assert f"Gate cannot tell: {cause}" in text and "FAIL" not in text
    markdown = proflens(*flags, "--format=markdown", code=4).stdout
    assert markdown.startswith(f"**Gate cannot tell: {cause}")
    rows = csv_rows(proflens(*flags, "--format=csv", code=4).stdout)
    assert {(row["gate"], row["fails_gate"]) for row in rows} == {("cannot_tell", "0")}


@pytest.mark.parametrize(
    "odd, fault", [({"main;f": 6001, "main;g": 2999}, "high"), ({"main": 3}, "low")]
)
def test_an_odd_run_is_named_and_hides_nothing(tmp_path, odd, fault):
    old, new = five_runs(tmp_path, "old", 1000), five_runs(tmp_path, "new", 2000)
    folded(new[4], odd)
    report = gate("failed", "--before", *old, "--after", *new)
    assert (report["runs_after"], report["total_after"]) == (4, 2993)
    assert report["odd_runs"] == [
        {"file": str(new[4]), "side": "after", "fault": fault, "left_out": 1}
    ]
    for form in ("text", "markdown"):
        text = proflens("diff", "--before", *old, "--after", *new, "--format", form).stdout
        assert "Odd run after, left out" in text and str(new[4]) in text


def test_a_slow_run_may_be_the_regression_but_only_after(tmp_path):
    steady, spiky = five_runs(tmp_path, "a", 1000), five_runs(tmp_path, "b", 1000)
    gate("passed", "--before", *steady, "--after", *spiky)
    folded(spiky[0], {"main;f": 6001, "main;g": 991})
    gate("cannot_tell", "--before", *steady, "--after", *spiky)
    gate("passed", "--before", *spiky, "--after", *steady)


def test_runs_of_two_sizes_all_count(tmp_path):
    flags = []
    for side, busy in ("before", 50_000), ("after", 60_000):
        counts = enumerate([1000] * 9 + [busy] * 3)
        flags += [f"--{side}", *(folded(tmp_path / f"{side}{n}", {"f": f + n}) for n, f in counts)]
    report = gate("cannot_tell", *flags)
    assert (report["odd_runs"], report["total_delta"]) == ([], 2500)


def test_one_slow_run_among_many_is_within_the_threshold(tmp_path):
    runs = [folded(tmp_path / str(n), {"f": 10_000 + n % 7}) for n in range(60)]
    folded(runs[-1], {"f": 11_500})
    report = gate("passed", "--before", *runs[:30], "--after", *runs[30:])
    assert [run["fault"] for run in report["odd_runs"]] == ["high"]


def test_a_side_that_only_crashed(tmp_path):
    runs, crash = five_runs(tmp_path, "old", 1000), folded(tmp_path / "crash", {"main": 3})
    assert "crashed" in gate("cannot_tell", "--before", *runs, "--after", crash)["gate_reason"]
    gate("cannot_tell", "--before", crash, "--after", *runs)
    gate("failed", "--before", *runs, "--after", *five_runs(tmp_path, "slow", 100_000))


def test_passing_takes_enough_samples(tmp_path):
    # 1.645 standard deviations of a difference of two counts are 2% at 13,528 samples.
    few, enough = (folded(tmp_path / str(n), {"f": n}) for n in (13_400, 13_700))
    assert_cannot_tell_in_every_format([few, few], "the total may have grown")
    assert gate("passed", enough, enough)["total_delta_at_most"] == approx(
        1.645 * 27_400**0.5, 1e-3
    )


def test_a_repeated_file_is_one_run(tmp_path):
    old, new = five_runs(tmp_path, "old", 1000)[0], five_runs(tmp_path, "new", 1000)[0]
    flags = ["--before", old, old, f"{tmp_path}/./old0", "--after", new, new]
    report = gate("cannot_tell", *flags)
    assert (report["runs_before"], report["runs_after"]) == (1, 1)
    assert "counts as one run" in proflens("diff", *flags).stderr


def test_a_recording_that_was_cut_short(tmp_path):
    whole, half = EXAMPLES / "demo.data", tmp_path / "half.data"
    half.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    for sides in ([whole, half], [half, whole], ["--before", whole, "--after", whole, half]):
        assert_cannot_tell_in_every_format(sides, "a recording was cut short")


@pytest.mark.parametrize("by_flags", [[], ["--by=group"]])
def test_a_side_that_lost_its_symbols(tmp_path, by_flags):
    named = folded(tmp_path / "named", {"main;f": 50_001, "main;g": 30_000, "main;memcpy": 20_000})
    lost = folded(tmp_path / "lost", {"[bench];[bench]": 80_001, "[bench];memcpy": 20_000})
    for sides in ([named, lost], [lost, named]):
        assert_cannot_tell_in_every_format([*sides, *by_flags], "a run lacks symbols")


def test_code_without_symbols_can_regress(tmp_path):
    before = folded(tmp_path / "before", {"main;f": 50_001, "main;[libz.so]": 5000})
    after = folded(tmp_path / "after", {"main;f": 50_001, "main;[libz.so]": 25_000})
    assert not gate("failed", before, after)["odd_runs"]


def test_a_rename_passes_and_is_pointed_out(tmp_path):
    before = folded(tmp_path / "before", {"main;f": 20_001, "main;g": 19_991})
    after = folded(tmp_path / "after", {"main;h": 20_001, "main;g": 19_991})
    (miss,) = gate("passed", before, after)["near_misses"]
    assert (miss["before_function"], miss["after_function"]) == ("f", "h")
    mended = gate("passed", before, after, *miss["remedy"].split())
    assert {row["presence"] for row in mended["rows"]} == {"both"}
    folded(after, {"main;h": 24_001, "main;g": 19_991})
    gate("failed", before, after)


def test_time_that_only_moved_passes(tmp_path):
    sides = ["--before", *five_runs(tmp_path, "old", 1000, 990)]
    sides += ["--after", *five_runs(tmp_path, "new", 1500, 490)]
    for weight in ("self", "inclusive"):
        rows = gate("passed", *sides, "--weight", weight)["rows"]
        assert [row["name"] for row in rows if row["moved"]] == ["f"]


def test_a_function_fails_though_the_total_is_within_noise(tmp_path):
    flags = ["--period=1"]
    for side, f in ("before", 10_000), ("after", 14_000):
        loads = enumerate([80_000, 95_000, 90_001, 100_000, 85_000])
        runs = [folded(tmp_path / f"{side}{n}", {"f": f + n, "g": g}) for n, g in loads]
        flags += [f"--{side}", *runs]
    report = gate("failed", *flags)
    assert report["total_delta"] < report["total_margin"]
    assert [row["name"] for row in report["rows"] if row["fails_gate"]] == ["f"]


@pytest.mark.parametrize("seed", range(5))
def test_anonymous_functions_follow_their_lines(tmp_path, seed):
    chance = random.Random(seed)
    lines = sorted(chance.sample(range(1, 30), 8))
    added_at, added = chance.choice(lines[:4]), chance.randint(1, 3)
    old = {line: chance.randint(300, 5000) for line in lines}
    new = {line + added * (line >= added_at): count for line, count in old.items()}
    sides = [
        cpuprofile(tmp_path / name, {("", f"file:///{name}/lib.js", n): side[n] for n in side})
        for name, side in {"old": old, "new": new}.items()
    ]
    rows = as_json("diff", *sides)["rows"]
    assert {row["name"]: row["self_delta"] for row in rows} == {
        f"(anonymous lib.js:{line})": 0 for line in new
    }


def test_anonymous_functions_that_stay_are_not_swapped(tmp_path):
    sides = [
        cpuprofile(tmp_path / str(a), {("", "/lib.js", 5): a, ("", "/lib.js", 6): b})
        for a, b in [(1000, 3000), (3000, 9000)]
    ]
    rows = as_json("diff", *sides)["rows"]
    assert [row["self_after"] / row["self_before"] for row in rows] == approx([3, 3])


def test_another_checkout_matches_and_namesakes_stay_apart(tmp_path):
    def checkout(root, counts):
        hits = {("init", f"{root}/{part}/index.js", 1): n for part, n in zip("ab", counts)}
        return cpuprofile(tmp_path / root[1:], hits)

    base, head = checkout("/base", [5000, 15_000]), checkout("/head", [5000, 15_000])
    assert [row["self_delta"] for row in gate("passed", base, head)["rows"]] == [0, 0]
    rows = gate("failed", base, checkout("/head", [9000, 15_000]))["rows"]
    assert [row["file"] for row in rows if row["fails_gate"]] == ["/head/a/index.js"]


@pytest.mark.parametrize(
    "old, new",
    [
        ("JS:^f /a.js:3:1", "JS:*f /a.js:3:1"),
        ("LazyCompile:~f /base/a.js:3", "JS:+f /head/a.js:4:9"),
        ("JS:~ /a.js:3:1", "JS:* /a.js:4:1"),
        ("A.f_[0]", "A.f_[j]"),
        ("A$$Lambda$12/0x0000000800c03000.run", "A$$Lambda$14/0x0000000800c04400.run"),
        ("void [app] A::f()[QuickJitted]", "void [app] A::f()[OptimizedTier1]"),
    ],
)
def test_a_function_is_the_same_in_every_tier(tmp_path, old, new):
    before = folded(tmp_path / "before", {old: 20_001})
    after = folded(tmp_path / "after", {new: 20_001})
    assert [row["presence"] for row in gate("passed", before, after)["rows"]] == ["both"]


def test_idle_time_costs_nothing(tmp_path):
    sides = [
        cpuprofile(tmp_path / str(idle), {("f", "/a.js", 1): 20_000, ("(idle)", "", 0): idle})
        for idle in (10, 30_000)
    ]
    assert gate("passed", *sides)["total_after"] == approx(20e9, rel=1e-3)
    sides = [folded(tmp_path / str(n), {"f": 20_001, "swapper;intel_idle": n}) for n in (1, 9000)]
    assert gate("passed", *sides)["total_delta"] == 0


@pytest.mark.parametrize("period", [10, 250_000, 10_101_010])
def test_folded_periods_give_the_margins_of_their_counts(tmp_path, period):
    def margins(factor):
        sides = [
            folded(tmp_path / str(more), {f"f{n}": factor * (n * n + more) for n in range(1, 12)})
            for more in (0, 3)
        ]
        report = gate("cannot_tell", *sides)
        return [report["total_margin"], *(row["self_margin"] for row in report["rows"])]

    assert margins(period) == approx([period * margin for margin in margins(1)])


@pytest.mark.parametrize("stacks, period", [(3, 700_000), (200, 5000)])
def test_periods_that_vary_give_no_margin_until_runs_do(tmp_path, stacks, period):
    chance = random.Random(1)

    def run(name, cost):
        weights = {f"f{n}": round(period * cost * chance.gauss(9, 0.1)) for n in range(stacks)}
        return folded(tmp_path / name, weights)

    old, new = [run(f"old{n}", 1) for n in range(4)], [run(f"new{n}", 1.2) for n in range(4)]
    report = gate("cannot_tell", old[0], new[0])
    assert (report["noise"], report["total_margin"]) == ("unknown", None)
    assert {(row["self_margin"], row["significant"]) for row in report["rows"]} == {(None, 0)}
    assert "inf" not in proflens("diff", old[0], new[0]).stdout
    gate("failed", "--before", *old, "--after", *new)


def test_namesakes_that_call_each_other_count_once(tmp_path):
    callers = tmp_path / "callers.cpuprofile"
    cpuprofile(callers, {("f", "/a.js", 1): 10, ("f", "/b.js", 1): 30, ("g", "/a.js", 5): 60})
    profile = json.loads(callers.read_text())
    profile["nodes"][0]["children"].remove(3)
    profile["nodes"][1]["children"] = [3]
    callers.write_text(json.dumps(profile))
    nameless = folded(tmp_path / "nameless", {"f": 10, "f;f.part.0": 30, "g": 60})
    for flags in ([], ["--ignore-files"]):
        row = by("name", as_json("diff", callers, nameless, *flags)["rows"])["f"]
        assert (row["inclusive_percent_before"], row["inclusive_percent_after"]) == approx((40, 40))


def test_namesakes_in_two_modules_count_once(tmp_path):
    script = tmp_path / "script.txt"
    frames = "\t 10 malloc+0x1 (/lib/libc.so)\n\t 20 malloc+0x1 (/bin/app)\n"
    samples = [frames, "\t 30 g+0x1 (/bin/app)\n", "\t 30 g+0x1 (/bin/app)\n"]
    script.write_text("".join(f"app 1 1.00000{n}: 1 cycles:\n{s}\n" for n, s in enumerate(samples)))
    row = by("name", as_json("diff", script, script)["rows"])["malloc"]
    assert row["inclusive_percent_after"] == approx(100 / 3)
    rows = as_json("cover", "--fleet", script, script, "--weight=inclusive", "--table=covered")
    assert by("function", rows)["malloc"]["benchmark_percent"] == approx(100 / 3)


def test_clones_in_a_listing_have_no_inclusive_weight(tmp_path):
    counts = {("f", "/f.c"): 40, ("f.part.0", "/f.c"): 30, ("g", "/f.c"): 20}
    table = inclusive_table(tmp_path / "table", counts, total=100)
    rows = by("name", as_json("diff", table, table)["rows"])
    assert (rows["f"]["inclusive_after"], rows["g"]["inclusive_after"]) == (None, 20)
    rows = as_json("cover", "--fleet", table, table, "--table=covered")
    assert by("function", rows)["f"]["benchmark_percent"] == approx(40)


def lossy_recording(path, kept, lost=0):
    data = PerfData()
    for time in range(kept):
        data.sample(time + 1, 1, 0x1000)
    if lost:
        data.add_timed(2, data.words(100, lost), kept + 1)
    path.write_bytes(data.file_bytes())
    return path


def test_lost_samples_neither_hide_nor_feign_a_regression(tmp_path):
    whole = lossy_recording(tmp_path / "whole", 20_000)
    lossy = lossy_recording(tmp_path / "lossy", 18_000, lost=12_000)
    converted = tmp_path / "lossy.pb.gz"
    proflens("convert", lossy, "--to=pprof", "-o", converted)
    for sides in ([whole, lossy], [lossy, whole], [whole, converted, "--same-unit"]):
        assert_cannot_tell_in_every_format(sides, "so many samples were lost")
    (odd,) = gate("cannot_tell", "--before", whole, "--after", whole, lossy)["odd_runs"]
    assert (odd["fault"], odd["left_out"]) == ("lost_samples", 1)
    gate("failed", lossy_recording(tmp_path / "fast", 10_000), lossy)
    few = gate("passed", whole, lossy_recording(tmp_path / "few", 19_900, lost=100))
    assert few["total_delta_at_most"] == approx(1.645 * 39_900**0.5, 1e-3)


def test_stacks_that_end_early_explain_inclusive_growth(tmp_path):
    def run(name, stacks, early=0):
        counts = {stack: [count] for stack, count in stacks.items()}
        content = pprof_file(counts, [("samples", "count")])
        if early:
            total = sum(stacks.values())
            note = f"{100 * early / total:.1f}% of the stacks ({early} of {total}) ended early"
            strings = len({"", "samples", "count", *";".join(stacks).split(";")})
            content += message((6, note + ", so outer callers are missing"), (13, strings))
        return saved(tmp_path, content, name)

    broken = run("broken", {"main;f": 10_001, "f": 40_000}, early=40_000)
    whole = run("whole", {"main;f": 50_001})
    rows = gate("passed", broken, whole, "--weight=inclusive")["rows"]
    assert {(row["significant"], row["moved"]) for row in rows} == {(0, 0)}
    for form in ("text", "markdown"):
        text = proflens("diff", broken, whole, "--weight=inclusive", "--format", form).stdout
        assert "80.0% of the stacks before and 0.0% after ended early" in text
    gate("failed", broken, run("slow", {"main;f": 60_001}), "--weight=inclusive")

    flags = ["--weight=inclusive", "--period=1"]
    for side, f in ("before", 10_000), ("after", 14_000):
        loads = enumerate([80_000, 95_000, 90_001, 100_000, 85_000])
        flags += [f"--{side}", *(run(f"{side}{n}", {"f": f + n, "g": g}, g) for n, g in loads)]
    assert "stacks ended early" in gate("cannot_tell", *flags)["gate_reason"]


@pytest.mark.parametrize("whole, crashed", [(1, 4), (2, 3), (11, 20), (20, 11)])
def test_runs_that_ended_early_do_not_outvote_whole_ones(tmp_path, whole, crashed):
    old = five_runs(tmp_path, "old", 10_000, 9900)
    totals = [21_000] * whole + [3000] * crashed
    new = [folded(tmp_path / f"new{n}", {"main;f": f + n}) for n, f in enumerate(totals)]
    report = gate("cannot_tell", "--before", *old, "--after", *new)
    assert len(report["odd_runs"]) == min(whole, crashed)


@pytest.mark.parametrize("usual, odd, total", [(3, 2, 9001), (2, 2, 9001), (1, 1, 3), (3, 2, 3)])
def test_many_odd_runs_are_named_and_hide_nothing(tmp_path, usual, odd, total):
    old, new = five_runs(tmp_path, "old", 1000), five_runs(tmp_path, "new", 2000)[:usual]
    odd = [str(folded(tmp_path / f"odd{n}", {"main;f": total + n})) for n in range(odd)]
    report = gate("failed", "--before", *old, "--after", *new, *odd)
    assert [run["file"] for run in report["odd_runs"]] == odd


def test_a_crash_among_three_runs_is_named(tmp_path):
    old, new, crash = (folded(tmp_path / str(n), {"f": n}) for n in (2001, 3001, 3))
    report = gate("failed", "--before", old, "--after", new, crash)
    assert [run["file"] for run in report["odd_runs"]] == [str(crash)]


def test_a_last_line_without_an_end(tmp_path):
    whole = saved(tmp_path, "main;f 50001\nmain;g 50003\nmain;h 90001\n", "whole")
    cut = saved(tmp_path, "main;f 50001\nmain;g 90003\nmain;h 900", "cut")
    assert_cannot_tell_in_every_format([whole, cut], "a file's last line has no line end")
    assert as_json("diff", whole, cut)["total_after"] == 140_904


@pytest.mark.parametrize(
    "idle", ["mwait_idle_with_hints.constprop.0", "intel_idle.isra.0_[k]", "io_idle"]
)
def test_idle_time_in_a_clone(tmp_path, idle):
    before = folded(tmp_path / "before", {"f": 50_001})
    after = folded(tmp_path / "after", {"f": 50_001, f"swapper;do_idle;{idle}": 50_003})
    assert gate("passed", before, after)["total_delta"] == 0


def test_a_common_factor_of_two_weights_is_a_period(tmp_path):
    sides = [folded(tmp_path / str(f), {"f": 400 * f, "g": 400 * 103}) for f in (101, 113)]
    # 2.394 standard deviations leave a third of 5% outside.
    assert gate("cannot_tell", *sides)["total_margin"] == approx(400 * 2.394 * 420**0.5, 1e-3)
