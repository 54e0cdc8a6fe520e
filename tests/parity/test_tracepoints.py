"""The fields of tracepoints beside perf, and what becomes of damaged formats."""

import re
from collections import Counter

import pytest
from support import corpus, perf, proflens
from support.perf_data import PerfData
from support.report_text import assert_same_cells, assert_same_lines, assert_same_text
from support.tables import as_json
from support.tracepoints import BUFFER, JOB, add_tracepoint_sample, format_text, job_payload
from support.tracepoints import recorded_tracepoints, tracepoint_recording, write_kallsyms


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tracepoints")


@pytest.fixture(scope="module")
def symbols(folder):
    return "--kallsyms", write_kallsyms(folder / "kallsyms")


@pytest.fixture(scope="module")
def recording(folder):
    return recorded_tracepoints().write(folder / "plain.data")


@pytest.fixture(scope="module")
def with_chains(folder):
    return recorded_tracepoints(fields="CALLCHAIN").write(folder / "chains.data")


@pytest.mark.parametrize("flags", ["", "--sort trace,sym -n", "--sort +comm"])
def test_text(recording, symbols, flags):
    # perf's column of text is at times one wider than it needs to be.
    words = "report", "--stdio", "-i", recording, *symbols, *flags.split()
    assert_same_text(*words, without=r"(?<= ) +| +(?=\n)|(?<=\.{8})\.+")


@pytest.mark.parametrize(
    "keys",
    [
        "comm,state,bytes",
        "job.unprinted,owner,call_site",
        "queue,buffer.bytes",
        "state/raw,mode/raw",
    ],
)
def test_fields_as_keys(recording, symbols, keys):
    assert_same_cells(recording, *symbols, "-n", "--sort", keys)


def test_all_fields_as_keys(recording, symbols):
    def keys(*flags):
        rows = as_json("report", recording, "--event", "work:buffer", *symbols, *flags)
        return {(row["call_site"], row["bytes"], row["mode"]) for row in rows}

    assert (
        ("submit_job+0x14", "8192", "READ|WRITE")
        in keys("--sort", "trace_fields")
        == keys("--sort", "buffer.*")
    )
    assert ("0xffffffff81000214", "8192", "3") in keys("--raw-trace")


@pytest.mark.parametrize(
    "flags", ["", "-F event,trace,ip,sym", "-F period,trace", "-F trace:time,trace", "-G"]
)
def test_script(recording, with_chains, symbols, flags):
    for each in recording, with_chains:
        assert_same_lines("script", "-i", each, *symbols, *flags.split())


def test_switching_on_and_off(recording, symbols):
    for more in [], ["--show-on-off-events"]:
        assert_same_lines("script", "-i", recording, *symbols, "--switch-on", "work:buffer", *more)
    flags = "--switch-on", "work:job", "--switch-off", "work:buffer", "--show-on-off-events"
    assert_same_lines("script", "-i", recording, *symbols, *flags)


def test_evlist(recording):
    assert_same_lines("evlist", "--trace-fields", "-i", recording)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("form", [PerfData.file_bytes, PerfData.pipe_bytes])
def test_any_form_of_file(recording, symbols, order, form):
    content = form(recorded_tracepoints(order=order))
    for words in ["script", "-F", "trace"], ["report", "-q", "--sort", "state,bytes"]:
        expected = proflens(*words, *symbols, recording).stdout
        assert proflens(*words, *symbols, "-", input=content).stdout.decode() == expected
    assert b"bytes" in proflens("evlist", "--trace-fields", "-", input=content).stdout


def test_a_real_recording():
    recording = corpus("perf/branch-trace/tracepoints-pipe.data")
    assert_same_lines("script", "-f", "-i", recording, "-F", "tid,time,trace")
    rows = as_json("report", "--event", "sched:sched_switch", "--sort", "prev_state", recording)
    printed = re.findall(r"prev_state=(\S+)", perf("script", "-f", "-i", recording).stdout)
    assert {row["prev_state"]: row["samples"] for row in rows} == Counter(printed)


def test_fields_are_labels(with_chains, symbols, tmp_path):
    printed = perf("script", "-F", "period,trace", "-i", with_chains, *symbols).stdout
    weights, large = Counter(), 0
    for period, state in re.findall(r"(\d+) owner.* state=(\w+)", printed):
        weights[f"state={state}"] += int(period)
    for period, size in re.findall(r"(\d+) call_site.* bytes=(\d+)", printed):
        large += int(period) * (int(size) >= 8192)

    folded = proflens("convert", "--to", "folded", "--split", "state", with_chains, *symbols).stdout
    assert {line.split(";")[0]: int(line.split()[-1]) for line in folded.splitlines()} == weights
    picture = proflens("flame", "--split", "state", with_chains, *symbols).stdout
    assert all(name in picture for name in weights)
    flags = "--event", "work:buffer", "--tagfocus", "bytes=8192:"
    assert sum(row["period"] for row in as_json("report", with_chains, *symbols, *flags)) == large
    proflens("convert", "--to", "pprof", "-o", tmp_path / "a.pb.gz", with_chains, *symbols)
    rows = as_json("report", "--sort", "state", "--no-children", tmp_path / "a.pb.gz")
    assert {"state=" + row["state"]: row["period"] for row in rows} == weights


