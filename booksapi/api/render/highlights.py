"""Finding a search's terms again in the text of its reply, for doors that people read."""

from collections.abc import Sequence

from booksapi.search.match.highlights import highlighted
from booksapi.search.passages.question import Question
from booksapi.search.query import Pattern, parse_query

__all__ = ["Pattern", "highlighted", "patterns_of", "question_patterns"]


def patterns_of(terms: Sequence[str], exact: bool) -> list[Pattern]:
    """Return what to highlight, from the terms as a reply gives them: with any note's aliases filled in."""
    wanted = [term for text in terms if not text.startswith("-") for term in parse_query(text, exact).wanted]
    return [pattern for term in wanted for pattern in term.patterns]


def question_patterns(question: str) -> list[Pattern]:
    """Give what is worth marking in the passages that were found for a question."""
    return [cue.pattern for cue in Question(question).cues if cue.is_telling]
