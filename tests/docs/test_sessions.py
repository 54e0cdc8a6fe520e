"""The manual's `console` blocks still run, and still show what the text around them says."""

import pytest
import update_manual
from support import _can_record, _only_recorder, kernel_forbids, tool
from support.fleet import needs_fleet
from update_manual import Step

# For each session: its tools, and what the output of some commands must have. Figures vary.
EXPECTED = {
    "hot": (["cc"], {"top": "find_word", "tree": "find_word", "annotate": "word->next"}),
    "stall": (["cc"], {"timeline": "waited in write_log (lock)", "top": "write_log"}),
    "ci": (["cc"], {"compare": "slower"}),
    "java": (["javac", "java"], {"top": "Primes."}),
    "python": (["python3.12"], {"top": "py::is_prime"}),
    "node": (["node"], {"top": "decode"}),
    "go": (["go"], {"top": "main.isPrime"}),
    "container": (["cc"], {"top": "find_word"}),
    "fleet": (["node"], {"fleet changes": "`checksum` in `api`", "cover": "`search`"}),
}


def test_every_session_is_checked():
    assert set(update_manual.all_sessions()) == set(EXPECTED)


@pytest.mark.statistical
@pytest.mark.parametrize(
    "session", [pytest.param(name, marks=[needs_fleet] * (name == "fleet")) for name in EXPECTED]
)
def test_session(session):
    tools, expected = EXPECTED[session]
    for name in tools:
        tool(name)
    if not _can_record():
        kernel_forbids("recording")
    with _only_recorder():
        fresh = update_manual.run_session(session)
    for steps in fresh, list(update_manual.shown_steps(session)):
        for command, text in expected.items():
            outputs = [step.output for step in steps if f"proflens {command}" in step.command]
            assert text in "".join(outputs)


def test_only_the_output_of_that_session_is_replaced(tmp_path, monkeypatch):
    page = tmp_path / "page.md"
    other = "```console other\n$ echo new\nold\n```\n"
    page.write_text("Text\n```console mine\n$ seq 5\nold\nold\n...\n$ pwd\n```\n" + other)
    monkeypatch.setattr(update_manual, "PAGES", [page])
    update_manual.write_session("mine", update_manual.run_session("mine"))
    renewed = "Text\n```console mine\n$ seq 5\n1\n2\n...\n$ pwd\n/home/me\n```\n"
    assert page.read_text() == renewed + other


def test_a_command_must_exit_as_shown(monkeypatch):
    def run_shown(output):
        monkeypatch.setattr(update_manual, "shown_steps", lambda _: [Step("exit 3", output)])
        return update_manual.run_session("any")

    assert run_shown("[exit code 3]\n") == [Step("exit 3", "[exit code 3]\n")]
    with pytest.raises(RuntimeError, match="another exit code"):
        run_shown("")
