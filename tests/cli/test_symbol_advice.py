"""The warning about missing symbols. Each advised step is taken, and must bring the names."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import PROGRAMS, TOOLS, proflens, record, run, tool
from support.binaries import sampled_at
from support.perf_data import KERNEL, PerfData
from support.programs import build_calls, build_id, code_segment, symbol_addresses

NO_SERVERS = {"DEBUGINFOD_URLS": ""}


def top(*arguments, env=NO_SERVERS, **options):
    """The hottest function, and the warnings."""
    result = proflens("top", "-n", "1", "--format=csv", *arguments, env=env, **options)
    return result.stdout.splitlines()[1], result.stderr


@pytest.fixture
def stripped(tmp_path):
    """A recording of a stripped program, whose original is in the folder `whole`."""
    (tmp_path / "whole").mkdir()
    whole = build_calls(tmp_path / "whole")
    run(tool("strip"), whole, "-o", tmp_path / "calls")
    return sampled_at(tmp_path / "perf.data", tmp_path / "calls", [symbol_addresses(whole)["leaf"]])


def missing_files(weights):
    data = PerfData()
    for number, weight in enumerate(weights):
        data.mmap(
            1,
            5,
            0x10000 * (number + 1),
            0x1000,
            f"/gone/lib{number}.so",
            0,
            f"{number + 1:02x}" * 20,
        )
        data.sample(10, 5, 0x10000 * (number + 1), period=weight)
    data.sample(10, 5, 0x10, period=1000 - sum(weights))
    return data.file_bytes()


def test_only_modules_that_matter_are_named():
    assert proflens("top", "-", input=missing_files([9] * 9)).stderr == b""
    said = proflens("top", "-", input=missing_files([9, 300, 9, 10])).stderr.decode()
    assert said.count("warning") == 1 and "no symbols for 32.80% of the self weight" in said
    assert re.findall(r"([\d.]+)% +(\S+)", said)[1:] == [
        ("30.00", "/gone/lib1.so"),
        ("1.00", "/gone/lib3.so"),
        ("1.80", "in"),
    ]
    scattered = proflens("top", "-", input=missing_files([9] * 20)).stderr.decode()
    assert "18.00%  in many binaries" in scattered and "/gone" not in scattered


def test_info_lists_them_all():
    said = proflens("info", "-", input=missing_files([9] * 9)).stdout.decode()
    assert all(
        f"/gone/lib{number}.so" in said and f"{number + 1:02x}" * 20 in said for number in range(9)
    )
    assert said.count("--debug-dir") == 9


def test_a_folder_of_debug_files(stripped, tmp_path):
    assert "before it was stripped, with --debug-dir DIR" in top(stripped)[1]
    (tmp_path / "other").mkdir()
    build_calls(tmp_path / "other", "-O1")
    (tmp_path / "other/README").write_text("")
    said = top(stripped, "--debug-dir", tmp_path / "other")[1]
    assert f"Searched 2 files; none has build id {build_id(tmp_path / 'calls')}" in said
    assert "--debug-dir" not in said
    hottest, said = top(stripped, "--debug-dir", tmp_path / "whole")
    assert hottest.startswith("leaf,") and "warning" not in said


def test_debuginfod_is_advised_only_where_it_can_work(stripped, tmp_path):
    assert "--debuginfod" not in top(stripped)[1]
    served = tmp_path / f"server/buildid/{build_id(tmp_path / 'calls')}/debuginfo"
    served.parent.mkdir(parents=True)
    shutil.copy(tmp_path / "whole/calls", served)
    env = {
        "DEBUGINFOD_URLS": f"file://{tmp_path}/server",
        "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache"),
    }
    assert "with --debuginfod" in top(stripped, env=env)[1]
    assert top(stripped, "--debuginfod", env=env)[0].startswith("leaf,")


def test_a_file_without_a_build_id(tmp_path):
    whole = build_calls(tmp_path, "-Wl,--build-id=none")
    (tmp_path / "run").mkdir()
    run(tool("strip"), whole, "-o", tmp_path / "run/calls")
    recording = sampled_at(
        tmp_path / "perf.data", tmp_path / "run/calls", [symbol_addresses(whole)["leaf"]]
    )
    assert "as it was before it was stripped, with --binary FILE" in top(recording)[1]
    assert top(recording, "--binary", whole)[0].startswith("leaf,")


def test_a_file_that_is_not_here(tmp_path):
    (tmp_path / "gone").mkdir()
    program = build_calls(tmp_path / "gone")
    recording = sampled_at(
        tmp_path / "perf.data", program, [symbol_addresses(program)["leaf"]], "/gone/calls"
    )
    said = top(recording)[1]
    assert build_id(program) in said
    for flag in re.findall(r"(--[\w-]+) DIR", said):
        assert top(recording, flag, tmp_path)[0].startswith("leaf,")


def test_a_kernel_that_hides_its_addresses(tmp_path):
    data = PerfData()
    data.mmap(
        0,
        -1,
        0xFFFFFFFF81000000,
        1 << 24,
        "[kernel.kallsyms]_text",
        0xFFFFFFFF81000000,
        mode=KERNEL,
    )
    data.sample(10, 5, 0xFFFFFFFF81000044, mode=KERNEL)
    recording = data.write(tmp_path / "perf.data")
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/kallsyms").write_text(f"{0:016x} T _text\n{0:016x} T schedule\n")
    assert (
        "root's copy of /proc/kallsyms with --kallsyms FILE"
        in top(recording, "--symfs", tmp_path)[1]
    )
    (tmp_path / "copy").write_text("ffffffff81000000 T _text\nffffffff81000040 T schedule\n")
    assert top(recording, "--kallsyms", tmp_path / "copy")[0].startswith("schedule,")


def make_package(folder, name, files):
    control = f"Package: {name}\nVersion: 1:2.0-1+b1\nArchitecture: all\n"
    control += "Maintainer: none\nDescription: test\n"
    for path, content in {"DEBIAN/control": control.encode(), **files}.items():
        (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / name / path).write_bytes(content)
    (folder / name / "DEBIAN").chmod(0o755)
    run(tool("dpkg-deb"), "--build", folder / name, folder / f"archive/{name}.deb")


def test_the_debug_package_that_is_advised_brings_the_names(stripped, tmp_path):
    """In a system of two packages, with an archive that is a folder."""
    root, program, identity = tmp_path / "root", tmp_path / "calls", build_id(tmp_path / "calls")
    for folder in (
        "archive",
        "root/var/lib/dpkg",
        "root/var/lib/apt/lists/partial",
        "root/var/cache/apt",
        "root/etc/apt",
        "root/var/log/apt",
    ):
        (tmp_path / folder).mkdir(parents=True)
    make_package(tmp_path, "unlike-its-file", {"bin/calls": program.read_bytes()})
    debug_file = f"usr/lib/debug/.build-id/{identity[:2]}/{identity[2:]}.debug"
    make_package(
        tmp_path, "unlike-its-file-dbgsym", {debug_file: (tmp_path / "whole/calls").read_bytes()}
    )
    index = run(tool("dpkg-scanpackages"), ".", cwd=tmp_path / "archive").stdout
    (tmp_path / "archive/Packages").write_text(index)
    (root / "etc/apt/sources.list").write_text(f"deb [trusted=yes] file:{tmp_path}/archive ./\n")
    (root / "var/lib/dpkg/status").touch()
    dpkg_flags = f'"--root={root}"; "--force-not-root"; "--force-bad-path"; "--log={root}/log";'
    (tmp_path / "apt.conf").write_text(f'Dir "{root}/";\nDPkg::Options {{ {dpkg_flags} }};\n')
    apt = {"APT_CONFIG": str(tmp_path / "apt.conf")}
    run(tool("apt"), "update", env=apt)
    run(tool("apt"), "install", "unlike-its-file", env=apt)
    (root / "usr").mkdir()
    (root / "usr/bin").symlink_to("../bin")
    leaf = symbol_addresses(tmp_path / "whole/calls")["leaf"]
    recording = sampled_at(tmp_path / "installed.data", program, [leaf], "/usr/bin/calls")

    said = top(recording, "--symfs", root)[1]
    assert "from the package unlike-its-file. Add the distribution's debug archive" in said
    run(*shlex.split(re.search("apt install .*", said)[0]), env=apt)
    hottest, said = top(recording, "--symfs", root)
    assert hottest.startswith("leaf,") and "warning" not in said


@pytest.mark.parametrize(
    "path", ["/usr/bin/python3", "/usr/lib/x86_64-linux-gnu/libstdc++.so.6", "/usr/bin/make"]
)
def test_this_machines_packages_are_those_that_dpkg_names(path):
    path = Path(path).resolve()
    offset, address, size = code_segment(path)
    data = PerfData()
    data.mmap(1, 5, address, size, str(path), offset, build_id(path))
    for at in range(address, address + size, size // 200):
        data.sample(10, 5, at)
    said = proflens("top", "-", input=data.file_bytes()).stderr.decode()
    owner = run(tool("dpkg"), "--search", path).stdout.partition(": ")[0]
    version = run(tool("dpkg-query"), "--show", "--showformat=${Version}", owner).stdout
    assert f"from the package {owner.partition(':')[0]}." in said
    name = re.search(rf"apt install (\S+)={re.escape(version)}$", said, re.MULTILINE)[1]
    if name.endswith("-dbg"):  # which is in the usual archive
        assert name in run(tool("apt-cache"), "pkgnames", name).stdout.split()


def record_runtime(folder, command, environment=None):
    """The hottest function, and the warnings. The runtime's map is removed."""
    recording = record(
        folder / "perf.data", command, [], "cpu-clock:u", cwd=folder, env=environment
    )
    try:
        return top(recording)
    finally:
        for pid in set(proflens("script", "-F", "pid", recording).stdout.split()):
            for name in f"perf-{pid}.map", f"perfinfo-{pid}.map", f"jit-{pid}.dump":
                Path("/tmp", name).unlink(missing_ok=True)


