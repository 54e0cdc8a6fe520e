"""The SVG as a file, and what `flame` and `html` do with their flags and with bad input."""

import collections
import random
import xml.etree.ElementTree as ElementTree

import pytest
from support import corpus, proflens
from support.formats import pprof_file

SVG = "{http://www.w3.org/2000/svg}"
Box = collections.namedtuple("Box", "weight x width y fill label title")


def boxes_of(*arguments):
    """Each box by its path from the root."""
    boxes, trail = {}, []
    for group in ElementTree.fromstring(proflens("flame", *arguments).stdout).iter(f"{SVG}g"):
        if group.get("class") == "rest":
            continue
        title, rect, text = group
        depth, _, weight = map(int, group.get("data-box").split())
        trail[depth:] = [title.text.split("\n")[0]]
        x, width, y = (float(rect.get(name).rstrip("%")) for name in ("x", "width", "y"))
        box = Box(weight, x, width, y, rect.get("fill"), text.text, title.text)
        boxes[tuple(trail[1:])] = box
    return boxes


def folded(path, stacks):
    path.write_text("".join(f"{';'.join(stack)} {weight}\n" for stack, weight in stacks))
    return path


def random_stacks(seed, count=400):
    pick = random.Random(seed)
    return [
        (pick.choices("abcde", k=pick.randint(1, 9)), pick.randint(1, 50)) for _ in range(count)
    ]


def prefix_weights(stacks):
    weights = collections.Counter()
    for stack, weight in stacks:
        for depth in range(len(stack) + 1):
            weights[tuple(stack[:depth])] += weight
    return weights


@pytest.mark.parametrize("seed, flags", [(1, []), (2, ["--reverse"]), (3, ["-j", "4"])])
def test_every_box_has_the_weight_of_its_stacks(tmp_path, seed, flags):
    stacks = random_stacks(seed)
    boxes = boxes_of(folded(tmp_path / "in", stacks), "--percent-limit", 0, *flags)
    step = -1 if "--reverse" in flags else 1
    expected = prefix_weights([(stack[::step], weight) for stack, weight in stacks])
    assert {path: box.weight for path, box in boxes.items()} == expected
    for path, box in boxes.items():
        parent = boxes[path[:-1]]
        assert box.width == pytest.approx(100 * box.weight / expected[()], abs=1e-4)
        assert parent.x <= box.x and box.x + box.width <= parent.x + parent.width + 1e-3


def test_narrow_boxes_are_left_out_and_it_says_so(tmp_path):
    stacks = random_stacks(4)
    path = folded(tmp_path / "in", stacks)
    weights = prefix_weights(stacks)
    wide = {key for key, weight in weights.items() if weight * 50 >= weights[()]}
    assert set(boxes_of(path, "--percent-limit", "2%")) == wide
    assert (
        "Boxes under 2% of the width are left out"
        in proflens("flame", path, "--percent-limit", 2).stdout
    )
    assert "left out" not in proflens("flame", path, "--percent-limit", 0).stdout


@pytest.mark.parametrize("command", ["flame", "html"])
def test_threads_do_not_change_the_output(two_loops, command):
    for path in two_loops, corpus("pprof/go-large.pb.gz"):
        assert proflens(command, path, "-j", 1).stdout == proflens(command, path, "-j", 3).stdout


def test_a_narrow_box_drops_scopes_before_letters(tmp_path):
    names = ["one::two::three::f<int>(int)", "example.org/net/http.Get", "a_name_with_no_scope"]
    boxes = boxes_of(folded(tmp_path / "in", [(names, 7), (["rest"], 93)]))
    labels = [boxes[tuple(names[:depth])].label for depth in (1, 2, 3)]
    assert labels == ["three::f", "http.Get", "a_name_wi…"]


def test_a_narrow_box_keeps_a_method_and_whole_brackets(tmp_path):
    names = ["<std::sys::unix::Thread>::new::thread_start", "void java.util.Arrays.sort(int[])"]
    wide, narrow = (
        boxes_of(folded(tmp_path / "in", [(names, weight), (["rest"], 100 - weight)]))
        for weight in (20, 9)
    )
    paths = [tuple(names[:depth]) for depth in (1, 2)]
    assert [wide[path].label for path in paths] == [
        "<Thread>::new::thread_start",
        "java.util.Arrays.sort",
    ]
    assert [narrow[path].label for path in paths] == ["thread_start", "Arrays.sort"]
    assert " java.util.Arrays.sort\n" in proflens("top", tmp_path / "in", "--short-names").stdout


def test_icicle_puts_the_root_on_top(tmp_path):
    path = folded(tmp_path / "in", [("ab", 1)])
    flame, icicle = boxes_of(path), boxes_of(path, "--icicle")
    assert flame[()].y > flame[("a",)].y and icicle[()].y < icicle[("a",)].y


def test_filters_keep_percentages_of_the_whole(tmp_path):
    boxes = boxes_of(folded(tmp_path / "in", [("ab", 1), ("ac", 3)]), "--focus", "b")
    assert set(boxes) == {(), ("a",), ("a", "b")} and "(25.00% of the total)" in boxes[()].title


def warmth(box):
    return int(box.fill[1:3], 16) - int(box.fill[5:7], 16)


