"""Every link in the docs leads to a file and an anchor that exist, and so does every mention of a page in the code."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from helpers import ROOT
from markdown_it import MarkdownIt

PAGES = sorted(
    [
        *ROOT.glob("*.md"),
        *ROOT.glob("docs/**/*.md"),
        *(ROOT / name / "README.md" for name in ("records", "reports", "results")),
    ]
)


def tokens_of(text):
    return MarkdownIt("commonmark").enable("table").parse(text)


def links_in(text):
    inline = (child for token in tokens_of(text) for child in token.children or ())
    return [token.attrGet("href") or token.attrGet("src") for token in inline if token.type in ("link_open", "image")]


def heading_anchors(text):
    """GitHub's rule: small letters, no punctuation, hyphens for spaces, and a number after a repeated heading."""
    tokens = tokens_of(text)
    seen = Counter()
    for before, token in pairwise(tokens):
        if before.type == "heading_open":
            words = "".join(child.content for child in token.children)
            anchor = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


@cache
def anchors_of(path):
    text = path.read_text()
    return set(heading_anchors(text) if path.suffix == ".md" else re.findall(r'\bid="([^"]*)"', text))


def leads_somewhere(link, page):
    """Addresses on the web are not asked for, as the tests need no network."""
    parts = urlsplit(link)
    if parts.scheme == "https":
        return True
    target = page.parent / unquote(parts.path) if parts.path else page
    return target.exists() and (not parts.fragment or unquote(parts.fragment) in anchors_of(target))


def broken_links(page):
    return [link for link in links_in(page.read_text()) if not leads_somewhere(link, page)]


def test_a_missing_file_picture_or_anchor_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# `auto`: one method\n\n## Again\n\n## Again\n\n"
        "[a](#auto-one-method) [b](page.md#again-1) [c](#again-2) ![d](gone.png) `[e](in_code.md)`\n\n"
        "| Table |\n| --- |\n| [f](gone.md) |\n"
    )
    assert broken_links(page) == ["#again-2", "gone.png", "gone.md"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    assert broken_links(page) == []


def test_the_readme_lists_every_page():
    listed = {ROOT / urlsplit(link).path for link in links_in((ROOT / "README.md").read_text())}
    assert [page.name for page in ROOT.glob("docs/*.md") if page not in listed] == []


def test_every_picture_is_shown():
    shown = {(page.parent / link).resolve() for page in PAGES for link in links_in(page.read_text())}
    assert [picture.name for picture in ROOT.glob("docs/images/*") if picture not in shown] == []


def test_the_code_names_only_pages_that_exist():
    folders = ("src", "workflow", "profiles", "scripts", "benchmarks")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.*")]
    sources = [ROOT / "config.yaml", *(path for path in files if path.suffix in (".py", ".j2", ".smk", ".yaml"))]
    named = {link for path in sources for link in re.findall(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?", path.read_text())}
    assert len(named) > 5
    assert [link for link in named if not leads_somewhere(link, ROOT / "README.md")] == []
