"""`proflens cover`: Chrome OS's figures, matching, selection and blends."""

import itertools
import math
import random

import pytest
from pytest import approx
from support import corpus, proflens
from support.tables import as_json, by, csv_rows, folded, inclusive_table


def cover(fleet, *arguments):
    return as_json("cover", "--fleet", fleet, *arguments)


@pytest.fixture
def chrome():
    return [
        corpus("cwp/inclusive_count_reference.csv"),
        *("--pairs", corpus("cwp/pairwise_inclusive_count_reference.csv")),
        *("--groups", corpus("cwp/cwp_function_groups.txt")),
        corpus("cwp/inclusive_count_test.csv"),
        corpus("cwp/pairwise_inclusive_count_test.csv"),
    ]


def test_distances_and_scores_of_chrome_os(chrome):
    rows = by("function", cover(*chrome, "--table", "functions"))
    assert {name: (row["distance"], row["score"]) for name, row in rows.items()} == {
        "func_f": approx((1.59, 1.4465408805)),
        "func_g": approx((1.42, 6.81690140845)),
        "func_h": approx((1, 9.9)),
        "func_i": approx((1, 17.6)),
        "func_j": approx((1, 27.5)),
        "func_k": approx((1, 0)),
    }
    assert rows["func_k"]["status"] == "not_in_fleet"


def test_groups_and_sets_of_chrome_os(chrome):
    report = cover(*chrome)
    groups = {
        row["group"]: (row["functions"], row["distance_sum"], row["score_sum"])
        for row in report["benchmark_groups"]
    }
    assert groups == {
        "ab": approx((2, 3.01, 8.26344228895)),
        "cd": approx((2, 2, 27.5)),
        "e": approx((2, 2, 27.5)),
    }
    (whole,) = report["sets"]
    assert (report["weight"], whole["common"], whole["extra"]) == ("inclusive", 5, 1)
    assert whole["covered_percent"] == approx(100 * 21 / 28)
    assert (whole["distance_excess"], whole["best_scores"]) == approx((1.01, 63.26344228895))
    assert by("group", report["groups"])["e"]["covered_percent"] == approx(100 * 6 / 13)
    assert [row["function"] for row in report["uncovered"]] == ["func_l"]


def test_a_listing_against_a_real_table():
    arguments = [corpus("cwp/cwp_functions_file.csv"), corpus("cwp/top1.txt")]
    groups = ["--groups", corpus("cwp/cwp_hot_functions_groups.txt"), "--rewrite", "chromeos"]
    covered = by("function", cover(*arguments, *groups)["covered"])
    method = "blink::ElementV8Internal::getAttributeMethodCallback"
    assert set(covered) == {"base::RunLoop::Run", method}
    assert covered[method]["group"] == "blink_bindings"


REGISTRY = ".cargo/registry/src/index-6f17d22bba15001f"


@pytest.mark.parametrize(
    "in_fleet, in_benchmark, flags",
    [
        (("f", "/a/b/../../a/./b//f.c"), ("f", "/a/b/f.c"), []),
        (("f", "../../src/f.c"), ("f", "src/f.c"), []),
        (("f (inline)", "/f.c"), ("f", "/f.c (partial-inline)"), []),
        (("m<a; b>::f", "/f.c"), ("m<a, b>::f", "/f.c"), []),
        (("f.isra.0.cold", "/f.c"), ("f.constprop.12", "/f.c"), []),
        (("f(int) [clone .part.0] [clone .cold]", "/f.c"), ("f(int) (.llvm.42)", "/f.c"), []),
        (("a::f::h0123456789abcdef", "/f.rs"), ("a[9c2b5a1e77f0d3c4]::f", "/f.rs"), []),
        (
            ("f", f"/rustc/{'ab' * 20}/library/core/src/f.rs"),
            ("f", "/u/.rustup/toolchains/1.80/lib/rustlib/src/rust/library/core/src/f.rs"),
            [],
        ),
        (
            ("f", f"/a/{REGISTRY}/sha-1-0.9.8/src/f.rs"),
            ("f", f"/b/{REGISTRY}/sha-1-1.0.0-rc.1/src/f.rs"),
            [],
        ),
        (("f", "/build/gnawty/f.c"), ("f", "/build/amd64-generic/f.c"), ["--rewrite", "chromeos"]),
        (("f", "/src/f.c"), ("f", "/home/src/f.c"), ["--rewrite", "/src=/home/src"]),
        (("old::f", "/f.c"), ("new::f", "/f.c"), ["--rewrite", "old::=new::"]),
    ],
)
def test_keys_match_across_builds(tmp_path, in_fleet, in_benchmark, flags):
    fleet = inclusive_table(tmp_path / "fleet", {in_fleet: 1})
    benchmark = inclusive_table(tmp_path / "benchmark", {in_benchmark: 1})
    assert cover(fleet, benchmark, *flags)["sets"][0]["common"] == 1
    if flags:
        assert cover(fleet, benchmark)["sets"][0]["common"] == 0


