"""The manual's links lead somewhere."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
SOURCE_FOLDERS = ("benchmarks", "classifier", "docker", "newsroom", "static", "templates", "tests")
SOURCE_SUFFIXES = {".py", ".html", ".js", ".toml", ".yaml", ".txt", ""}


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [url for child in inline if (url := child.attrGet("href") or child.attrGet("src"))]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = (text for tag, text in pairwise(tokens(page)) if tag.type == "heading_open")
    return {re.sub(r"[^\w -]", "", text.content.lower()).replace(" ", "-") for text in headings}


def is_broken(link, page):
    url = urlsplit(link)
    if url.scheme:
        return False
    target = page.parent / unquote(url.path) if url.path else page
    return not target.exists() or (url.fragment and unquote(url.fragment) not in anchors(target))


def test_every_link_between_pages_has_its_file_and_heading():
    found = [(link, page) for page in PAGES for link in links(page)]
    assert found
    assert [f"{page.name}: {link}" for link, page in found if is_broken(link, page)] == []


def test_every_page_that_the_code_names_exists():
    files = [*ROOT.iterdir(), *(f for name in SOURCE_FOLDERS for f in (ROOT / name).rglob("*"))]
    found = [
        (link, file)
        for file in files
        if file.suffix in SOURCE_SUFFIXES and file.is_file()
        for link in re.findall(r"docs/[\w./-]+\.md(?:#[\w-]+)?", file.read_text("latin-1"))
    ]
    assert found
    readme = ROOT / "README.md"
    assert [f"{file.name}: {link}" for link, file in found if is_broken(link, readme)] == []
