"""Runs the named suites of bench/suites/, or all of them, and prints Markdown tables."""

import importlib
import sys
from pathlib import Path

from measure import DATA


def main() -> None:
    known = sorted(path.stem for path in (Path(__file__).parent / "suites").glob("[a-z]*.py"))
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"no suite {', '.join(unknown)}; there are {', '.join(known)}")
    DATA.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or known:
        importlib.import_module(f"suites.{name}").main()


if __name__ == "__main__":
    main()
