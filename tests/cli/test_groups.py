"""`groups`, its rules files and `oprofile-top`."""

import collections
import json
import random
import re

import pytest
from support import PROFLENS, corpus, proflens, run
from support.tables import as_json

STACKS = """\
main;serve;malloc 20
main;serve;compress;malloc 10
main;serve;compress;compress_block 30
main;serve 25
main;mystery 15
"""
RULES = """\
[[rule]]
group = "zip"
regex = ["comp", "mall"]

[[rule]]
group = "late"
regex = "compress_"

[[rule]]
group = "heap"
exact = ["malloc"]
"""
LISTING = """\
CPU: Alpha EV67, speed 500 MHz (estimated)
Profiling through timer interrupt
samples  %        app name                 symbol name
500      50.0000  vmlinux-6.1.0            default_idle
100      10.0000  vmlinux-6.1.0            tcp_sendmsg
90        9.0000  vmlinux-6.1.0            __copy_user
80        8.0000  netperf                  tcp_looks_like_the_stack
70        7.0000  vmlinux-6.1.0            __alloc_skb.constprop.0
60        6.0000  ns83820                  (no symbols)
50        5.0000  vmlinux-6.1.0            frobnicate
30        3.0000  vmlinux-6.1.0            do_softirq
15        1.5000  vmlinux-6.1.0            do_entUna
5         0.5000  vmlinux-6.1.0            (no symbols)
"""