SPIN = "function spin() { let s = 0; for (let i = 0; i < 2e8; i++) s = (s * 31 + i) | 0; "
SPIN += "return s } spin()"


@pytest.mark.statistical
@pytest.mark.parametrize(
    "runtime, arguments, name",
    [("node", ["-e", SPIN], "spin"), ("java", ["-cp", ".", "Primes"], "Primes.")],
)
def test_the_flags_for_a_runtime_bring_the_names(tmp_path, runtime, arguments, name):
    if runtime == "java":
        run(tool("javac"), "-d", tmp_path, PROGRAMS / "Primes.java")
    hottest, said = record_runtime(tmp_path, [tool(runtime), *arguments])
    assert hottest.startswith("[JIT]")
    advised = shlex.split(re.search("write this map: (.*)", said)[1])
    assert advised[0] == runtime
    assert name in record_runtime(tmp_path, [*advised, *arguments])[0]


@pytest.mark.statistical
def test_the_variable_for_dotnet_brings_the_names(tmp_path):
    home = TOOLS / "dotnet/lib/dotnet"
    dotnet = tool(home / "dotnet")
    environment = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    (compiler,) = home.glob("sdk/*/Roslyn/bincore/csc.dll")
    (library,) = home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/System.Runtime.dll")
    sources = [f"-r:{library}", PROGRAMS / "Calc.cs"]
    run(dotnet, compiler, "-o", "-out:calc.dll", *sources, cwd=tmp_path, env=environment)
    framework = {"name": "Microsoft.NETCore.App", "version": "8.0.0"}
    (tmp_path / "calc.runtimeconfig.json").write_text(
        json.dumps({"runtimeOptions": {"framework": framework}})
    )
    said = record_runtime(tmp_path, [dotnet, "calc.dll"], environment)[1]
    variable, value = re.search(r"write this map: (\w+)=(\w+) dotnet$", said, re.MULTILINE).groups()
    assert (
        "Calc::Sum"
        in record_runtime(tmp_path, [dotnet, "calc.dll"], environment | {variable: value})[0]
    )
