"""Each flag of perf's works, or is refused with what to use instead. docs/perf-flags.md says which.

To write that page's table anew, run this with PROFLENS_WRITE_DOCS=1.
"""

import os
import re

import pytest
from support import ROOT, perf, proflens
from support.branches import add_branch_sample, branch_recording, build_branchy, taken_branches
from support.memory import recorded_accesses
from support.programs import build_id
from support.tracepoints import recorded_tracepoints, write_kallsyms

PAGE = ROOT / "docs/perf-flags.md"
HEADING = "## Refused flags\n"
# Those of 6.1 and 6.12: the names, then a value to try. In brackets is what else it needs.
FLAGS = {
    "report": """
        -b,--branch-stack; -c,--comms branchy; -C,--cpu 0; -d,--dsos branchy;
        -D,--dump-raw-trace; -F,--fields overhead,sym; -f,--force;
        -g,--call-graph graph [--no-branch-stack]; -G,--inverted; -H,--hierarchy;
        -i,--input FILE; -I,--show-info; -k,--vmlinux PROGRAM; -m,--modules;
        -M,--disassembler-style intel; -n,--show-nr-samples;
        -p,--parent main [--no-branch-stack]; -q,--quiet; -s,--sort sym; -S,--symbols often;
        -t,--field-separator ,; -T,--threads; -U,--hide-unresolved; -v,--verbose;
        -w,--column-widths 9; -x,--exclude-other [--no-branch-stack -p main]; --addr2line x;
        --asm-raw; --branch-history; --children [--no-branch-stack]; --demangle;
        --demangle-kernel; --disable-order; --full-source-path; --group; --group-sort-idx 0;
        --header; --header-only; --ignore-callees main [--no-branch-stack]; --ignore-vmlinux;
        --inline; --itrace; --kallsyms KALLSYMS; --max-stack 3; --mem-mode [MEMORY]; --mmaps;
        --ns; --objdump objdump; --percent-limit 1; --percent-type local-hits;
        --percentage relative; --pid 500; --prefix x; --prefix-strip 1; --pretty raw;
        --raw-trace [TRACE]; --samples 3; --show-cpu-utilization; --show-on-off-events;
        --show-ref-call-graph; --show-total-period; --skip-empty; --socket-filter 0; --source;
        --stats; --stdio; --stdio-color never; --stitch-lbr; --switch-off x; --switch-on x;
        --symbol-filter oft; --symfs /; --tasks; --tid 500; --time 0,1; --time-quantum 1ms;
        --total-cycles; --tui""",
    "annotate": """
        -C,--cpu 0; -d,--dsos branchy; -D,--dump-raw-trace; -f,--force; -i,--input FILE;
        -k,--vmlinux PROGRAM; -l,--print-line; -M,--disassembler-style intel; -m,--modules;
        -n,--show-nr-samples; -P,--full-paths; -q,--quiet; -s,--symbol often; -v,--verbose;
        --addr2line x; --asm-raw; --data-type; --demangle; --demangle-kernel; --group;
        --ignore-vmlinux; --insn-stat; --itrace; --objdump objdump; --percent-limit 1;
        --percent-type local-hits; --prefix x; --prefix-strip 1; --show-total-period;
        --skip-empty; --skip-missing; --source; --stdio; --stdio-color never; --stdio2;
        --symfs /; --tui; --type-stat""",
    "script": """
        -a,--all-cpus; -c,--comms branchy; -C,--cpu 0; -d,--debug-mode; -D,--dump-raw-trace;
        -F,--fields ip; -f,--force; -g,--gen-script python; -G,--hide-call-graph;
        -i,--input FILE; -I,--show-info; -k,--vmlinux PROGRAM; -L,--Latency; -l,--list;
        -s,--script x; -S,--symbols often; -v,--verbose; --addr-range 1; --addr2line x;
        --call-ret-trace; --call-trace; --deltatime; --demangle; --demangle-kernel; --dlarg x;
        --dlfilter x; --dsos branchy; --dump-unsorted-raw-trace; --full-source-path;
        --graph-function x; --guest-code; --guestkallsyms x; --guestmodules x; --guestmount x;
        --guestvmlinux x; --header; --header-only; --inline; --insn-trace; --itrace;
        --kallsyms KALLSYMS; --list-dlfilters; --max-blocks 1; --max-stack 3; --ns;
        --per-event-dump; --pid 500; --reltime; --show-bpf-events; --show-cgroup-events;
        --show-kernel-path; --show-lost-events; --show-mmap-events; --show-namespace-events;
        --show-on-off-events [--switch-on cycles]; --show-round-events; --show-switch-events;
        --show-task-events; --show-text-poke-events; --stitch-lbr; --stop-bt main;
        --switch-off cycles; --switch-on cycles; --symfs /; --tid 500; --time 0,1; --xed""",
    "diff": """
        -b,--baseline-only; -C,--comms branchy; -c,--compute ratio; -d,--dsos branchy;
        -D,--dump-raw-trace; -f,--force; -F,--formula; -m,--modules; -o,--order 1; -p,--period;
        -q,--quiet; -s,--sort dso; -S,--symbols often; -t,--field-separator ,; -v,--verbose;
        --cpu 0; --cycles-hist; --kallsyms KALLSYMS; --percentage relative; --pid 500;
        --stream; --symfs /; --tid 500; --time 0,1""",
    "evlist": "-f,--force; -F,--freq; -g,--group; -i,--input FILE; -v,--verbose; --trace-fields",
    "buildid-list": """
        -f,--force; -H,--with-hits; -i,--input FILE; -k,--kernel; -m,--kernel-maps;
        -v,--verbose""",
    "mem report": """
        -C,--cpu 0; -D,--dump-raw-samples; -f,--force; -i,--input FILE; -p,--phys-data;
        -t,--type load; -s,--sort mem; -T,--type-profile; -U,--hide-unresolved; -v,--verbose;
        -x,--field-separator ,; --data-page-size""",
    "c2c report": """
        -c,--coalesce tid; -d,--display lcl; -f,--force; -g,--call-graph; -i,--input FILE;
        -k,--vmlinux PROGRAM; -N,--node-info; --double-cl; --full-symbols; --no-source;
        --show-all; --stats; --stdio; --stitch-lbr; -v,--verbose""",
}
OTHER_MEANING = {("script", "-d"), ("diff", "--period")}  # the page tells of these
# What these ask for, a test cannot count on.
LACKING = r"tui needs a terminal|the running kernel: it has no build id"


