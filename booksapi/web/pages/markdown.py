"""A note as HTML. Its own HTML stays text, and it loads no picture from anywhere."""

import re
from collections.abc import Mapping
from functools import cache
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from booksapi.library.notes import CITATION_BRACKETS, Note, citations_in, links_in, path_for
from booksapi.web.pages.layout import address

_OURS = re.compile(r"!?\[\[[^\[\]\n]{1,600}\]\]|" + CITATION_BRACKETS)


def note_address(book: str, path: str, **query: object) -> str:
    return address("book", book, "notes", path, **query)


def _push_link(state: StateInline, href: str, text: str, kind: str) -> None:
    state.push("link_open", "a", 1).attrs = {"href": href, "class": kind}
    state.push("text", "", 0).content = text
    state.push("link_close", "a", -1)


def _link_or_citation(state: StateInline, silent: bool) -> bool:
    if not (found := _OURS.match(state.src, state.pos, state.posMax)):
        return False
    note, links = state.env["note"], links_in(found[0])
    citations = [citation for cited in citations_in(found[0]) for citation in cited.citations]
    if silent or not (links or citations):
        return False
    for link in links:
        label = found[0].strip("![]").rpartition("|")[2]
        href = state.env["targets"].get(link.target)
        _push_link(
            state,
            href or address("book", note.book, "new-note", path=path_for(link.target, note.book, note.path)),
            label,
            "wiki" if href else "wiki missing",
        )
    for citation in citations:
        if citation.is_gone:
            state.push("text", "", 0).content = f"[{citation.place_as_text()}]"
        else:
            label = citation.place_as_text() if citation.mark else str(citation.ref)
            _push_link(state, address("book", citation.book or note.book, "at", citation.ref), label, "cite")
    state.pos = found.end()
    return True


def _point_at_note(link: Token, targets: Mapping[str, str]) -> None:
    """Give a Markdown link the address of its note, which it may name by less than its path."""
    target, _, _ = str(link.attrs["href"]).partition("#")
    if "class" not in link.attrs and (href := targets.get(unquote(target))):
        link.attrs["href"] = href


@cache
def _parser() -> MarkdownIt:
    parser = (
        MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"]).disable("image")
    )
    parser.inline.ruler.before("link", "link_or_citation", _link_or_citation)
    return parser


def rendered(body: str, note: Note, targets: Mapping[str, str]) -> Markup:
    """Render a note's body. `targets` has the address that each link leads to, where it leads anywhere."""
    environment = {"note": note, "targets": targets}
    tokens = _parser().parse(body, environment)
    for token in tokens:
        if token.type.startswith("heading_"):  # the page has the only <h1>
            token.tag = f"h{max(2, int(token.tag[1]))}"
        token.attrs.pop("style", None)  # a table's alignment, which the Content-Security-Policy would refuse
        for child in token.children or ():
            if child.type == "link_open":
                _point_at_note(child, targets)
    return Markup(_parser().renderer.render(tokens, _parser().options, environment))
