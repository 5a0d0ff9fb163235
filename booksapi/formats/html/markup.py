"""XML and HTML as publishers write them, mended so that a parser drops none of their text."""

import html
import re
from html.entities import html5
from itertools import pairwise

from bs4 import BeautifulSoup
from lxml import etree

from booksapi.errors import Refused
from booksapi.formats.repairs import Repairs

MALFORMED = "Malformed XML was mended"
_MOST_EXPANDED_CHARS = 5_000_000
_PROLOGUE = re.compile(r"<\?xml[^>]*>|<!DOCTYPE[^>\[]*(?:\[.{0,100000}?\]\s*)?>", re.DOTALL | re.IGNORECASE)
_DECLARATION = re.compile(r"""<!ENTITY\s+([\w.-]+)\s+(?:"([^"]*)"|'([^']*)'|SYSTEM|PUBLIC)""")
_REFERENCE = re.compile(r"&([\w.-]+);")
_AMPERSAND = re.compile(r"&(?!#\d+;|#x[\da-fA-F]+;)(\w+;)?")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SELF_CLOSED = re.compile(r"<(?!(?:br|hr|img|meta|link)\b)([\w:.-]++)([^<>]*+)(?<=/)>", re.IGNORECASE)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
# What follows one of these is not read as markup until its end comes, if it ever does; or, in a nav, not as text.
_HIDING = "title|script|style|textarea|iframe|nav"
_SWALLOWING = re.compile(rf"<(?:!--|(?P<opening>{_HIDING})\b[^<>]*>|/(?P<closing>{_HIDING})\b)", re.IGNORECASE)


def _without_prologue(text: str, name: str, repairs: Repairs) -> str:
    """The text with the entities that it declares filled in. One that names a file or a URL is left empty."""
    declared = {found[1]: found[2] or found[3] or "" for found in _DECLARATION.finditer(text)}
    if declared and not all(declared.values()):
        repairs.note("Entities that point outside the book were not followed", name)
    text = _PROLOGUE.sub("", text, count=2)
    room = _MOST_EXPANDED_CHARS

    def filled(reference: re.Match[str]) -> str:
        nonlocal room
        value = declared.get(reference[1])
        room -= 0 if value is None else 10 + len(value)
        if room < 0:
            raise too_deep
        return reference[0] if value is None else value

    too_deep = Refused(
        "entity_expansion",
        f"The XML entities in {name} expand beyond the limit, as in a file made to exhaust memory.",
        "Get the book from another source.",
    )
    for _ in range(5):
        if not declared or declared.keys().isdisjoint(_REFERENCE.findall(text)):
            return text
        text = _REFERENCE.sub(filled, text)
    raise too_deep


def _xml_parser(recover: bool) -> etree.XMLParser:
    return etree.XMLParser(
        recover=recover, resolve_entities=False, encoding="utf-8", remove_comments=True, remove_pis=True
    )


def is_well_formed(text: str) -> bool:
    try:
        etree.fromstring(text.encode(errors="replace"), _xml_parser(recover=False))
    except etree.XMLSyntaxError:
        return False
    return True


def note_if_malformed(text: str, name: str, repairs: Repairs) -> None:
    if not is_well_formed(text):
        repairs.note(MALFORMED, name)


def xml_root(text: str, name: str, repairs: Repairs) -> etree._Element | None:
    """The document's tree, with tags and attributes in lower case and without namespaces."""
    note_if_malformed(text, name, repairs)
    text = _CDATA.sub(lambda found: html.escape(found[1]), _without_prologue(text, name, repairs))
    text = _AMPERSAND.sub(lambda found: html.escape(html5.get(found[1] or "", found[0])), _CONTROLS.sub("", text))
    try:
        root = etree.fromstring(text[text.find("<") :].encode(), _xml_parser(recover=True))
    except etree.XMLSyntaxError:
        return None
    if root is None:
        return None
    for element in root.iter(etree.Element):
        attributes = {_local_name(key): value for key, value in element.items()}
        element.attrib.clear()
        element.attrib.update(attributes)
        element.tag = _local_name(str(element.tag))
    return root


def _local_name(name: str) -> str:
    return re.sub(r"^(?![a-z])|[^a-z0-9-]", "_", re.split("[}:]", name)[-1].lower())


def as_html(text: str, name: str, repairs: Repairs) -> str:
    """XHTML or HTML, rewritten where an HTML parser would misread it: it takes <title/> for a tag left open."""
    text = _CDATA.sub(lambda found: html.escape(found[1]), _without_prologue(text, name, repairs))
    text = _SELF_CLOSED.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", _CONTROLS.sub("", text))
    unclosed: dict[str, list[tuple[int, int]]] = {}
    for found in _SWALLOWING.finditer(text):
        if found["opening"] or found[0] == "<!--":
            unclosed.setdefault((found["opening"] or "").lower(), []).append(found.span())
        else:
            unclosed.pop(found["closing"].lower(), None)
    last_comment_end = text.rfind("-->")
    spans = sorted(span for tag, own in unclosed.items() for span in own if tag or span[0] > last_comment_end)
    if spans:
        repairs.note("Tags or comments that were never closed were mended", name)
        text = "".join(text[end:start] for (_, end), (start, _) in pairwise([(0, 0), *spans, (len(text), 0)]))
    return _EARLY_END.sub("", text)


def soup_of(text: str, name: str, repairs: Repairs) -> BeautifulSoup:
    """Read as HTML even where it is XML, because that parser forgives more."""
    return BeautifulSoup("<html>" + as_html(text, name, repairs), "lxml")
