"""The table of formats, by which any file is read into a book or refused with the reason."""

import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from booksapi.errors import Refused
from booksapi.formats.book_details import filing_of, language_of, within_limits
from booksapi.formats.book_file import BookFile
from booksapi.formats.bylines import details_from_name
from booksapi.formats.decoder import Decoder
from booksapi.formats.documents import DOCUMENT_SUFFIXES, TEXT_SUFFIXES, read_as_book
from booksapi.formats.epub.package import Package, find_package, parse_package
from booksapi.formats.epub.reader import EpubReader
from booksapi.formats.folders import FolderReader
from booksapi.formats.kindle import unpack_kindle
from booksapi.formats.limits import out_of_memory
from booksapi.formats.pictures import PICTURE_SUFFIXES, PictureKeeper, read_picture
from booksapi.formats.repairs import Repairs
from booksapi.formats.structure.flow import only_pictures
from booksapi.formats.word.conversion import BODY as WORD_BODY
from booksapi.formats.zips import ZIP_SIGNATURE, BookZip
from booksapi.model import Book, Details

LEFT_OUT = "Files that are not TXT, Markdown, HTML, PDF or Word were left out (convert them)"

_FORMATS_READ = "EPUB, PDF, Word (.docx), Kindle, TXT, Markdown and HTML"
_HEAD_BYTES = 1024
_BOM_AND_SPACE = b"\xef\xbb\xbf \t\r\n"


@dataclass(frozen=True)
class FormatReader:
    """How a format is known, and the function that reads it."""

    suffixes: tuple[str, ...]
    signature: bytes | None = None  # a pattern for the file's first bytes
    read: Callable[[BookFile], Book] | None = None  # None for a format that must be converted first

    def fits(self, head: bytes, suffix: str) -> bool:
        return suffix in self.suffixes or bool(self.signature and re.match(self.signature, head, re.DOTALL))


def _head_of(book_file: BookFile) -> bytes:
    with book_file.path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _needs_converting(suffix: str) -> Refused:
    way = "Word or LibreOffice, to .docx" if suffix == ".doc" else f"calibre, `ebook-convert book{suffix} book.epub`"
    return Refused(
        "unsupported_format",
        f"This is {suffix.removeprefix('.').upper()}, and the formats read are {_FORMATS_READ}.",
        f"Convert it with {way}, and import the result.",
    )


def _read_epub(book_file: BookFile) -> Book:
    if _head_of(book_file).lstrip(_BOM_AND_SPACE).startswith((b"<", b"{")):
        raise Refused(
            "not_a_book",
            "This is a web page and not an EPUB, as when a download fails or needs a sign-in.",
            "Download the book again; or, to import the page itself, name it .html.",
        )
    return _read_zip(book_file)


def _package_at(book_zip: BookZip, name: str, decoder: Decoder, repairs: Repairs) -> Package | None:
    return parse_package(decoder.text(book_zip.read(name), name) or "", name, repairs)


def _read_zip(book_file: BookFile) -> Book:
    with book_file.path.open("rb") as file:
        return _read_by_members(BookZip(file, book_file.repairs), book_file)


def _read_by_members(book_zip: BookZip, book_file: BookFile) -> Book:
    """Read a zip by what is in it, whatever it is called: as an EPUB if it has a package, else as documents."""
    decoder, repairs = book_file.decoder, book_file.repairs

    def names_ending(*suffixes: str) -> list[str]:
        return [name for name in book_zip.names if name.lower().endswith(suffixes)]

    if package_name := find_package(book_zip, decoder, repairs):
        package = _package_at(book_zip, package_name, decoder, repairs)
        if package and package.items:
            return EpubReader(book_zip, package, package_name, book_file).read()
    if WORD_BODY in book_zip.names:
        return read_as_book(book_file, ".docx")
    if names_ending(".epub"):
        raise Refused("not_a_book", "This is a zip file with EPUBs inside it.", "Unpack it, and import those.")
    if documents := names_ending(*DOCUMENT_SUFFIXES):
        if package_name or book_file.suffix == ".epub":
            repairs.note("The package is missing or damaged, so the pages are in the order of their names")
        for name in names_ending(*OTHER_TEXT_SUFFIXES):
            repairs.note(LEFT_OUT, name)
        return FolderReader(book_zip, book_file).read(documents)
    if names_ending(*PICTURE_SUFFIXES):
        raise only_pictures()
    raise Refused(
        "not_a_book", "This zip file is not an EPUB: it has no pages.", "Check that it is the file you meant."
    )


