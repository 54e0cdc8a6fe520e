"""Recordings of threads that run and wait in functions with chosen names."""

from support import run, tool
from support.perf_data import KERNEL, KERNEL_MARKER, USER_MARKER
from support.stacks import TypedEvent, TypedPerfData
from support.tracepoints import scheduler_formats

MS = 1_000_000
KERNEL_TEXT, LIBC, PROGRAM = 0xFFFFFFFF81000000, 0x7F0000000000, 0x400000
FIELDS = "IP TID TIME CALLCHAIN CPU PERIOD RAW IDENTIFIER"
SAMPLE_ID_ALL, CONTEXT_SWITCH = 18, 26


class Threads(TypedPerfData):
    """Times are in milliseconds. A stack is "main serve | libc's frames | the kernel's frames"."""

    def __init__(self, folder):
        events = [
            TypedEvent("cpu-clock", FIELDS, (SAMPLE_ID_ALL, CONTEXT_SWITCH), type=1, config=0),
            TypedEvent("context-switches", FIELDS, type=1, config=3),
            TypedEvent("sched:sched_waking", FIELDS, type=2, config=301),
        ]
        super().__init__(events)
        self.more_features[1] = scheduler_formats()
        self.folder, self.names = folder, [{}, {}, {}]
        self.mmap(0, -1, KERNEL_TEXT, 1 << 20, "[kernel.kallsyms]_text", KERNEL_TEXT, mode=KERNEL)
        self._map(0)

    def _map(self, time):
        for start, name in (PROGRAM, "app"), (LIBC, "libc.so.6"):
            self.mmap(time, 1, start, 1 << 20, str(self.folder / name))

    def _sample(self, time, tid, stack, **more):
        parts = (stack + "||").split("|")[:3]
        user, libc, kernel = (
            [start + 0x1000 + 16 * known.setdefault(name, len(known)) + 4 for name in part.split()][
                ::-1
            ]
            for part, known, start in zip(parts, self.names, (PROGRAM, LIBC, KERNEL_TEXT))
        )
        chain = [KERNEL_MARKER] * bool(kernel) + kernel + [USER_MARKER] + libc + user
        self.sample(time, 1, chain[1], chain, tid=tid, mode=KERNEL if kernel else 2, **more)

    def starts(self, time, tid, name):
        self.add_timed(7, self.pack("iiiiQ", 1, 1, tid, 1, time * MS), time * MS, 1, tid, 0)
        self.comm(time * MS, 1, tid, name)
        if tid == 1:
            self._map(time * MS)

    def runs(self, start, end, tid, stack):
        for time in range(start, end):
            self._sample(time * MS + MS // 2, tid, stack, period=MS)

    def waits(self, start, end, tid, stack, preempted=False):
        self._sample(start * MS, tid, stack, event=1)
        self.add_timed(14, b"", start * MS, 1, tid, (3 if preempted else 1) << 13)
        self.add_timed(14, b"", end * MS, 1, tid, 0)

    def wakes(self, time, tid, stack, woken, in_interrupt=False):
        raw = self.pack("I2xB21xi8x", 36, 8 * in_interrupt, woken)
        self._sample(time * MS - 1, tid, stack, event=2, RAW=raw)

    def exits(self, time, tid):
        self.add_timed(4, self.pack("iiiiQ", 1, 1, tid, 1, time * MS), time * MS, 1, tid)

    def arguments(self):
        """The recording, and the flags for its names."""
        for name, known in zip(("app", "libc.so.6"), self.names):
            source = "".join(f'"{function}": .skip 16\n' for function in known) + "nop\n"
            link = ["-shared", "-nostdlib", "-Wl,-Ttext=0x1000,--build-id=none"]
            run(tool("gcc"), *link, "-x", "assembler", "-", "-o", self.folder / name, input=source)
        symbols = {"_text": -256} | self.names[2] | {"_etext": 4096}
        lines = (f"{KERNEL_TEXT + 0x1000 + 16 * at:x} T {name}\n" for name, at in symbols.items())
        (self.folder / "kallsyms").write_text("".join(lines))
        return [self.write(self.folder / "perf.data"), "--kallsyms", self.folder / "kallsyms"]
