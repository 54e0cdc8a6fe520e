"""Source lines and annotation, on the dwarf workload."""

import json
import math
import subprocess

from dwarf_workload import dwarf, dwarf_program
from measure import PROFLENS, Command, measure, print_heading, print_row, proflens, speedup


def compare(view: str, ours: Command, peer: Command, target: int) -> None:
    cost = proflens(*ours)
    peer_cost = measure(["perf", *peer], timeout=max(10, math.ceil(1.2 * target * cost.wall)))
    met = peer_cost.wall >= target * cost.wall
    print_row(view, cost, f"perf: {peer_cost}", speedup(cost, peer_cost), f"{target}x", met)


def hottest_functions() -> tuple[str, str]:
    """Of all, and of the program itself."""
    command: Command = [PROFLENS, "annotate", dwarf(), "--format=json", "--source-only"]
    output = subprocess.run([*command, "--functions=20"], check=True, capture_output=True).stdout
    functions = json.loads(output)["functions"]
    own = next(each for each in functions if each["module"] == str(dwarf_program().resolve()))
    return functions[0]["name"], own["name"]


def main() -> None:
    print_heading("Source lines and annotation (dwarf)")
    for flags in ("", "--no-children -g none"):
        view = f"--sort srcline {flags}".strip()
        report: Command = ["report", "--stdio", "-i", dwarf(), *view.split()]
        compare(f"`{view}`", report, report, 100)
    for name in dict.fromkeys(hottest_functions()):
        annotate: Command = ["annotate", "-i", dwarf(), name]
        compare(f"`annotate` of `{name}`", annotate, [*annotate, "--stdio"], 20)
