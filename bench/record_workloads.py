"""Programs to record from start to end. Servers listen on a socket in their own folder."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from dwarf_workload import dwarf_program
from measure import DATA, ROOT, Command, run

POSTGRES = Path("/usr/lib/postgresql/15/bin")
# PostgreSQL refuses to run as root.
NOT_ROOT = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (os.getuid() == 0)


@dataclass(frozen=True)
class Workload:
    name: str
    command: Command
    threads: str = "*"  # the names of those that count


def two_busy_threads(seconds: int) -> Workload:
    script = f'"$0" {seconds}000 & "$0" {seconds}000; wait'
    return Workload("C++", ["sh", "-c", script, dwarf_program()])


def redis(folder: Path) -> Workload:
    # In Debian this one program is also the server.
    (folder / "redis-server").symlink_to("/usr/bin/redis-check-rdb")
    script = """./redis-server --port 0 --unixsocket redis --save '' &
        until redis-cli -s redis ping 2>/dev/null; do sleep 0.05; done
        redis-benchmark -s redis -q -n 400000 -P 16 -r 100000 -t set,get,zadd,hset,lpush
        redis-cli -s redis shutdown; wait"""
    return Workload("redis", ["sh", "-c", script], "redis-server")


def postgres(folder: Path) -> Workload:
    folder.chmod(0o777)
    script = f"""export PGHOST=$PWD PGDATABASE=postgres PATH={POSTGRES}:$PATH
        postgres -D data -k "$PWD" -h '' -F 2>/dev/null &
        until pg_isready -q; do sleep 0.05; done
        pgbench -q -i -s 2 2>/dev/null; pgbench -c 2 -T 4
        kill -INT $!; wait"""
    run([*NOT_ROOT, POSTGRES / "initdb", "--no-sync", "--auth=trust", "--locale=C", "data"], folder)
    return Workload("PostgreSQL", [*NOT_ROOT, "sh", "-c", script], "postgres")


def python() -> Workload:
    script = """import ast, glob
for path in sorted(glob.glob("/usr/lib/python3.*/*.py")):
    compile(ast.unparse(ast.parse(open(path).read())), path, "exec")"""
    return Workload("python3", ["/usr/bin/python3", "-c", script])


def recursion() -> Workload:
    program = DATA / "recorded"
    run(["gcc", "-O2", "-g", "-pthread", ROOT / "tests/programs/recorded.c", "-o", program])
    return Workload("a recursion of 100 kB", [program, "deep", "4000"])


def build(folder: Path, seconds: int) -> Workload:
    """Compiles and runs small programs, each with a new build id, as `configure` does."""
    shutil.copy(ROOT / "bench/programs/text_index.cpp", folder)
    shutil.copy(ROOT / "tests/programs/recorded.c", folder)
    script = f"""end=$(($(date +%s) + {seconds})); n=0
        while [ "$(date +%s)" -lt $end ]; do
          n=$((n + 1))
          [ $((n % 40)) = 1 ] && g++ -std=c++20 -O2 -c text_index.cpp
          gcc -O2 -pthread -Dheavy=heavy_$n recorded.c -o test && ./test shares 5
        done"""
    return Workload("a build", ["sh", "-c", script])


def quietly(command: Command, folder: Path) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
