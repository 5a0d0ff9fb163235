"""Plain text, Markdown and HTML read into a book: one document, or a zip of several."""

import posixpath
import re
from dataclasses import replace
from pathlib import PurePosixPath

from booksapi.errors import Refused
from booksapi.formats.decoder import Decoder
from booksapi.formats.html.page import Page, read_page
from booksapi.formats.limits import too_long
from booksapi.formats.markdown import linked_files, rendered_markdown
from booksapi.formats.repairs import Repairs
from booksapi.formats.structure.chapters import split_chapters
from booksapi.formats.structure.flow import Flow
from booksapi.formats.structure.lines import plain_lines
from booksapi.formats.structure.marks import Mark, marks_in_text
from booksapi.formats.zips import Archive
from booksapi.model import MAX_BOOK_CHARS, Book, Chapter, Details
from booksapi.text.front_matter import split_front_matter, texts_in
from booksapi.text.normal_form import one_line

TEXT_SUFFIXES = (".txt", ".text")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
DOCUMENT_SUFFIXES = TEXT_SUFFIXES + MARKDOWN_SUFFIXES + HTML_SUFFIXES

_FIELD = re.compile(r"(?P<field>书名|書名|作\s*者|Title|Author)\s*[:：]\s*(?P<value>.{1,100})")
_NAMED_FILE = re.compile(r"《(?P<title>[^》]+)》.*?(?:作者[:：_ ]?\s*(?P<author>.+))?$")


def details_from_name(name: str) -> Details:
    stem = one_line(PurePosixPath(name).stem)
    found = _NAMED_FILE.search(stem)
    return Details(found["title"], (found["author"],) if found["author"] else ()) if found else Details(stem)


def _without_readings(text: str) -> str:
    """Japanese plain text writes ruby as ｜梨《なし》, and Aozora Bunko its typesetting as ［＃…］."""
    if "［＃" in text or len(re.findall(r"《[ぁ-ゟ]+》", text)) >= 3:
        text = re.sub(r"[｜|]([^｜|《\n]{1,30})《[^》\n]{1,60}》", r"\1", text)
        return re.sub(r"《[ぁ-ヿ]+》|(?<!※)［＃[^］\n]{1,200}］", "", text)
    return text


def _plain(text: str) -> tuple[Page, Details]:
    lines = plain_lines(_without_readings(text))
    title = author = ""
    for at, line in enumerate(lines[:15]):
        if found := _FIELD.fullmatch(line.text):
            if found["field"][0] not in "作A":
                title = title or found["value"]
            elif not author:
                author = found["value"]
                title = title or (lines[0].text if at == 1 and len(lines[0].text) <= 40 else "")
    return Page(lines=lines), Details(title.strip("《》"), (author,) if author else ())


def _markdown(text: str, name: str, repairs: Repairs) -> tuple[Page, Details]:
    fields, body = split_front_matter("\n".join(line.rstrip() for line in text.splitlines()))
    page = read_page(rendered_markdown(body), name, repairs)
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


def _in_reading_order(archive: Archive, names: list[str], decoder: Decoder) -> list[str]:
    """As the SUMMARY.md of a GitBook or an mdBook lists them; the rest by folder, each folder's index first."""
    paths = {name: PurePosixPath(name) for name in names}
    listed: list[str] = []
    if summaries := [name for name, path in paths.items() if path.name == "SUMMARY.md"]:
        summary = min(summaries, key=len)
        links = linked_files(decoder.text(archive.read(summary) or b"", summary) or "")
        listed = [name for link in links if (name := posixpath.normpath(paths[summary].parent / link)) in paths]
    folders = {folder: place for place, folder in enumerate(dict.fromkeys(path.parent for path in paths.values()))}

    def place(name: str) -> tuple[bool, int, bool]:
        path = paths[name]
        return bool(path.parent.parts), folders[path.parent], path.stem.lower() not in ("index", "readme")

    return list(dict.fromkeys([*listed, *sorted(names, key=place)]))


def read_documents(archive: Archive, names: list[str], decoder: Decoder, repairs: Repairs) -> Book:
    archive.check_size(names)
    flow = Flow()
    chapters: list[Chapter] = []
    for name in _in_reading_order(archive, names, decoder):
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
