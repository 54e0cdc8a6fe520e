"""Recordings of made-up tracepoints, whose formats are laid out as the kernel's are."""

import random
import struct

from support.perf_data import KERNEL, KERNEL_MARKER, Event, PerfData

KERNEL_TEXT = 0xFFFFFFFF81000000
KERNEL_FUNCTIONS = ["_text", "take_buffer", "submit_job", "finish_job", "_etext"]
COMMON_FIELDS = [
    ("unsigned short common_type", 0, 2, 0),
    ("unsigned char common_flags", 2, 1, 0),
    ("unsigned char common_preempt_count", 3, 1, 0),
    ("int common_pid", 4, 4, 1),
]


def field_lines(fields):
    line = "\tfield:{};\toffset:{};\tsize:{};\tsigned:{};\n"
    return "".join(line.format(*field) for field in fields)


def format_text(name, number, fields, printed):
    lines = field_lines(COMMON_FIELDS) + "\n" + field_lines(fields)
    return f"name: {name}\nID: {number}\nformat:\n{lines}\nprint fmt: {printed}\n"


JOB = format_text(
    "job",
    301,
    [
        ("char owner[16]", 8, 16, 1),
        ("int priority", 24, 4, 1),
        ("unsigned int state", 28, 4, 0),
        ("__data_loc char[] queue", 32, 4, 1),
        ("short unprinted", 36, 2, 1),
    ],
    '"owner=%s priority=%03d state=%s queue=%s", REC->owner, REC->priority, '
    '__print_symbolic(REC->state, { 0, "idle" }, { 1, "busy" }, { 2, "done" }), __get_str(queue)',
)
BUFFER = format_text(
    "buffer",
    302,
    [("unsigned long call_site", 8, 8, 0), ("size_t bytes", 16, 8, 0), ("u32 mode", 24, 4, 0)],
    '"call_site=%pS bytes=%zu pages=%lu mode=%s", (void *)REC->call_site, REC->bytes, '
    'REC->bytes / 4096, __print_flags(REC->mode, "|", { 1, "READ" }, { 2, "WRITE" })',
)


def tracing_data(formats, order="<"):
    """`formats` has a list of texts for each system."""

    def sized(text):
        return struct.pack(order + "Q", len(text.encode())) + text.encode()

    def count(number):
        return struct.pack(order + "I", number)

    page = [("u64 timestamp", 0, 8, 0), ("local_t commit", 8, 8, 1), ("char data", 16, 4080, 1)]
    data = b"\x17\x08\x44tracing0.6\0" + bytes([order == ">", 8]) + count(4096)
    data += b"header_page\0" + sized(field_lines(page)) + b"header_event\0" + sized("")
    data += count(0) + count(len(formats))
    for system, texts in formats.items():
        data += system.encode() + b"\0" + count(len(texts)) + b"".join(map(sized, texts))
    return data + count(0) + count(0) + sized("")


def raw_field(data, number, pid, payload):
    raw = data.pack("HBBi", number, 0, 0, pid) + payload
    raw += bytes(-(len(raw) + 4) % 8)
    return data.pack("I", len(raw)) + raw


def job_payload(data, owner, priority, state, queue, unprinted=-2):
    place = (len(queue) + 1) << 16 | 40
    fixed = data.pack("16siIIh2x", owner.encode(), priority, state, place, unprinted)
    return fixed + queue.encode() + b"\0"


def kernel_address(name):
    return KERNEL_TEXT + 0x100 * KERNEL_FUNCTIONS.index(name)


def write_kallsyms(path):
    path.write_text("".join(f"{kernel_address(name):x} T {name}\n" for name in KERNEL_FUNCTIONS))
    return path


def tracepoint_recording(formats=(JOB, BUFFER), fields="", order="<"):
    """Without samples yet."""
    fields = f"IDENTIFIER IP TID TIME CPU PERIOD RAW {fields}"
    events = [
        Event("work:job", fields, tracepoint=301),
        Event("work:buffer", fields, tracepoint=302),
    ]
    data = PerfData(events, order=order)
    data.more_features[1] = tracing_data({"work": list(formats)}, order)
    data.mmap(0, -1, KERNEL_TEXT, 0x500, "[kernel.kallsyms]_text", KERNEL_TEXT, mode=KERNEL)
    data.comm(0, 70, 70, "server")
    data.comm(0, 80, 80, "batch")
    return data


def add_tracepoint_sample(data, time, event, payload, pid=70, period=1):
    ip = kernel_address(["submit_job", "take_buffer"][event]) + 8
    raw = raw_field(data, data.events[event].tracepoint, pid, payload)
    chain = [KERNEL_MARKER, ip, kernel_address("finish_job") + 4]
    data.sample(time, pid, ip, chain, period, event=event, mode=KERNEL, RAW=raw)


def recorded_tracepoints(count=200, **options):
    """Periods are random, so that no two rows weigh the same."""
    data, chance = tracepoint_recording(**options), random.Random(3)
    for number in range(count):
        pick = chance.choice
        if event := number % 2:
            site = kernel_address(pick(["submit_job", "finish_job"])) + 0x14
            payload = data.pack("QQI", site, pick([64, 8192, 1 << 20]), pick([1, 2, 3]))
        else:
            owner, queue = pick(["ann", "bo"]), pick(["fast", "background"])
            payload = job_payload(data, owner, pick([-5, 20]), pick([0, 1, 2]), queue)
        time, period = 10**9 + 1000 * number, chance.randrange(1, 10**6)
        add_tracepoint_sample(data, time, event, payload, pick([70, 80]), period)
    return data


def scheduler_formats(shift=0):
    """Those that --wall reads. A real-time kernel has the fields four bytes further on."""
    switch = [("pid_t prev_pid", 24 + shift, 4, 1), ("pid_t next_pid", 56 + shift, 4, 1)]
    waking = [("pid_t pid", 24 + shift, 4, 1)]
    texts = [
        format_text("sched_switch", 300, switch, '"next_pid=%d", REC->next_pid'),
        format_text("sched_waking", 301, waking, '"pid=%d", REC->pid'),
    ]
    return tracing_data({"sched": texts})
