"""The search for episodes, beside the report with children."""

from measure import PROFLENS, fastest_in_turn, print_heading, print_row
from workloads import deep, many

MOST_RATIO = 2


def main() -> None:
    print_heading("Timeline")
    for name, recording in ("deep", deep()), ("many", many()):
        children = "report --children -g none --no-inline".split()
        ours, peer = fastest_in_turn(
            [PROFLENS, "timeline", recording], [PROFLENS, *children, recording]
        )
        ratio = ours.wall / peer.wall
        print_row(
            f"`timeline` of {name}",
            ours,
            f"children: {peer}",
            f"{ratio:.2f}",
            str(MOST_RATIO),
            ratio <= MOST_RATIO,
        )
