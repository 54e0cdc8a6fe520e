"""Reading opreport's text on one core, beside wc."""

import random
from pathlib import Path

from measure import DATA, measure, print_heading, print_row, proflens

ROWS = 600_000
SYMBOLS = 20_000
TARGET_MB_PER_SECOND = 300
TARGET_TIMES_WC = 3


def listing() -> Path:
    """A system-wide listing in which many programs share the same symbols."""
    path = DATA / "opreport.txt"
    if path.exists():
        return path
    generator = random.Random(1)
    counts = sorted((int(generator.paretovariate(1.2)) for _ in range(ROWS)), reverse=True)
    total = sum(counts)
    lines = ["samples  %        image name               app name                 symbol name\n"]
    for row, count in enumerate(counts):
        program, symbol = divmod(row, SYMBOLS)
        image, app = f"libpart{symbol % 40}.so.1", f"server{program}"
        name = f"storage::Table{symbol}<std::string>::find(std::string_view, int) const"
        lines.append(f"{count:<8} {100 * count / total:8.4f}  {image:<24} {app:<24} {name}\n")
    DATA.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines))
    return path


def main() -> None:
    path = listing()
    megabytes = path.stat().st_size / 1e6
    ours, peer = proflens("top", "-j1", path), measure(["wc", path])
    rate, times = megabytes / ours.wall, ours.wall / peer.wall
    print_heading(f"opreport text, {megabytes:.0f} MB")
    print_row(
        "`top -j1`",
        ours,
        f"`wc`: {peer}",
        f"{rate:.0f} MB/s, {times:.1f}x the time",
        f"{TARGET_MB_PER_SECOND} MB/s or within {TARGET_TIMES_WC}x",
        rate >= TARGET_MB_PER_SECOND or times <= TARGET_TIMES_WC,
    )
