"""An HTML or XHTML page read into lines."""

import re
from typing import cast

from lxml import etree

from booksapi.formats.html.events import PageEvents
from booksapi.formats.html.markup import as_html
from booksapi.formats.repairs import Repairs
from booksapi.formats.structure.document import Document
from booksapi.model import Details
from booksapi.text.labels import distinct

_LANGUAGE = re.compile(r"""<html[^<>]*\blang=["']?([\w-]+)""", re.IGNORECASE)
_CHARS_SEARCHED_FOR_LANGUAGE = 5000


def _parsed(text: str, name: str, repairs: Repairs, events: PageEvents) -> Document:
    parser = etree.HTMLParser(target=events, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    # With a target, the parser gives what that target's `close` returns.
    return cast(Document, etree.fromstring(b"<html>" + as_html(text, name, repairs).encode(), parser))


def read_page(text: str, name: str, repairs: Repairs) -> Document:
    """Read the HTML or XHTML of a book."""
    return _parsed(text, name, repairs, PageEvents(name, is_web_page=False))


def read_html(text: str, name: str, repairs: Repairs) -> tuple[Document, Details]:
    """Read an HTML file that is a document by itself, without its site's navigation, and the details that it gives."""
    events = PageEvents(name, is_web_page=True)
    page = _parsed(text, name, repairs, events)
    language = _LANGUAGE.search(text[:_CHARS_SEARCHED_FOR_LANGUAGE])
    return page, Details(page.title, distinct(events.authors), language[1] if language else "")
