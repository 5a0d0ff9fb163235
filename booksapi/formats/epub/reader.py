"""An EPUB read into a book."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

from booksapi.errors import Refused
from booksapi.formats.decoder import Decoder
from booksapi.formats.epub.contents import Entry, nav_entries, ncx_entries
from booksapi.formats.epub.package import Item, Package
from booksapi.formats.html.markup import MALFORMED, is_well_formed, note_if_malformed, soup_of
from booksapi.formats.html.page import Page, read_page
from booksapi.formats.repairs import Repairs
from booksapi.formats.structure.chapters import letters, split_chapters
from booksapi.formats.structure.flow import Flow, only_pictures
from booksapi.formats.structure.lines import plain_lines
from booksapi.formats.structure.marks import Mark, chapter_marks
from booksapi.formats.zips import Archive
from booksapi.model import Book

_DRM_FILES = ("meta-inf/encryption.xml", "meta-inf/rights.xml", "meta-inf/sinf.xml", "meta-inf/license.lcpl")
_MARKUP = re.compile(r"<(?:\w+:)?(?:html|body|div|svg|dtbook)[\s>]|</(?:p|h\d)>|<(?:p|br ?/?)>", re.IGNORECASE)
_EXTERNAL = re.compile(r"[a-z][a-z0-9+.-]*:(?://|[^/]*$)", re.IGNORECASE)


class EpubReader:
    def __init__(
        self, archive: Archive, package: Package, package_name: str, decoder: Decoder, repairs: Repairs
    ) -> None:
        self._archive, self._package, self._package_name = archive, package, package_name
        self._decoder, self._repairs = decoder, repairs
        self._flow = Flow()
        self._meanwhile = ThreadPoolExecutor(1)

    def _readable(self, item: Item) -> Item | None:
        """The item, or the first of its fallbacks that is a page."""
        chain = [item]
        while (fallback := self._package.items.get(chain[-1].fallback)) and len(chain) < 10:
            chain.append(fallback)
        others = (link for link in chain if link.media_type.endswith(("xml", "text/plain")))
        return next((link for link in chain if link.is_page), None) or next(others, None)

    def _spine(self) -> dict[str, tuple[Item, bool]]:
        """The pages in reading order, by name, with whether each is part of the main text."""
        items = self._package.items
        spine = self._package.spine
        if not any(idref in items for idref, _ in spine):
            self._repairs.note("The package gives no reading order, so the order of its list of files is used")
            spine = [(idref, True) for idref, item in items.items() if item.is_page and not item.is_nav]
        pages: dict[str, tuple[Item, bool]] = {}
        loosely = {key.casefold(): item for idref, item in items.items() for key in (item.href, idref)}
        for idref, linear in spine:
            listed = items.get(idref) or loosely.get(idref.strip().casefold())
            item = self._readable(listed) if listed else None
            if item and (name := self._archive.find(item.href, self._package_name)):
                pages.setdefault(name, (item, linear))
            elif listed and not item:
                self._repairs.note("Pages that are not text were left out", unquote(listed.href))
            else:
                self._repairs.note(
                    "Pages are missing from the file, with any text in them", unquote(item.href) if item else idref
                )
        return pages

    def _add_page(self, name: str, media_type: str, apart: bool) -> None:
        data = self._archive.read(name)
        if not data:
            return
        text = self._decoder.text(data, name)
        if media_type == "text/plain" and text:
            self._flow.add(name, Page(lines=plain_lines(text)), apart)
        elif not (text and _MARKUP.search(text)) and any(
            name.lower().endswith(_DRM_FILES) for name in self._archive.names
        ):
            raise Refused(
                "drm",
                "The book is encrypted with DRM, so only its seller's app can read it.",
                "Import a DRM-free copy; the seller or the publisher may offer one.",
            )
        elif text is None:
            self._repairs.note("Pages that are damaged or encrypted were left out", name)
        else:
            checked = self._meanwhile.submit(is_well_formed, text)  # lxml does that without the interpreter's lock
            self._flow.add(name, read_page(text, name, self._repairs), apart)
            if not checked.result() and media_type.endswith("xml"):
                self._repairs.note(MALFORMED, name)

    def _tables_of_contents(self) -> Iterator[tuple[str, list[Entry]]]:
        items = self._package.items.values()
        navs = [self._archive.find(item.href, self._package_name) for item in items if item.is_nav]
        listed = [self._archive.find(item.href, self._package_name) for item in items if "dtbncx" in item.media_type]
        unlisted = [name for name in self._archive.names if name.lower().endswith(".ncx")]
        for name, entries in [
            *((nav, nav_entries) for nav in navs[:1]),
            *((ncx, ncx_entries) for ncx in (listed + unlisted)[:2]),
        ]:
            if name and (text := self._decoder.text(self._archive.read(name) or b"", name)):
                note_if_malformed(text, name, self._repairs)
                found = entries(soup_of(text, name, self._repairs))
                yield name, found
                if sum(self._target(entry.href, name) in self._flow.pages for entry in found) == len(found) > 2:
                    return

    def _target(self, href: str, beside: str) -> str | None:
        path = href.partition("#")[0].partition("?")[0].strip()
        return beside if not path else None if _EXTERNAL.match(path) else self._archive.find(path, beside)

    def _add_pages_outside_the_spine(self, contents: list[tuple[str, list[Entry]]], read: set[str]) -> None:
        """Notes are often linked to and not listed."""
        items = [item for item in self._package.items.values() if item.is_page and not item.is_nav]
        outside = {
            name: item
            for item in items
            if (name := self._archive.find(item.href, self._package_name)) and name not in read
        }
        if not outside:
            return
        linked = {self._target(entry.href, name) for name, entries in contents for entry in entries if entry.href}
        linked |= {self._target(href, name) for name, page in self._flow.pages.items() for href in page.links}
        for name, item in outside.items():
            if name in linked:
                self._repairs.note("Pages outside the reading order were put at the end", name)
                self._add_page(name, item.media_type, apart=True)
            else:
                self._repairs.note("Pages that nothing in the book leads to were left out", name)

    def _line_of(self, entry: Entry, beside: str, taken: set[int]) -> int | None:
        name = self._target(entry.href, beside)
        if name is None or name not in self._flow.pages:
            return None
        line = self._flow.line_of(name, entry.href.partition("#")[2])
        if line is not None and line not in taken:
            return line
        # The anchor is missing, or several entries point at the top of one file: look for the label itself.
        start, label = self._flow.starts[name], letters(entry.label)
        for at, candidate in enumerate(self._flow.pages[name].lines, start):
            could_be_title = candidate.is_prose and len(candidate.text) <= len(entry.label) + 10 and at >= (line or 0)
            if could_be_title and letters(candidate.text) == label and (line is None or candidate.heading):
                return at
        return start if line is None and start not in taken else line

    def _marks(self, beside: str, entries: list[Entry]) -> tuple[list[Mark], list[str]]:
        """The entries that lead somewhere, and the labels of those that do not."""
        marks: list[Mark] = []
        lost, taken = [], set[int]()
        groups: list[Entry] = []  # entries without a place, which begin where their first child does
        for entry in entries:
            groups = [group for group in groups if group.depth < entry.depth]
            line = self._line_of(entry, beside, taken) if entry.href else None
            if line is None:
                groups.append(entry)
                lost += [entry.label] if entry.href and not _EXTERNAL.match(entry.href) else []
                continue
            marks += [Mark(line, 10 * each.depth, each.label, "untitled") for each in [*groups, entry]]
            groups = []
            taken.add(line)
        return marks, lost

    def _no_pages(self) -> Refused:
        listed = [self._package.items[idref] for idref, _ in self._package.spine if idref in self._package.items]
        if any(item.media_type.startswith("image/") for item in listed):
            return only_pictures()
        return Refused(
            "damaged_file",
            "The EPUB is damaged: it has no text, for none of its pages can be read.",
            "Download it again.",
        )

    def read(self) -> Book:
        spine = self._spine()
        self._archive.check_size(spine)
        with self._meanwhile:
            for name, (item, linear) in spine.items():
                self._add_page(name, item.media_type, apart=not linear)
            contents = list(dict(self._tables_of_contents()).items())
            self._add_pages_outside_the_spine(contents, set(spine))
        if not self._flow.pages:
            raise self._no_pages()
        self._flow.check_has_text()
        marks: list[Mark] = []
        lost: list[str] = []
        for name, entries in contents:
            other, others_lost = self._marks(name, entries)
            # The NCX stands in for a navigation document that is a mere stub.
            if len({mark.line for mark in other}) > 2 * len({mark.line for mark in marks}) and (
                len(marks) <= 2 or lost
            ):
                marks, lost = other, others_lost
        for label in lost:
            self._repairs.note("Entries in the table of contents that lead nowhere were left out", label)
        lines, details = self._flow.lines, self._package.details
        marks = chapter_marks(lines, marks, self._flow.page_starts(), self._repairs)
        cover = self._archive.find(self._package.cover, self._package_name) if self._package.cover else None
        return Book(details, split_chapters(lines, marks, details.title, self._repairs), cover=cover or "")
