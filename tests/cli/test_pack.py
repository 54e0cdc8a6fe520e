import io
import shutil
import tarfile

import pytest
from support import proflens, record, run, tool
from support.binaries import (
    INLINES,
    Recording,
    annotated,
    build_inlines,
    our_frames,
    sampled_everywhere,
)
from support.constraints import within


@pytest.fixture
def origin(tmp_path):
    """A folder that stands for the recorded machine."""
    return tmp_path / "origin"


@pytest.fixture
def bundle(origin, tmp_path):
    recording, _ = sampled_everywhere(origin / "perf.data", build_inlines(origin))
    proflens("pack", recording, "-o", tmp_path / "all.tar")
    return tmp_path / "all.tar"


def members(archive):
    with tarfile.open(archive) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def write_tar(path, contents, extra=()):
    with tarfile.open(path, "w") as tar:
        for member in extra:
            tar.addfile(member)
        for name, content in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return path


@pytest.mark.parametrize(
    "name, flags", [("all.tar", ["--call-graph", "dwarf"]), ("all.tar.zst", ["-g", "--threads"])]
)
def test_every_view_is_the_same_without_the_machine(origin, tmp_path, name, flags):
    sources = shutil.copytree(INLINES, origin / "src")
    program = build_inlines(origin, "-gsplit-dwarf", sources=sources)
    run("objcopy", "--only-keep-debug", program, f"{program}.debug")
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={program}.debug", program)
    recording = record(origin / "perf.data", [program], ["-F", "500", *flags])
    views = [["report"], ["top", "--lines"], ["script"], ["annotate", "hot_loop"]]
    expected = [proflens(*view, "-i", recording).stdout for view in views]
    assert "the inlined call" in expected[-1] and "twist" in expected[-1]
    proflens("pack", recording, "--with-source", "-o", tmp_path / name)
    shutil.rmtree(origin)
    (tmp_path / "empty").mkdir()
    for view, text in zip(views, expected):
        result = proflens(*view, "-i", tmp_path / name, "--symfs", tmp_path / "empty")
        assert result.stdout.replace(str(tmp_path / name), str(recording)) == text
    listing = run(tool("tar"), "tf", tmp_path / name).stdout
    assert listing.startswith("proflens-bundle\n") and "-main.dwo" in listing


def test_dwz_through_pipes_and_gzip(origin, tmp_path):
    program = build_inlines(origin)
    shutil.copy(program, origin / "twin")
    run(tool("dwz"), "-m", origin / "common", program, origin / "twin")
    recording, _ = sampled_everywhere(origin / "perf.data", program)
    expected = our_frames(recording)[0]
    packed = proflens("pack", "-", "-o", "-", input=recording.read_bytes()).stdout
    proflens("pack", recording, "-o", tmp_path / "all.tgz")
    shutil.rmtree(origin)
    assert our_frames("-", input=packed)[0] == expected
    assert our_frames(tmp_path / "all.tgz")[0] == expected
    assert (tmp_path / "all.tgz").read_bytes().startswith(b"\x1f\x8b")


def kernel_and_jit_bundle(folder, word):
    (folder / "root/tmp").mkdir(parents=True)
    (folder / "root/tmp/perf-4242.map").write_text(f"1000 100 jit_{word}\n")
    (folder / "kallsyms").write_text(f"ffffffff81000000 T _text\nffffffff81000100 T sys_{word}\n")
    recording = Recording()
    recording.map("[kernel.kallsyms]_text", 0xFFFFFFFF81000000, 2**20, 0xFFFFFFFF81000000, mode=1)
    recording.map("//anon", 0x1000, 0x1000)
    recording.sample(0xFFFFFFFF81000104, mode=1)
    recording.sample(0x1004)
    flags = "--symfs", folder / "root", "--kallsyms", folder / "kallsyms"
    proflens("pack", recording.save(folder / "perf.data"), *flags, "-o", f"{folder}.tar")
    shutil.rmtree(folder)
    return f"{folder}.tar"


def test_two_bundles_keep_their_own_kallsyms_and_jit_maps(tmp_path):
    bundles = [kernel_and_jit_bundle(tmp_path / word, word) for word in ("old", "new")]
    stacks = proflens("convert", "--to=folded", *bundles).stdout
    names = sorted(line.split()[0].removesuffix("_[k]") for line in stacks.splitlines())
    assert names == ["jit_new", "jit_old", "sys_new", "sys_old"]


