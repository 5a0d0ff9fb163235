"""A text cut into the parts that a query's terms match and the parts that they do not."""

from collections.abc import Iterable, Iterator

from booksapi.search.deadline import Deadline
from booksapi.search.match.scope import Scope
from booksapi.search.match.spans import Spans, united
from booksapi.search.query import Pattern


def highlighted(text: str, patterns: Iterable[Pattern], language: str) -> Iterator[tuple[str, bool]]:
    """Yield the text in parts, each with whether a pattern matches it."""
    scope = Scope.in_memory([(1, text)], language, Deadline())
    in_block = united([spans for pattern in patterns for spans in scope.occurrences(pattern)])
    in_text = Spans(in_block.starts - 1, in_block.ends - 1)  # a block puts a break before its text
    done = 0
    for start, end in in_text.pairs():
        if start > done:
            yield text[done:start], False
        if end > done:
            yield text[max(start, done) : end], True
            done = end
    if done < len(text):
        yield text[done:], False
