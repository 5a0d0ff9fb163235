"""XML and HTML as publishers write them, mended so that a parser drops none of their text."""

import html
import re
from html.entities import html5

from bs4 import BeautifulSoup
from lxml import etree

from booksapi.errors import Refused
from booksapi.formats.repairs import Repairs

MALFORMED = "Malformed XML was mended"
_MOST_EXPANDED_CHARS = 5_000_000
_CHARS_PER_EXPANSION = 10  # so that endless empty entities reach the limit too
_MOST_EXPANSION_ROUNDS = 5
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
_HIDING_TAG = re.compile(rf"<(?:!--|(?P<opening>{_HIDING})\b[^<>]*>|/(?P<closing>{_HIDING})\b)", re.IGNORECASE)


def _too_much_expansion(name: str) -> Refused:
    return Refused(
        "entity_expansion",
        f"The XML entities in {name} expand beyond the limit, as in a file made to exhaust memory.",
        "Get the book from another source.",
    )


def _with_entities_filled_in(text: str, entities: dict[str, str], name: str) -> str:
    """Replace the references to these entities, which may refer to one another, within a limit."""
    room = _MOST_EXPANDED_CHARS

    def value_of(reference: re.Match[str]) -> str:
        nonlocal room
        if reference[1] not in entities:
            return reference[0]
        room -= _CHARS_PER_EXPANSION + len(entities[reference[1]])
        if room < 0:
            raise _too_much_expansion(name)
        return entities[reference[1]]

    for _ in range(_MOST_EXPANSION_ROUNDS):
        if entities.keys().isdisjoint(_REFERENCE.findall(text)):
            return text
        text = _REFERENCE.sub(value_of, text)
    raise _too_much_expansion(name)


def _plain_markup(text: str, name: str, repairs: Repairs) -> str:
    """Rewrite a document without its prologue, its own entities, CDATA sections and control characters.

    An entity that names a file or a URL is left empty.
    """
    entities = {found[1]: found[2] or found[3] or "" for found in _DECLARATION.finditer(text)}
    if not all(entities.values()):
        repairs.note("Entities that point outside the book were not followed", name)
    text = _PROLOGUE.sub("", text, count=2)  # the XML declaration and the DOCTYPE
    if entities:
        text = _with_entities_filled_in(text, entities, name)
    text = _CDATA.sub(lambda section: html.escape(section[1]), text)
    return _CONTROLS.sub("", text)


def _as_xml_text(ampersand: re.Match[str]) -> str:
    """Rewrite one of HTML's entities, or a bare ampersand, in a form that XML knows."""
    return html.escape(html5.get(ampersand[1] or "", ampersand[0]))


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


def xml_root(text: str, name: str, repairs: Repairs) -> etree.Element | None:
    """Parse XML into a tree whose tags and attributes are in lower case and have no namespaces."""
    note_if_malformed(text, name, repairs)
    text = _AMPERSAND.sub(_as_xml_text, _plain_markup(text, name, repairs))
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
    """Drop a name's namespace, and replace whatever lxml would not accept in a name."""
    local = re.split("[}:]", name)[-1].lower()
    return re.sub(r"^(?![a-z])|[^a-z0-9-]", "_", local)


def _never_closed(text: str) -> list[tuple[int, int]]:
    """Find the start and end of each opening of a comment or a hiding element that nothing closes."""
    last_comment_end = text.rfind("-->")
    comments = []
    open_tags: dict[str, list[tuple[int, int]]] = {}
    for found in _HIDING_TAG.finditer(text):
        if found["opening"]:
            open_tags.setdefault(found["opening"].lower(), []).append(found.span())
        elif found["closing"]:
            open_tags.pop(found["closing"].lower(), None)
        elif found.start() > last_comment_end:
            comments.append(found.span())
    return sorted(comments + [span for spans in open_tags.values() for span in spans])


def _without_spans(text: str, spans: list[tuple[int, int]]) -> str:
    kept = []
    kept_from = 0
    for start, end in spans:
        kept.append(text[kept_from:start])
        kept_from = end
    return "".join(kept) + text[kept_from:]


def as_html(text: str, name: str, repairs: Repairs) -> str:
    """Rewrite XHTML or HTML where an HTML parser would misread it, as it takes <title/> for a tag left open."""
    text = _SELF_CLOSED.sub(
        lambda tag: f"<{tag[1]}{tag[2].removesuffix('/')}></{tag[1]}>", _plain_markup(text, name, repairs)
    )
    if unclosed := _never_closed(text):
        repairs.note("Tags or comments that were never closed were mended", name)
        text = _without_spans(text, unclosed)
    return _EARLY_END.sub("", text)


def soup_of(text: str, name: str, repairs: Repairs) -> BeautifulSoup:
    """Parse a document as HTML even where it is XML, because that parser forgives more."""
    return BeautifulSoup("<html>" + as_html(text, name, repairs), "lxml")