def test_an_unknown_field_is_told_with_the_known(recording):
    assert "owner, priority" in proflens("report", "--sort", "colour", recording, code=2).stderr
    assert "owner, priority" in proflens("flame", "--split", "colour", recording, code=1).stderr


def one_job(tmp_path, text, change=lambda payload: payload):
    data = tracepoint_recording([text, BUFFER])
    add_tracepoint_sample(data, 5, 0, change(job_payload(data, "ann", 0, 1, "fast")))
    return data.write(tmp_path / "job.data")


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("ID: 301", "ID: x", "a format has no ID"),
        ("offset:24", "offset:-4", "is not a field"),
        ("offset:24", "offset:70000", "is not a field"),
        ("int priority;", ";", "is not a field"),
        ("print fmt", "prnt", "does not say how it is printed"),
        ('{ 0, "idle" }', '{ 0, "idle }', "print format is not C"),
        ("common_type", "uncommon", "does not begin with common_type"),
    ],
)
def test_damaged_formats(tmp_path, old, new, cause):
    path = one_job(tmp_path, JOB.replace(old, new))
    for command in "report", "script":
        assert re.search(
            rf"job.data: offset \w+: .*damaged: .*{cause}", proflens(command, path, code=1).stderr
        )
    assert "server" in proflens("report", "--sort", "comm", path).stdout


@pytest.mark.parametrize(
    "change, field",
    [(lambda raw: raw[:8], "owner"), (lambda raw: raw[:27] + b"\x70" + raw[28:], "queue")],
)
def test_a_sample_without_the_bytes_of_a_field(tmp_path, change, field):
    message = proflens("script", one_job(tmp_path, JOB, change), code=1).stderr
    assert f"by its format the field {field} ends at" in message


@pytest.mark.parametrize(
    "printed",
    [
        '"%d", 8 / REC->priority',
        '"%d", REC->owner[100000000]',
        '"%s", __print_hex(REC->owner, 2000000000)',
        '"%999999999d", REC->priority',
        '"%s", only_the_kernel_has(REC->priority)',
        '"%s %s", REC->owner',
        '"%s", __print_flags(REC->nowhere, "|", { 1, "a" })',
        '"%s", __print_symbolic(REC->nowhere, { 1, "a" })',
        '"%s", __print_symbolic(REC->priority, { 1 / 0, "a" })',
        '"%d", REC->priority ? : + ,',
        r'"\%d %*d", 2000000000, 4, REC->priority',
        '"%ls", REC->owner',
    ],
)
def test_what_cannot_be_printed_is_shown_field_by_field(tmp_path, printed):
    text = format_text(
        "job", 301, [("char owner[16]", 8, 16, 1), ("int priority", 24, 4, 1)], printed
    )
    assert (
        proflens("script", "-F", "trace", one_job(tmp_path, text)).stdout
        == "owner=ann priority=0\n"
    )


@pytest.mark.parametrize(
    "place, size, payload, shown",
    [("__rel_loc", 4, "00000400 01020304", "0x01020304"), ("__data_loc", 2, "f0ff", r"\xf0\xff")],
)
def test_an_array_whose_length_the_library_cannot_tell(tmp_path, place, size, payload, shown):
    printed = '"%s", __print_array(__get_dynamic_array(ids), __get_dynamic_array_len(ids) / 4, 4)'
    text = format_text("job", 301, [(f"{place} u32[] ids", 8, size, 0)], printed)
    path = one_job(tmp_path, text, lambda _: bytes.fromhex(payload))
    assert proflens("script", "-F", "trace", path).stdout == f"ids={shown}\n"


def test_a_missing_format(tmp_path):
    result = proflens("script", "-F", "event,trace", one_job(tmp_path, BUFFER))
    assert (
        result.stdout.split() == ["work:job:"] and "lacks the format of work:job" in result.stderr
    )


def test_fields_stay_text(tmp_path):
    path = one_job(tmp_path, JOB, lambda raw: b"\x1b[2J\n" + raw[5:])
    for words in ["script"], ["report"], ["report", "--sort", "owner"]:
        assert "\\x1b[2J\\x0a" in proflens(*words, path).stdout
