import collections
import json
import random

import pytest
from support import proflens
from support.formats import folded, message, pprof_file, saved, top_rows

NAMES = ["main", "a b", "f<int, 2>", 'say "hi"', "é", "(7)", "x::y", "g"]


def random_stacks(seed, count=40):
    rng = random.Random(seed)
    paths = (";".join(rng.choices(NAMES, k=rng.randint(1, 12))) for _ in range(count))
    return {path: rng.randint(1, 2**40) for path in paths}


def as_pprof(folder, name, stacks, unit="nanoseconds"):
    samples = {stack: [weight] for stack, weight in stacks.items()}
    return saved(folder, pprof_file(samples, [("cpu", unit)]), name)


def convert(target, output, *inputs, **options):
    return proflens("convert", *inputs, "--to", target, "-o", output, **options)


@pytest.mark.parametrize("seed", range(3))
def test_write_then_read_keeps_every_weight(tmp_path, seed):
    stacks = random_stacks(seed)
    source, copy = as_pprof(tmp_path, "in", stacks), tmp_path / "out"
    for target in "pprof", "folded":
        convert(target, copy, source)
        assert folded(copy) == stacks

    convert("callgrind", copy, source)
    rows = top_rows(copy)
    for name in NAMES:
        flat = sum(weight for stack, weight in stacks.items() if stack.split(";")[-1] == name)
        cum = sum(weight for stack, weight in stacks.items() if name in stack.split(";"))
        assert rows[name] == (flat, cum)

    convert("speedscope", copy, source)
    document = json.loads(copy.read_text())
    names = [frame["name"] for frame in document["shared"]["frames"]]
    (profile,) = document["profiles"]
    paths = [";".join(names[index] for index in sample) for sample in profile["samples"]]
    assert dict(zip(paths, profile["weights"], strict=True)) == stacks
    assert (profile["unit"], profile["endValue"]) == ("nanoseconds", sum(stacks.values()))


def test_fractions_survive_formats_of_whole_numbers(tmp_path):
    source, copy = saved(tmp_path, "a;b 0.25\na 3\n"), tmp_path / "out"
    for target in "pprof", "callgrind":
        convert(target, copy, source)
        assert top_rows(copy) == {"a": (3, 3.25), "b": (0.25, 0.25)}


def test_folded_lines_are_sorted_and_distinct(tmp_path):
    rng, expected, samples = random.Random(1), collections.Counter(), {}
    while len(samples) < 9000:
        names = rng.choices("abc", k=rng.randint(1, 8))
        spelling = "".join(name + rng.choice(";+") for name in names)[:-1]
        if spelling not in samples:
            samples[spelling] = [rng.choice([-1, 1])]
            expected[tuple(names)] += samples[spelling][0]
    lines = [f"{';'.join(names)} {weight}" for names, weight in sorted(expected.items()) if weight]
    path = saved(tmp_path, pprof_file(samples))
    for jobs in 1, 3:
        assert convert("folded", "-", path, "-j", jobs).stdout.splitlines() == lines


def test_names_cannot_break_a_folded_line(tmp_path):
    content = pprof_file({"# c;x!y\nz": [3]}).replace(b"!", b";")
    assert folded(saved(tmp_path, content)) == {"#_ c;x:y\\x0az": 3}


def test_merging_adds_up_and_does_not_depend_on_threads(tmp_path):
    parts = [random_stacks(seed % 7, 10 + seed) for seed in range(11)]
    inputs = [as_pprof(tmp_path, str(index), part) for index, part in enumerate(parts)]
    assert folded(*inputs) == sum(map(collections.Counter, parts), collections.Counter())
    for target in "pprof", "folded", "callgrind":
        outputs = {
            proflens("convert", *inputs, "--to", target, "-j", jobs, text=False).stdout
            for jobs in (1, 2, 3, 16)
        }
        assert len(outputs) == 1


def test_like_units_are_scaled(tmp_path):
    inputs = [as_pprof(tmp_path, unit, {"a": 2}, unit) for unit in ("seconds", "milliseconds")]
    assert folded(*inputs) == {"a": 2_002_000_000}
    assert folded(saved(tmp_path, "a 1\n", "x"), saved(tmp_path, "a 0.5\n", "y")) == {"a": 1.5}


def test_unlike_units_are_refused_and_the_output_is_left_alone(tmp_path):
    both = pprof_file({"a": [2, 50]}, [("samples", "count"), ("cpu", "nanoseconds")])
    time, counts = saved(tmp_path, both, "time"), saved(tmp_path, "a 1\n", "counts")
    output = saved(tmp_path, "precious", "out")
    error = convert("pprof", output, time, counts, code=1).stderr
    assert all(word in error for word in (str(time), str(counts), "nanoseconds", "count"))
    assert output.read_text() == "precious"
    assert "cpu is left out" in convert("pprof", output, time, counts, "--event", "samples").stderr
    assert folded(output) == {"a": 3}


def test_unlike_events_are_refused(tmp_path):
    cycles, precise, misses = (
        saved(tmp_path, f"a 1 1.0:  5 {event}: \n\t 10 f (/a)\n", event)
        for event in ("cycles", "cycles:ppp", "cache-misses")
    )
    assert folded(cycles, precise) == {"f": 10}
    for flags in [], ["--sample-index", "samples"]:
        assert "cache-misses" in convert("folded", "-", cycles, misses, *flags, code=1).stderr


def test_one_binary_at_two_addresses_is_one_mapping(tmp_path):
    def loaded_at(start):
        fields = [
            (1, message((1, 1), (2, 1))),
            (2, message((1, [1]), (2, [5]))),
            (3, message((1, 1), (2, start), (3, start + 4096), (5, 2), (7, 1))),
            (4, message((1, 1), (2, 1), (3, start + 16))),
        ]
        return saved(tmp_path, message(*fields, (6, ""), (6, "n"), (6, "/app")), hex(start))

    convert("pprof", tmp_path / "out", loaded_at(0x1000), loaded_at(0x9000))
    assert top_rows(tmp_path / "out", "--addresses") == {"0000000000001010 [app]": (10, 10)}


def test_listings_add_up_but_give_no_stacks(tmp_path):
    listing = saved(tmp_path, "events: Ir\nfn=f\n1 5\n", "listing")
    convert("callgrind", tmp_path / "out", listing, listing, listing)
    assert top_rows(tmp_path / "out")["f"][0] == 15
    assert "needs samples" in convert("folded", "-", listing, code=1).stderr
    assert (
        "only totals" in convert("callgrind", "-", listing, saved(tmp_path, "f 1"), code=1).stderr
    )


@pytest.mark.parametrize("target", ["speedscope", "callgrind"])
def test_negative_weights_are_refused_where_they_cannot_be_shown(tmp_path, target):
    assert "negative" in convert(target, "-", saved(tmp_path, "a;b -1\n"), code=1).stderr


def test_usage(tmp_path):
    path = saved(tmp_path, "a 1\n")
    assert "--to" in proflens("convert", path, code=2).stderr
    assert "once" in convert("folded", "-", "-", "-", code=2).stderr
    assert "threads" in convert("folded", "-", path, "--split", "comm", code=1).stderr
