"""Runtimes name their code when the recorder starts them."""

import json
import os
import signal
import subprocess

import pytest
from support import PROGRAMS, TOOLS, excuse, run, tool
from support.recorder import share, wait_until

VARIABLES = ["NODE_OPTIONS", "JAVA_TOOL_OPTIONS", "PYTHONPERFSUPPORT", "DOTNET_PerfMapEnabled"]
SCRIPT = """function hotLoop(sum) { for (let i = 0; i < 1e6; i++) sum = sum * 31 | 0; return sum; }
function outerCaller() { for (const end = Date.now() + 500; Date.now() < end; ) hotLoop(1); }
outerCaller();"""


def environment_of(user, *flags, **given):
    lines = user.record(*flags, "env", "-0", env=given).stdout.split("\0")[:-1]
    return dict(line.split("=", 1) for line in lines)


def share_named(stacks, *parts):
    """Of the stacks with a name that holds each part."""
    weights = (
        weight
        for stack, weight in stacks.items()
        if all(any(part in name for name in stack) for part in parts)
    )
    return sum(weights) / stacks.total()


def test_each_runtime_is_asked_unless_that_is_turned_off(me):
    asked = environment_of(me)
    assert "--perf-basic-prof" in asked["NODE_OPTIONS"].split()
    assert "-XX:+DumpPerfMapAtExit" in asked["JAVA_TOOL_OPTIONS"].split()
    assert asked["PYTHONPERFSUPPORT"] == "1" and asked["DOTNET_PerfMapEnabled"] == "3"
    plain = environment_of(me, "--no-runtime-setup")
    assert [plain.get(name) for name in VARIABLES] == [os.environ.get(name) for name in VARIABLES]


def test_the_users_own_values_are_kept_and_win(me):
    given = dict(
        zip(VARIABLES, ["--perf-prof --no-warnings", "-XX:-PreserveFramePointer", "0", "1"])
    )
    seen = environment_of(me, **given)
    assert seen["NODE_OPTIONS"] == "--interpreted-frames-native-stack --perf-prof --no-warnings"
    assert seen["JAVA_TOOL_OPTIONS"].endswith("Pointer -XX:-PreserveFramePointer")
    assert seen["PYTHONPERFSUPPORT"] == "0" and seen["DOTNET_PerfMapEnabled"] == "1"


def test_a_node_that_would_refuse_the_options_gets_none(me):
    source = """int puts(); char* getenv();
        int main() { puts("v10.19.0"); return getenv("NODE_OPTIONS") ? 9 : 0; }"""
    run(tool("gcc"), "-w", "-xc", "-", "-o", me.folder / "node", input=source)
    me.record("./node")
    me.record("sh", "-c", "node", env={"PATH": f"{me.folder}:{os.environ['PATH']}"})


@pytest.mark.statistical
def test_node_is_named_and_leaves_no_litter(anyone):
    (anyone.folder / "inner").mkdir(mode=0o777)
    (anyone.folder / "inner").chmod(0o777)
    script = 'cd inner && "$0" -e "$1" && "$0" -e "console.log(process.pid)"'
    anyone.record("sh", "-c", script, tool("node"), SCRIPT)
    assert share_named(anyone.stacks(), "_start", "outerCaller") > 0.2
    assert sorted(os.listdir(anyone.folder)) == ["inner", "perf.data"]
    assert os.listdir(anyone.folder / "inner") == []


def test_a_node_that_ends_before_the_recorder_looks_leaves_no_litter(me):
    inner = me.folder / "inner"
    inner.mkdir()
    script = 'cd inner; echo; read go; "$0" -e 1; echo; read go'
    with me.started(me.program, "record", "sh", "-c", script, tool("node")) as recorder:
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGSTOP)
        print(file=recorder.stdin, flush=True)
        recorder.stdout.readline()
        assert os.listdir(inner) != []
        recorder.send_signal(signal.SIGCONT)
        wait_until(lambda: os.listdir(inner) == [])


def test_node_is_left_alone_where_its_log_would_go_to_standard_output(nobody):
    words = ["record", "-o", nobody.file, tool("node"), "-e", "console.log(42)"]
    result = nobody.run("env", "--chdir=/", nobody.program, *words)
    assert result.stdout == "42\n" and "node will not name its code" in result.stderr


