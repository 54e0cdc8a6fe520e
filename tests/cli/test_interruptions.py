"""A closed pipe, a full disk, a signal or a shrinking file: no crash and no partial output."""

import contextlib
import os
import shutil
import signal
import subprocess
import time

import pytest
from support import EXAMPLES, PROFLENS, PROGRAMS, proflens, run, tool
from support.constraints import demo_samples
from support.formats import saved
from support.stacks import framed_copies, x86_sample

DEMO = EXAMPLES / "demo.data"
# Each is followed by the file to write, and then the input.
WRITERS = [
    ["convert", "--to=pprof", "-o"],
    ["convert", "--to=folded", "-o"],
    ["flame", "-o"],
    ["html", "-o"],
    ["pack", "-o"],
    ["diff", DEMO, "--html"],
    ["cover", "--fleet", DEMO, "--html"],
]
PRINTERS = [
    *([name] for name in "report annotate script top tree groups info flame html".split()),
    ["convert", "--to=folded"],
    ["pack", "-o", "-"],
    ["diff", DEMO],
    ["cover", "--fleet", DEMO],
    ["oprofile-top"],
]
SYMBOLS = ["--debug-dir", EXAMPLES, "--symfs", EXAMPLES]


def named(words):
    return " ".join(word for word in words if isinstance(word, str))


@contextlib.contextmanager
def started(*arguments, env=None, **options):
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | options
    command = ["env", "--default-signal", PROFLENS, *arguments]
    with subprocess.Popen(command, env=os.environ | (env or {}), **streams) as child:
        try:
            yield child
        finally:
            child.kill()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def send_all_but_the_end(child, content):
    """More than a pipe holds, so the child is reading once this returns."""
    assert len(content) > 2**16 + 4096
    child.stdin.write(content)
    child.stdin.flush()


@pytest.fixture(scope="module")
def without_nameless_files(tmp_path_factory):
    library = tmp_path_factory.mktemp("preload") / "no_tmpfile.so"
    run(tool("gcc"), "-shared", "-fPIC", PROGRAMS / "no_tmpfile.c", "-o", library)
    return {"LD_PRELOAD": str(library)}


@pytest.fixture(params=["nameless", "staged"])
def file_system(request, without_nameless_files):
    return without_nameless_files if request.param == "staged" else {}


@pytest.fixture
def older(tmp_path):
    """An output file, which must survive the test alone and unchanged."""
    yield saved(tmp_path, "older", "out")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "older"}


@pytest.mark.parametrize("command", PRINTERS, ids=named)
def test_standard_output_is_closed_or_full(command):
    reader, writer = os.pipe()
    os.close(reader)
    with started(*command, DEMO, *SYMBOLS, stdout=writer) as child:
        os.close(writer)
        assert child.wait() == -signal.SIGPIPE
    with open("/dev/full", "w") as full, started(*command, DEMO, *SYMBOLS, stdout=full) as child:
        assert b"cannot write: No space left" in child.stderr.read() and child.wait() == 1


@pytest.mark.parametrize("command", WRITERS, ids=named)
def test_the_disk_fills_up(command, older, file_system):
    limited = "prlimit", "--fsize=20", PROFLENS
    result = run(*limited, *command, older, DEMO, *SYMBOLS, code=1, env=file_system)
    assert f"{older}: cannot write" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
@pytest.mark.parametrize("command", WRITERS, ids=named)
def test_a_signal(command, number, older, file_system):
    with started(*command, older, "-", env=file_system) as child:
        send_all_but_the_end(child, DEMO.read_bytes())
        if file_system and "-o" in command:
            assert list(older.parent.glob("*.partial"))
        child.send_signal(number)
        assert child.wait() == -number


def test_a_signal_while_a_bundle_is_unpacked(tmp_path):
    """The reader waits for the writer of the FIFO that --map names."""
    (tmp_path / "scratch").mkdir()
    trace = saved(tmp_path, "401100\n")
    proflens("pack", trace, "--binary", EXAMPLES / "demo", "-o", tmp_path / "all.tar")
    os.mkfifo(tmp_path / "map")
    flags = "top", tmp_path / "all.tar", "--map", tmp_path / "map"
    with started(*flags, env={"TMPDIR": str(tmp_path / "scratch")}) as child:
        wait_until(lambda: list(tmp_path.glob("scratch/*/binary/*")))
        child.terminate()
        assert child.wait() == -signal.SIGTERM
    assert not list((tmp_path / "scratch").iterdir())


@pytest.fixture(scope="module")
def shrinking(tmp_path_factory):
    """The environment in which the program itself cuts a file, so that nothing races with it."""
    library = tmp_path_factory.mktemp("preload") / "shrink.so"
    run(tool("gcc"), "-shared", "-fPIC", PROGRAMS / "shrink.c", "-o", library)

    def environment(path, size, **more):
        preloaded = f"{library} {more.pop('LD_PRELOAD', '')}"
        return {"LD_PRELOAD": preloaded, "SHRINK": str(path), "SHRINK_TO": str(size), **more}

    return environment


def test_a_program_shrinks_while_it_is_mapped(tmp_path_factory, older, file_system, shrinking):
    program = shutil.copy(EXAMPLES / "demo", tmp_path_factory.mktemp("program"))
    flags = "--input-format=iprofile-trace", "--binary", program, "--to=folded", "-o", older
    environment = shrinking(program, 0, **file_system)
    result = proflens("convert", "-", *flags, input="401100\n", env=environment, code=1)
    assert f"{program}: the file shrank" in result.stderr


def test_a_text_shrinks_while_it_is_read(tmp_path):
    """Its map is read first, from a FIFO."""
    trace = saved(tmp_path, "1100\n" * 20_000)
    os.mkfifo(tmp_path / "map")
    with started("top", trace, "--map", tmp_path / "map") as child:
        with open(tmp_path / "map", "w") as symbols:
            os.truncate(trace, 80_000)
            symbols.write("1000 T first\n2000 T etext\n")
        assert f"{trace}: offset 80000: the file shrank" in child.communicate()[1].decode()
        assert child.returncode == 1


def test_a_recording_shrinks_while_it_is_read(tmp_path, shrinking):
    data = demo_samples(500, depth=100)
    data.records *= 100
    path = data.write(tmp_path / "perf.data")
    environment = shrinking(path, 2**19, SHRINK_WHEN_READ="1")
    assert "the file shrank" in proflens("top", path, env=environment, code=1).stderr


def test_a_recording_shrinks_while_it_is_mapped(tmp_path, shrinking):
    data, _ = framed_copies(0)
    x86_sample(data, 2, 0x1000, [0])
    data.records[1:] *= 300_000
    path = data.write(tmp_path / "perf.data")
    assert "the file shrank" in proflens("top", path, env=shrinking(path, 2**19), code=1).stderr


def test_a_recording_that_ends_before_its_data_has_not_shrunk(tmp_path):
    content = bytearray(demo_samples(10).file_bytes())
    content[40:48] = (len(content) + 4096).to_bytes(8, "little")
    assert "cut short" in proflens("report", saved(tmp_path, bytes(content))).stderr


@pytest.mark.parametrize("words", WRITERS, ids=named)
def test_an_output_never_replaces_the_input(tmp_path, words):
    path = saved(tmp_path, DEMO.read_bytes(), "perf.data")
    assert "is an input" in proflens(*words, path, path, code=2).stderr
    assert path.read_bytes() == DEMO.read_bytes()