def test_different_functions_stay_apart(tmp_path):
    keys = [("f", "/a.c"), ("f", "/b.c"), ("main.cold", "/m.go"), ("main", "/m.go")]
    keys += [("p.part", "/p.c"), ("p", "/p.c"), ("g (...)", "/p.c"), ("g", "/p.c")]
    fleet = inclusive_table(tmp_path / "fleet", dict.fromkeys(keys, 1))
    assert cover(fleet, fleet)["fleet_functions"] == len(keys)


def test_a_path_mismatch_is_reported_with_a_remedy_that_works(tmp_path):
    counts = {("f", "/ci/src/f.c"): 70, ("v::g", "/g.c"): 20, ("h", "/h.c"): 10}
    fleet = inclusive_table(tmp_path / "fleet", counts)
    counts = {("f", "/home/me/src/f.c"): 1, ("v<int>::g", "/g.c"): 1, ("h", "/h.c"): 2}
    benchmark = inclusive_table(tmp_path / "benchmark", counts)
    result = proflens("cover", "--fleet", fleet, benchmark)
    assert "warning: 90.0% of the fleet's weight" in result.stderr
    assert "/home/me/src/f.c" in result.stdout
    report = cover(fleet, benchmark)
    assert report["benchmarks"][0]["matched_percent"] == approx(50)
    remedies = [row["remedy"] for row in report["near_misses"]]
    assert remedies == ["--rewrite /home/me/=/ci/", "--short-names"]
    mended = cover(fleet, benchmark, *" ".join(remedies).split())
    assert mended["sets"][0]["covered_percent"] == approx(100) and not mended["near_misses"]


def test_a_side_without_files_matches_by_name(tmp_path):
    table = inclusive_table(tmp_path / "t", {("f", "/a.c"): 5, ("f", "/b.c"): 3, ("g", "/g.c"): 2})
    stacks = folded(tmp_path / "s", {"f": 3000, "h": 1000})
    for fleet, benchmark, covered in [(table, stacks, 80), (stacks, table, 75)]:
        assert cover(fleet, benchmark)["sets"][0]["covered_percent"] == approx(covered)
        assert "by name alone" in proflens("cover", "--fleet", fleet, benchmark).stderr


def test_a_stray_sample_covers_nothing_and_callers_do_not_count(tmp_path):
    fleet = folded(tmp_path / "fleet", {"main;a": 60, "main;b": 30, "main": 10})
    benchmark = folded(tmp_path / "benchmark", {"main;a": 1999, "main;b": 1})
    report = cover(fleet, benchmark)
    (whole,) = report["sets"]
    assert (report["weight"], whole["common"], whole["covered_percent"]) == ("self", 3, approx(60))
    assert [(row["function"], row["benchmark_percent"]) for row in report["uncovered"]] == [
        ("b", approx(0.05)),
        ("main", 0),
    ]
    assert cover(fleet, benchmark, "--min-share", "0.01%")["sets"][0][
        "covered_percent"
    ] == pytest.approx(90)
    inclusive = cover(fleet, benchmark, "--weight", "inclusive")
    assert inclusive["sets"][0]["covered_percent"] == approx(100 * 160 / 190)
    split = by("function", inclusive["covered"])["main"]["distance"]
    assert split == approx(1 + (0.9995 - 0.6) + (0.3 - 0.0005))
    assert "only 100 samples" in proflens("cover", "--fleet", benchmark, fleet).stderr


def test_a_clone_counts_once_inside_its_function(tmp_path):
    fleet = folded(tmp_path / "fleet", {"f;f.part.0": 1, "g": 1})
    covered = cover(fleet, fleet, "--weight", "inclusive")["covered"]
    assert [row["fleet_percent"] for row in covered] == [50, 50]