def test_a_bundle_is_released_before_the_next_is_read(tmp_path):
    contents = members(kernel_and_jit_bundle(tmp_path / "one", "one"))
    kallsyms = next(name for name in contents if name.endswith("kallsyms"))
    contents[kallsyms] += b"ffffffff81080000 T %b\n" % (b"x" * 2**23)
    bundles = [write_tar(tmp_path / "large.tar", contents)] * 40
    stacks = within(200, "convert", "--to=folded", "-j1", *bundles).stdout
    assert stacks.replace("_[k]", "").split() == ["jit_one", "40", "sys_one", "40"]


def test_debug_files_can_be_added_when_reading(origin, tmp_path):
    program = build_inlines(origin)
    recording, _ = sampled_everywhere(origin / "perf.data", program)
    expected = annotated(recording)
    (tmp_path / "debug").mkdir()
    run("objcopy", "--only-keep-debug", program, tmp_path / "debug/any-name")
    run("strip", program)
    assert "stripped" in proflens("pack", recording, "-o", tmp_path / "all.tar").stderr
    shutil.rmtree(origin)
    assert annotated(tmp_path / "all.tar", "--debug-dir", tmp_path / "debug") == expected


def test_the_records_of_a_bundle_can_be_counted(bundle, tmp_path):
    recording = next(data for name, data in members(bundle).items() if name.endswith("perf.data"))
    expected = proflens("report", "--stats", "-", input=recording).stdout.decode()
    assert "SAMPLE events" in expected
    assert proflens("report", "--stats", bundle).stdout == expected


def test_source_is_packed_only_when_asked_for(bundle):
    assert sorted(name.split("-", 1)[1] for name in members(bundle)) == [
        "bundle",
        "inlines",
        "perf.data",
    ]


def test_reading_writes_nothing_that_the_archive_names(bundle, tmp_path):
    link = tarfile.TarInfo("files")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    contents = members(bundle) | {"../escaped": b"x", f"{tmp_path}/absolute": b"x"}
    odd = write_tar(tmp_path / "odd.tar", contents, [link])
    contents["proflens-bundle"] += b"recording-part ../../../escaped\t../escaped\n"
    odder = write_tar(tmp_path / "odder.tar", contents)
    (tmp_path / "scratch").mkdir()
    before = sorted(tmp_path.rglob("*"))
    options = {"cwd": tmp_path / "scratch", "env": {"TMPDIR": tmp_path / "scratch"}}
    assert annotated(odd, **options) == annotated(bundle)
    assert "not a file's name" in proflens("top", odder, code=1, **options).stderr
    assert sorted(tmp_path.rglob("*")) == before


def test_bad_bundles_are_refused(bundle, tmp_path):
    def refusal(contents):
        result = proflens("top", write_tar(tmp_path / "bad.tar", contents), code=1)
        assert result.stdout == "" and "bad.tar" in result.stderr
        return result.stderr

    whole = members(bundle)
    newer = whole["proflens-bundle"].replace(b"bundle 1", b"bundle 2")
    assert "has version 2" in refusal(whole | {"proflens-bundle": newer})
    assert "names no recording" in refusal({"proflens-bundle": b"proflens bundle 1\n"})
    assert "has no regular file" in refusal({"proflens-bundle": whole["proflens-bundle"]})
    assert "not from `proflens pack`" in refusal({"perf.data": b"x"})
    content = bundle.read_bytes()
    for size in (300, 600, 1100, len(content) // 2, len(content) - 2000):
        (tmp_path / "cut.tar").write_bytes(content[:size])
        assert "cut.tar" in proflens("top", tmp_path / "cut.tar", code=1).stderr


def test_bad_usage_loses_nothing(bundle, origin, tmp_path):
    recording = origin / "perf.data"
    before = recording.read_bytes(), bundle.read_bytes()
    proflens("pack", recording, code=2)
    proflens("pack", recording, "-o", recording, code=2)
    proflens("pack", recording, "-o", tmp_path / "all.zip", code=2)
    proflens("pack", origin / "main.o", "-o", bundle, code=1)
    assert "already" in proflens("pack", bundle, "-o", tmp_path / "again.tar", code=1).stderr
    assert "cannot write" in proflens("pack", recording, "-o", "/dev/full", code=1).stderr
    assert (recording.read_bytes(), bundle.read_bytes()) == before


def test_another_format_may_be_named_data(tmp_path):
    (tmp_path / "data").write_text("main;f 3\n")
    proflens("pack", tmp_path / "data", "-o", tmp_path / "a.tar")
    assert proflens("convert", tmp_path / "a.tar", "--to=folded").stdout == "main;f 3\n"
