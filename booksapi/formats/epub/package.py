"""An EPUB's package document: what the book is called, and which files it has in which order."""

import io
import zipfile
from dataclasses import dataclass
from typing import NamedTuple

from ebooklib import epub
from lxml import etree

from booksapi.formats.decoder import Decoder
from booksapi.formats.epub.series import series_in
from booksapi.formats.html.markup import soup_of, xml_root
from booksapi.formats.repairs import Repairs
from booksapi.formats.zips import BookZip
from booksapi.model import Details
from booksapi.text.normal_form import one_line

_OPF, _DC = epub.NAMESPACES["OPF"], epub.NAMESPACES["DC"]
_CONTAINER_NAME = "META-INF/container.xml"
_STRICT_CONTAINER = (
    f'<container xmlns="{epub.NAMESPACES["CONTAINERNS"]}">'
    '<rootfile full-path="package.opf" media-type="application/oebps-package+xml"/></container>'
)
_PAGE_TYPES = ("html", "oeb1-document", "dtbook")
PAGE_SUFFIXES = (".xhtml", ".html", ".htm", ".xht")
# What editors and converters write where they know nothing.
_PLACEHOLDERS = ("", "unknown", "untitled", "未知", "未命名", "[no data]", "[title here]")
_AUTHOR_ROLE = "aut"


@dataclass(frozen=True)
class ManifestItem:
    """A file that the package lists."""

    href: str
    media_type: str
    fallback: str  # the id of the item to read if this one cannot be
    is_nav: bool

    @property
    def is_page(self) -> bool:
        return any(kind in self.media_type for kind in _PAGE_TYPES) or self.href.lower().endswith(PAGE_SUFFIXES)


class SpineEntry(NamedTuple):
    """A place in the reading order."""

    item_id: str
    is_linear: bool  # it is part of the main text


@dataclass(frozen=True)
class Package:
    """What a package document says."""

    details: Details
    items: dict[str, ManifestItem]  # by id
    cover: str  # its href; empty if there is none
    spine: list[SpineEntry]


class _MetadataField(NamedTuple):
    value: str
    attributes: dict[str, str]


def _read_with_ebooklib(root: etree.Element) -> epub.EpubBook:
    """Have EbookLib read the metadata and the spine, from an EPUB that holds only those, in the strict form it needs.

    Given the real manifest, it would load every file, fail on a missing one, and forget the fallbacks.
    """
    package = etree.Element(f"{{{_OPF}}}package", nsmap={None: _OPF, "dc": _DC})
    metadata = etree.SubElement(package, f"{{{_OPF}}}metadata")
    for field in root.iter("title", "creator", "language", "description", "identifier", "subject"):
        is_of_a_collection = any(True for _ in field.iterancestors("collection"))
        if not is_of_a_collection:
            etree.SubElement(metadata, f"{{{_DC}}}{field.tag!s}", field.attrib).text = "".join(field.itertext())
    etree.SubElement(package, f"{{{_OPF}}}manifest")
    spine = etree.SubElement(package, f"{{{_OPF}}}spine")
    for reference in root.iter("itemref"):
        etree.SubElement(spine, f"{{{_OPF}}}itemref", reference.attrib)
    strict_epub = io.BytesIO()
    with zipfile.ZipFile(strict_epub, "w") as files:
        files.writestr(_CONTAINER_NAME, _STRICT_CONTAINER)
        files.writestr("package.opf", etree.tostring(package))
    return epub.read_epub(strict_epub)


def _fields(book: epub.EpubBook, name: str) -> list[_MetadataField]:
    """List the Dublin Core fields of one name that say something."""
    fields = [_MetadataField(one_line(value or ""), attributes) for value, attributes in book.get_metadata("DC", name)]
    return [field for field in fields if field.value.lower() not in _PLACEHOLDERS]


def _first_value(fields: list[_MetadataField]) -> str:
    return fields[0].value if fields else ""