def random_suite(folder, seed, benchmarks):
    rng = random.Random(seed)
    fleet = {f"f{n}": rng.randint(1, 1000) for n in range(30)}
    suite = {}
    for n in range(benchmarks):
        counts = {name: rng.randint(1000, 9000) for name in rng.sample(sorted(fleet), 8)}
        suite[str(folded(folder / f"b{n}.folded", counts))] = counts
    return folded(folder / "fleet", fleet), fleet, suite


@pytest.mark.parametrize("seed", range(3))
def test_selection_equals_brute_force(tmp_path, seed):
    path, fleet, suite = random_suite(tmp_path, seed, 8)
    costs = {name: 1 + (n * 7 + seed) % 5 for n, name in enumerate(suite)}
    lines = [f"b{n},{cost}\n" for n, cost in enumerate(costs.values())]
    (tmp_path / "costs").write_text("benchmark,seconds\n" + "".join(lines))

    def functions(names):
        return set().union(*(suite[name] for name in names))

    def weight(names):
        return 100 * sum(fleet[name] for name in functions(names)) / sum(fleet.values())

    def overlap(names):
        shares = [{f: n / sum(suite[b].values()) for f, n in suite[b].items()} for b in names]
        best = {f: max((share.get(f, 0) for share in shares), default=0) for f in fleet}
        return 100 * sum(min(best[f], fleet[f] / sum(fleet.values())) for f in fleet)

    def score(names):
        shares = [{f: n / sum(suite[b].values()) for f, n in suite[b].items()} for b in names]
        best = {f: max(share.get(f, 0) for share in shares) for f in fleet}
        return sum(best[f] * fleet[f] for f in fleet) / sum(fleet.values())

    def chosen(*flags):
        report = cover(path, *suite, *flags)
        assert report["selection_method"] == "exact"
        return [row["benchmark"] for row in report["selection"]]

    measures = {"weight": weight, "functions": lambda names: len(functions(names)), "score": score}
    for name, measure in {**measures, "overlap": overlap}.items():
        best = max(map(measure, itertools.combinations(suite, 3)))
        assert measure(chosen("--select", 3, "--optimize", name)) == approx(best)
    subsets = [names for size in range(9) for names in itertools.combinations(suite, size)]
    for measure, flags in (overlap, []), (weight, ["--optimize", "weight"]):
        enough = [names for names in subsets if measure(names) >= 70]
        fewest = chosen("--target", 70, *flags)
        assert measure(fewest) >= 70 and len(fewest) == min(map(len, enough))
        cheapest = chosen("--target", 70, "--costs", tmp_path / "costs", *flags)
        assert sum(map(costs.get, cheapest)) == min(sum(map(costs.get, x)) for x in enough)


def test_a_large_selection_is_greedy_whatever_the_threads(tmp_path):
    path, _, suite = random_suite(tmp_path, 1, 60)
    one, four = (proflens("cover", "--fleet", path, *suite, "--select", 9, "-j", j) for j in (1, 4))
    assert "The best 9 by overlap (greedy with swaps)" in one.stdout
    assert one.stdout == four.stdout


@pytest.mark.parametrize(
    "costs, cause",
    [
        ("Run times\n\nother 3\na 12.5\n", None),
        ('\ufeffSeconds;Benchmark;Note\r\n12.5;"a.folded";slow\r\n', None),
        ("benchmark,seconds\na,n/a\n", "line 2: 'a' needs exactly one number"),
        ("Benchmark;Sekunden\na;12,5\n", None),
        ("a\t12,500\nb\t1.000,25\n", None),
        ("a\t12.500\n", None),
        ("a;12.500\nb;900\n", "line 1: '12.500' may be a decimal or in thousands"),
        ('a,"12,500"\n', "line 1: '12,500' may be a decimal or in thousands"),
        ("a,12,5\n", "line 1: 'a' needs exactly one number"),
        ("a 1\na 2\n", "line 2: 'a' already has a cost"),
    ],
)
def test_costs_as_people_save_them(tmp_path, costs, cause):
    profile = folded(tmp_path / "a.folded", {"f": 5000})
    (tmp_path / "costs").write_text(costs)
    arguments = ["cover", "--fleet", profile, profile, "--costs", tmp_path / "costs"]
    if cause:
        assert cause in proflens(*arguments, code=1).stderr
    else:
        assert as_json(*arguments)["sets"][0]["cost"] == 12.5


