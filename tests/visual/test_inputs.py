"""Hybrid CPUs, bundles and stores in each of the three views."""

import base64
import json
import re
import shutil
import zlib

from support import EXAMPLES, proflens
from support.fleet import fleet, needs_fleet, write_folded
from support.perf_data import Event, PerfData


def page_data(*arguments):
    packed = re.search(r'id="payload"[^>]*>([^<]*)', proflens("html", *arguments).stdout)[1]
    return json.loads(zlib.decompress(base64.b64decode(packed)).split(b"\0")[0])


def totals(page):
    return {series["name"]: series["total"] for series in page["series"]}


def test_the_halves_of_a_hybrid_cpu_are_added(terminal):
    names = [f"cpu_{kind}/{x}/P" for x in ("cycles", "instructions") for kind in ("core", "atom")]
    data = PerfData([Event(name) for name in names])
    for pid, name in (10, "a"), (20, "b"):
        data.mmap(1, pid, 0x1000, 0x1000, f"/missing/{name}")
    for pid, event, period in (10, 0, 500), (10, 1, 200), (20, 1, 300), (10, 2, 60), (20, 3, 20):
        data.sample(2, pid, 0x1100, period=period, event=event)
    path = data.write(terminal.folder / "perf.data")
    assert "[a]\na\n700 (70.00% of" in proflens("flame", path).stdout
    assert totals(page_data(path)) == {"cycles:P": 1000, "instructions:P": 80}
    assert list(totals(page_data(path, "--event", "cpu_atom/cycles/")).values()) == [500]
    terminal.start("tui", path)
    terminal.expect(r"cycles:P: 1000.*70.00%  a +\[a\]")
    terminal.expect(r"instructions:P: 80.*75.00%  a +\[a\]", "Tab")
    terminal.expect("It has no symbol", "a")


def test_a_page_has_code_only_on_request():
    demo = EXAMPLES / "demo.data", "--debug-dir", EXAMPLES
    page, how = page_data(*demo), "proflens html --annotate 20"
    assert page["code"] == [] and any(how in note for note in page["notes"]["messages"])
    assert how in proflens("html", *demo).stderr
    assert len(page_data(*demo, "--annotate=2")["code"]) == 2
    assert "need --annotate" in proflens("html", *demo, "--source-dir", EXAMPLES, code=2).stderr


def test_a_bundle_brings_its_own_code(terminal, tmp_path):
    bundle = terminal.folder / "demo.bundle"
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    plain = [folder / "demo.data", "--debug-dir", folder]
    proflens("pack", *plain, "-o", bundle)
    graph = proflens("flame", *plain, "--title", "t").stdout
    page = page_data(*plain, "--annotate=20")
    shutil.rmtree(folder)

    assert "escape_time" in graph and proflens("flame", bundle, "--title", "t").stdout == graph
    packed = page_data(bundle, "--annotate=20")
    assert packed["routines"] == page["routines"] and totals(packed) == totals(page)
    assert any("mul" in line["text"] for line in packed["code"][0]["instructions"])
    terminal.start("tui", bundle)
    terminal.expect("escape_time")
    terminal.expect("mulsd", "/", "escape_", "Enter", "a")


@needs_fleet
def test_a_store_is_the_sum_of_its_profiles(terminal):
    store = terminal.folder / "store"
    first = write_folded(terminal.folder / "first", {"main;parse": 10, "main;emit": 20})
    second = write_folded(terminal.folder / "second", {"main;parse": 50}, day=5)
    fleet("add", store, first, second)
    assert "parse\n60 (75.00% of" in proflens("flame", store).stdout
    assert list(totals(page_data(store)).values()) == [80]
    assert list(totals(page_data(store, "--since", "2026-01-03")).values()) == [50]
    terminal.start("tui", store)
    terminal.expect(r"75.00% +75.00%  parse")
    terminal.expect("proflens annotate", "Down", "a")
