"""OpenTelemetry's profiles, against its own schema as protoc and protobuf read it."""

import json
import re
from collections import Counter

import pytest
from support import EXAMPLES, TOOLS, corpus, proflens, run, tool
from support.formats import (
    facts,
    folded,
    message,
    otlp_file,
    pprof_file,
    refusal,
    saved,
    timed_samples,
)
from support.jfr import START, example

JSON = EXAMPLES / "formats/otlp.json"
PYTHON = TOOLS / "opentelemetry/bin/python3"
IMPORTS = """import sys
from google.protobuf import descriptor_pb2, json_format
from opentelemetry.proto.common.v1 import common_pb2
from opentelemetry.proto.profiles.v1development import profiles_pb2
from opentelemetry.proto.resource.v1 import resource_pb2
"""
SCHEMA = """
files = descriptor_pb2.FileDescriptorSet()
for module in common_pb2, resource_pb2, profiles_pb2:
    module.DESCRIPTOR.CopyToProto(files.file.add())
sys.stdout.buffer.write(files.SerializeToString())
"""
AS_JSON = """
data = profiles_pb2.ProfilesData.FromString(sys.stdin.buffer.read())
print(json_format.MessageToJson(data))
"""
COUNTS = "--sample-index", "samples"


@pytest.fixture(scope="module")
def protoc(tmp_path_factory):
    schema = run(tool(str(PYTHON)), "-c", IMPORTS + SCHEMA, text=False).stdout
    path = saved(tmp_path_factory.mktemp("otlp"), schema)
    package = "opentelemetry.proto.profiles.v1development"

    def convert(verb, content):
        flags = f"--descriptor_set_in={path}", f"--{verb}={package}.ProfilesData"
        proto = package.replace(".", "/") + "/profiles.proto"
        return run(tool("protoc"), *flags, proto, input=content).stdout

    return convert


def written(tmp_path, *arguments):
    proflens("convert", "--to", "otlp", "-o", tmp_path / "a.otlp", *arguments)
    return tmp_path / "a.otlp"


def test_what_is_written_follows_the_schema(tmp_path, protoc):
    path = written(tmp_path, saved(tmp_path, example()))
    text = protoc("decode", path.read_bytes())
    assert not re.search(rb"^ *\d+[: ]", text, re.MULTILINE)  # as unknown fields are shown
    assert folded(saved(tmp_path, protoc("encode", text), "again")) == folded(path)

    content = run(PYTHON, "-c", IMPORTS + AS_JSON, input=path.read_bytes()).stdout
    data = json.loads(content)
    tables, strings = data["dictionary"], data["dictionary"]["stringTable"]
    assert all(not table[0] for table in tables.values()) and len(tables) == 7
    profile = data["resourceProfiles"][0]["scopeProfiles"][0]["profiles"][-1]
    found = {}
    for sample in profile["samples"]:
        locations = tables["stackTable"][sample["stackIndex"]]["locationIndices"]
        lines = [line for x in locations for line in tables["locationTable"][x]["lines"]]
        names = [
            strings[tables["functionTable"][x["functionIndex"]]["nameStrindex"]] for x in lines
        ]
        found[";".join(reversed(names))] = (
            sample["values"],
            int(sample["timestampsUnixNano"][0]) - START,
        )
    assert found == {
        "App.main;App.work;a.B.get": (["1"], 10**4),
        "[truncated];App.é": (["1"], 5 * 10**7),
    }
    assert folded(saved(tmp_path, content, "json"), "--split", "tid") == folded(
        path, "--split", "tid"
    )


