"""No server is asked unless --debuginfod is given. The server here is the test's own."""

import http.server
import socket
import threading

import pytest
from support import proflens, run, tool
from support.binaries import Recording, functions
from support.formats import folded
from support.programs import build_id, code_segment

WEIGHTS = {"first": 600, "second": 399, "slight": 1}


class Server(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.asked = {}, set()
        self.together = threading.Barrier(1)  # holds a request until so many have come


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        identity = self.path.split("/")[2]
        is_first = identity not in self.server.asked
        self.server.asked.add(identity)
        if is_first:
            self.server.together.wait(30)
        content = self.server.files[identity].read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with Server() as server:
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def recording(server, tmp_path):
    """Of three libraries that only the server has."""
    recording = Recording()
    for number, (name, weight) in enumerate(WEIGHTS.items(), 1):
        library, base = tmp_path / name, number << 32
        flags = "-g", "-shared", "-x", "c", "-", "-o", library
        run(tool("gcc"), *flags, input=f"void {name}(void) {{}}")
        server.files[build_id(library)] = library
        offset, address, size = code_segment(library)
        recording.map(f"/nowhere/{name}.so", base + address, size, offset, build_id(library))
        recording.sample(base + functions(library)[name][0], period=weight)
    return recording.save(tmp_path / "perf.data")


@pytest.mark.parametrize("command", ["report", "top", "annotate", "info", "html", "script"])
def test_the_variable_alone_asks_nobody(server, recording, command):
    proflens(command, recording, code=None)
    assert server.asked == set()


@pytest.mark.parametrize("piped", [False, True])
def test_those_that_matter_are_fetched_together(server, recording, piped):
    server.together = threading.Barrier(2)
    words = "convert", "--to=folded", "--debuginfod", "-j1", "-" if piped else recording
    result = proflens(*words, input=recording.read_bytes() if piped else b"")
    assert result.stdout == b"[slight.so] 1\nfirst 600\nsecond 399\n"
    assert b"asking debuginfod for the files of first.so, second.so" in result.stderr
    assert {server.files[identity].name for identity in server.asked} == {"first", "second"}
    assert not server.together.broken


def test_nothing_that_is_here_is_asked_for(server, recording, tmp_path):
    assert folded(recording, "--debuginfod", "--debug-dir", tmp_path) == WEIGHTS
    assert server.asked == set()


def test_a_failing_server_is_reported_and_costs_only_names(recording):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        urls = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        result = proflens("convert", "--to=folded", "--debuginfod", recording, env=urls)
    assert "[first.so] 600" in result.stdout and "a download failed" in result.stderr


def test_the_flag_needs_servers(recording):
    result = proflens("top", "--debuginfod", recording, env={"DEBUGINFOD_URLS": ""}, code=2)
    assert "DEBUGINFOD_URLS" in result.stderr