def flags_of(command):
    for entry in FLAGS[command].split(";"):
        names, *value = entry.partition("[")[0].split()
        yield names.split(","), value, entry.partition("[")[2].rstrip("]").split()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flags")
    program = build_branchy(folder, "gcc")
    data, taken = branch_recording(program, "CALLCHAIN CPU"), taken_branches(program)
    data.build_ids[str(program)] = build_id(program)
    for end in range(8, 80):
        add_branch_sample(data, end, taken[end - 8 : end][::-1])
    return {
        "FILE": data.write(folder / "branches.data"),
        "MEMORY": recorded_accesses(program, 20).write(folder / "memory.data"),
        "TRACE": recorded_tracepoints(4).write(folder / "trace.data"),
        "PROGRAM": program,
        "KALLSYMS": write_kallsyms(folder / "kallsyms"),
    }


def refusal(files, command, name, value, more):
    """What to use instead; None if the flag works."""
    files = files | ({"FILE": files["MEMORY"]} if command.endswith(" report") else {})
    has_input = {"FILE", "MEMORY", "TRACE"} & {*value, *more}
    inputs = [] if has_input else ["FILE"] * (2 if command == "diff" else 1)
    result = proflens(
        *command.split(), *(files.get(w, w) for w in [*inputs, name, *value, *more]), code=None
    )
    if result.returncode == 0 or re.search(LACKING, result.stderr):
        return None
    advice = re.fullmatch(
        r"proflens: \S+ (?:is not supported:|not supported;) (?!did you)(.*)\n", result.stderr
    )
    assert result.returncode == 2 and advice, f"{command} {name}: {result.stderr}"
    return advice[1].replace("`proflens ", "`")


def refused_flags(files):
    """For each advice, the commands that give it and their flags."""
    rows = {}
    for command in FLAGS:
        for names, value, more in flags_of(command):
            for name in names:
                if (command, name) in OTHER_MEANING:
                    continue
                if advice := refusal(files, command, name, value, more):
                    commands, flags = rows.setdefault(advice, ({}, {}))
                    commands[command.split()[0]] = flags[f"`{name}`"] = None
    return rows


def test_the_page_is_what_the_program_does(files):
    table = "\n| of | flags | instead |\n|---|---|---|\n" + "".join(
        f"| {', '.join(commands)} | {', '.join(flags)} | {advice} |\n"
        for advice, (commands, flags) in refused_flags(files).items()
    )
    page = PAGE.read_text().partition(HEADING)[0] + HEADING + table
    if os.environ.get("PROFLENS_WRITE_DOCS"):
        PAGE.write_text(page)
    assert PAGE.read_text() == page


@pytest.mark.parametrize("program", ["perf", "perf-newer", "perf-6.12"])
@pytest.mark.parametrize("command", FLAGS)
def test_no_flag_of_perf_is_left_out(command, program):
    result = perf(*command.split(), "-h", program=program, code=None)
    listed = re.findall(r"(?m)^ {4}(?:(-\w), | {4})(--[\w-]+)", result.stdout + result.stderr)
    known = {name for names, _, _ in flags_of(command) for name in names}
    assert len(listed) > 4
    assert {name for names in listed for name in names if name} <= known
