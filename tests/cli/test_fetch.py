"""URLs, against a server of the test's own on the loopback interface."""

import gzip
import http.server
import threading

import pytest
from support import PROFLENS, proflens, run, tool
from support.formats import pprof_file, saved

PROFILE = gzip.compress(pprof_file({"main;serve": [30], "main": [10]}))


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        status, body = {"/moved": (302, b""), "/busy": (500, b"profiling already in use\n")}.get(
            self.path, (200, PROFILE)
        )
        self.send_response(status)
        self.send_header(
            "Content-Length", len(body) + {"/short": 9, "/huge": 2**32}.get(self.path, 0)
        )
        if status == 302:
            self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("PPROF_TMPDIR", raising=False)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as started:
        started.requests, started.url = [], f"http://127.0.0.1:{started.server_port}"
        threading.Thread(target=started.serve_forever, args=[0.02], daemon=True).start()
        yield started
        started.shutdown()


def test_a_url_is_fetched_once_and_kept(server, tmp_path):
    path = "/debug/pprof/profile?seconds=10"
    results = [proflens(command, server.url + path) for command in ("top", "html")]
    assert server.requests == [(path, None)] * 2
    copies = sorted((tmp_path / "pprof").iterdir())
    assert [x.name for x in copies] == [
        f"127.0.0.1_{server.server_port}.profile.00{n}.pb.gz" for n in (1, 2)
    ]
    assert all(
        copy.read_bytes() == PROFILE and str(copy) in x.stderr for copy, x in zip(copies, results)
    )
    assert results[0].stdout == proflens("top", copies[0]).stdout


@pytest.mark.parametrize(
    "command", ["diff URL URL", "convert --to folded URL -i URL", "flame URL --base URL"]
)
def test_several_urls_and_pprofs_folder(server, tmp_path, command):
    proflens(
        *command.replace("URL", server.url + "/heap").split(),
        env={"PPROF_TMPDIR": str(tmp_path / "kept")},
    )
    assert len(server.requests) == len(list((tmp_path / "kept").iterdir())) == 2


@pytest.mark.parametrize(
    "path, cause",
    [
        ("/moved", "/elsewhere; give that URL"),
        ("/busy", "500: profiling already in use"),
        ("/short", "cannot fetch"),
        ("/huge", "larger than the limit of 4 GiB"),
    ],
)
def test_failures_leave_no_copy(server, tmp_path, path, cause):
    message = proflens("top", server.url + path, code=1).stderr
    assert cause in message and server.url + path in message
    assert len(server.requests) == 1 and not list((tmp_path / "pprof").iterdir())


def test_a_password_is_sent_and_not_shown(server):
    result = proflens("top", server.url.replace("//", "//me:secret@") + "/heap")
    assert server.requests == [("/heap", "Basic bWU6c2VjcmV0")]
    assert "secret" not in result.stdout + result.stderr


def test_only_an_input_that_was_typed_is_fetched(server, tmp_path):
    url = server.url + "/heap"
    path = saved(tmp_path, f"app 1 1.0: 1 cpu-clock: \n\t1234 f+0x1 ({url})\n\n")
    proflens("annotate", path, "--focus", f"f|{url}", code=None)
    proflens("top", url, "--jobs", 0, code=2)
    if PROFLENS.with_name("proflens-fleet").exists():
        proflens(
            "fleet",
            "add",
            tmp_path / "store",
            "--files-from",
            saved(tmp_path, url + "\n", "list"),
            code=1,
        )
    assert server.requests == []


def test_a_url_without_its_scheme_is_explained_and_not_fetched(server):
    typed = server.url.replace("http://", "me:secret@") + "/debug/pprof/heap"
    message = proflens("top", typed, code=1).stderr
    assert "put http:// before it" in message and "secret" not in message
    assert server.requests == []


def test_libcurl_does_not_slow_the_start():
    assert "curl" not in run(tool("ldd"), PROFLENS).stdout
