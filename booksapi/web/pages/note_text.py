"""A note's text as HTML, with its links and citations leading where they should, and the passages that it cites."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import unquote

from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from booksapi.errors import BooksApiError
from booksapi.library.notes import (
    CITATION_BRACKETS,
    Citation,
    Note,
    citations_in,
    links_in,
    path_for,
    without_line_names,
)
from booksapi.library.notes.reader import LinkedNote
from booksapi.web.pages.calls import ask, caller, unguarded
from booksapi.web.pages.layout import address
from booksapi.web.pages.markdown import html_of, plain_parser, tokens_of

_MOST_PASSAGES, _MOST_PARAGRAPHS_OF_A_PASSAGE = 30, 12
_OURS = re.compile(r"!?\[\[[^\[\]\n]{1,600}\]\]|" + CITATION_BRACKETS)


def note_address(note: Note) -> str:
    return address("book", note.book, "notes", note.path)


def citation_address(citation: Citation, note: Note) -> str:
    return address("book", citation.book or note.book, "at", citation._replace(mark=None).place_as_text())


def cited_passages(note: Note) -> list[dict[str, Any]]:
    """Read the paragraphs that a note cites, as far as they exist and spoil nothing."""
    groups = citations_in(note.content)
    citations = dict.fromkeys(each for cited in groups for each in cited.citations if not each.is_gone)
    passages = []
    for citation in islice(citations, _MOST_PASSAGES):
        book_id, (chapter, first) = citation.book or note.book, citation.ref
        after = max(min(citation.last_paragraph - first, _MOST_PARAGRAPHS_OF_A_PASSAGE), 0)
        with suppress(BooksApiError):
            found = ask("read_context", book=book_id, ref=str(citation.ref), before=0, after=after)
            passages.append(
                {
                    "book": book_id,
                    "place": citation._replace(mark=None, offset=None).place_as_text(),
                    "href": citation_address(citation, note),
                    "title": found["chapters"][0]["title"],
                    "texts": [each["text"] for each in found["paragraphs"] if each["ref"].startswith(f"{chapter}:")],
                }
            )
    return passages


def with_links(note: Note) -> LinkedNote:
    with caller().view() as view:
        return view.notes.with_links(note)


def link_addresses(linked: LinkedNote) -> dict[str, str]:
    """Give the address that each of a note's links leads to, where it leads anywhere."""
    note = linked.note
    addresses = {target: note_address(other) for target, other in linked.targets.items() if other}
    if not linked.withholds_any:
        return addresses
    with unguarded().view() as view:
        existing = [target for target, other in view.notes.with_links(note).targets.items() if other]
    # A withheld note is asked for as the link names it, since its own path may spoil.
    return {target: address("book", note.book, "notes", target) for target in existing} | addresses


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
        label = found[0].strip("![]").rpartition("|")[2].partition("#^")[0]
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
            kind = "cite wrong" if citation in state.env["wrong"] else "cite"
            _push_link(state, citation_address(citation, note), citation._replace(offset=None).place_as_text(), kind)
    state.pos = found.end()
    return True


def _point_at_note(link: Token, targets: Mapping[str, str]) -> None:
    """Give a Markdown link the address of its note, which it may name by less than its path."""
    target, _, _ = str(link.attrs["href"]).partition("#")
    if "class" not in link.attrs and (href := targets.get(unquote(target))):
        link.attrs["href"] = href


_PARSER = plain_parser()
_PARSER.inline.ruler.before("link", "link_or_citation", _link_or_citation)


def rendered(note: Note, targets: Mapping[str, str], wrong: Collection[Citation | None]) -> Markup:
    """Render a note's body. `targets` has the address that each link leads to, where it leads anywhere."""
    body = without_line_names(note.body)
    if body.lstrip().startswith(f"# {note.title}"):  # the page shows the title itself
        body = body.lstrip().partition("\n")[2]
    tokens = tokens_of(_PARSER, body, 2, {"note": note, "targets": targets, "wrong": wrong})
    for token in tokens:
        for child in token.children or ():
            if child.type == "link_open":
                _point_at_note(child, targets)
    return html_of(_PARSER, tokens)
