"""Plain text, Markdown and HTML read into a book: one document, or a zip of several."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from booksapi.errors import Refused
from booksapi.formats.decoder import Decoder
from booksapi.formats.html.page import read_html
from booksapi.formats.markdown import linked_files, read_markdown
from booksapi.formats.plain import read_plain
from booksapi.formats.repairs import Repairs
from booksapi.formats.structure.chapter_starts import Mark, marks_in_text
from booksapi.formats.structure.chapters import split_chapters
from booksapi.formats.structure.pages import Flow, Page
from booksapi.formats.zips import BookZip
from booksapi.model import Book, Chapter, Details
from booksapi.text.normal_form import one_line

_READER_BY_SUFFIX: dict[str, Callable[[str, str, Repairs], tuple[Page, Details]]] = {
    ".txt": read_plain,
    ".text": read_plain,
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".mdx": read_markdown,
    ".html": read_html,
    ".htm": read_html,
    ".xhtml": read_html,
}
DOCUMENT_SUFFIXES = tuple(_READER_BY_SUFFIX)

_TITLE_AND_AUTHOR = re.compile(r"《(?P<title>[^》]+)》.*?(?:作者[:：_ ]?\s*(?P<author>.+))?$")
_ABOVE_EVERY_HEADING = -1


def details_from_name(name: str) -> Details:
    """Take a title from a file's name, and an author too where it is written 《title》作者：name."""
    stem = one_line(PurePosixPath(name).stem)
    found = _TITLE_AND_AUTHOR.search(stem)
    if not found:
        return Details(stem)
    return Details(found["title"], (found["author"],) if found["author"] else ())


def _read_page(data: bytes, name: str, decoder: Decoder, repairs: Repairs) -> tuple[Page, Details] | None:
    """Read a document in the format that its name gives. It is None if the bytes are no text."""
    text = decoder.text(data, name)
    if text is None:
        return None
    read = _READER_BY_SUFFIX["." + name.lower().rpartition(".")[2]]
    page, details = read(text, name, repairs)
    top_headings = [line.text for line in page.lines if line.heading == 1]
    if len(top_headings) == 1:
        details = details.over(Details(title=top_headings[0]))
    return page, details.over(details_from_name(name))


def read_document(data: bytes, name: str, decoder: Decoder, repairs: Repairs) -> Book:
    """Read one document as a book."""
    document = _read_page(data, name, decoder, repairs)
    if document is None:
        raise Refused(
            "not_a_book",
            f"{name} is not text in any encoding known.",
            "If it is text, name its encoding with --encoding.",
        )
    page, details = document
    flow = Flow()
    flow.add(name, page)
    flow.check_has_text()
    return Book(details, split_chapters(page.lines, marks_in_text(page.lines), details.title, repairs))


def _chapters_under_one(page: Page, title: str, repairs: Repairs) -> tuple[Chapter, ...]:
    """Split one of several documents into chapters, all under one that stands for the document."""
    marks = marks_in_text(page.lines)
    opens_with_its_title = marks and marks[0].line == 0 and all(mark.level > marks[0].level for mark in marks[1:])
    if not opens_with_its_title:
        marks = [Mark(0, _ABOVE_EVERY_HEADING, title), *marks]
    return split_chapters(page.lines, marks, title, repairs)


def _listed_in_summary(book_zip: BookZip, names: list[str], decoder: Decoder) -> list[str]:
    """List the documents that the SUMMARY.md of a GitBook or an mdBook links to."""
    summaries = [name for name in names if posixpath.basename(name) == "SUMMARY.md"]
    if not summaries:
        return []
    summary = min(summaries, key=len)
    links = linked_files(decoder.text(book_zip.read(summary), summary) or "")
    linked = [posixpath.normpath(PurePosixPath(summary).parent / link) for link in links]
    known = set(names)
    return [name for name in linked if name in known]


def _by_folder(names: list[str]) -> list[str]:
    """Order documents by folder, with the top folder first, and in each folder its index first."""
    folder_places: dict[PurePosixPath, int] = {}
    for name in names:
        folder_places.setdefault(PurePosixPath(name).parent, len(folder_places))

    def place(name: str) -> tuple[bool, int, bool]:
        path = PurePosixPath(name)
        is_in_subfolder = bool(path.parent.parts)
        is_index = path.stem.lower() in ("index", "readme")
        return is_in_subfolder, folder_places[path.parent], not is_index

    return sorted(names, key=place)


def read_documents(book_zip: BookZip, names: list[str], decoder: Decoder, repairs: Repairs) -> Book:
    """Read these documents of a zip as one book: first those that its summary lists, and then the rest."""
    book_zip.check_size(names)
    flow = Flow()
    chapters: list[Chapter] = []
    for name in dict.fromkeys(_listed_in_summary(book_zip, names, decoder) + _by_folder(names)):
        document = _read_page(book_zip.read(name), name, decoder, repairs)
        if document is None:
            repairs.note("Files that are not text were left out", name)
            continue
        page, details = document
        flow.add(name, replace(page, anchors={}))  # nothing points to them, and a manual has very many
        chapters += _chapters_under_one(page, details.title, repairs)
    flow.check_has_text()
    return Book(Details(), tuple(chapters))
