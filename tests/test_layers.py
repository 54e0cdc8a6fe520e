"""The lint of layers finds a folder that uses one above it, or does the work of cli/."""

from support import ROOT, run
from support.formats import saved

BUILD = """proflens_library(base PUBLIC fmt::fmt)
proflens_library(io PUBLIC base PRIVATE ${ZSTD})
proflens_library(views/top PUBLIC io)
proflens_program(main apps/main PUBLIC base
  views/top)
"""


def test_only_folders_below_may_be_included(tmp_path):
    saved(tmp_path, BUILD, "CMakeLists.txt")
    for folder in "io", "apps/main", "stray":
        (tmp_path / folder).mkdir(parents=True)
        saved(tmp_path / folder, '#include "io/file.h"\n#include "views/top/top.h"\n', "a.cpp")
    assert run(ROOT / "scripts/check_layers.py", tmp_path, code=1).stderr.splitlines() == [
        f"{tmp_path}/io/a.cpp:2: io/ may not include views/top/top.h",
        f"{tmp_path}/stray/a.cpp: its folder has no line in CMakeLists.txt",
    ]


LOUD = r"""// Comments may say --event and exit(1).
fmt::print("exit(1) is only text, and --perf-prof is a flag of node");
if (c == '"') std::exit(1);
std::signal(SIGINT, SIG_IGN);
throw Error("it has two; \"choose\" with "
            "--event");
out.print("{}", process.exit(), Terminal::raise());
"""


def test_only_the_front_end_prints_exits_handles_signals_and_names_flags(tmp_path):
    saved(tmp_path, BUILD, "CMakeLists.txt")
    for folder, more in ("io", ""), ("apps/main", 'line.option("-e,--event");'):
        (tmp_path / folder).mkdir(parents=True)
        saved(tmp_path / folder, LOUD + more, "a.cpp")
    said = run(ROOT / "scripts/check_layers.py", tmp_path, code=1).stderr
    assert said.replace(" only cli/ and apps/ may", "").splitlines() == [
        f"{tmp_path}/io/a.cpp:2: print",
        f"{tmp_path}/io/a.cpp:3: exit",
        f"{tmp_path}/io/a.cpp:4: handle a signal",
        f"{tmp_path}/io/a.cpp:6: name --event; format an Option of base/option.h",
    ]


def test_two_headers_may_not_define_one_type(tmp_path):
    saved(tmp_path, BUILD, "CMakeLists.txt")
    for folder in "base", "io":
        (tmp_path / folder).mkdir()
        saved(tmp_path / folder, "struct Declared;\nstruct Totals {\n};\n", "a.h")
    said = run(ROOT / "scripts/check_layers.py", tmp_path, code=1).stderr
    assert said == f"{tmp_path}/io/a.h: base/a.h defines Totals too\n"
