"""An EPUB's package document: what the book is called, and which files it has in which order."""

from dataclasses import dataclass
from typing import Any

from ebooklib import epub
from lxml import etree

from booksapi.formats.decoder import Decoder
from booksapi.formats.html.markup import soup_of, xml_root
from booksapi.formats.repairs import Repairs
from booksapi.formats.zips import Archive
from booksapi.model import Details
from booksapi.text.normal_form import one_line

_OPF, _DC = epub.NAMESPACES["OPF"], epub.NAMESPACES["DC"]
_PAGE_SUFFIXES = (".xhtml", ".html", ".htm", ".xht")
_NOT_GIVEN = ("", "unknown", "untitled", "未知", "未命名", "[no data]", "[title here]")


@dataclass(frozen=True)
class Item:
    href: str
    media_type: str
    fallback: str
    is_nav: bool

    @property
    def is_page(self) -> bool:
        markup = any(kind in self.media_type for kind in ("html", "oeb1-document", "dtbook"))
        return markup or self.href.lower().endswith(_PAGE_SUFFIXES)


@dataclass(frozen=True)
class Package:
    details: Details
    items: dict[str, Item]
    cover: str  # its href; empty if there is none
    spine: list[tuple[str, bool]]  # each item's id, and whether it is part of the main text


class _Reader(epub.EpubReader):  # type: ignore[misc]
    """EbookLib's reader, given the metadata and the spine in the strict form that it needs."""

    def __init__(self, root: etree._Element) -> None:
        super().__init__("")
        package = etree.Element(f"{{{_OPF}}}package", nsmap={None: _OPF, "dc": _DC})
        metadata, spine = (etree.SubElement(package, f"{{{_OPF}}}{part}") for part in ("metadata", "spine"))
        for field in root.iter("title", "creator", "language", "description", "identifier"):
            if next(field.iterancestors("collection"), None) is None:
                etree.SubElement(metadata, f"{{{_DC}}}{field.tag!s}", field.attrib).text = "".join(field.itertext())
        for reference in root.iter("itemref"):
            etree.SubElement(spine, f"{{{_OPF}}}itemref", reference.attrib)
        self.container = package.getroottree()
        self._load_metadata()
        self._load_spine()


def _details(book: Any, root: etree._Element) -> Details:
    refined = {
        (meta.get("refines", "").lstrip("#"), meta.get("property")): (meta.text or "").strip()
        for meta in root.iter("meta")
    }

    def given(field: str) -> list[tuple[str, dict[str, str]]]:
        values = [(one_line(value or ""), attributes) for value, attributes in book.get_metadata("DC", field)]
        return [(value, attributes) for value, attributes in values if value.lower() not in _NOT_GIVEN]

    def first(field: str) -> str:
        return next((value for value, _ in given(field)), "")

    def role(attributes: dict[str, str]) -> str:
        return attributes.get("role") or refined.get((attributes.get("id", "?"), "role")) or "aut"

    creators = given("creator")
    authors = [name for name, attributes in creators if role(attributes) == "aut"] or [name for name, _ in creators]
    unique = [
        value for value, attributes in given("identifier") if attributes.get("id") == root.get("unique-identifier")
    ]
    description = one_line(soup_of(first("description"), "the description", Repairs()).get_text(" "))
    return Details(
        first("title"), tuple(dict.fromkeys(authors)), first("language"), description, (*unique, first("identifier"))[0]
    )


def parse_package(text: str, name: str, repairs: Repairs) -> Package | None:
    root = xml_root(text, name, repairs)
    if root is None:
        return None
    book = _Reader(root).book
    # EbookLib's own manifest would load every file and forget the fallbacks.
    items = {
        item.get("id", item.attrib["href"]): Item(
            item.attrib["href"],
            item.get("media-type", "").lower(),
            item.get("fallback", ""),
            "nav" in item.get("properties", "").split(),
        )
        for item in root.iterfind(".//item[@href]")
    }
    named = [meta.get("content", "") for meta in root.iter("meta") if meta.get("name") == "cover"]
    marked = [item.get("id", "") for item in root.iter("item") if "cover-image" in item.get("properties", "")]
    cover = next((items[idref].href for idref in marked + named if idref in items), "")
    return Package(_details(book, root), items, cover, [(idref or "", linear != "no") for idref, linear in book.spine])


def find_package(archive: Archive, decoder: Decoder, repairs: Repairs) -> str | None:
    """The name of the package document. Where the container lists several, the first is the book."""
    containers = [name for name in archive.names if name.lower().endswith("meta-inf/container.xml")]
    if container := min(containers, key=len, default=None):
        top = container[: -len("META-INF/container.xml")]
        if top:
            repairs.note("The book was inside a folder in the zip", top)
        root = xml_root(decoder.text(archive.read(container) or b"", container) or "", container, repairs)
        for rootfile in root.iter("rootfile") if root is not None else ():
            if "pdf" not in rootfile.get("media-type", "") and (
                name := archive.find(rootfile.get("full-path", ""), top)
            ):
                return name
    name = min((name for name in archive.names if name.lower().endswith(".opf")), key=len, default=None)
    if name:
        repairs.note("META-INF/container.xml does not lead to the package, which was found by its name", name)
    return name