def test_node_is_left_alone_where_it_would_abort_for_want_of_a_map(me):
    unshare = [tool("unshare"), "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode != 0:
        excuse("the kernel forbids new namespaces")
    script = 'exec 3<"$0" && mount -t tmpfs -o ro none /tmp && exec /proc/self/fd/3 "$@"'
    words = ["record", "--cache-limit", 0, tool("node"), "-p", 42]
    result = me.run(*unshare, "sh", "-c", script, me.program, *words)
    assert result.stdout == "42\n" and "may not write to /tmp" in result.stderr


def test_a_log_that_the_user_asked_for_stays(me):
    me.record(tool("node"), "--prof", "-e", "1")
    assert len(list(me.folder.glob("isolate-*-v8.log"))) == 1


@pytest.mark.statistical
@pytest.mark.parametrize("python", ["python3.12", "python3.13"])
def test_python_functions_are_named_in_whole_stacks(me, python):
    script = """def inner(n): return sum(i * i for i in range(n))
def outer(): return [inner(100000) for _ in range(60)]
outer()"""
    me.record(tool(python), "-c", script)
    stacks = me.stacks()
    assert share_named(stacks, "py::outer", "py::inner") > 0.7
    assert share(stacks, "_start") > 0.97
    assert os.listdir(me.folder) == ["perf.data"]


JAVA = """public class Spin {
  static long hotLoop(long sum) { for (int i = 0; i < 100000; i++) sum = sum * 31 + i; return sum; }
  public static void main(String[] words) {
    long sum = 0, end = System.currentTimeMillis() + Long.parseLong(words[0]);
    for (int i = 0; i < 3000; i++) sum += hotLoop(sum);
    System.out.println("warm");
    while (System.currentTimeMillis() < end) sum += hotLoop(sum);
    System.exit(sum == 1 ? 1 : 0);
  }
}"""


@pytest.mark.statistical
def test_a_jvm_is_named_also_when_it_ends_after_the_recording(me):
    (me.folder / "Spin.java").write_text(JAVA)
    me.run(tool("javac"), "Spin.java")
    with me.started(me.program, "record", tool("java"), "Spin", 60000) as recorder:
        assert recorder.stdout.readline() == "warm\n"
        recorder.terminate()
        assert recorder.wait(30) == 143
    pid = me.proflens("script", "-F", "pid", "-G").stdout.split()[0]
    os.unlink(f"/tmp/perf-{pid}.map")
    assert share_named(me.stacks(), "Spin.hotLoop", "JavaMain") > 0.4
    assert sorted(os.listdir(me.folder)) == ["Spin.class", "Spin.java", "perf.data"]


def test_a_jvm_that_lacks_an_option_starts_all_the_same(me):
    options = environment_of(me)["JAVA_TOOL_OPTIONS"].replace("DumpPerfMapAtExit", "NotYetInvented")
    me.run(tool("java"), "-version", env={"JAVA_TOOL_OPTIONS": options})


@pytest.mark.statistical
def test_dotnet_is_named(me):
    home = TOOLS / "dotnet/lib/dotnet"
    dotnet, environment = tool(home / "dotnet"), {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    (compiler,) = home.glob("sdk/*/Roslyn/bincore/csc.dll")
    (library,) = home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/System.Runtime.dll")
    me.run(
        dotnet,
        compiler,
        "-o",
        "-out:calc.dll",
        f"-r:{library}",
        PROGRAMS / "Calc.cs",
        env=environment,
    )
    framework = {"name": "Microsoft.NETCore.App", "version": "8.0.0"}
    (me.folder / "calc.runtimeconfig.json").write_text(
        json.dumps({"runtimeOptions": {"framework": framework}})
    )
    # With tiers, the loop of Main is replaced while it runs by a frame that has no caller's name.
    me.record(dotnet, "calc.dll", env={**environment, "DOTNET_TieredCompilation": "0"})
    assert share_named(me.stacks(), "Calc::Sum", "Calc::Main", "__libc_start_main") > 0.2
    assert len(os.listdir(me.folder)) == 3


GO = """package main
func main() { for i := 0; i < 400000; i++ { sink = make([]*int, 1000) } }
var sink []*int"""


@pytest.mark.statistical
def test_go_is_followed_from_its_system_stack(me, tmp_path):
    (tmp_path / "main.go").write_text(GO)
    run(tool("go"), "build", "-o", me.folder / "app", "main.go", cwd=tmp_path)
    me.record("./app")
    stacks = me.stacks()
    whole = share_named(stacks, "runtime.goexit", "runtime.systemstack")
    assert whole > 0.8 * share_named(stacks, "runtime.systemstack") > 0
