"""The links and citations in a note's text."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from booksapi.model import BOOK_ID, Ref
from booksapi.notes.paths import is_attachment

_CODE = re.compile(
    r"^ {0,3}(`{3,}|~{3,}).*?(?:^ {0,3}\1|\Z)"  # a fenced block, which may be left open
    r"|`[^`\n]+`",  # a span
    re.DOTALL | re.MULTILINE,
)
# The repeats are bounded, so that a note full of brackets is still read in linear time.
_LINK = re.compile(
    r"\[\[(?P<wiki>[^\[\]|#\n]{1,300}?)\\?(?:[#|][^\[\]\n]{0,300})?\]\]"  # [[name#heading|label]]
    r"|\]\((?P<markdown>[^():\s#]{1,700}\.(?:md|txt))(?:#[^()\s]{0,300})?\)"  # [label](name.md#heading)
)
_CITATION_GROUP = re.compile(r"(?:\[@[^\[\]\n]{1,200}\][ ,，]{0,2})+")  # [@1:2], [@3:4; 5:6]
_CITATION = re.compile(
    rf"(?:@(?:(?P<book>{BOOK_ID.pattern})/)?|[,;] ?)"
    r"(?P<chapter>\d{1,9})[:：](?P<first>\d{1,9})(?:[-–](?P<last>\d{1,9})(?![:\d]))?"
)
_OPENER_OF = {"”": "“", "」": "「", "』": "『", '"': '"'}
_BETWEEN_QUOTE_AND_CITATION = " \t\r\n\u3000*_(（.,。，—"
_BLOCKQUOTE_MARK = re.compile(r"\n\s*>")
_LONGEST_QUOTE = 2000


class NoteLink(NamedTuple):
    """A link from one note to another."""

    target: str
    start: int  # of the target, in the note's content
    end: int
    is_markdown: bool  # [label](target) rather than [[target]]


class Citation(NamedTuple):
    """A paragraph, or a run of paragraphs, that a note cites."""

    book: str  # empty for the book that the note is about
    ref: Ref
    last_paragraph: int

    def __str__(self) -> str:
        return f"[@{self.book}/{self.ref}]" if self.book else f"[@{self.ref}]"


class Cited(NamedTuple):
    """Citations that stand together, and the words that they are given for."""

    quote: str  # empty where no quoted words stand before the citations
    citations: list[Citation]


def without_code(text: str) -> str:
    """Replace code with spaces, so that everything else stays where it was."""
    if "`" not in text and "~~~" not in text:
        return text
    return _CODE.sub(lambda code: " " * len(code[0]), text)


def links_in(text: str) -> list[NoteLink]:
    """List the links to notes, leaving out those in code and those to attachments."""
    links = []
    for found in _LINK.finditer(without_code(text)):
        if found["wiki"]:
            link = NoteLink(found["wiki"].strip(), *found.span("wiki"), is_markdown=False)
        else:
            link = NoteLink(unquote(found["markdown"]), *found.span("markdown"), is_markdown=True)
        if link.target and not is_attachment(link.target):
            links.append(link)
    return links


def _quote_before(text: str, end: int) -> str:
    """Find the quoted words that close just before `end`, in the same paragraph. They may hold other quotes."""
    _, _, paragraph = text[max(0, end - _LONGEST_QUOTE) : end].rpartition("\n\n")
    paragraph = paragraph.rstrip(_BETWEEN_QUOTE_AND_CITATION)
    words, closer = paragraph[:-1], paragraph[-1:]
    if closer not in _OPENER_OF:
        return ""
    open_quotes = 1
    for at in reversed(range(len(words))):
        if words[at] == _OPENER_OF[closer]:
            open_quotes -= 1
        elif words[at] == closer:
            open_quotes += 1
        if open_quotes == 0:
            return _BLOCKQUOTE_MARK.sub("\n", words[at + 1 :])
    return ""


def _citation(found: re.Match[str]) -> Citation:
    ref = Ref(int(found["chapter"]), int(found["first"]))
    return Citation(found["book"] or "", ref, int(found["last"] or found["first"]))


def citations_in(text: str) -> Iterator[Cited]:
    """Yield each group of citations outside code, with the quote that stands before it."""
    if "[@" not in text:
        return
    prose = without_code(text).replace("\r\n", "\n")
    for group in _CITATION_GROUP.finditer(prose):
        if citations := [_citation(found) for found in _CITATION.finditer(group[0])]:
            yield Cited(_quote_before(prose, group.start()), citations)
