"""`cmake --install` and the packages, on this machine. scripts/test-install tries a bare one."""

import gzip
import os
import platform
import re
from pathlib import Path

import pytest
from support import EXAMPLES, PROFLENS, ROOT, proflens, run, tool
from support.fleet import needs_fleet

BUILD = PROFLENS.parent
CACHE = BUILD / "CMakeCache.txt"
CLASSIC = ["iprofile", "kprof", "oprofile-top", "readprofile", "tprof"]
REPORT = ["report", EXAMPLES / "demo.data", "--debug-dir", EXAMPLES]

pytestmark = pytest.mark.skipif(
    not CACHE.exists() or "PROFLENS_SANITIZERS:STRING=\n" not in CACHE.read_text(),
    reason="only a build without sanitizers is installed",
)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved away")


def check_program(prefix):
    assert run(prefix / "bin/proflens", *REPORT, cwd="/").stdout == proflens(*REPORT).stdout
    assert sorted(os.listdir(prefix / "lib/proflens/classic")) == CLASSIC
    assert run(prefix / "lib/proflens/classic/readprofile", "-V").stdout.startswith("readprofile")
    assert set(os.listdir(prefix / "bin")) <= {"proflens", "proflens-fleet"}
    assert (prefix / "share/man/man1/proflens-report.1.gz").exists()
    assert (prefix / "share/bash-completion/completions/proflens").exists()
    notices = (prefix / "share/doc/proflens/copyright").read_text()
    assert {"elfutils", "zydis", "simdjson", "LGPL-3"} <= set(re.findall(r"={8} (\S+)", notices))


def test_installed_program(prefix):
    check_program(prefix)


def test_nothing_points_back(prefix):
    files = [path for path in prefix.rglob("*") if path.is_file()]
    for path in files:
        assert path.resolve().is_relative_to(prefix)
        content = path.read_bytes()
        assert os.fsencode(BUILD) not in content, path
        assert os.fsencode(Path.home() / ".cache") not in content, path


@needs_fleet
def test_fleet_uses_the_installed_duckdb(prefix, tmp_path):
    assert (
        f"=> {prefix}/bin/../lib/proflens/libduckdb"
        in run("ldd", prefix / "bin/proflens-fleet").stdout
    )
    run(prefix / "bin/proflens", "fleet", "add", tmp_path / "store", "-", input="main;work 3\n")
    assert "work" in run(prefix / "bin/proflens", "top", tmp_path / "store").stdout


def test_man_pages_have_all_of_the_help(prefix):
    pages = sorted((prefix / "share/man/man1").iterdir())
    assert len(pages) > 20
    for page in pages:
        name = page.name.removesuffix(".1.gz")
        words = name.replace("fleet-", "fleet ").removeprefix("proflens").lstrip("-").split()
        source = gzip.decompress(page.read_bytes()).decode()
        shown = run(tool("groff"), "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=999n", input=source)
        assert shown.stderr == ""
        told = proflens(*words, "--help").stdout
        assert set(re.findall(r"--[\w-]+", told)) <= set(re.findall(r"--[\w-]+", shown.stdout))
        examples = told.split("\n\n")[1].splitlines()[1:]
        assert examples and all(line.strip() in shown.stdout for line in examples)


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_completion(prefix, tmp_path, shell):
    (tmp_path / "some.data").touch()
    (tmp_path / "sub").mkdir()
    lines = {
        "rep": "report",
        "--v": "--version",
        "som": "some.data",
        "--no-pager report --no-chi": "--no-pager report --no-children",
        "top --no-chi": "top --no-chi",
        "top --format j": "top --format json",
        "top --format=c": "top --format=csv",
        "top --cum so": "top --cum some.data",
        "top -i so": "top -i some.data",
        "top --symfs s": "top --symfs sub/",
        "top -n so": "top -n so",
    }
    if (prefix / "bin/proflens-fleet").exists():
        lines |= {"fleet tr": "fleet trend", "fleet list --format j": "fleet list --format json"}
    press_tab = [tool("zsh"), ROOT / "tests/install/press_tab.zsh", shell]
    typed = [f"proflens {line}" for line in lines]
    result = run(*press_tab, *typed, cwd=tmp_path, env={"PREFIX": str(prefix)}, timeout=60)
    assert [line.split(" ", 1)[1].strip() for line in result.stdout.splitlines()] == [
        *lines.values()
    ]


