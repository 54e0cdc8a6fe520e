"""The manual's links and its C++."""

import re

import pytest
from docs.manual import PAGES, fenced_blocks, page_id, prose
from support import ROOT, run, tool


def anchors(page):
    """As GitHub derives them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    for target in targets:
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_resolve(page):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in relative_links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    readme, *others = PAGES
    assert set(others) - {path for path, _ in relative_links(readme)} == set()


def test_cpp_compiles():
    code = [text for page in PAGES for language, text in fenced_blocks(page) if language == "cpp"]
    assert len(code) >= 3
    fields, end = (ROOT / "src/views/report/fields.cpp").read_text(), "});\nstatic_assert"
    assert end in fields
    code = [fields.replace(end, text + end) if text.startswith(" ") else text for text in code]
    flags = ["-std=c++20", "-fsyntax-only", "-I", ROOT / "src", "-x", "c++", "-"]
    run(tool("g++"), *flags, input="".join(code))
