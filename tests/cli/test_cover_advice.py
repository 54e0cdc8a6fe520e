"""What `proflens cover` advises, and its gate."""

import pytest
from pytest import approx
from support import proflens
from support.tables import as_json, folded, inclusive_table


@pytest.fixture
def suite(tmp_path):
    """The manual's example, with a benchmark that adds nothing and code that none runs."""
    stacks = {
        "fleet": {"main;parse": 5000, "main;render": 3000, "main;parse;gc": 1500, "main;gc": 500},
        "a": {"main;parse": 8000, "main;render": 2000},
        "b": {"main;render": 9000, "main;harness": 1000},
        "c": {"main;parse": 1000, "main;harness": 9000},
    }
    for name, counts in stacks.items():
        folded(tmp_path / name, counts)
    return lambda *flags, **options: proflens(
        "cover", "--fleet=fleet", *"abc", *flags, cwd=tmp_path, **options
    ).stdout


def test_a_blend_of_one_is_not_called_a_blend(tmp_path):
    """Any time given to b takes more from parse than it brings to gc."""
    folded(tmp_path / "fleet", {"main;parse": 9000, "main;gc": 1000})
    folded(tmp_path / "a", {"main;parse": 8000, "main;harness": 2000})
    folded(tmp_path / "b", {"main;gc": 1000, "main;harness": 9000})
    text = proflens("cover", "--fleet=fleet", "a", "b", cwd=tmp_path).stdout
    assert "no blend beats `a` alone, at 80.0%." in text.replace("\n  ", " ")


def test_words_come_first(suite):
    # 0.625 of a gives parse its 50%, and with 0.375 of b render has more than its 30%.
    assert suite().replace("\n  ", " ").splitlines()[:2] == [
        "The 3 benchmarks represent 80.0% of the fleet.",
        "Keep 2 of the 3, which represent 80.0%: `a` and `b`.",
    ]
    assert "That blend represents 80.0%." in suite().replace("\n  ", " ")
    assert "  20.00% `gc`, called from `parse` (75%) and `main` (25%)\n" in suite()
    assert "mean" not in suite() and max(map(len, suite().splitlines())) <= 100


def test_the_gate(suite):
    assert suite("--fail-below=80").startswith("Gate passed")
    assert suite("--fail-below=80.1", "--format=markdown", code=3).startswith("**Gate failed")
    assert "the selection represents 70.00%" in suite("--fail-below=75", "--select=1", code=3)
    assert '"gate":"failed"' in suite("--fail-below=90", "--format=json", code=3)


def test_markdown_keeps_names_as_text(tmp_path):
    fleet = folded(tmp_path / "fleet", {"f": 5000, "<img>|@x": 5000})
    text = proflens(
        "cover", "--fleet", fleet, folded(tmp_path / "b", {"f": 9999}), "--format=markdown"
    ).stdout
    assert "- 50.00% `<img>|@x`" in text and "| `<img>\\|@x` |" in text


def test_other_checkouts_match_with_no_flag(tmp_path):
    names = {"f": "src/a.c", "g": "src/b.c", "h": "lib/c.c", "i": "lib/c.c"}

    def table(name, roots):
        counts = {(f, roots[path[:3]] + path): 25 for f, path in names.items()}
        return inclusive_table(tmp_path / name, counts)

    fleet = table("fleet", {"src": "/srv/app/", "lib": "/usr/"})
    report = as_json("cover", "--fleet", fleet, table("mine", {"src": "/home/me/", "lib": "/opt/"}))
    assert report["overlap_percent"] == approx(100) and not report["near_misses"]


def test_idle_time_needs_no_benchmark(tmp_path):
    fleet = folded(tmp_path / "fleet", {"main;f": 3000, "swapper;intel_idle": 7000})
    benchmark = folded(tmp_path / "a", {"main;f": 2000, "(idle)": 2000})
    report = as_json("cover", "--fleet", fleet, benchmark)
    assert (report["overlap_percent"], report["missed"]) == (approx(100), [])