@pytest.fixture
def save(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def table(*arguments, **options):
    return json.loads(proflens("groups", "--format=json", *arguments, **options).stdout)


def self_of(rows, kind="group"):
    return {x["name"] or x["group"]: x["self"] for x in rows if x["kind"] == kind and x["self"]}


def test_exact_names_then_the_first_match(save):
    rows = table("-", "--rules", save("rules", RULES), "--expand", input=STACKS)
    groups = {x["group"]: (x["self"], x["inclusive"]) for x in rows if x["kind"] == "group"}
    assert groups == {"other": (40, 100), "zip": (30, 40), "heap": (30, 30)}
    assert self_of(rows, "unmatched") == {"serve": 25, "mystery": 15}
    assert [(x["group"], x["name"]) for x in rows if x["kind"] == "function"] == [
        ("other", "serve"),
        ("other", "mystery"),
        ("zip", "compress_block"),
        ("heap", "malloc"),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_first_of_many_rules_is_the_one_that_python_finds(save, seed):
    rng = random.Random(seed)

    def word(most):
        return "".join(rng.choices("abAB<é", [6, 6, 2, 2, 1, 0.3], k=rng.randint(1, most)))

    shapes = [".*{}<{}", "(?i).*{}É{}", "(?i){}{}$", "{}.*b{}$", "({}<|{}A)[ab]{{4}}", "{}..{}A"]
    rules = [("regex", rng.choice(shapes).format(word(4), word(4))) for _ in range(60)]
    rules += [(rng.choice(["prefix", "contains"]), word(5) + "ab") for _ in range(60)]
    rng.shuffle(rules)
    names = {word(12) for _ in range(400)}
    tests = {"regex": re.match, "prefix": lambda a, b: b.startswith(a)}
    tests["contains"] = lambda a, b: a in b
    text = "".join(f"[[rule]]\ngroup='g{n}'\n{k}='{t}'\n" for n, (k, t) in enumerate(rules))
    stacks = "".join(f"main;{name} 1\n" for name in names)
    rows = table("-", "--rules", save("rules.toml", text), input=stacks)
    expected = collections.Counter(
        next((f"g{n}" for n, (k, t) in enumerate(rules) if tests[k](t, name)), "other")
        for name in names
    )
    assert self_of(rows) == expected and len(expected) > 10


def test_text(save):
    text = proflens(
        "groups", "-", "--rules", save("r", RULES), "--unmatched=1", input=STACKS
    ).stdout
    lines = [line.split() for line in text.splitlines()]
    assert ["30", "30.00%", "40", "40.00%", "zip"] in lines
    assert lines[-1] == ["25", "25.00%", "serve"]


def test_each_input_has_a_column(save):
    first, second = save("a", STACKS), save("b", "main;malloc 1\nmain 3\n")
    arguments = [first, second, "--rules", save("rules", RULES)]
    heap = [
        (x["kind"], x[str(first)], x[str(second)])
        for x in table(*arguments)
        if x["group"] == "heap"
    ]
    assert heap == [("group", 30, 25), ("inclusive", 30, 25)]
    lines = [line.split() for line in proflens("groups", *arguments).stdout.splitlines()]
    assert ["a", "b", "group", "(self)"] in lines and ["30.00%", "0.00%", "zip"] in lines


def test_source_files_and_modules(save):
    rules = save("rules", '[[rule]]\ngroup = "math"\non = "file"\ncontains = "/math/"\n')
    # pprof's own listing of this file has 0.11s in math.Abs, of 1.76s.
    rows = table(corpus("pprof/go-sample.pb.gz"), "--rules", rules)
    assert self_of(rows) == {"math": 110_000_000, "other": 1_650_000_000}
    rules = save("rules", 'unmatched = "rest"\n[[rule]]\ngroup = "k"\non = "module"\nprefix = "vm"')
    assert self_of(table("-", "--rules", rules, input=LISTING)) == {"k": 860, "rest": 140}


@pytest.mark.parametrize("rules", ["system", "network"])
@pytest.mark.parametrize(
    "name",
    [
        "pprof/go-labels.pb.gz",
        "pprof/text/files.top.txt",
        "oprofile/operf-kallsyms.txt",
        "perf/callgraph-3.8.data",
        "stacks/vertx.folded",
    ],
)
def test_self_time_adds_up(rules, name):
    rows = [x for x in table(corpus(name), "--rules", rules) if x["kind"] in ("group", "unlisted")]
    assert sum(x["self_percent"] for x in rows) == pytest.approx(100)
    assert all(x["inclusive"] is None or x["inclusive"] >= x["self"] for x in rows)


def test_filtered_weight_has_a_row():
    rows = table("-", "--focus=compress", input=STACKS)
    assert self_of(rows) == {"compression": 30, "allocation": 10}
    assert self_of(rows, "unlisted") == {"": 60}


@pytest.mark.parametrize(
    "rules, expected",
    [
        (
            "system",
            {
                "scheduler": ["__schedule", "runtime.findRunnable", "update_curr"],
                "memory": ["handle_mm_fault", "clear_page_erms", "zap_pte_range"],
                "file systems": ["ext4_file_write_iter", "__d_lookup_rcu", "vfs_read"],
                "network": ["tcp_v4_rcv", "__netif_receive_skb_core"],
                "locks": ["_raw_spin_lock_irqsave", "pthread_mutex_lock@@GLIBC_2.2.5"],
                "allocation": ["_int_malloc", "operator new(unsigned long)", "runtime.mallocgc"],
                "copying": ["__memmove_avx_unaligned_erms", "copy_user_enhanced_fast_string"],
                "compression": ["ZSTD_compressBlock_fast", "inflate_fast"],
                "crypto": ["sha256_block_data_order", "crypto/aes.encryptBlockAsm"],
                "garbage collection": ["runtime.scanobject", "G1ParScanThreadState::trim_queue"],
                "other": ["main", "freeze", "memoize"],
            },
        ),
        (
            "network",
            {
                "idle": ["intel_idle", "poll_idle", "mwait_idle"],
                "copy": ["rep_movs_alternative", "csum_partial_copy_generic", "skb_copy_bits"],
                "bufmgt": ["kmem_cache_alloc", "skb_release_data", "__kfree_skb", "napi_alloc_skb"],
                "stack": ["tcp_ack", "ip_queue_xmit", "net_rx_action", "__dev_queue_xmit"],
                "driver": ["e1000_clean_rx_irq", "mlx5e_xmit", "virtnet_poll"],
                "interrupt": ["handle_IRQ_event", "__do_softirq", "asm_common_interrupt"],
            },
        ),
    ],
)
def test_shipped_rules(rules, expected):
    stacks = "".join(f"{name} 1\n" for names in expected.values() for name in names)
    rows = table("-", "--rules", rules, "--expand", input=stacks)
    assert {x["name"]: x["group"] for x in rows if x["kind"] == "function"} == {
        name: group for group, names in expected.items() for name in names
    }


@pytest.mark.parametrize(
    "text, line, cause",
    [
        ('[[rule]]\ngroup = "a"\nregex = [\n"ok",\n"(",\n]\n', 5, "not a regular expression"),
        ('[[rule]]\ngroup = "a"\nregexp = "x"\n', 3, "unknown key 'regexp'"),
        ('[[rule]]\ngroup = "a"\non = "dso"\nexact = "x"\n', 3, "not one of name, symbol"),
        ('[[rule]]\ngroup = "a"\nexact = [1]\n', 3, "expected text"),
        ('\n[[rule]]\nexact = "x"\n', 2, "no group"),
        ('[[rule]]\ngroup = "a"\n', 1, "none of exact"),
        ('[[rule]]\ngroup = "a\n', 2, "string"),
        ('extends = "nothing"\n', 1, "network or system"),
    ],
)
def test_bad_rules(save, text, line, cause):
    path = save("rules.toml", text)
    result = proflens("groups", "-", "--rules", path, input=STACKS, code=1)
    assert f"{path}: line {line}:" in result.stderr and cause in result.stderr and not result.stdout


def test_oprofile_top(save):
    path = save("listing", LISTING)
    result = proflens("oprofile-top", path)
    assert result.stdout.splitlines() == [
        f"['{path}']",
        "idle --  50.0% ",
        "other --   5.5% ",
        "user --   8.0% ",
        "copy --   9.0% ",
        "bufmgt --   7.0% ",
        "stack --  10.0% ",
        "driver --   6.0% ",
        "interrupt --   3.0% ",
        "alignment --   1.5% ",
    ]
    assert result.stderr == "no match for symbol frobnicate\nno match for symbol nosym\n"


def test_oprofile_top_adds_files_and_leaves_out_idle(save, tmp_path):
    save("a", LISTING)
    save("b", "500 100.0 vmlinux tcp_ack\n")
    (tmp_path / "oprofile-top").symlink_to(PROFLENS)
    lines = run(tmp_path / "oprofile-top", "-i", "a", "b", cwd=tmp_path).stdout.splitlines()
    assert lines[:2] == ["['a', 'b']", "other --   5.5% "] and "stack --  60.0% " in lines


def test_rules_can_extend_a_shipped_set(save):
    rules = save("rules", 'extends = "network"\n[[rule]]\ngroup = "stack"\nexact = "frobnicate"\n')
    result = proflens("oprofile-top", "--rules", rules, "-", input=LISTING)
    assert "stack --  15.0% \n" in result.stdout and "frobnicate" not in result.stderr


def test_a_library_goes_by_its_program(save):
    listing = "samples % image name app name symbol name\n3 75 libc.so.6 db f\n1 25 vmlinux db f\n"
    rules = save("rules", '[[rule]]\ngroup = "database"\non = "name"\nexact = "db"\n')
    assert self_of(table("-", "--rules", rules, input=listing)) == {"database": 3, "other": 1}


def test_oprofile_top_refusals(save):
    assert "usage" in proflens("oprofile-top", code=2).stderr
    proflens("oprofile-top", "-x", "file", code=2)
    other = corpus("oprofile/operf-kallsyms.txt")
    assert "cannot add" in proflens("oprofile-top", save("a", LISTING), other, code=1).stderr


def shares_in_every_command(profile, rules):
    by_groups = {
        x["group"]: x["self_percent"]
        for x in table(profile, "--rules", rules)
        if x["kind"] == "group"
    }
    rows = as_json("diff", profile, profile, "--groups", rules)["rows"]
    assert {x["name"]: x["self_percent_after"] for x in rows} == pytest.approx(by_groups)
    rows = as_json("cover", "--fleet", profile, profile, "--groups", rules)["groups"]
    assert {x["group"]: x["fleet_percent"] for x in rows} == pytest.approx(by_groups)
    return by_groups


@pytest.mark.parametrize("test", ["exact", "prefix"])
@pytest.mark.parametrize("form", ["folded", "perf.txt"])
def test_a_rule_tests_the_function_in_every_input(save, test, form):
    rules = save("r.toml", f'[[rule]]\ngroup = "mine"\n{test} = "func_a"\n')
    shares = shares_in_every_command(corpus(f"stacks/funcab-pid-01.{form}"), rules)
    assert shares["mine"] == pytest.approx(49.12, abs=0.005)


@pytest.mark.parametrize(
    "rule, name, file",
    [
        ('on = "file"\nprefix = "file:///app/"', "f", "file:///app/a.js"),
        ('on = "file"\nprefix = "/a/c/"', "f", "/a/b/../c/f.c"),
        ('on = "file"\nprefix = "../src/"', "f", "../src/f.c"),
        ('on = "file"\ncontains = "serde-1.0"', "f", "/x/registry/src/i/serde-1.0.3/f.rs"),
        ('contains = ".cold"', "f.cold", "/f.c"),
        ('prefix = "JS:*"', "JS:*f /a.js:1:1", ""),
    ],
)
def test_every_command_shows_rules_the_same_names(save, rule, name, file):
    frames = [{"functionName": name, "url": file}, {"functionName": "g", "url": "/g.c"}]
    nodes = [{"id": n + 2, "callFrame": frame} for n, frame in enumerate(frames)]
    root = {"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 3]}
    times = {"startTime": 0, "endTime": 5, "timeDeltas": [1] * 4}
    profile = save("p", json.dumps({"nodes": [root, *nodes], "samples": [2, 3, 3, 3], **times}))
    rules = save("r.toml", f'[[rule]]\ngroup = "mine"\n{rule}\n')
    assert shares_in_every_command(profile, rules) == {"mine": 25, "other": 75}


def test_a_rule_that_matches_nothing_is_reported(save, tmp_path):
    stacks = save("stacks", STACKS)
    text = 'extends = "system"\n[[rule]]\ngroup = "a"\nexact = ["main", "absent"]\n'
    assert "warning" not in proflens("groups", stacks, "--rules", save("r.toml", text)).stderr
    rules = save("r.toml", text + '[[rule]]\ngroup = "b"\nexact = "sreve"\n')
    for command in (
        ["groups", "--rules"],
        ["oprofile-top", "--rules"],
        ["diff", stacks, "--groups"],
        ["cover", "--fleet", stacks, "--groups"],
        ["flame", "-o", tmp_path / "out.svg", "--groups"],
        ["html", "-o", tmp_path / "out.html", "--groups"],
    ):
        warnings = proflens(*command, rules, stacks).stderr
        assert "a rule matches no function" in warnings and "line 5 (b)" in warnings


@pytest.mark.parametrize("module", ["/boot/vmlinux-6.1", "[kernel.kallsyms]", "[xfs]"])
def test_the_kernel_is_the_same_in_every_format(tmp_path, module):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rule]]\ngroup = "kernel"\nin = "kernel"\nregex = [".*"]\n')
    main = "\t400010 main+0x1 (/no/app)\n\n"
    (tmp_path / "script").write_text(
        f"app 1 1.1: 30 cycles:\n\tffffffff81000010 read+0x1 ({module})\n{main}"
        f"app 1 1.2: 70 cycles:\n\t7000010 now+0x1 ([vdso])\n{main}"
    )
    (tmp_path / "folded").write_text("main;read_[k] 30\nmain;now 70\n")
    proflens("convert", tmp_path / "script", "--to=callgrind", "-o", tmp_path / "callgrind")
    for name in ("script", "folded", "callgrind"):
        text = proflens("groups", tmp_path / name, "--rules", rules).stdout
        (line,) = (line for line in text.splitlines() if line.endswith(" kernel"))
        assert line.split()[:2] == ["30", "30.00%"], name


def test_library_time_is_charged_to_the_nearest_caller_with_a_rule(tmp_path):
    stacks = tmp_path / "stacks"
    stacks.write_text("app;db;read;copy 30\napp;copy 5\nstart;copy 2\napp;db 1\n")
    rules = tmp_path / "rules.toml"
    rules.write_text("".join(f'[[rule]]\ngroup = "{x}"\nexact = ["{x}"]\n' for x in ("app", "db")))
    table = as_json("groups", stacks, "--groups", rules, "--charge-callers")
    weights = {
        row["group"]: (row["self"], row["inclusive"]) for row in table if row["kind"] == "group"
    }
    assert weights == {"db": (31, 31), "app": (5, 36), "other": (2, 37)}
    changes = as_json("diff", stacks, stacks, "--rules", rules, "--charge-callers")["rows"]
    assert {row["name"]: row["self_after"] for row in changes} == {"db": 31, "app": 5, "other": 2}


def test_only_a_whole_suffix_makes_a_clone(tmp_path):
    (tmp_path / "rules.toml").write_text('[[rule]]\ngroup = "own"\nexact = "main"\n')
    stacks = "main.cold 1\nmain.isra.0.cold 2\nmain@plt 4\nmain.coldStart 8\n"
    table = as_json("groups", "-", "--rules", tmp_path / "rules.toml", input=stacks)
    assert [row["self"] for row in table if row["group"] == "own"] == [7]
