"""Each filter, in each view, on each kind of input: the same samples, or the same refusal."""

import collections
import re

import pytest
from support import EXAMPLES, proflens
from support.binaries import functions
from support.perf_data import USER_MARKER, PerfData
from support.programs import build_id, code_segment
from support.tables import as_json, inclusive_table

Sample = collections.namedtuple("Sample", "weight second pid tid comm cpu module stack")
# Weights are powers of two, so a sum tells which samples were kept. Stacks are leaf first.
SAMPLES = [
    Sample(1, 1, 10, 10, "app", 0, "demo", ["blur", "render_image", "main"]),
    Sample(2, 2, 10, 11, "worker-1", 1, "demo", ["escape_time", "render_image", "main"]),
    Sample(4, 3, 10, 12, "worker-2", 0, "demo", ["render_image", "main"]),
    Sample(8, 4, 20, 20, "other", 1, "copy", ["merge_runs", "main"]),
    Sample(16, 5, 20, 21, "worker-3", 2, "copy", ["blur", "main"]),
]
# What each looks at, and which samples it keeps.
FILTERS = {
    "--focus=^render_": ("names", lambda sample: "render_image" in sample.stack),
    "--ignore=^render_": ("names", lambda sample: "render_image" not in sample.stack),
    "--show=^blur$": ("names", lambda sample: "blur" in sample.stack),
    "--symbols=render_image,blur": ("names", lambda s: s.stack[0] in ("render_image", "blur")),
    "-Sblur": ("names", lambda sample: sample.stack[0] == "blur"),
    "--noinlines": ("names", lambda sample: True),
    "--dsos=copy": ("modules", lambda sample: sample.module == "copy"),
    "-ddemo": ("modules", lambda sample: sample.module == "demo"),
    "--pid=20": ("threads", lambda sample: sample.pid == 20),
    "--tid=11,20": ("threads", lambda sample: sample.tid in (11, 20)),
    "--comms=worker-*": ("threads", lambda sample: sample.comm.startswith("worker-")),
    "-capp,other": ("threads", lambda sample: sample.comm in ("app", "other")),
    "--cpu=1-2": ("samples", lambda sample: sample.cpu > 0),
    "-C0": ("samples", lambda sample: sample.cpu == 0),
    "--time=1.5,4": ("samples", lambda sample: 2 <= sample.second <= 4),
    "--time=0%-40%": ("samples", lambda sample: sample.second <= 2),
}
EVERYTHING = {"names", "modules", "threads", "samples"}
INPUTS = {
    "perf": EVERYTHING,
    "bundle": EVERYTHING,
    "script": EVERYTHING,
    "pprof": {"names", "modules"},
    "folded": {"names"},
}


def total(key, rows, **wanted):
    return sum(row[key] for row in rows if wanted.items() <= row.items())


def flame_weight(*words):
    return int(re.search(r'data-box="0 \d+ (\d+)"', proflens("flame", *words).stdout)[1])


def folded_weight(*words):
    lines = proflens("convert", "--to=folded", *words).stdout.splitlines()
    return sum(int(line.split()[-1]) for line in lines)


def for_diff(flag):
    """As in perf, its -c and -C have other meanings."""
    return re.sub("^-c", "-C", re.sub("^-C", "--cpu=", flag))


