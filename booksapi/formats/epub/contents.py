"""An EPUB's table of contents, from its navigation document or its NCX."""

import re
from dataclasses import dataclass

from bs4 import BeautifulSoup, Tag

from booksapi.text.normal_form import one_line


@dataclass(frozen=True)
class Entry:
    label: str
    href: str  # empty for one that only groups those after it
    depth: int


def _named(local_name: str) -> re.Pattern[str]:
    return re.compile(rf"(^|:){local_name}$")


def _label(tag: Tag) -> str:
    for unread in tag.find_all(["rt", "rp"]):
        unread.extract()
    for line_break in tag.find_all("br"):
        line_break.replace_with(" ")
    pictures = [str(image.get("alt", "")) for image in tag.find_all("img")]
    return one_line(tag.get_text()) or one_line(str(tag.get("title", "")) or " ".join(pictures))


def _depth(tag: Tag, nesting: re.Pattern[str]) -> int:
    return sum(bool(nesting.search(parent.name)) for parent in tag.parents)


def nav_entries(page: BeautifulSoup) -> list[Entry]:
    def is_contents(nav: Tag) -> bool:
        return "toc" in f"{nav.get('epub:type')} {nav.get('role')}"

    navs = page.find_all("nav")
    untyped = [nav for nav in navs if not nav.get("epub:type")]
    nav = next(filter(is_contents, navs), untyped[0] if untyped else None if navs else page)
    if nav is None:
        return []
    entries = []
    lists = re.compile("^[ou]l$")
    for tag in nav.find_all(["a", "span"]):
        heads_a_list = (
            tag.parent is not None and tag.parent.name == "li" and not tag.find_previous_sibling(["a", "span"])
        )
        if tag.get("href"):
            entries.append(Entry(_label(tag), str(tag["href"]), _depth(tag, lists)))
        elif heads_a_list and tag.find_next_sibling(lists) and not tag.find("a") and not tag.find_next_sibling("a"):
            entries.append(Entry(_label(tag), "", _depth(tag, lists)))
    return entries


def ncx_entries(ncx: BeautifulSoup) -> list[Entry]:
    entries = []
    points, labels, contents = _named("navpoint"), _named("navlabel"), _named("content")
    for point in ncx.find_all(points):
        label, content = point.find(labels, recursive=False), point.find(contents, recursive=False)
        href = str(content.get("src", "")) if content else ""
        entries.append(Entry(_label(label) if label else "", href, _depth(point, points)))
    return entries