def test_what_protoc_encodes_is_read(tmp_path, protoc):
    text = b"""resource_profiles {
      resource { attributes { key: "service.name" value { string_value: "web" } } }
      scope_profiles { profiles {
        sample_type { type_strindex: 1 unit_strindex: 2 } attribute_indices: 2
        samples { stack_index: 1 attribute_indices: 1 link_index: 1 values: [5, 7] }
        samples { stack_index: 1 values: 100 } } } }
    dictionary {
      string_table: ["", "alloc", "bytes", "inner", "outer", "size", "hot"]
      link_table {} link_table { span_id: "\\001\\377" }
      attribute_table {}
      attribute_table { key_strindex: 5 value { int_value: 64 } unit_strindex: 2 }
      attribute_table { key_strindex: 6 value { bool_value: true } }
      function_table {} function_table { name_strindex: 3 } function_table { name_strindex: 4 }
      location_table {} location_table { lines { function_index: 1 } lines { function_index: 2 } }
      stack_table {} stack_table { location_indices: 1 } }"""
    path = saved(tmp_path, protoc("encode", text))
    assert folded(path, "--no-inline") == {"outer": 112}
    for label, weight in (
        ("service.name=web", 112),
        ("hot=true", 112),
        ("size=64B", 12),
        ("span_id=01ff", 12),
    ):
        assert folded(path, "--tagfocus", label) == {"outer;inner": weight}, label


def test_threads_times_and_counts_are_written_and_read(tmp_path):
    source, symbols = EXAMPLES / "demo.data", (
        "--symfs",
        EXAMPLES,
        "--debug-dir",
        EXAMPLES,
        "--inline",
    )
    path = written(tmp_path, source, *symbols)
    for flags in ("--split", "tid"), COUNTS:
        assert folded(path, *symbols, *flags) == folded(source, *symbols, *flags)
    before, after = timed_samples(source), timed_samples(path)
    assert [time - before[0][1] for _, time in before] == [time - after[0][1] for _, time in after]


def test_every_sample_type_of_pprof_is_written_and_read(tmp_path):
    types = [("alloc_objects", "count"), ("alloc_space", "bytes")]
    path = written(tmp_path, saved(tmp_path, pprof_file({"main;f": [2, 64]}, types)))
    assert folded(path) == {"main;f": 64}
    assert folded(path, "--sample-index", "alloc_objects") == {"main;f": 2}


@pytest.mark.parametrize("numbers", [(4, 2), (2, 3)], ids=["1.10", "1.9"])
def test_both_layouts_plain_and_framed(tmp_path, numbers):
    one = otlp_file(*numbers)
    assert folded(saved(tmp_path, one), "--tid", 77) == {"main;parse": 42}
    frames = b"".join(
        len(x).to_bytes(4, "big") + x for x in (one, run(tool("zstd"), input=one).stdout)
    )
    assert folded(saved(tmp_path, frames)) == {"main;parse": 84}
    result = proflens("convert", "--to", "folded", saved(tmp_path, frames[:-3]))
    assert result.stdout == "main;parse 42\n" and "cut short" in result.stderr
    assert "several dictionaries" in refusal(saved(tmp_path, one + one))


def test_json_lines_and_the_period(tmp_path):
    line = json.dumps(json.loads(JSON.read_text())) + "\n"
    path = saved(tmp_path, line * 2)
    assert folded(path) == {"main": 2000, "main;parse": 4000}
    assert folded(path, *COUNTS, "-c", "worker") == {"main;parse": 4}
    assert folded(path, "--tagfocus", "trace_id=5b8e") == {"main": 2000}
    assert Counter(time for _, time in timed_samples(path)) == {5: 2, 6: 2, 7: 2}


def test_older_versions_are_refused_by_name(tmp_path):
    profiles = message((1, message((2, message((2, message((2, message((2, 1))), (3, [0]))))))))
    assert "OTLP 1.6" in refusal(saved(tmp_path, profiles))
    assert "OTLP 1.7" in refusal(saved(tmp_path, profiles + message((2, message((5, ""))))))


@pytest.mark.parametrize(
    "name, samples", [("ebpf-1.8", 189), ("ebpf-1.8-framed", 165), ("async-wall-1.10", 2579)]
)
def test_real_files(name, samples):
    found = facts(corpus(f"otlp/{name}.otlp"))
    assert sum(value for key, value in found.items() if key[2] == "samples") == samples