def _authors(creators: list[_MetadataField], root: etree.Element) -> tuple[str, ...]:
    """Name the creators who are authors, and not translators or the like; or all of them, if none is."""
    # EPUB 2 gives a role in an attribute, and EPUB 3 in a <meta> that refines the creator.
    role_by_id: dict[str | None, str] = {
        meta.get("refines", "").lstrip("#"): (meta.text or "").strip()
        for meta in root.iter("meta")
        if meta.get("property") == "role"
    }

    def role(creator: _MetadataField) -> str:
        return creator.attributes.get("role") or role_by_id.get(creator.attributes.get("id")) or _AUTHOR_ROLE

    authors = [creator for creator in creators if role(creator) == _AUTHOR_ROLE] or creators
    return tuple(dict.fromkeys(author.value for author in authors))


def _details(book: epub.EpubBook, root: etree.Element) -> Details:
    identifiers = _fields(book, "identifier")
    unique = [field for field in identifiers if field.attributes.get("id") == root.get("unique-identifier")]
    description = soup_of(_first_value(_fields(book, "description")), "the description", Repairs())
    series, series_index = series_in(root)
    return Details(
        title=_first_value(_fields(book, "title")),
        authors=_authors(_fields(book, "creator"), root),
        language=_first_value(_fields(book, "language")),
        description=one_line(description.get_text(" ")),
        identifier=_first_value(unique or identifiers),
        series=series,
        series_index=series_index,
        tags=tuple(subject.value for subject in _fields(book, "subject")),
    )


def _manifest(root: etree.Element) -> dict[str, ManifestItem]:
    return {
        item.get("id", item.attrib["href"]): ManifestItem(
            href=item.attrib["href"],
            media_type=item.get("media-type", "").lower(),
            fallback=item.get("fallback", ""),
            is_nav="nav" in item.get("properties", "").split(),
        )
        for item in root.iterfind(".//item[@href]")
    }


def _cover(root: etree.Element, items: dict[str, ManifestItem]) -> str:
    epub3_ids = [item.get("id", "") for item in root.iter("item") if "cover-image" in item.get("properties", "")]
    epub2_ids = [meta.get("content", "") for meta in root.iter("meta") if meta.get("name") == "cover"]
    return next((items[item_id].href for item_id in epub3_ids + epub2_ids if item_id in items), "")


def parse_package(text: str, name: str, repairs: Repairs) -> Package | None:
    """Read a package document. It is None if the text is not XML at all."""
    root = xml_root(text, name, repairs)
    if root is None:
        return None
    book = _read_with_ebooklib(root)
    items = _manifest(root)
    spine = [SpineEntry(item_id or "", is_linear=linear != "no") for item_id, linear in book.spine]
    return Package(_details(book, root), items, _cover(root, items), spine)


def _shortest_name_ending(book_zip: BookZip, ending: str) -> str | None:
    return min((name for name in book_zip.names if name.lower().endswith(ending.lower())), key=len, default=None)


def _package_in_container(book_zip: BookZip, container: str, decoder: Decoder, repairs: Repairs) -> str | None:
    """Find the first package that the container lists. Any others are renditions of the same book."""
    top_folder = container[: -len(_CONTAINER_NAME)]
    if top_folder:
        repairs.note("The book was inside a folder in the zip", top_folder)
    root = xml_root(decoder.text(book_zip.read(container), container) or "", container, repairs)
    if root is None:
        return None
    for rootfile in root.iter("rootfile"):
        is_pdf = "pdf" in rootfile.get("media-type", "")
        if not is_pdf and (name := book_zip.find(rootfile.get("full-path", ""), top_folder)):
            return name
    return None


def find_package(book_zip: BookZip, decoder: Decoder, repairs: Repairs) -> str | None:
    """Find the name of the package document: through the container, or else by its suffix."""
    container = _shortest_name_ending(book_zip, _CONTAINER_NAME)
    if container and (name := _package_in_container(book_zip, container, decoder, repairs)):
        return name
    name = _shortest_name_ending(book_zip, ".opf")
    if name:
        repairs.note("META-INF/container.xml does not lead to the package, which was found by its name", name)
    return name
