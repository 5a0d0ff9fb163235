"""The links and citations in a note's text."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from booksapi.model import Ref
from booksapi.notes.paths import is_attachment

_CODE = re.compile(r"^ {0,3}(`{3,}|~{3,}).*?(?:^ {0,3}\1|\Z)|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_LINK = re.compile(
    r"\[\[(?P<wiki>[^\[\]|#\n]{1,300}?)\\?(?:[#|][^\[\]\n]{0,300})?\]\]"
    r"|\]\((?P<markdown>[^():\s#]{1,700}\.(?:md|txt))(?:#[^()\s]{0,300})?\)"
)
_CITATIONS = re.compile(r"(?:\[@[^\[\]\n]{1,200}\][ ,，]{0,2})+")
_CITATION = re.compile(
    r"(?:@(?:(?P<book>[a-z0-9-]+)/)?|[,;] ?)"
    r"(?P<chapter>\d{1,9})[:：](?P<first>\d{1,9})(?:[-–](?P<last>\d{1,9})(?![:\d]))?"
)
_OPENERS = {"”": "“", "」": "「", "』": "『", '"': '"'}
_LONGEST_QUOTE = 2000


class NoteLink(NamedTuple):
    target: str
    start: int  # of the target, in the note's content
    end: int
    is_markdown: bool


class Citation(NamedTuple):
    book: str  # empty for the note's own
    ref: Ref
    last_paragraph: int

    def __str__(self) -> str:
        return f"[@{self.book + '/' if self.book else ''}{self.ref}]"


class Cited(NamedTuple):
    quote: str  # empty where no quoted words stand before the citations
    citations: list[Citation]


def without_code(text: str) -> str:
    """Code blanked out, and everything else where it was."""
    return _CODE.sub(lambda code: " " * len(code[0]), text) if "`" in text or "~~~" in text else text


def links_in(text: str) -> list[NoteLink]:
    links = []
    for found in _LINK.finditer(without_code(text)):
        kind = "wiki" if found["wiki"] else "markdown"
        target = found[kind].strip() if found["wiki"] else unquote(found[kind])
        if target and not is_attachment(target):
            links.append(NoteLink(target, *found.span(kind), is_markdown=kind == "markdown"))
    return links


def _quote_before(text: str, end: int) -> str:
    before = text[max(0, end - _LONGEST_QUOTE) : end].rpartition("\n\n")[2].rstrip(" \t\r\n\u3000*_(（.,。，—")
    closer = before[-1:]
    depth = 1
    for at in range(len(before) - 2, -1, -1) if closer in _OPENERS else ():
        depth += -1 if before[at] == _OPENERS[closer] else before[at] == closer
        if not depth:
            return re.sub(r"\n\s*>", "\n", before[at + 1 : -1])
    return ""


def citations_in(text: str) -> Iterator[Cited]:
    prose = without_code(text).replace("\r\n", "\n") if "[@" in text else ""
    for group in _CITATIONS.finditer(prose):
        citations = [
            Citation(
                found["book"] or "",
                Ref(int(found["chapter"]), int(found["first"])),
                int(found["last"] or found["first"]),
            )
            for found in _CITATION.finditer(group[0])
        ]
        if citations:
            yield Cited(_quote_before(prose, group.start()), citations)
