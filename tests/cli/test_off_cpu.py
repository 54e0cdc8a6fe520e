"""`perf record --off-cpu`, in the layouts from before and since Linux 6.16."""

import re

import pytest
from support import proflens
from support.formats import folded
from support.perf_data import USER_MARKER
from support.stacks import TypedEvent, TypedPerfData

SECOND = 10**9
MADE_UP_TIME = 2**64 - 2**32
MAIN, SLEEP, LOCK = 0x1000, 0x1010, 0x1020


def recording(folder, in_payload):
    """Thread 5 runs from second 1 to 3, sleeps for 0.7 s, and has short waits of 0.2 s in all."""
    (folder / "perf-5.map").write_text("1000 10 main\n1010 10 sleep\n1020 10 lock\n")
    fields = "IP TID TIME PERIOD IDENTIFIER " + ("RAW" if in_payload else "CALLCHAIN")
    data = TypedPerfData(
        [TypedEvent("cpu-clock", type=1), TypedEvent("offcpu-time", fields, type=1, config=10)]
    )
    data.comm(1, 5, 5, "app")
    data.mmap(1, 5, 0x1000, 0x1000, "//anon")

    def waits(time, function, nanoseconds):
        chain = [USER_MARKER, function, MAIN]
        if not in_payload:
            return data.sample(time, 5, function, chain, nanoseconds, event=1)
        raw = data.pack("ii", 5, 5) + data.words(nanoseconds, len(chain), *chain, 0) + bytes(4)
        return data.sample(time, 0, 0, period=1, event=1, RAW=data.pack("I", len(raw)) + raw)

    data.sample(1 * SECOND, 5, MAIN)
    waits(2 * SECOND, SLEEP, 700_000_000)
    data.sample(3 * SECOND, 5, MAIN)
    waits(MADE_UP_TIME, LOCK, 200_000_000)
    return data.write(folder / "perf.data"), "--symfs", folder, "--event", "offcpu-time"


@pytest.mark.parametrize("in_payload", [False, True])
def test_waits_have_their_stacks_threads_and_lengths(tmp_path, in_payload):
    words = recording(tmp_path, in_payload)
    assert folded(*words, "--split=comm") == {"app;main;sleep": 7e8, "app;main;lock": 2e8}
    assert re.search(r"Duration: 2s,.* 900ms", proflens("top", *words).stdout)
    result = proflens("convert", "--to=folded", *words, "--time", "1,4")
    assert result.stdout == "main;sleep 700000000\n" and "--time leaves out" in result.stderr
