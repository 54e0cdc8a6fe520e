"""`graph`, as Graphviz reads it."""

import json
from xml.etree import ElementTree

from support import proflens, run, tool
from support.formats import saved


def drawn(*arguments):
    """The nodes' names, and {(caller, callee): (label, style)}."""
    graph = json.loads(
        run(tool("dot"), "-Tjson0", input=proflens("graph", *arguments).stdout).stdout
    )
    names = {
        x["_gvid"]: x["label"].split("\\n")[0] for x in graph["objects"] if x["name"][0] == "N"
    }
    edges = graph.get("edges", [])
    return set(names.values()), {
        (names[x["tail"]], names[x["head"]]): (x["label"].strip(), x.get("style")) for x in edges
    }


def test_nodes_edges_and_their_limits(tmp_path):
    path = saved(tmp_path, "main;a;leaf 60\nmain;b;leaf 30\nmain;a;b 9\nmain;rare;other 1\n")
    nodes, edges = drawn(path, "--nodefraction", 0.02)
    assert nodes == {"main", "a", "b", "leaf"}
    weights = {"main a": 69, "main b": 30, "a leaf": 60, "b leaf": 30, "a b": 9}
    assert edges == {tuple(pair.split()): (str(weight), None) for pair, weight in weights.items()}
    assert set(drawn(path, "--edgefraction", 0.5)[1]) == {("main", "a"), ("a", "leaf")}
    assert drawn(path, "-n", 2) == ({"main", "leaf"}, {("main", "leaf"): ("90", "dotted")})


def test_names_stay_text_in_the_svg(tmp_path):
    name = '<script>&lt"\\N\\'
    proflens(
        "graph",
        saved(tmp_path, f"main;{name} 3\nmain;{'x' * 20_000} 3\n"),
        "-o",
        tmp_path / "a.svg",
    )
    elements = list(ElementTree.parse(tmp_path / "a.svg").iter())
    assert name in [x.text for x in elements] and not any("script" in x.tag for x in elements)


def test_without_graphviz(tmp_path):
    path, bare = saved(tmp_path, "a;b 1\n"), {"PATH": str(tmp_path)}
    assert proflens("graph", path, env=bare).stdout.startswith("digraph")
    assert "Graphviz" in proflens("graph", path, "-o", tmp_path / "a.svg", env=bare, code=1).stderr
    assert not (tmp_path / "a.svg").exists()


def test_no_picture_is_a_text_file_in_disguise(tmp_path):
    result = proflens("graph", "-", "-o", tmp_path / "calls.png", input="f 1\n", code=2)
    assert "dot -Tpng" in result.stderr and not (tmp_path / "calls.png").exists()
