#!/usr/bin/python3
"""Fuzzes each target for some CPU seconds, and goes on past faults. See docs/fuzzing.md."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build/fuzz/fuzz/fuzz_targets"
WORK = ROOT / "build/fuzz/work"
MOST_FAULTS = 8  # more are as a rule the same ones again
# The targets limit an input's CPU time themselves, which a busy machine does not distort.
FLAGS = ["-timeout=0", "-rss_limit_mb=2048", "-malloc_limit_mb=512", "-max_len=12000"]
FLAGS += ["-report_slow_units=86400", "-print_final_stats=1", "-print_funcs=0"]
FLAGS += ["-detect_leaks=0"]  # leaks still show at exit
ENVIRONMENT = {
    "ASAN_OPTIONS": "quarantine_size_mb=32:malloc_context_size=0:handle_abort=1",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "DEBUGINFOD_URLS": "",
}


@dataclass
class Tally:
    seconds: float = 0
    runs: int = 0
    faults: int = 0


def build() -> None:
    subprocess.run(["cmake", "--preset=fuzz", "--log-level=WARNING"], cwd=ROOT, check=True)
    subprocess.run(["cmake", "--build", "build/fuzz", "-t", "fuzz_targets"], cwd=ROOT, check=True)


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fuzz_until_fault(program: Path, target: str, seconds: float, tally: Tally) -> None:
    corpus, faults, log = WORK / "corpus" / target, WORK / "faults" / target, WORK / f"{target}.log"
    for folder in corpus, faults:
        folder.mkdir(parents=True, exist_ok=True)
    command = [str(program), *FLAGS, f"-artifact_prefix={faults}/"]
    command += [str(corpus), str(WORK / "seeds" / target)]
    with log.open("wb") as output, tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | ENVIRONMENT | {"PROFLENS_FUZZ_TARGET": target, "TMPDIR": scratch}
        child = subprocess.Popen(command, stderr=output, env=environment)
        used = 0.0
        while child.poll() is None:
            used = cpu_seconds(child.pid)
            if used >= seconds:
                child.send_signal(signal.SIGUSR1)  # asks libFuzzer to stop
            time.sleep(0.2)
    text = log.read_text(errors="replace")
    tally.seconds += used
    tally.runs += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", text)))
    if child.returncode != 0:
        tally.faults += 1
        saved = re.search(r"Test unit written to (\S+)", text)
        shutil.copy(log, f"{saved[1] if saved else faults / 'unsaved'}.log")


def fuzz(program: Path, target: str, seconds: float) -> Tally:
    tally = Tally()
    while tally.seconds < seconds and tally.faults < MOST_FAULTS:
        fuzz_until_fault(program, target, seconds - tally.seconds, tally)
    row = f"{target:16} {tally.seconds:6.0f} CPU s {tally.runs:10} runs {tally.faults:3} faults"
    print(row, flush=True)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="default: all")
    parser.add_argument("--seconds", type=float, default=300, help="of CPU time, for each target")
    parser.add_argument("--jobs", type=int, default=2, help="targets at a time")
    parser.add_argument("--no-build", action="store_true", help="use the last build and its seeds")
    options = parser.parse_args()
    if not options.no_build:
        build()
    if not options.no_build or not (WORK / "seeds").exists():
        seeding = [sys.executable, "-m", "support.examples", str(WORK / "seeds")]
        subprocess.run(seeding, cwd=ROOT / "tests", check=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        program = Path(shutil.copy(PROGRAM, folder))  # so that a build may go on meanwhile
        known = subprocess.check_output([program], text=True, stderr=subprocess.DEVNULL).split()
        if unknown := set(options.targets) - set(known):
            parser.error(f"no target {', '.join(unknown)}; there are {', '.join(known)}")
        targets = options.targets or known
        for target in targets:
            (WORK / "seeds" / target).mkdir(exist_ok=True)  # a new format may have no example yet
        with ThreadPoolExecutor(options.jobs) as pool:
            tallies = list(pool.map(lambda name: fuzz(program, name, options.seconds), targets))
    if any(tally.faults for tally in tallies):
        print(f"The inputs and their reports are in {WORK / 'faults'}.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