def test_colours_show_the_change_of_inclusive_weight(tmp_path):
    before = folded(tmp_path / "before", [("ax", 10), ("b", 40), ("c", 30), ("g", 20)])
    after = folded(tmp_path / "after", [("ax", 10), ("ay", 20), ("b", 20), ("c", 30)])
    boxes = boxes_of(after, "--base", before)
    assert warmth(boxes[("a",)]) > 0 > warmth(boxes[("b",)])
    assert warmth(boxes[("c",)]) == warmth(boxes[("a", "x")]) == 0
    assert boxes[("a",)].title.split("\n") == [
        "a",
        "after: 30 (37.50% of its total)",
        "before: 10 (10.00% of its total)",
        "+200.00% of its weight before",
    ]
    assert boxes[("a", "y")].title.endswith("new")
    assert "20.00% is on paths that are gone" in proflens("flame", after, "--base", before).stdout
    by_share = boxes_of(after, "--base", before, "--normalize")
    assert "+25.00% of its share before" in by_share[("c",)].title
    moved = boxes_of(folded(tmp_path / "moved", [("bx", 1)]), "--base", before)
    assert moved[("b", "x")].title.endswith("new on this path")
    assert "before: 10 " in boxes_of(after, "--base", before, "--reverse")[("x", "a")].title


def test_elapsed_time_is_set_against_cpu_time_by_share(tmp_path):
    wall, cpu = tmp_path / "wall", tmp_path / "cpu"
    wall.write_bytes(pprof_file({"f": [200], "g": [800]}, [("wall", "nanoseconds")]))
    cpu.write_bytes(pprof_file({"f": [30], "g": [70]}))
    assert "+50.00% of its share before" in boxes_of(cpu, "--base", wall)[("f",)].title


def test_colours_follow_module_kinds_or_groups(tmp_path):
    path = tmp_path / "in.txt"
    frames = ["ffffffff81000000 schedule ([kernel.kallsyms])", "10 main (/bin/app)"]
    path.write_text("app 1 1.000000: 1 cycles:\n" + "".join(f"\t{each}\n" for each in frames))
    boxes = boxes_of(path)
    assert warmth(boxes[("main",)]) > 0 > warmth(boxes[("main", "schedule")])
    boxes = boxes_of(path, "--groups", "system")
    assert warmth(boxes[("main", "schedule")]) > 0 == warmth(boxes[("main",)])


def test_folded_stacks_may_mark_kernel_frames(tmp_path):
    boxes = boxes_of(folded(tmp_path / "in", [(["main", "read_[k]"], 1)]))
    assert warmth(boxes[("main",)]) > 0 > warmth(boxes[("main", "read_[k]")])


def test_any_bytes_in_a_name_give_well_formed_xml(tmp_path):
    path = tmp_path / "in"
    path.write_bytes(b"a 1\n" * 2000 + b"\x1b[31m;\xff\xfe;\xef\xbf\xbf;" + "日本 900\n".encode())
    assert ("\\x1b[31m", "\\xff\\xfe", "\ufffd", "日本") in boxes_of(path)


def test_a_very_deep_stack(tmp_path):
    path = folded(tmp_path / "in", [(["f"] * 50_000, 1)])
    assert proflens("flame", path).stdout.count("<g ") == 50_001


@pytest.mark.parametrize(
    "words, code, message",
    [
        (["flame", "--focus", "nothing"], 1, "no samples"),
        (["flame", "--normalize"], 2, "needs --base"),
        (["flame", "--percent-limit", "101"], 2, "from 0 to 100"),
        (["flame", "--base", "missing"], 1, "missing"),
        (["html", "--max-size", "0"], 2, "--max-size"),
        (["html", "--groups", "missing"], 1, "missing"),
    ],
)
def test_a_failure_leaves_the_old_file(tmp_path, words, code, message):
    output = tmp_path / "out"
    output.write_text("old")
    path = folded(tmp_path / "in", [("ab", 1)])
    assert message in proflens(*words, path, "-o", output, code=code, cwd=tmp_path).stderr
    assert output.read_text() == "old"


def test_a_page_stays_within_its_size(tmp_path):
    pick = random.Random(5)
    stacks = [([f"f{pick.randrange(50)}" for _ in range(20)], 1) for _ in range(5000)]
    path = folded(tmp_path / "in", stacks)
    size = len(proflens("html", path).stdout.encode()) - 50_000
    assert len(proflens("html", path, "--max-size", size / 1e6).stdout.encode()) <= size
    assert "no call path left" in proflens("html", path, "--max-size", 0.001).stderr


def test_a_page_of_too_many_names_joins_the_light_ones(tmp_path):
    pick = random.Random(6)
    stacks = [(["main", pick.randbytes(32).hex()], 1) for _ in range(10_000)]
    result = proflens("html", folded(tmp_path / "in", stacks), "--max-size", 0.4)
    assert 250_000 < len(result.stdout.encode()) <= 400_000 and "warning" not in result.stderr


def test_open_hands_the_page_to_the_browser(tmp_path):
    path = folded(tmp_path / "in", [("ab", 1)])
    result = proflens("html", path, "-o", "$x y", "--open", env={"BROWSER": "echo"}, cwd=tmp_path)
    assert result.stdout == f"{tmp_path / '$x y'}\n"
    assert "needs -o" in proflens("html", path, "--open", code=2).stderr


def test_each_kind_of_frame_has_its_colour_and_legend(tmp_path):
    names = ["main", "run_[0]", "hot_[j]", "warm_[1]", "small_[i]", "read_[k]"]
    svg = proflens("flame", folded(tmp_path / "in", [(names, 1)])).stdout
    texts = {text.strip() for text in ElementTree.fromstring(svg).itertext()}
    assert {"program", "interpreted", "JIT", "inlined", "kernel"} <= texts
    assert not {"library", "unknown"} & texts
