"""The citations in a note's text: reading them, and writing others in their place.

[@197:12]   [@197:12-14; 198:1]   [@book-id/197:12]   [@92:1~1200]
[@2:1 gone, last in edition 1f3a9c2e]   [@3:1 rewritten, was 2:1 in edition 1f3a9c2e]
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from booksapi.model import BOOK_ID, Ref
from booksapi.notes.links import with_newlines, without_code
from booksapi.notes.quotations import quote_before, with_callouts_as_prose

CITATION_BRACKETS = r"\[@[^\[\]\n]{1,2000}\]"  # long enough for many citations that each have a mark
_GROUP = re.compile(rf"(?:{CITATION_BRACKETS}[ ,，]{{0,2}})+")
_CITATION = re.compile(
    rf"""
    (?: @ (?:(?P<book>{BOOK_ID.pattern})/)? | [,;]\ ? )
    (?P<chapter>\d{{1,9}}) [:：] (?P<first>\d{{1,9}})
    (?: [-–] (?P<last>\d{{1,9}}) (?![:\d]) | ~ (?P<offset>\d{{1,9}}) )?
    (?: \ (?: gone,\ last | rewritten,\ was\ (?P<was>\d{{1,9}}:\d{{1,9}}) (?:-(?P<was_last>\d{{1,9}}))? )
        \ in\ edition\ (?P<edition>[0-9a-f]{{8}}) )?
    """,
    re.VERBOSE,
)


def _run_as_text(ref: Ref, last_paragraph: int) -> str:
    return str(ref) if last_paragraph == ref.paragraph else f"{ref}-{last_paragraph}"


class UpdateMark(NamedTuple):
    """What an update of the book writes into a citation whose paragraph is gone or rewritten."""

    edition: str  # the last one that had the paragraph as it was cited
    was: tuple[Ref, int] | None  # its ref and last paragraph there; None if it is gone, and the citation keeps those

    def __str__(self) -> str:
        fate = f"rewritten, was {_run_as_text(*self.was)}" if self.was else "gone, last"
        return f"{fate} in edition {self.edition}"


class Citation(NamedTuple):
    """A paragraph, or a run of paragraphs, that a note cites."""

    book: str  # empty for the book that the note is about
    ref: Ref
    last_paragraph: int
    offset: int | None = None  # of a place inside a long paragraph
    mark: UpdateMark | None = None

    def __str__(self) -> str:
        return f"[@{self.book}/{self.ref}]" if self.book else f"[@{self.ref}]"

    @property
    def is_gone(self) -> bool:
        """Whether its ref is one of an earlier edition, and means nothing in the present one."""
        return self.mark is not None and self.mark.was is None

    def unmarked(self) -> "Citation":
        """Give the citation as it was before an update marked it."""
        ref, last_paragraph = self.mark.was if self.mark and self.mark.was else (self.ref, self.last_paragraph)
        return self._replace(ref=ref, last_paragraph=last_paragraph, mark=None)

    def marked_gone(self, edition: str) -> "Citation":
        return self._replace(mark=UpdateMark(edition, was=None))

    def marked_rewritten(self, edition: str, ref: Ref, last_paragraph: int) -> "Citation":
        mark = UpdateMark(edition, was=(self.ref, self.last_paragraph))
        return self._replace(ref=ref, last_paragraph=last_paragraph, mark=mark)

    def place_as_text(self) -> str:
        """Write all of the citation that follows its book."""
        place = _run_as_text(self.ref, self.last_paragraph)
        if self.offset is not None and self.last_paragraph == self.ref.paragraph:
            place += f"~{self.offset}"
        return f"{place} {self.mark}" if self.mark else place


class Cited(NamedTuple):
    """Citations that stand together, and the words that they are given for."""

    quote: str  # empty where no quoted words stand before the citations
    citations: list[Citation]


def _mark(found: re.Match[str]) -> UpdateMark | None:
    if not found["edition"]:
        return None
    if not found["was"]:
        return UpdateMark(found["edition"], was=None)
    ref = Ref(*map(int, found["was"].split(":")))
    return UpdateMark(found["edition"], was=(ref, int(found["was_last"] or ref.paragraph)))


def _citation(found: re.Match[str]) -> Citation:
    ref = Ref(int(found["chapter"]), int(found["first"]))
    offset = int(found["offset"]) if found["offset"] else None
    return Citation(found["book"] or "", ref, int(found["last"] or found["first"]), offset, _mark(found))


def citations_in(text: str) -> Iterator[Cited]:
    """Yield each group of citations outside code, with the quote that stands before it."""
    if "[@" not in text:
        return
    text = with_callouts_as_prose(with_newlines(text.replace("\r\n", "\n")))
    prose, previous_end = without_code(text), 0
    for group in _GROUP.finditer(prose):
        if citations := [_citation(found) for found in _CITATION.finditer(group[0])]:
            yield Cited(quote_before(text, prose, previous_end, group.start()), citations)
            previous_end = group.end()


def with_citations_replaced(text: str, replace: Callable[[Citation], list[Citation]]) -> str:
    """Put one or more citations of the same book in the place of each. Everything else stays as it was typed."""
    prose, pieces, copied_to = without_code(text), [], 0
    for group in _GROUP.finditer(prose):
        for found in _CITATION.finditer(prose, *group.span()):
            citation = _citation(found)
            if (replacements := replace(citation)) != [citation]:
                separator = f"; @{citation.book}/" if citation.book else "; "
                places = separator.join(each.place_as_text() for each in replacements)
                pieces += [text[copied_to : found.start("chapter")], places]
                copied_to = found.end()
    return "".join(pieces) + text[copied_to:]


def _cited_stretches(text: str) -> Iterator[str]:
    """Cut the text after each group of citations, so that each piece holds one group and any quote before it."""
    if "[@" not in text:
        return
    text, start = with_callouts_as_prose(with_newlines(text)), 0
    for group in _GROUP.finditer(without_code(text)):
        yield text[start : group.end()].rstrip(" ,，")
        start = group.end()


def newly_cited(old_text: str, new_text: str) -> str:
    """Give the parts of the new text whose citations, or the words before them, the old text did not have."""
    added = Counter(_cited_stretches(new_text)) - Counter(_cited_stretches(old_text))
    return "\n\n".join(added)
