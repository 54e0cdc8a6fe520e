"""The Spark job on a standalone master with two workers, on loopback: `make test-spark`."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from support import CORPUS, PROFLENS, ROOT
from support.fleet import fleet, needs_fleet, random_profiles, rows, simulated_store, sql
from support.formats import pprof_file

pytestmark = needs_fleet
SPARK = Path(os.environ.get("PROFLENS_SPARK", "missing"))
LOOPBACK = "127.0.0.1"
FRACTIONS = {
    "self_weights": "self_count_fraction",
    "inclusive_weights": "inclusive_count_fraction",
    "call_pairs": "0",
}
SETTINGS = {
    "spark.driver.host": LOOPBACK,
    "spark.driver.bindAddress": LOOPBACK,
    "spark.driver.memory": "700m",
    "spark.executor.memory": "512m",
    "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.ui.enabled": "false",
    "spark.cores.max": "2",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.sql.shuffle.partitions": "2",
}


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.1)


def kill_session(leader):
    """A daemon and all that it started, which Python's workers put in groups of their own."""
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(int(entry.name)) == leader.pid:
                os.kill(int(entry.name), signal.SIGKILL)
    leader.wait()


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        [self.home] = SPARK.resolve().glob("lib/python3.??/site-packages/pyspark")
        with socket.create_server((LOOPBACK, 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"spark://{LOOPBACK}:{port}"
        self.daemon("master", "master.Master", "--port", str(port))
        self.await_log("master", "I have been elected leader")
        self.workers = [
            self.daemon(name, "worker.Worker", "-c", "1", "-m", "512m", "-d", name, self.url)
            for name in ("worker0", "worker1")
        ]
        for name in ("worker0", "worker1"):
            self.await_log(name, "Successfully registered with master")

    def start(self, name, program, *arguments):
        environment = os.environ | {
            "NODE": name,
            "SPARK_HOME": str(self.home),
            "SPARK_LOCAL_IP": LOOPBACK,
            "SPARK_LOCAL_HOSTNAME": LOOPBACK,
            "SPARK_LOCAL_DIRS": str(self.folder),
            "SPARK_DAEMON_MEMORY": "200m",
            "SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1 -Dspark.master.rest.enabled=false",
            "PYSPARK_PYTHON": str(SPARK / "bin/python"),
        }
        with (self.folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                [self.home / "bin" / program, *arguments],
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=environment,
                start_new_session=True,
            )
        self.stack.callback(kill_session, process)
        return process

    def daemon(self, name, kind, *arguments):
        flags = ["--host", LOOPBACK, "--webui-port", "0", *arguments]
        return self.start(name, "spark-class", f"org.apache.spark.deploy.{kind}", *flags)

    def submit(self, *arguments):
        settings = [word for item in SETTINGS.items() for word in ("--conf", "=".join(item))]
        job = ROOT / "spark/fleet_job.py"
        return self.start("job", "spark-submit", "--master", self.url, *settings, job, *arguments)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def await_log(self, name, text):
        wait_until(lambda: text in self.log(name), f"{name}: {text}")


@pytest.fixture
def cluster(tmp_path):
    if not SPARK.exists():
        pytest.skip("pyspark is not installed: `make test-spark`")
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def inputs(folder):
    """Folded stacks that recur, and real profiles with inlined frames where they are at hand."""
    files = [*random_profiles(folder, 24), *sorted(CORPUS.glob("pprof/go-*.pb.gz"))]
    (folder / "files.txt").write_text("".join(f"{file}\n" for file in files))
    return files


def assert_tables_equal(folder, reference):
    """Weights exactly; fractions as floats, since the engines round a decimal's last bit apart."""
    columns = "COLUMNS(lambda name: name NOT LIKE '%fraction')"
    for table, fraction in FRACTIONS.items():
        [(ours, theirs, missing)] = sql(
            reference,
            f"""WITH ours AS MATERIALIZED (SELECT {columns}, {fraction}::FLOAT FROM {table}),
            theirs AS (SELECT {columns}, {fraction}::FLOAT FROM '{folder}/tables/{table}/*.parquet')
            SELECT (SELECT count(*) FROM ours), (SELECT count(*) FROM theirs),
                   (SELECT count(*) FROM (FROM ours EXCEPT ALL FROM theirs))""",
        )
        assert ours == theirs > 7 and missing == 0, table


def test_tables_equal_duckdbs_and_a_bad_file_is_reported(tmp_path, cluster):
    files = inputs(tmp_path)
    fleet("add", tmp_path / "store", *files[:3], "--scale=7")
    with (tmp_path / "files.txt").open("a") as listing:
        listing.write("no-such-profile\n")
    flags = ["--add=files.txt", "--tables=tables", "--files-per-task=8", f"--proflens={PROFLENS}"]
    job = cluster.submit("store", *flags, "--label=service=web", "--scale=2.5")
    assert job.wait(timeout=600) == 1
    assert "no-such-profile" in cluster.log("job") and "Traceback" not in cluster.log("job")
    assert len(rows("list", tmp_path / "store", "--where=service=web")) == len(files) - 3
    assert_tables_equal(tmp_path, tmp_path / "store")


def test_changes_from_the_jobs_tables_are_those_from_the_store(tmp_path, cluster):
    store, _ = simulated_store(tmp_path)
    idle = pprof_file(
        {"(idle)": [9, 10**9], "intel_idle.isra.0": [9, 10**9]},
        [("samples", "count"), ("cpu", "nanoseconds")],
    )
    fleet(
        "add",
        store,
        "-",
        "--label=service=db",
        "--recorded=2026-01-02",
        "--duration=10",
        input=idle,
    )
    assert cluster.submit(store, "--tables=tables").wait(timeout=600) == 0, cluster.log("job")[
        -3000:
    ]
    (change,) = rows("changes", store)
    assert rows("changes", store, "--tables", tmp_path / "tables") == [pytest.approx(change)]


def test_a_worker_is_killed_mid_job(tmp_path, cluster):
    files = inputs(tmp_path)
    # On the first worker a task adds its files and then hangs, so Spark never hears of it.
    stalling = tmp_path / "stalling"
    stalling.write_text(
        f'#!/bin/sh\n"{PROFLENS}" "$@" || exit\n'
        '[ "$NODE" != worker0 ] || { touch "$0.reached"; sleep 600; }\n'
    )
    stalling.chmod(0o755)
    flags = ["--add=files.txt", "--tables=tables", "--files-per-task=4", f"--proflens={stalling}"]
    job = cluster.submit("store", *flags)
    wait_until(stalling.with_suffix(".reached").exists, "a task on the first worker")
    kill_session(cluster.workers[0])
    assert job.wait(timeout=600) == 0, cluster.log("job")[-3000:]
    assert "Lost executor" in cluster.log("job")

    fleet("add", tmp_path / "reference", *files)
    assert len(rows("list", tmp_path / "store")) == len(files)
    assert_tables_equal(tmp_path, tmp_path / "reference")