def test_selecting_by_distance(tmp_path):
    fleet = folded(tmp_path / "fleet", {"main;a": 5000, "main;b": 5000})
    far = folded(tmp_path / "far", {"main;a": 9000, "main;b": 1000})
    near = folded(tmp_path / "near", {"main;a": 6000, "main;b": 4000})
    flags = ["--weight", "inclusive", "--select", 1, "--optimize", "distance"]
    report = cover(fleet, far, near, *flags)
    assert report["selection"][0]["benchmark"] == str(near)
    assert report["sets"][1]["distance_excess"] == approx(0.2)


def test_a_target_out_of_reach_is_said(tmp_path):
    fleet = folded(tmp_path / "fleet", {"a": 1, "b": 1})
    arguments = ["cover", "--fleet", fleet, folded(tmp_path / "a", {"a": 5000}), "--target", 90]
    assert as_json(*arguments)["target_reached"] is False
    assert "miss --target" in proflens(*arguments).stderr


def test_mix_recovers_a_known_blend(tmp_path):
    _, _, suite = random_suite(tmp_path, 7, 10)
    weights = dict(zip(suite, [0.5, 0.3, 0.2]))
    blend = {}
    for name, weight in weights.items():
        for function, count in suite[name].items():
            blend[function] = blend.get(function, 0) + weight * count / sum(suite[name].values())
    fleet = folded(tmp_path / "blend", {name: round(1e12 * share) for name, share in blend.items()})
    for flags in ([], ["--select", 3]):
        report = cover(fleet, *suite, "--mix", *flags)
        found = {row["benchmark"]: row["weight"] for row in report["mix"] if row["weight"] > 1e-9}
        assert found == approx(weights) and report["mix_overlap_percent"] == approx(100)
    pair = cover(fleet, *suite, "--mix", "--select", 2)
    assert len(pair["mix"]) == 2 and pair["mix_distance"] > 0.01


def test_mix_counts_what_only_the_benchmarks_do(tmp_path):
    fleet = folded(tmp_path / "fleet", {"a": 4, "b": 6})
    suite = [folded(tmp_path / "a", {"a": 8000, "harness": 2000})]
    suite += [folded(tmp_path / "b", {"b": 6000, "harness": 4000})]
    report = cover(fleet, *suite, "--mix")
    assert report["mix_distance"] == approx(math.sqrt(0.3**2 + 0.3**2))
    assert (report["mix_overlap_percent"], report["mix_misplaced_percent"]) == approx((70, 30))
    rows = csv_rows(proflens("cover", "--fleet", fleet, *suite, "--mix", "--format", "csv").stdout)
    assert [float(row["weight"]) for row in rows] == approx([0.5, 0.5])


@pytest.mark.parametrize("flags", [[], ["--select", 1]])
def test_an_unrelated_benchmark_gets_no_weight(tmp_path, flags):
    fleet = folded(tmp_path / "fleet", {f"main;f{n}": 1000 for n in range(10)})
    unrelated = folded(tmp_path / "unrelated", {f"main;x{n}": 1000 for n in range(10)})
    same = folded(tmp_path / "same", {f"main;f{n}": 333 if n else 7000 for n in range(10)})
    report = cover(fleet, unrelated, same, "--mix", *flags)
    assert report["mix"] == [{"benchmark": str(same), "weight": 1}]
    assert report["mix_overlap_percent"] == approx(10 + 100 * 9 * 333 / 9997)
    assert cover(fleet, unrelated, "--mix", *flags)["mix"] == []


def test_a_benchmark_that_is_all_harness_overlaps_little(tmp_path):
    fleet = folded(tmp_path / "fleet", {"main;f": 5000, "main;g": 5000})
    token = folded(tmp_path / "token", {"main;f": 11, "main;g": 11, "main;harness": 9978})
    halves = [folded(tmp_path / name, {f"main;{name}": 9000}) for name in "fg"]
    report = cover(fleet, token, *halves, "--target", 100)
    assert [row["overlap_percent"] for row in report["benchmarks"]] == approx([0.22, 50, 50])
    assert [row["benchmark"] for row in report["selection"]] == [str(half) for half in halves]
    gaps = cover(fleet, token, halves[0])["gaps"]
    assert [(row["function"], row["gap_percent"]) for row in gaps] == [("g", approx(49.89))]


