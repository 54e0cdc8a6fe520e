"""Questions over time, on stores of three services: `fleet changes`, `fleet html` and SQL."""

import datetime
from pathlib import Path

from measure import PROFLENS, measure, print_heading, print_row, proflens, run

from suites.fleet import FEW, FOLDER, MANY, MOST_MB, SERVICES, make_profiles, profile_path

SQL_VIEWS = ("self_weights", "inclusive_weights", "call_pairs", "samples")
MOST_PAGE_MB = 20


def dated_store(count: int, days: int) -> Path:
    """In the last third of the days, the hottest functions have moved into their callers."""
    store = FOLDER / f"dated-{count}-{days}"
    if store.exists():
        return store
    for is_late in (False, True):
        lines = []
        for number in range(count):
            day = number * days // count
            if (3 * day >= 2 * days) == is_late:
                date = datetime.date(2026, 1, 1) + datetime.timedelta(day)
                service = SERVICES[number % len(SERVICES)].__name__
                lines.append(f"{profile_path(number)} service={service} recorded={date}\n")
        (FOLDER / "list.txt").write_text("".join(lines))
        hide = ["--hide=^Builtins_LoadIC"] if is_late else []
        run(
            [
                PROFLENS,
                "fleet",
                "add",
                store,
                "--files-from",
                FOLDER / "list.txt",
                "--duration=2",
                *hide,
            ]
        )
    return store


def main() -> None:
    make_profiles(MANY)
    print_heading("A fleet over time")
    stores = {
        (count, days): dated_store(count, days)
        for count, days in ((FEW, 30), (MANY, 30), (FEW, 333))
    }
    changes = {}
    for (count, days), store in stores.items():
        top, cost = proflens("top", store), proflens("fleet", "changes", store)
        changes[count, days] = cost
        ratio = cost.wall / top.wall
        met = ratio <= 3 and cost.peak_mb < MOST_MB
        print_row(
            f"changes, {count} in {days} days",
            cost,
            f"top: {top}",
            f"{ratio:.2f}x",
            "at most 3x, 2 GB",
            met,
        )
    few, many = changes[FEW, 30], changes[MANY, 30]
    growth = many.wall / few.wall
    print_row(
        f"changes of {MANY}",
        many,
        f"{FEW}: {few}",
        f"{growth:.1f}x",
        "linear",
        growth <= 1.1 * MANY / FEW,
    )
    for count, days in (MANY, 30), (FEW, 333):
        page, store = FOLDER / "review.html", stores[count, days]
        cost = proflens("fleet", "html", store, "-o", page)
        size = page.stat().st_size / 1e6
        print_row(
            f"html, {count} in {days} days",
            cost,
            "",
            f"{size:.1f} MB",
            "20 MB",
            size < MOST_PAGE_MB,
        )
        for view in SQL_VIEWS:
            cost = measure(
                [
                    PROFLENS,
                    "fleet",
                    "sql",
                    store,
                    f"SELECT count(*), max(hash(COLUMNS(*))) FROM {view}",
                ],
            )
            print_row(
                f"{view}, {count} in {days} days",
                cost,
                "",
                "",
                "2 GB",
                cost.finished and cost.peak_mb < MOST_MB,
            )

    files = [profile_path(number) for number in range(0, 3000, len(SERVICES))]
    sides: list[str | Path] = ["--before", *files[:500], "--after", *files[500:]]
    one, two = (proflens("diff", *sides, jobs) for jobs in ("-j1", "-j2"))
    print_row(
        "diff of 1000 files, -j2",
        two,
        f"-j1: {one}",
        f"{one.wall / two.wall:.2f}x",
        "faster",
        two.wall < one.wall,
    )