def _read_kindle(book_file: BookFile) -> Book:
    with tempfile.TemporaryDirectory(dir=book_file.pictures.scratch) as folder:
        unpacked = replace(book_file, path=unpack_kindle(book_file.path, Path(folder)))
        if unpacked.path.suffix == ".pdf":  # a replica of a printed book
            return read_as_book(unpacked, ".pdf")
        book = _read_zip(unpacked)
        book_file.pictures.keep_those_of(book, unpacked.path)
        return book


_PDF = FormatReader((".pdf",), rb"%PDF-", partial(read_as_book, suffix=".pdf"))
_KINDLE = FormatReader((".azw3", ".mobi", ".azw", ".prc"), rb".{60}BOOKMOBI", _read_kindle)
_OTHER_EBOOKS = FormatReader((".kfx", ".fb2", ".odt", ".rtf", ".djvu", ".chm"))
_WORD = FormatReader((".docx",), read=read_as_book)
_OLD_WORD = FormatReader((".doc",))
_EPUB = FormatReader((".epub",), read=_read_epub)
_ZIP = FormatReader((".zip",), ZIP_SIGNATURE, _read_zip)
_DOCUMENT = FormatReader(TEXT_SUFFIXES, read=read_as_book)
# The first row that fits reads the file. So a PDF is known under any name, and a .docx is not taken for a mere zip.
READERS = (_PDF, _KINDLE, _WORD, _OTHER_EBOOKS, _OLD_WORD, _EPUB, _ZIP, _DOCUMENT)

# What is taken from a folder, with the best format first. A zip there could be anything, so it is not.
BOOK_SUFFIXES = (*_EPUB.suffixes, *TEXT_SUFFIXES, *_KINDLE.suffixes, *_WORD.suffixes, *_PDF.suffixes)
CONVERTIBLE_SUFFIXES = tuple(suffix for reader in READERS if not reader.read for suffix in reader.suffixes)
# Files that have text, but cannot be one of the documents that make a book.
OTHER_TEXT_SUFFIXES = (".epub", ".rst", ".adoc", ".org", ".tex", *_KINDLE.suffixes, *CONVERTIBLE_SUFFIXES)


def _read_by_format(book_file: BookFile) -> Book:
    head = _head_of(book_file)
    if not head:
        raise Refused("no_text", "The file is empty: it has no text.", "Download or copy it again.")
    reader = next((reader for reader in READERS if reader.fits(head, book_file.suffix)), None)
    if reader is None:
        raise Refused(
            "not_a_book",
            f"This is not a book in a format that is read ({_FORMATS_READ}), nor a chat export.",
            "If it is plain text, give it a name that ends in .txt.",
        )
    if reader.read is None:
        raise _needs_converting(book_file.suffix)
    with suppress(MemoryError):
        return reader.read(book_file)
    raise out_of_memory()  # only here is what was read so far freed


def read_filing(source: Path) -> Details:
    """Read an EPUB's series and tags without its text. Any other file has none."""
    repairs = Repairs()
    decoder = Decoder(repairs)
    with suppress(Refused, OSError), source.open("rb") as file:
        if file.read(len(ZIP_SIGNATURE)) == ZIP_SIGNATURE:
            book_zip = BookZip(file, repairs)
            name = find_package(book_zip, decoder, repairs)
            if name and (package := _package_at(book_zip, name, decoder, repairs)):
                return filing_of(package.details)
    return Details()


def read_sidecar(path: Path) -> Details:
    """Read the details in a metadata.opf, which calibre keeps beside each book and up to date."""
    repairs = Repairs()
    package = parse_package(Decoder(repairs).text(path.read_bytes(), path.name) or "", path.name, repairs)
    return package.details if package else Details()


def read_book(
    path: Path,
    name: str,
    pictures: PictureKeeper,
    encoding: str | None = None,
    sidecar: Details | None = None,
    is_title_chosen: bool = False,
) -> Book:
    """Read a file into a book, with a warning for each kind of fault that was mended.

    `name` is what the user calls the file. A sidecar's details override the file's. Where the user has chosen a title,
    the book's lack of one is not worth a warning.
    """
    repairs = Repairs()
    book = _read_by_format(BookFile(path, name, Decoder(repairs, encoding), repairs, pictures))
    if not any(chapter.paragraphs for chapter in book.chapters):
        raise Refused("no_text", "The file has no text but for its headings.", "Check that it is complete.")
    details = (sidecar or Details()).over(book.details)
    if not details.title:
        if not is_title_chosen:
            repairs.note("The book gives no title, so it is named after its file (--title names it)")
        details = details.over(details_from_name(name))
    language = language_of(details.language, book.chapters, repairs)
    details = within_limits(details).over(Details("Untitled", language=language))
    has_cover = book.cover and (pictures.holds(book.cover) or read_picture(path, book.cover))
    return replace(book, details=details, warnings=repairs.warnings, cover=book.cover if has_cover else "")
