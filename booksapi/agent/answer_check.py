"""An answer's quotes and refs, checked against the book."""

import re
from collections.abc import Iterator

from booksapi.api.operations.trace import CheckQuote, check_quote
from booksapi.api.registry import Call
from booksapi.library.notes.citations import CitationChecker
from booksapi.notes.links import citations_in
from booksapi.notes.note import Note
from booksapi.search.quotes import letters_of

_BARE_REF = re.compile(r"(?:\[@?|\(@)((?:[a-z0-9-]+/)?\d+:\d+)[\])]")
_QUOTE = re.compile(r'“([^“”]{1,2000})”|「([^「」]{1,2000})」|"([^"\n]{1,2000})"')
# Anything shorter is a name or a term in quotation marks.
_SHORTEST_QUOTE_BYTES = 18


def with_citations(answer: str, book: str | None) -> str:
    """Refs written as the tools show them become citations, which name their book where it is known."""
    return _BARE_REF.sub(lambda found: f"[@{book + '/' if book and '/' not in found[1] else ''}{found[1]}]", answer)


def faults_in(call: Call, answer: str, book: str | None, to_chapter: int | None) -> Iterator[str]:
    with call.snapshot() as snapshot:
        problems = list(CitationChecker(snapshot, to_chapter).problems(Note(book or "", "answer", answer, "", 0)))
    yield from (problem.detail for problem in problems)
    cited = {group.quote for group in citations_in(answer)}
    for quote in (next(filter(None, found.groups())) for found in _QUOTE.finditer(answer)):
        if quote in cited or len(letters_of(quote).encode()) < _SHORTEST_QUOTE_BYTES:
            continue
        if not book or check_quote(call, CheckQuote(book=book, text=quote, to_chapter=to_chapter)).verdict != "exact":
            yield f"“{quote[:200]}” has no citation, and was not found in those words."