@pytest.mark.parametrize(
    "name, flags",
    [
        (None, []),
        ("pprof/go-large.pb.gz", []),
        ("pprof/go-large.pb.gz", ["--weight=inclusive"]),
        ("stacks/chrome65.cpuprofile", []),
        ("cwp/top1.txt", []),
        ("cwp/inclusive_count_reference.csv", []),
    ],
)
def test_a_fleet_overlaps_itself_fully(tmp_path, name, flags):
    fleet = corpus(name) if name else folded(tmp_path / "flat", {f"f{n}": 50 for n in range(2000)})
    report = cover(fleet, fleet, "--mix", *flags)
    assert (report["overlap_percent"], report["mix_overlap_percent"]) == approx((100, 100))
    assert report["gaps"] == []


def test_the_closest_benchmark_has_the_nearest_share(tmp_path):
    shares = {"fleet": 5000, "heavy": 9000, "good": 5100, "light": 1000}
    paths = [folded(tmp_path / name, {"f": n, "g": 10_000 - n}) for name, n in shares.items()]
    assert {row["benchmark"] for row in cover(*paths)["covered"]} == {str(tmp_path / "good")}


@pytest.mark.parametrize(
    "flags, code, cause",
    [
        ("--select 0", 2, "at least 1"),
        ("--select 1 --target 5", 2, "not both"),
        ("--target 101", 2, "not a percentage"),
        ("--optimize score", 2, "needs --select"),
        ("--table mix", 2, "needs --mix"),
        ("--rewrite nothing", 2, "neither FROM=TO"),
        ("--weight self", 1, "fleet: it has no self weights"),
        ("--select 1 --optimize distance", 1, "needs pairs"),
        ("--pairs fleet", 1, "no pairs of caller and callee"),
        ("--pairs pairs", 1, "none of its callers"),
        ("pairs", 1, "give --pairs"),
        ("--costs costs", 1, "no cost for fleet"),
        ("missing", 1, "missing"),
    ],
)
def test_refusals(tmp_path, flags, code, cause):
    inclusive_table(tmp_path / "fleet", {("f", "/f.c"): 1})
    (tmp_path / "pairs").write_text("parent_child_functions,inclusive_count\nx;;y,1\n")
    (tmp_path / "costs").write_text("other 1\n")
    result = proflens("cover", "--fleet", "fleet", "fleet", *flags.split(), cwd=tmp_path, code=code)
    assert cause in result.stderr and result.stdout == ""


def inclusive_copy(profile):
    table = profile.with_suffix(".csv")
    proflens("convert", profile, "--to=cwp-inclusive", "-o", table)
    return table


@pytest.mark.parametrize("form", [lambda profile: profile, inclusive_copy])
def test_shared_roots_are_no_overlap(tmp_path, form):
    root = "_start;__libc_start_main;main"
    whole = folded(tmp_path / "whole", {f"{root};f": 5000, f"{root};g": 5000})
    fleet = inclusive_copy(whole)
    stacks = {"harness": f"{root};harness", "spin": root, "f": "main;f", "g": "main;g"}
    own = [form(folded(tmp_path / name, {stack: 9999})) for name, stack in stacks.items()]
    rows = cover(fleet, *own, fleet)["benchmarks"]
    overlaps = {row["benchmark"]: row["overlap_percent"] for row in rows}
    assert [overlaps[str(path)] for path in (*own, fleet)] == approx([0, 0, 50, 50, 100])
    report = cover(fleet, *own, "--mix")
    assert {row["benchmark"] for row in report["mix"]} == {str(own[2]), str(own[3])}
    assert report["mix_overlap_percent"] == approx(100)


@pytest.mark.parametrize("leaf, overlap", [("harness", 0), ("copy", 100 * 3 / 260)])
def test_callers_overlap_only_as_far_as_the_time_below_them(tmp_path, leaf, overlap):
    stacks = {"clone;loop;f": 5900, "clone;loop;copy": 100, "main;g": 4000}
    whole = folded(tmp_path / "whole", stacks)
    fleet = inclusive_copy(whole)
    benchmark = folded(tmp_path / "benchmark", {f"clone;loop;{leaf}": 9999})
    assert cover(fleet, benchmark)["overlap_percent"] == approx(overlap)
    assert cover(fleet, whole)["overlap_percent"] == approx(100)


@pytest.mark.parametrize("costs", ['a,"1,250"\nb,0.5\n', "a;1.250\nb;0,5\n", "a\t1.250\nb\t0,5\n"])
def test_another_cost_shows_the_decimal_mark(tmp_path, costs):
    profile = folded(tmp_path / "a.folded", {"f": 5000})
    (tmp_path / "costs").write_text(costs)
    report = as_json("cover", "--fleet", profile, profile, "--costs", tmp_path / "costs")
    assert report["sets"][0]["cost"] == 1250