def test_deb(tmp_path):
    tool("dpkg-shlibdeps")
    settings = ["CPACK_COMPONENTS_ALL=program", f"CPACK_OUTPUT_FILE_PREFIX={tmp_path}"]
    run("cpack", "-B", tmp_path, *(word for x in settings for word in ("-D", x)), cwd=BUILD)
    (package,) = tmp_path.glob("proflens_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert all(name in depends for name in ("libc6", "libsimdjson", "libzydis"))
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    check_program(tmp_path / "root/usr")
    assert (tmp_path / "root/usr/share/zsh/vendor-completions/_proflens").exists()


def test_tarball_loads_only_its_own_libraries(tmp_path):
    tarball = run(ROOT / "packaging/make-tarballs", BUILD, tmp_path, "program").stdout.strip()
    prefix = tmp_path / "any where"
    prefix.mkdir()
    run("tar", "-xf", tarball, "-C", prefix, "--strip-components=1")
    check_program(prefix)
    log = run(prefix / "bin/proflens", "--version", env={"LD_DEBUG": "files"}).stderr
    loaded = re.findall(r"calling init: (.*)", log)
    assert len(loaded) > 3 and all(path.startswith(str(prefix)) for path in loaded)
    # libcurl is loaded, and then finds that the URL names no host.
    environment = {"LD_DEBUG": "files", "PPROF_TMPDIR": str(tmp_path)}
    log = run(prefix / "bin/proflens", "top", "http://", env=environment, code=1).stderr
    loaded = re.findall(r"calling init: (.*)", log)
    assert "libcurl" in str(loaded) and all(path.startswith(str(prefix)) for path in loaded)
    assert "======== glibc" in (prefix / "share/doc/proflens/copyright").read_text()


@pytest.fixture(scope="module")
def static(tmp_path_factory):
    if platform.freedesktop_os_release().get("VERSION_CODENAME") != "bookworm":
        pytest.skip("the static program is linked on Debian 12")
    folder = tmp_path_factory.mktemp("static")
    return Path(run(ROOT / "packaging/make-static", BUILD, folder, timeout=600).stdout.strip())


def test_the_static_program_asks_for_no_loader_or_library(static):
    headers = run("readelf", "--program-headers", static).stdout
    assert "LOAD" in headers and "INTERP" not in headers and "DYNAMIC" not in headers
    assert "======== glibc" in Path(f"{static}.copyright").read_text()


def test_the_static_program_prints_what_the_usual_one_does(static, tmp_path):
    as_json = tmp_path / "demo.speedscope.json"
    proflens("convert", *REPORT[1:], "--to", "speedscope", "-o", as_json)
    for words in REPORT, ["annotate", "escape_time", "-i", *REPORT[1:]], ["top", as_json]:
        assert run(static, *words).stdout == proflens(*words).stdout


def test_the_static_program_records(static, tmp_path):
    recording = tmp_path / "own.data"
    own_cache = {"XDG_CACHE_HOME": str(tmp_path)}  # other tests need the demo not to be found
    flags = "-e", "cpu-clock", "-o", recording
    run(static, "record", *flags, "--", EXAMPLES / "demo", env=own_cache)
    assert "escape_time" in run(static, "top", recording).stdout


def test_the_static_program_says_what_can_fetch_a_url(static, tmp_path):
    result = run(static, "top", "http://", env={"PPROF_TMPDIR": str(tmp_path)}, code=1)
    assert "loads no libraries; use the tarball" in result.stderr
