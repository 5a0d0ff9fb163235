"""One ranking from two: by words, and by meaning."""

from collections.abc import Callable, Sequence
from itertools import islice, takewhile

from booksapi.library.meaning.likeness import Likeness, NearChunk
from booksapi.library.passages.by_words import Candidate

# What the nearest in meaning earns, where the best by words earns 1.
_MEANING_WORTH = 0.45
# A paragraph that is not embedded is taken to be about as near as its words suggest.
_LIKENESS_BY_WORDS = 0.75
_MOST_BY_MEANING, _LEAST_LIKENESS = 30, 0.5
_FEWEST_WITH_A_PLACE_KEPT = 3


def _is_in(candidate: Candidate, chunk: NearChunk) -> bool:
    chapter, paragraph = candidate.ref
    return candidate.book is chunk.book and chapter == chunk.ref.chapter and paragraph in chunk.paragraphs


def blended(
    by_words: Sequence[Candidate],
    likeness: Likeness,
    limit: int,
    admits: Callable[[NearChunk], bool],
    lacks_words: bool,
) -> list[Candidate]:
    """Rank by the sum of both. What its words alone put within the limit counts as found by them."""
    candidates = []
    for rank, candidate in enumerate(by_words):
        share, near = candidate.score / by_words[0].score, likeness.of(candidate.book, candidate.ref)
        score = share + _MEANING_WORTH * (_LIKENESS_BY_WORDS * share if near is None else near)
        is_by_words = rank < limit or near is None
        candidates.append(candidate._replace(score=score, found_by="words" if is_by_words else "meaning"))
    near_enough = takewhile(lambda chunk: chunk.likeness >= _LEAST_LIKENESS, likeness.nearest())
    nearest = list(islice(filter(admits, near_enough), max(limit, _MOST_BY_MEANING)))
    for chunk in nearest:
        if not any(_is_in(candidate, chunk) for candidate in candidates):
            candidates.append(
                Candidate(chunk.book, chunk.ref, chunk.middle, _MEANING_WORTH * chunk.likeness, "meaning")
            )
    candidates.sort(key=lambda candidate: -candidate.score)
    if nearest and lacks_words and limit >= _FEWEST_WITH_A_PLACE_KEPT:
        # Where the asker's words are not the book's, those that match by chance would fill every place.
        place = next(place for place, candidate in enumerate(candidates) if _is_in(candidate, nearest[0]))
        candidates.insert(min(place, limit - 1), candidates.pop(place))
    return candidates
