"""The words of a question that a passage has, which are what an exact search could ask for."""

from booksapi.search.match.scope import Scope
from booksapi.search.passages.question import Question, pattern_of
from booksapi.text.characters import fold
from booksapi.text.common_words import SELDOM_FIRST, SELDOM_LAST

_LONGEST_WORD = 6  # in unspaced characters


def _strings_in(run: str, passage: str, books: Scope) -> list[str]:
    """Cut from a run the longest strings that the folded passage has. Of two alike, the likelier word is taken."""
    folded = fold(run)
    spans = [
        range(start, end)
        for start in range(len(run))
        for end in range(start + 2, min(start + _LONGEST_WORD, len(run)) + 1)
        if folded[start:end] in passage and folded[start] not in SELDOM_FIRST and folded[end - 1] not in SELDOM_LAST
    ]

    def cohesion(span: range) -> float:
        rarest = min(books.count(pattern_of(run[at])) for at in span)
        return books.count(pattern_of(run[span.start : span.stop])) / max(rarest, 1)

    taken: list[range] = []
    for span in sorted(spans, key=lambda span: (-len(span), -cohesion(span))):
        if all(span.stop <= other.start or other.stop <= span.start for other in taken):
            taken.append(span)
    return [run[span.start : span.stop] for span in sorted(taken, key=lambda span: span.start)]


def keywords_of(question: Question, passage: str, language: str, books: Scope) -> dict[str, int]:
    """Give the question's words that the passage has, in the question's order, each with its count in the books."""
    shown = Scope.in_memory([(1, passage)], language, books.deadline)
    words = []
    for run in question.runs:
        if not run.is_word:
            words += _strings_in(run.text, fold(passage), books)
        elif not run.is_function_word and shown.count(pattern_of(run.text)):
            words.append(run.text)
    return {word: books.count(pattern_of(word)) for word in words}
