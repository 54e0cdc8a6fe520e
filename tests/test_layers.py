"""The lint of includes finds a folder that uses one above it."""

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
