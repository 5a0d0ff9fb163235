"""Plain text, Markdown and HTML read into a book: one document, or a zip of several."""

import html
import re
from dataclasses import replace
from pathlib import PurePosixPath

from lxml.html import defs
from markdown_it import MarkdownIt

from booksapi.errors import Refused
from booksapi.formats.archive import Archive
from booksapi.formats.chapters import split_chapters
from booksapi.formats.decoding import Decoder
from booksapi.formats.flow import Flow, too_long
from booksapi.formats.lines import plain_lines
from booksapi.formats.marks import Mark, marks_in_text
from booksapi.formats.page import Page, read_page
from booksapi.formats.repairs import Repairs
from booksapi.model import MAX_BOOK_CHARS, Book, Chapter, Details
from booksapi.text.cleaning import one_line
from booksapi.text.front_matter import split_front_matter, texts_in

TEXT_SUFFIXES = (".txt", ".text")
MARKDOWN_SUFFIXES = (".md", ".markdown")
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
DOCUMENT_SUFFIXES = TEXT_SUFFIXES + MARKDOWN_SUFFIXES + HTML_SUFFIXES

_FIELD = re.compile(r"(?P<field>书名|書名|作\s*者|Title|Author)\s*[:：]\s*(?P<value>.{1,100})")
_NAMED_FILE = re.compile(r"《(?P<title>[^》]+)》.*?(?:作者[:：_ ]?\s*(?P<author>.+))?$")


def details_from_name(name: str) -> Details:
    stem = one_line(PurePosixPath(name).stem)
    found = _NAMED_FILE.search(stem)
    return Details(found["title"], (found["author"],) if found["author"] else ()) if found else Details(stem)


def _plain(text: str) -> tuple[Page, Details]:
    lines = plain_lines(text)
    title = author = ""
    for at, line in enumerate(lines[:15]):
        if found := _FIELD.fullmatch(line.text):
            if found["field"][0] not in "作A":
                title = title or found["value"]
            elif not author:
                author = found["value"]
                title = title or (lines[0].text if at == 1 and len(lines[0].text) <= 40 else "")
    return Page(lines=lines), Details(title.strip("《》"), (author,) if author else ())


def _rendered(markdown: str) -> str:
    """What only looks like a tag, as in List<String> or <file>, is text that a browser would hide."""

    def as_text_unless_html(found: re.Match[str]) -> str:
        is_html = found[1].lower() in defs.tags or found[1] in closed
        return found[0] if is_html else html.escape(found[0])

    rendered = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").render(markdown)
    closed = set(re.findall(r"</([\w:-]+)>", rendered))
    return re.sub(r"<([A-Za-z][\w:-]*+)[^<>]*(?<!/)>", as_text_unless_html, rendered)


def _markdown(text: str, name: str, repairs: Repairs) -> tuple[Page, Details]:
    fields, body = split_front_matter("\n".join(line.rstrip() for line in text.splitlines()))
    for label in set(re.findall(r"^\[\^([\w-]+)\]:", body, re.MULTILINE)):
        # CommonMark has no footnotes: it would leave the marker in the sentence, and may take the note for a link.
        body = re.sub(rf"(?<=\S)\[\^{label}\]", "", body.replace(f"\n[^{label}]:", f"\n\n\\[{label}]"))
    body = re.sub(
        r"^(?= {0,3}\[[^\]\n]+\]:\s*[^\x00-\x7f])", r"\\", body, flags=re.MULTILINE
    )  # words, and no link's address
    page = read_page(_rendered(body), name, repairs)
    title, authors, language, description = (
        texts_in(fields.get(key, fields.get(other)))
        for key, other in [("title", ""), ("author", "authors"), ("lang", "language"), ("description", "summary")]
    )
    return page, Details(" ".join(title), tuple(authors), "".join(language[:1]), " ".join(description))


def _html(text: str, name: str, repairs: Repairs) -> tuple[Page, Details]:
    page = read_page(text, name, repairs)
    language = re.search(r"""<html[^<>]*\blang=["']?([\w-]+)""", text[:5000], re.IGNORECASE)
    return page, Details(page.title, language=language[1] if language else "")


def _read(data: bytes, name: str, decoder: Decoder, repairs: Repairs) -> tuple[Page, Details]:
    if len(data) > 4 * MAX_BOOK_CHARS:
        raise too_long()
    text = decoder.text(data, name)
    if text is None:
        raise Refused(
            "not_a_book",
            f"{name} is not text in any encoding known.",
            "If it is text, name its encoding with --encoding.",
        )
    if name.lower().endswith(TEXT_SUFFIXES):
        return _plain(text)
    page, details = (_markdown if name.lower().endswith(MARKDOWN_SUFFIXES) else _html)(text, name, repairs)
    top = [line for line in page.lines if line.heading == 1]
    return page, details.over(Details(top[0].text if len(top) == 1 else ""))


def read_document(data: bytes, name: str, decoder: Decoder, repairs: Repairs) -> Book:
    page, details = _read(data, name, decoder, repairs)
    flow = Flow()
    flow.add(name, page)
    flow.check_has_text()
    details = details.over(details_from_name(name))
    return Book(details, split_chapters(page.lines, marks_in_text(page.lines), details.title, repairs))


def _own_chapters(page: Page, title: str, repairs: Repairs) -> tuple[Chapter, ...]:
    """A document's chapters, all under one that stands for the document."""
    marks = marks_in_text(page.lines)
    if not marks or marks[0].line > 0 or any(mark.level <= marks[0].level for mark in marks[1:]):
        marks = [Mark(0, -1, title), *marks]
    return split_chapters(page.lines, marks, title, repairs)


def read_documents(archive: Archive, names: list[str], decoder: Decoder, repairs: Repairs) -> Book:
    archive.check_size(names)
    flow = Flow()
    chapters: list[Chapter] = []
    first_in_folder = ("index", "readme")
    folders = list(dict.fromkeys(PurePosixPath(name).parent for name in names))
    order = {folder: (bool(folder.parts), place) for place, folder in enumerate(folders)}
    for name in sorted(
        names, key=lambda n: (order[PurePosixPath(n).parent], PurePosixPath(n).stem.lower() not in first_in_folder)
    ):
        try:
            page, details = _read(archive.read(name) or b"", name, decoder, repairs)
        except Refused as refusal:
            if refusal.code != "not_a_book":
                raise
            repairs.note("Files that are not text were left out", name)
            continue
        flow.add(name, replace(page, anchors={}))
        chapters += _own_chapters(page, details.over(details_from_name(name)).title, repairs)
    flow.check_has_text()
    return Book(Details(), tuple(chapters))
