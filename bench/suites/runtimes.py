"""JFR files against the JDK's own tool, and a Chrome trace. Each is written by its real tool."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from measure import DATA, ROOT, measure, print_heading, print_row, proflens, run, speedup

FOLDER = DATA / "runtimes"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
JDK = CACHE / "proflens/tools/jdk25/bin"  # Debian's has no `jfr view`
JFR_BYTES = 100_000_000
TRACE_BYTES = 500_000_000
JFR_SETTINGS = [
    "settings=profile",
    "maxsize=0",
    "jdk.ExecutionSample#period=1ms",
    "jdk.ObjectAllocationInNewTLAB#enabled=true",
    "jdk.ObjectAllocationOutsideTLAB#enabled=true",
    "jdk.ThreadPark#threshold=0ms",
]
# Two events for each call. The pauses let Node write them before its buffer is full.
TRACED = """
const fs = require('fs');
const { createTracing } = require('trace_events');
const pause = () => new Promise((resume) => setTimeout(resume, 2));
(async () => {
  createTracing({ categories: ['node.fs.sync'] }).enable();
  for (let round = 0; round < ROUNDS; round++) {
    for (let call = 0; call < 200; call++) fs.statSync('.');
    await pause();
  }
})();
"""


def flight_recording() -> Path:
    target = FOLDER / "service.jfr"
    if target.exists():
        return target
    with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
        folder = Path(scratch)
        run([JDK / "javac", "-d", folder, ROOT / "bench/programs/ManyStacks.java"])
        flags = ["-XX:+UseSerialGC", "-XX:TLABSize=4k", "-XX:-ResizeTLAB"]
        flags += [f"-XX:FlightRecorderOptions:repository={folder}/chunks,stackdepth=128"]
        flags += ["-XX:StartFlightRecording:filename=a.jfr," + ",".join(JFR_SETTINGS)]
        with subprocess.Popen(
            [JDK / "java", *flags, "ManyStacks"], cwd=folder, stdout=subprocess.DEVNULL
        ) as java:
            while (
                java.poll() is None
                and sum(x.stat().st_size for x in folder.glob("chunks/*/*")) < JFR_BYTES
            ):
                time.sleep(0.2)
            java.terminate()  # on which it writes the file
        shutil.move(folder / "a.jfr", target)
    return target


def chrome_trace() -> Path:
    target = FOLDER / "node-trace.json"
    if target.exists():
        return target
    with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
        folder = Path(scratch)
        script = TRACED.replace("ROUNDS", str(TRACE_BYTES // (400 * 130)))
        run(["node", "-e", script], cwd=folder)
        # Node starts a new file after 2^19 events, so its files are joined.
        parts = sorted(folder.glob("node_trace.*.log"), key=lambda x: int(x.name.split(".")[1]))
        with (folder / "whole").open("wb") as whole:
            for number, part in enumerate(parts):
                events = part.read_bytes().removeprefix(b'{"traceEvents":[').removesuffix(b"]}")
                whole.write((b"," if number else b'{"traceEvents":[') + events)
            whole.write(b"]}")
        shutil.move(folder / "whole", target)
    return target


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    print_heading("Runtimes' own profilers")
    path = flight_recording()
    ours = proflens("top", path)
    for words, times in (["print"], 30), (["view", "hot-methods"], 5):
        # It is stopped once the target is met with room to spare.
        limit = max(20, round(2 * times * ours.wall))
        peer = measure([JDK / "jfr", "-J-Xmx2g", *words, path], timeout=limit)
        print_row(
            f"`top`, {path.stat().st_size / 1e6:.0f} MB of JFR",
            ours,
            f"`jfr {' '.join(words)}`: {peer}",
            speedup(ours, peer),
            f"{times}x, 200 MB",
            peer.wall >= times * ours.wall and ours.peak_mb < 200,
        )
    path = chrome_trace()
    ours, megabytes = proflens("top", path), path.stat().st_size / 1e6
    print_row(
        f"`top`, {megabytes:.0f} MB of Chrome trace",
        ours,
        "",
        f"{megabytes / ours.wall:.0f} MB/s",
        "300 MB/s, less memory than the file",
        megabytes / ours.wall >= 300 and ours.peak_mb < megabytes,
    )
