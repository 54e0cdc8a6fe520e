"""Large C++ programs with full debug information, and thousands of rules."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from measure import DATA, PROFLENS, ROOT, Command, measure, print_heading, print_row, proflens, run

CACHE = DATA / "large-cache"
MOST_SYMBOL_SECONDS = 0.1
DEBUG_BYTES = 10**9
RULE_COUNTS = (1_000, 10_000)


def workbench() -> Path:
    """Debian's build of Connectome Workbench, which makes and resamples a sphere."""
    recording = DATA / "workbench.data"
    if not recording.exists():
        sphere = DATA / "sphere.surf.gii"
        run(["wb_command", "-surface-create-sphere", "160000", sphere])
        resample: Command = [
            "wb_command",
            "-surface-resample",
            sphere,
            sphere,
            sphere,
            "BARYCENTRIC",
        ]
        record: Command = [PROFLENS, "record", "-F", "10000", "--cache-limit=0", "-o", recording]
        run([*record, "--", *resample, DATA / "resampled.surf.gii"])
    return recording


def _link_copies(program: Path) -> None:
    """One unit over and over, under other names, and a main() that runs each of the copies."""
    with tempfile.TemporaryDirectory(dir=DATA) as name:
        folder = Path(name)
        source = ROOT / "bench/programs/text_index.cpp"
        run(
            ["g++", "-std=c++20", "-O2", "-g", "-fno-gnu-unique", "-c", source, "-o", "compiled.o"],
            folder,
        )
        # Without groups the linker keeps every copy's inline functions. It merges their strings.
        run(["ld", "-r", "--force-group-allocation", "compiled.o", "-o", "unit.o"], folder)
        sections = subprocess.check_output(["size", "-A", folder / "unit.o"], text=True)
        unit_bytes = sum(map(int, re.findall(r"(?m)^\.debug_(?!str|line_str)\w+ +(\d+)", sections)))
        mains = [f"main_{number}" for number in range(DEBUG_BYTES // unit_bytes + 1)]
        for main_name in mains:
            renaming = [f"--redefine-sym=main={main_name}", f"--keep-global-symbol={main_name}"]
            run(["objcopy", *renaming, "unit.o", f"{main_name}.o"], folder)
        (folder / "main.c").write_text(
            "".join(f"int {each}(int, char**);\n" for each in mains)
            + "int main(void) {\n"
            # Each runs until the process has taken so many milliseconds.
            + "".join(
                f'{each}(2, (char*[]){{"", "{10 * n}"}});\n' for n, each in enumerate(mains, 1)
            )
            + "}\n"
        )
        objects = [f"{each}.o" for each in mains]
        run(["gcc", "-fuse-ld=mold", "main.c", *objects, "-lstdc++", "-lm", "-o", program], folder)


def gigabyte() -> Path:
    """A program with 1 GB of DWARF, and samples in all of its units."""
    recording, program = DATA / "gigabyte.data", DATA / "gigabyte"
    if not recording.exists():
        _link_copies(program)
        record: Command = [PROFLENS, "record", "-F", "10000", "--cache-limit=0", "-o", recording]
        run([*record, "--", program])
    return recording


def symbol_seconds(command: Command) -> float:
    """All but printing, which bounds what symbols cost. The least of three runs."""
    timed: Command = ["env", f"XDG_CACHE_HOME={CACHE}", *command, "--timings"]
    seconds = []
    for _ in range(3):
        said = subprocess.run(timed, check=True, capture_output=True, text=True).stderr
        passes = re.findall(r"(?m)^(?:read|symbolize) +([\d.]+) ", said)
        seconds.append(sum(map(float, passes)) / 1000)
    return min(seconds)


def second_views(recording: Path) -> None:
    env = {"XDG_CACHE_HOME": str(CACHE)}
    top: Command = [PROFLENS, "top", recording]
    first = measure(top, env=env, prepare=lambda: shutil.rmtree(CACHE, ignore_errors=True))
    for view in "top", "flame", "report --sort srcline":
        command: Command = [PROFLENS, *view.split(), recording]
        symbols = symbol_seconds(command)
        print_row(
            f"{recording.stem}: `{view}` after `top`",
            measure(command, env=env),
            f"first `top`: {first}",
            f"reading and symbols: {symbols:.3f} s",
            f"{MOST_SYMBOL_SECONDS} s",
            symbols < MOST_SYMBOL_SECONDS,
        )


def many_rules() -> None:
    stacks, rules = DATA / "classes.folded", DATA / "classes.toml"
    stacks.write_text("".join(f"main;ns::C{n}<int>::f(int) 1\n" for n in range(20_000)))
    costs = []
    for count in RULE_COUNTS:
        rules.write_text(
            "".join(f'[[rule]]\ngroup = "g{n}"\nregex = ".*C{n}<.*f"\n' for n in range(count))
        )
        costs.append(proflens("groups", "--rules", rules, stacks))
    (few, many), growth = RULE_COUNTS, costs[1].wall / costs[0].wall
    met = growth <= 1.1 * many / few
    print_row(f"{many} regexes", costs[1], f"{few}: {costs[0]}", f"{growth:.1f}x", "linear", met)


def main() -> None:
    print_heading("Large programs, and many rules")
    second_views(workbench())
    second_views(gigabyte())
    many_rules()
