"""A text cut into the parts that a query's terms match and the parts that they do not."""

from collections.abc import Iterable, Iterator

from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.scope import Scope
from booksapi.search.match.spans import united
from booksapi.search.query import Pattern


def highlighted(text: str, patterns: Iterable[Pattern], language: str) -> Iterator[tuple[str, bool]]:
    scope = Scope([Stretch.of(Block([(1, text)], language))], Deadline())
    spans = united([each for pattern in patterns for each in scope.occurrences(pattern)])
    done = 0
    for start, end in zip((spans.starts - 1).tolist(), (spans.ends - 1).tolist(), strict=True):
        if start > done:
            yield text[done:start], False
        if end > done:
            yield text[max(start, done) : end], True
            done = end
    if done < len(text):
        yield text[done:], False
