import collections

import pytest
from support import corpus, proflens
from support.formats import folded, refusal, saved

CHAINS = """\
Web Content 1 12/13 [002] 5.000001:        100 cycles:u:
\t            1a2b f(int, char (*)(void))+0x1f (/opt/my (old) app (deleted))
\t            1a2b [unknown] (/lib/libc.so.6)
\t    7f0000001000 Builtin: Call (/tmp/perf-12.map)

sshd: root 7/7 [000] 6.500000:         20 cycles:u:
\t            2000 inner (inlined)
\t            2000 _Z5outerv (/bin/a)
"""
EXPECTED = {"Builtin: Call;[libc.so.6];f(int, char (*)(void))": 100, "outer;inner": 20}


@pytest.mark.parametrize(
    "text",
    [
        CHAINS,
        CHAINS.replace("\n", "\r\n"),
        CHAINS.replace("\n", "\n\n"),
        CHAINS.replace("\n\n", "\n"),
        CHAINS.expandtabs(),
        "\n".join(" ".join(line.split()) for line in CHAINS.splitlines()),
        "# ========\n# cmdline : perf record\n#\n" + CHAINS,
    ],
    ids=range(7),
)
def test_names_with_spaces_and_parentheses(tmp_path, text):
    assert folded(saved(tmp_path, text)) == EXPECTED


def test_threads_cpus_and_times(tmp_path):
    path = saved(tmp_path, CHAINS)
    roots = {stack.split(";")[0] for stack in folded(path, "--split", "tid")}
    assert roots == {"Web_Content_1-12/13", "sshd:_root-7/7"}
    for flags in ["--cpu", "0"], ["--time", "6,7"], ["--time", "50%-100%"], ["--pid", "7"]:
        assert folded(path, *flags) == {"outer;inner": 20}


def test_a_tracepoints_fields_are_not_a_frame(tmp_path):
    text = (
        "dd 5 [000] 1.5: kmem:kfree: ptr ffff888100000000 (x)\n\t  10 kfree ([kernel.kallsyms])\n"
    )
    assert folded(saved(tmp_path, text)) == {"kfree": 1}


@pytest.mark.parametrize("line", ["Warning: 3 chunks lost", "\tnot a frame"])
def test_a_stray_line_is_named(tmp_path, line):
    assert "line 9" in refusal(saved(tmp_path, f"{CHAINS}{line}\n{CHAINS}"))


@pytest.mark.parametrize(
    "name", ["funcab-pid-01", "java-faults-01", "js-stacks-01", "rust-Yamakaky-dcpu"]
)
def test_weights_equal_flamegraphs(name):
    def by_thread(stacks):
        weights = collections.Counter()
        for stack, weight in stacks.items():
            weights[stack.split(";")[0]] += weight
        return weights

    ours = folded(corpus(f"stacks/{name}.perf.txt"), "--split", "comm")
    assert by_thread(ours) == by_thread(folded(corpus(f"stacks/{name}.folded")))


def test_stacks_equal_flamegraphs():
    ours = folded(corpus("stacks/funcab-pid-01.perf.txt"), "--split", "comm")
    assert ours == folded(corpus("stacks/funcab-pid-01.folded"))


@pytest.mark.parametrize("event", ["cycles", "instructions"])
def test_events_are_kept_apart(event):
    path = corpus("stacks/cycles-instructions-01.perf.txt")
    assert sum(folded(path, "--event", event).values()) == path.read_text().count(f" {event}: \n")


def sample_text(heading, *functions):
    frames = (f"\t{0x1000:16x} {name} (/opt/app)\n" for name in functions)
    return f"{heading}\n{''.join(frames)}\n"


def test_a_thread_named_like_a_comment(tmp_path):
    threads = [("first", "work"), ("# io", "poll"), ("last", "work")]
    samples = (
        sample_text(f"{name} 41 100.001000: 1 cpu-clock:", leaf, "start") for name, leaf in threads
    )
    path = saved(tmp_path, "# cmdline : perf record -p 41 1.5: 1 x:\n#\n" + "".join(samples))
    assert folded(path) == {"start;poll": 1, "start;work": 2}


def test_the_recorders_messages_are_skipped(tmp_path):
    text = "[ perf record: Woken up 1 times to write data ]\n" + CHAINS
    assert folded(saved(tmp_path, text)) == EXPECTED


def test_a_cut_in_the_blanks_before_a_frame_is_noticed(tmp_path):
    assert "no line end" in proflens("top", saved(tmp_path, CHAINS + "\t   ")).stderr


def test_deferred_chains_join_their_samples(tmp_path):
    def in_kernel(name, cookie):
        frames = (
            f"\tffffffff81001000 {name} ([kernel.kallsyms])\n\t{cookie:16x} (cookie) ([unknown])\n"
        )
        return f"app 7 1.000001: 1 cycles:\n{frames}\n"

    text = in_kernel("read", 0xB1) + in_kernel("copy", 0xB1) + in_kernel("exit", 0xB2)
    text += sample_text("app 7 1.000002: DEFERRED CALLCHAIN [cookie: b1]", "load", "main")
    assert folded(saved(tmp_path, text)) == {"main;load;read": 1, "main;load;copy": 1, "exit": 1}


def test_samples_of_one_time_and_stack_keep_their_periods():
    text = "".join(sample_text(f"app 1 10.000001: {period} cycles:", "f") for period in (100, 300))
    assert proflens("script", "-", "-F", "period", input=text).stdout.split() == ["100", "300"]
