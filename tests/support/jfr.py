"""Writes JFR chunks, with types and ids of a test's own choosing."""

import struct

START = 1_700_000_000 * 10**9
TICKS = 10**6  # a second
# "NAME TYPE", where * marks a key, [] an array, and a third word the unit of a span of time.
TYPES = {
    "long": [],
    "int": [],
    "boolean": [],
    "java.lang.String": [],
    "jdk.jfr.Timespan": [],
    "java.lang.Thread": ["osName java.lang.String", "osThreadId long", "javaName java.lang.String"],
    "java.lang.Class": ["name *jdk.types.Symbol"],
    "jdk.types.Symbol": ["string java.lang.String"],
    "jdk.types.FrameType": ["description java.lang.String"],
    "jdk.types.Method": [
        "type *java.lang.Class",
        "name *jdk.types.Symbol",
        "descriptor *jdk.types.Symbol",
    ],
    "jdk.types.StackFrame": [
        "type *jdk.types.FrameType",
        "lineNumber int",
        "method *jdk.types.Method",
    ],
    "jdk.types.StackTrace": ["truncated boolean", "frames []jdk.types.StackFrame"],
}
COMMON = ["startTime long", "eventThread *java.lang.Thread", "stackTrace *jdk.types.StackTrace"]


def integer(number):
    number &= 2**64 - 1
    encoded = b""
    while number >= 128 and len(encoded) < 8:
        encoded += bytes([number & 127 | 128])
        number >>= 7
    return encoded + bytes([number])


def string(text):
    """In the narrowest of the three encodings."""
    if text is None:
        return b"\0"
    if text.isascii():
        return b"\3" + integer(len(text)) + text.encode()
    if max(text) <= "\xff":
        return b"\5" + integer(len(text)) + text.encode("latin-1")
    units = memoryview(text.encode("utf-16")[2:]).cast("H")
    return b"\4" + integer(len(units)) + b"".join(map(integer, units))


def encode(*values):
    return b"".join(integer(x) if isinstance(x, int) else string(x) for x in values)


def sized(body):
    """With its size padded to four bytes, as the JDK writes it."""
    size = len(body) + 4
    return (
        bytes([size & 127 | 128, size >> 7 & 127 | 128, size >> 14 & 127 | 128, size >> 21]) + body
    )


class Chunk:
    def __init__(self, first_id=10, major=2):
        self.types, self.first_id, self.major = dict(TYPES), first_id, major
        self.pools, self.events = {}, b""

    def id_of(self, name):
        return self.first_id + list(self.types).index(name)

    def key(self, pool, value):
        entries = self.pools.setdefault(pool, {})
        return entries.setdefault(value, len(entries) + (self.first_id << 40))

    def frame(self, text):
        """Of "Class.method", which ":LINE" and "|FRAME TYPE" may follow."""
        text, _, kind = text.partition("|")
        text, _, line = text.partition(":")
        holder, _, name = text.rpartition(".")
        symbols = [self.key("jdk.types.Symbol", string(x)) for x in (holder, name, "(I[Lx/Y;)V")]
        method = encode(self.key("java.lang.Class", integer(symbols[0])), *symbols[1:])
        kind = self.key("jdk.types.FrameType", string(kind or "Interpreted"))
        return encode(kind, int(line or 2**32 - 1), self.key("jdk.types.Method", method))

    def add(
        self, name, ticks=0, stack="", thread=("main", 7), truncated=False, units="TICKS", **more
    ):
        """`stack` is from the root, joined by ";"."""
        fields = [
            f"{k} long {units}" if isinstance(v, int) else f"{k} java.lang.String"
            for k, v in more.items()
        ]
        self.types.setdefault(name, fields + COMMON)
        frames = [self.frame(x) for x in reversed(stack.split(";")) if x]
        trace = encode(truncated, len(frames)) + b"".join(frames)
        who = self.key("java.lang.Thread", encode("os name", thread[1], thread[0]))
        trace_key = self.key("jdk.types.StackTrace", trace) if frames else 0
        self.events += sized(encode(self.id_of(name), *more.values(), ticks, who, trace_key))
        return self

    def metadata(self):
        strings = {}

        def element(tag, attributes, children=()):
            texts = [tag, *(str(x) for pair in attributes.items() for x in pair)]
            indexes = [strings.setdefault(text, len(strings)) for text in texts]
            return encode(indexes[0], len(attributes), *indexes[1:], len(children)) + b"".join(
                children
            )

        def field(text):
            name, kind, *unit = text.split()
            attributes = {"name": name, "class": self.id_of(kind.lstrip("*[]"))}
            attributes |= {"*": {"constantPool": "true"}, "[": {"dimension": 1}}.get(kind[0], {})
            spans = [{"class": self.id_of("jdk.jfr.Timespan"), "value": x} for x in unit]
            return element("field", attributes, [element("annotation", x) for x in spans])

        classes = [
            element("class", {"id": self.id_of(name), "name": name}, list(map(field, fields)))
            for name, fields in self.types.items()
        ]
        root = element("root", {}, [element("metadata", {}, classes)])
        return sized(encode(0, 0, 0, 1, len(strings), *strings) + root)

    def bytes(self, state=0):
        pools = encode(1, 0, 0, 0, 0, len(self.pools))
        for name, entries in self.pools.items():
            pools += encode(self.id_of(name), len(entries))
            pools += b"".join(integer(key) + value for value, key in entries.items())
        checkpoint_at = 68 + len(self.events)
        body = self.events + sized(pools)
        metadata_at = 68 + len(body)
        body += self.metadata()
        places = 68 + len(body), checkpoint_at, metadata_at
        return (
            struct.pack(">4s2H7QB2xB", b"FLR", self.major, 1, *places, START, 0, 0, TICKS, state, 1)
            + body
        )


def example():
    first = Chunk().add(
        "jdk.ExecutionSample", 10, "App.main:3;App.work:9|JIT compiled;a/B.get:2|Inlined"
    )
    first.add("jdk.ThreadPark", 20, "App.main:4;App.idle", duration=30_000)
    second = Chunk(first_id=40).add("jdk.ExecutionSample", 50_000, "App.é", truncated=True)
    third = Chunk().add("profiler.Malloc", 30, "App.main:5;libc.so.malloc|C++", address=8, size=64)
    return first.bytes() + second.bytes() + third.add("profiler.Free", 40, address=8).bytes()