WEIGHT_IN_VIEW = {
    "report": lambda *words: total("period", as_json("report", "--no-children", *words)),
    "top": lambda *words: total("flat", as_json("top", *words)),
    "tree": lambda *words: total("weight", as_json("tree", *words), relation="flat"),
    "groups": lambda *words: total("self", as_json("groups", *words), kind="group"),
    "diff": lambda path, *words: as_json("diff", path, path, *map(for_diff, words))["total_after"],
    "flame": flame_weight,
    "convert": folded_weight,
    "script": lambda *words: sum(map(int, proflens("script", "-Fperiod", *words).stdout.split())),
    "annotate": lambda *words: total("weight", as_json("annotate", *words)["functions"]),
}
# These need single samples, or addresses, whatever the filter.
CANNOT_READ = {("script", "pprof"), ("script", "folded"), ("annotate", "folded")}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    program = EXAMPLES / "demo"
    offset, start, size = code_segment(program)
    addresses = {name: address + 4 for name, (address, _) in functions(program).items()}
    data = PerfData()
    for pid, name in (10, "demo"), (20, "copy"):
        (folder / name).write_bytes(program.read_bytes())
        data.mmap(1, pid, start, size, folder / name, offset, build_id(program) * (pid == 10))
    for sample in SAMPLES:
        data.comm(2, sample.pid, sample.tid, sample.comm)
    for weight, second, pid, tid, _, cpu, _, stack in SAMPLES:
        chain = [addresses[name] for name in stack]
        data.sample(second * 10**9, pid, chain[0], [USER_MARKER, *chain], weight, tid, cpu=cpu)
    features = data.features() | {21: data.words(10**9, 5 * 10**9)}  # the first and last times
    data.features = lambda: features
    paths = {kind: folder / f"input.{kind}" for kind in INPUTS}
    recording = data.write(paths["perf"])
    proflens("pack", recording, "-o", paths["bundle"])
    paths["script"].write_text(proflens("script", recording, "-F+pid,+cpu").stdout)
    for kind in "pprof", "folded":
        proflens("convert", recording, "--to", kind, "-o", paths[kind])
    return paths


def refusals(path, flag, views):
    """What each view says."""
    words = {"diff": [path], "cover": ["--fleet", path], "convert": ["--to=callgrind"]}
    flags = {view: for_diff(flag) if view == "diff" else flag for view in views}
    return {proflens(v, path, flags[v], *words.get(v, []), code=1).stderr for v in views}


@pytest.mark.parametrize("kind", INPUTS)
@pytest.mark.parametrize("flag", FILTERS)
def test_a_filter_means_the_same_everywhere(inputs, kind, flag):
    looks_at, keeps = FILTERS[flag]
    views = [view for view in WEIGHT_IN_VIEW if (view, kind) not in CANNOT_READ]
    path = inputs[kind]
    if looks_at not in INPUTS[kind]:
        (message,) = refusals(path, flag, [*views, "html", "info", "cover"])
        assert re.search(rf"--\w+ needs .*, which this {kind} input lacks", message)
        return
    kept = list(filter(keeps, SAMPLES))
    weights = {view: WEIGHT_IN_VIEW[view](path, flag) for view in views}
    assert weights == dict.fromkeys(views, sum(sample.weight for sample in kept))
    covered = as_json("cover", "--fleet", path, path, flag)["covered"]
    assert {row["function"] for row in covered} == {sample.stack[0] for sample in kept}


@pytest.mark.parametrize("flag", FILTERS)
def test_a_listing_of_inclusive_weights_takes_no_filter(tmp_path, flag):
    path = inclusive_table(tmp_path / "table.csv", {("main", "a.c"): 5, ("blur", "a.c"): 3})
    (message,) = refusals(path, flag, ["top", "groups", "diff", "flame", "html", "convert"])
    assert "input lacks" in message


def test_a_list_of_names_may_be_a_file(inputs, tmp_path):
    (tmp_path / "names").write_text("app\n\nother\n")
    for view, weight_in in WEIGHT_IN_VIEW.items():
        assert weight_in(inputs["perf"], f"--comms=file://{tmp_path}/names") == 1 + 8, view


@pytest.mark.parametrize("flag", ["--comms", "--dsos", "--symbols"])
@pytest.mark.parametrize("text", ["", " \r\n\n"])
def test_a_file_without_names_is_refused(tmp_path, flag, text):
    (tmp_path / "names").write_text(text)
    (tmp_path / "a.folded").write_text("main 1\n")
    said = proflens("top", tmp_path / "a.folded", f"{flag}=file://{tmp_path}/names", code=1).stderr
    assert f"{tmp_path}/names: there is no name in the file" in said
