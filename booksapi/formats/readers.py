"""Any file read into a book, or refused with the reason."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from booksapi.errors import Refused
from booksapi.formats.decoder import Decoder
from booksapi.formats.documents import DOCUMENT_SUFFIXES, details_from_name, read_document, read_documents
from booksapi.formats.epub.package import find_package, parse_package
from booksapi.formats.epub.reader import EpubReader
from booksapi.formats.repairs import Repairs
from booksapi.formats.structure.flow import only_pictures
from booksapi.formats.zips import Archive
from booksapi.model import Book, Chapter, Details
from booksapi.text.languages import language_by_script, language_tag
from booksapi.text.normal_form import one_line

BOOK_SUFFIXES = (".epub", *DOCUMENT_SUFFIXES)
CONVERTIBLE_SUFFIXES = (
    ".pdf",
    ".mobi",
    ".azw",
    ".azw3",
    ".kfx",
    ".prc",
    ".fb2",
    ".docx",
    ".odt",
    ".rtf",
    ".djvu",
    ".chm",
)
OTHER_TEXT_SUFFIXES = (".epub", ".doc", ".rst", ".adoc", ".org", ".tex", *CONVERTIBLE_SUFFIXES)
LEFT_OUT = "Files that are not TXT, Markdown or HTML were left out (convert them)"
_PICTURES = {b"\xff\xd8\xff": "image/jpeg", b"\x89PNG": "image/png", b"GIF8": "image/gif", b"RIFF": "image/webp"}
NO_TITLE = "The book gives no title, so it is named after its file (--title names it)"
_LONGEST_DETAIL, _LONGEST_DESCRIPTION, _MOST_AUTHORS = 300, 2000, 20


def _needs_converting(kind: str) -> Refused:
    other_way = ", or `pdftotext book.pdf book.txt`" if kind == "pdf" else ""
    return Refused(
        "unsupported_format",
        f"This is {kind.upper()}, and the formats read are EPUB, TXT, Markdown and HTML.",
        f"Convert it with calibre, `ebook-convert book.{kind} book.epub`{other_way}, and import the result.",
    )


def _read_zip(archive: Archive, decoder: Decoder, repairs: Repairs, suffix: str) -> Book:
    if name := find_package(archive, decoder, repairs):
        package = parse_package(decoder.text(archive.read(name) or b"", name) or "", name, repairs)
        if package and package.items:
            return EpubReader(archive, package, name, decoder, repairs).read()
    if "word/document.xml" in archive.names:
        raise _needs_converting("docx")
    if any(name.lower().endswith(".epub") for name in archive.names):
        raise Refused("not_a_book", "This is a zip file with EPUBs inside it.", "Unpack it, and import those.")
    if documents := [name for name in archive.names if name.lower().endswith(DOCUMENT_SUFFIXES)]:
        if name or suffix == ".epub":
            repairs.note("The package is missing or damaged, so the pages are in the order of their names")
        for other in archive.names:
            if other.lower().endswith(OTHER_TEXT_SUFFIXES):
                repairs.note(LEFT_OUT, other)
        return read_documents(archive, documents, decoder, repairs)
    if any(name.lower().endswith((".jpg", ".jpeg", ".png", ".webp")) for name in archive.names):
        raise only_pictures()
    raise Refused(
        "not_a_book", "This zip file is not an EPUB: it has no pages.", "Check that it is the file you meant."
    )


def _read(path: Path, name: str, decoder: Decoder, repairs: Repairs) -> Book:
    suffix = PurePosixPath(name).suffix.lower()
    with path.open("rb") as file:
        head = file.read(1024)
        if not head:
            raise Refused("no_text", "The file is empty: it has no text.", "Download or copy it again.")
        if head.startswith(b"%PDF-"):
            raise _needs_converting("pdf")
        if suffix in CONVERTIBLE_SUFFIXES or head[60:68] == b"BOOKMOBI":
            raise _needs_converting(suffix[1:] if suffix in CONVERTIBLE_SUFFIXES else "mobi")
        if suffix == ".epub" and head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{")):
            raise Refused(
                "not_a_book",
                "This is a web page and not an EPUB, as when a download fails or needs a sign-in.",
                "Download the book again; or, to import the page itself, name it .html.",
            )
        if head.startswith(b"PK\x03\x04") or suffix in (".epub", ".zip"):
            return _read_zip(Archive(file, repairs), decoder, repairs, suffix)
        if suffix not in DOCUMENT_SUFFIXES:
            raise Refused(
                "not_a_book",
                "This is not a book in a format that is read: EPUB, TXT, Markdown, HTML or a chat export.",
                "If it is plain text, give it a name that ends in .txt.",
            )
        return read_document(head + file.read(), name, decoder, repairs)


def language_of(declared: str, chapters: Sequence[Chapter], repairs: Repairs) -> str:
    paragraphs = [paragraph for chapter in chapters for paragraph in chapter.paragraphs]
    by_script = language_by_script("".join(paragraph[:500] for paragraph in paragraphs[:: 1 + len(paragraphs) // 2000]))
    tag = language_tag(declared)
    if not by_script or tag.partition("-")[0] == by_script:
        return tag or "und"
    if tag:
        repairs.note(f"The book says that its language is {tag}, but its script is that of {by_script}")
    return by_script


def read_cover(source: Path, name: str) -> tuple[bytes, str] | None:
    """The picture and its media type, known by its first bytes. An SVG is none, since it could hold a script."""
    with suppress(Refused, OSError, KeyError), source.open("rb") as file:
        data = Archive(file, Repairs()).read(name) or b""
        return next(((data, kind) for start, kind in _PICTURES.items() if data.startswith(start)), None)
    return None


def read_sidecar(path: Path) -> Details:
    """The details in a metadata.opf, which calibre keeps beside each book and up to date."""
    repairs = Repairs()
    package = parse_package(Decoder(repairs).text(path.read_bytes(), path.name) or "", path.name, repairs)
    return package.details if package else Details()


def read_book(path: Path, name: str, encoding: str | None = None, sidecar: Details | None = None) -> Book:
    """`name` is what the user calls the file. A sidecar's details override the file's."""
    repairs = Repairs()
    book = _read(path, name, Decoder(repairs, encoding), repairs)
    if not any(chapter.paragraphs for chapter in book.chapters):
        raise Refused("no_text", "The file has no text but for its headings.", "Check that it is complete.")
    details = (sidecar or Details()).over(book.details)
    if not details.title:
        repairs.note(NO_TITLE)
        details = details.over(details_from_name(name))
    details = replace(
        details,
        title=one_line(details.title)[:_LONGEST_DETAIL] or "Untitled",
        authors=tuple(one_line(author)[:_LONGEST_DETAIL] for author in details.authors[:_MOST_AUTHORS]),
        language=language_of(details.language, book.chapters, repairs),
        description=details.description[:_LONGEST_DESCRIPTION],
        identifier=details.identifier[:_LONGEST_DETAIL],
    )
    cover = book.cover if book.cover and read_cover(path, book.cover) else ""
    return replace(book, details=details, warnings=repairs.warnings, cover=cover)
