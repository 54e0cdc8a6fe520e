"""Adds profiles to a proflens store on Spark's executors, and computes its tables with Spark SQL.

The store, the profiles and proflens must be at the same paths on every machine.
Example: spark-submit fleet_job.py /mnt/store --add files.txt --tables /mnt/tables
"""

import argparse
import contextlib
import datetime
import fcntl
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pyspark.sql import SparkSession

SCHEMA_VERSION = 1
STORED_TABLES = ("profiles", "series", "samples", "stacks", "locations", "functions", "modules")
RESULT_TABLES = (
    "self_weights",
    "inclusive_weights",
    "call_pairs",
    "daily_profiles",
    "daily_functions",
)

# A profile that racing or repeated tasks both added counts once.
CHOOSE_SERIES = """
SELECT s.*, scale FROM stored_series s JOIN (
  SELECT *, row_number() OVER (PARTITION BY id ORDER BY added, batch, profile) AS copy
  FROM stored_profiles
) USING (batch, profile)
WHERE copy = 1 AND is_default_event AND is_default_measure
"""


class AddResult(NamedTuple):
    files: int
    rejected: int
    messages: str


def add_files(command: list[str], files: Iterable[str]) -> Iterator[AddResult]:
    """One task. Spark may run it again, or twice at once: adding is atomic and idempotent."""
    names = list(files)
    if not names:
        return
    done = subprocess.run(
        [*command, "--files-from=-", "--format=json"],
        input="\n".join(names),
        capture_output=True,
        text=True,
        errors="replace",
    )
    if not done.stdout:  # no count of bad files, so the machine is at fault: try another
        raise RuntimeError(f"proflens ended with {done.returncode}: {done.stderr}")
    yield AddResult(len(names), json.loads(done.stdout)[0]["rejected"], done.stderr)


def add_on_executors(spark: SparkSession, options: argparse.Namespace) -> int:
    """Returns how many files were rejected."""
    lines = options.add.read_text(encoding="utf-8-sig").splitlines()
    files = [os.path.abspath(line.strip()) for line in lines if line.strip()]
    command = [options.proflens, "fleet", "add", str(options.store), *options.add_flag]
    command += [f"--label={label}" for label in options.label]
    command += [f"--scale={options.scale}"] if options.scale else []
    tasks = max(1, -(-len(files) // options.files_per_task))
    partitions = spark.sparkContext.parallelize(files, tasks)
    results: list[AddResult] = partitions.mapPartitions(lambda f: add_files(command, f)).collect()
    sys.stderr.writelines(result.messages for result in results)
    rejected = sum(result.rejected for result in results)
    print(f"{len(files) - rejected} of {len(files)} files are in {options.store}")
    return rejected


@contextlib.contextmanager
def reading(store: Path) -> Iterator[None]:
    """Checks the schema's version, and keeps `fleet remove` and `fleet compact` waiting."""
    if not (store / "_proflens_store").is_file():
        sys.exit(f"{store}: not a store")
    with (store / "_proflens_store").open() as marker:
        fcntl.flock(marker, fcntl.LOCK_SH)
        version = int(marker.readline().split()[-1])
        if version > SCHEMA_VERSION:
            sys.exit(f"{store}: schema version {version} is newer than this job's {SCHEMA_VERSION}")
        yield


def define_views(spark: SparkSession, store: Path, since: str, until: str) -> None:
    # Listed once, so that all tables have the same batches whatever is added meanwhile.
    all_batches = list(store.glob("day=*/batch=*"))
    batches = [batch for batch in all_batches if since <= batch.parent.name[4:] <= until]
    if not batches:
        sys.exit(f"{store}: no profile from {since} to {until}")
    spark.conf.set("spark.sql.sources.partitionColumnTypeInference.enabled", "false")
    for table in STORED_TABLES:
        # The copy of a profile that counts may lie in another day.
        folders = all_batches if table == "profiles" else batches
        files = [f"file:{folder}/{table}.parquet" for folder in folders]
        frame = spark.read.option("basePath", f"file:{store}").parquet(*files)
        frame.createTempView(f"stored_{table}")
    spark.sql(CHOOSE_SERIES).createTempView("chosen_series")
    for statement in Path(__file__).with_name("views.sql").read_text().split(";\n"):
        if statement.strip():
            spark.sql(statement)


def day(text: str) -> str:
    return datetime.date.fromisoformat(text).isoformat()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("store", type=lambda text: Path(text).resolve())
    add("--add", type=Path, metavar="LIST", help="add the profiles named in LIST, one a line")
    add("--label", action="append", default=[], metavar="KEY=VALUE", help="as in `fleet add`")
    add("--scale", metavar="N", help="as in `fleet add`")
    add("--add-flag", action="append", default=[], metavar="FLAG", help="any other flag for it")
    add("--files-per-task", type=int, default=1000, metavar="N", help="default: 1000")
    add("--proflens", default="proflens", metavar="PATH", help="the program on the executors")
    add("--tables", type=Path, metavar="DIR", help=f"write {', '.join(RESULT_TABLES)} as Parquet")
    add("--since", type=day, default="1970-01-01", metavar="DAY", help="the tables' first day")
    add("--until", type=day, default="9999-12-31", metavar="DAY", help="their last day")
    options = parser.parse_args()
    if not options.add and not options.tables:
        parser.error("give --add, --tables or both")
    if options.files_per_task < 1:
        parser.error("--files-per-task must be at least 1")
    for needed, flags in (("add", "label scale add_flag"), ("tables", "since until")):
        for flag in flags.split():
            if not getattr(options, needed) and getattr(options, flag) != parser.get_default(flag):
                parser.error(f"--{flag.replace('_', '-')} needs --{needed}")
    return options


def main() -> int:
    options = parse_options()
    with SparkSession.builder.appName("proflens fleet").getOrCreate() as spark:
        rejected = add_on_executors(spark, options) if options.add else 0
        if options.tables:
            with reading(options.store):
                define_views(spark, options.store, options.since, options.until)
                for table in RESULT_TABLES:
                    target = f"file:{options.tables.resolve() / table}"
                    spark.table(table).write.mode("overwrite").parquet(target)
    return 1 if rejected else 0


if __name__ == "__main__":
    sys.exit(main())
