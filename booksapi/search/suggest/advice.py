"""What to search for instead, when a search has no hits. Every suggestion has been run."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from booksapi.errors import BadRequest
from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.query import Pattern, Query, Term, Within, bare, parse_query
from booksapi.search.suggest.respellings import respellings
from booksapi.text.common_words import ENGLISH

# How many suggestions are given in all, and how many of them respell terms.
MOST_SUGGESTIONS, _MOST_RESPELLINGS = 5, 3
# How much of a long query is worked on.
_MOST_TERMS_RESPELLED, _MOST_PATTERNS_RESPELLED = 4, 3
# Terms are left out of a query of up to so many, one at a time. A longer one is better served by its passages.
_MOST_TERMS_TO_CHOOSE_FROM = 3
# The second reach that is tried, as a multiple of the usual one.
_FAR_REACH = 5

# For each term that the book lacks, the patterns that it may have meant.
Respellings = dict[Term, list[Pattern]]


class Suggestion(NamedTuple):
    """A search that has hits, and how it differs from the one that had none."""

    query: Query
    within: Within | None
    total: int
    why: str
    is_keywords: bool = False  # it is some words out of a sentence, so the order that suits it is relevance


def _single(pattern: Pattern) -> Term:
    return Term((pattern,))


def _is_filler(term: Term) -> bool:
    return str(term).lower() in ENGLISH


class Adviser:
    """Finds searches that have hits in a scope, for a query that has no hits."""

    def __init__(self, scope: Scope, usual_reach: int) -> None:
        self._scope, self._usual_reach = scope, usual_reach

    def suggestions(self, query: Query, within: Within) -> list[Suggestion]:
        """List a few different searches that have hits, the likeliest to be wanted first."""
        was_exact = query.terms[0].patterns[0].exact
        if was_exact:
            query = parse_query(str(query))
        distinct: dict[tuple[str, Within | None], Suggestion] = {}
        for suggestion in self._candidates(query, within, was_exact):
            distinct.setdefault((str(suggestion.query), suggestion.within), suggestion)
            if len(distinct) == MOST_SUGGESTIONS:
                break
        return list(distinct.values())

    def _candidates(self, query: Query, within: Within, was_exact: bool) -> Iterator[Suggestion]:
        """Yield suggestions of every kind, the smallest changes first. Each is run only when it is asked for."""
        if was_exact:
            yield from self._tried(query.terms, within, "without exact")
        absent = [term for term in query.wanted if not self._occurs(term) and not _is_filler(term)]
        options = {term: self._respellings(term) for term in absent[:_MOST_TERMS_RESPELLED]}
        is_sentence = any(map(_is_filler, query.wanted))
        yield from self._mended_words(within, options) if is_sentence else self._respelled(query, within, options)
        yield from self._joined(query, within)
        if not absent:
            if len(query.wanted) < len(query.terms):
                yield from self._tried(query.wanted, within, "without the exclusions")
            if not is_sentence:
                yield from self._wider(query.terms, within, "the terms occur further apart")
        if not is_sentence:
            yield from self._fewer(query, within, absent)

    def _occurs(self, term: Term) -> bool:
        return any(self._scope.count(pattern) for pattern in term.patterns)

    def _tried(self, terms: Sequence[Term], within: Within, why: str) -> list[Suggestion]:
        """Run a search, and give it as a suggestion if it has hits. Otherwise the list is empty."""
        try:
            query = parse_query(str(Query(tuple(terms))))  # as the caller will send it
        except BadRequest:
            return []
        total = Findings(self._scope, query, within).total
        if not total:
            return []
        return [Suggestion(query, within if len(query.terms) > 1 else self._usual_reach, total, why)]

    def _wider(self, terms: Sequence[Term], within: Within, why: str) -> list[Suggestion]:
        """Suggest the narrowest wider `within` that has hits, if there is one."""
        wanted = [term for term in terms if not term.excluded]
        if within == "chapter" or len(wanted) <= 1:
            return []
        distances = (self._usual_reach, _FAR_REACH * self._usual_reach)
        reaches: list[Within] = [distance for distance in distances if isinstance(within, str) or distance > within]
        reaches.append("chapter")
        for reach in reaches:
            if found := self._tried(terms, reach, why):
                return found
        return []

    def _respellings(self, term: Term) -> list[Pattern]:
        patterns = term.patterns[:_MOST_PATTERNS_RESPELLED]
        return [option for pattern in patterns for option in respellings(self._scope, pattern)]

    def _respelled(self, query: Query, within: Within, options: Respellings) -> Iterator[Suggestion]:
        """Suggest the query with each absent term's likeliest respelling, then with each one's second, and so on."""
        if not options or not all(options.values()):
            return
        most_options = max(map(len, options.values()))
        for choice in range(min(_MOST_RESPELLINGS, most_options)):
            chosen = {term: patterns[min(choice, len(patterns) - 1)] for term, patterns in options.items()}
            terms = [_single(chosen[term]) if term in chosen else term for term in query.terms]
            why = "; ".join(f"the book has {new}, not {old}" for old, new in chosen.items())
            yield from self._tried(terms, within, why) or self._wider(terms, within, f"{why}; further apart")

    def _joined(self, query: Query, within: Within) -> Iterator[Suggestion]:
        """Suggest two neighbouring terms as one word."""
        for at, (one, other) in enumerate(pairwise(query.wanted)):
            word = f"{one}{other}"
            if word.isascii() and word.isalnum() and self._scope.count(bare(word)):
                terms = [*query.terms[:at], _single(bare(word)), *query.terms[at + 2 :]]
                yield from self._tried(terms, within, "the book writes it as one word")

    def _mended_words(self, within: Within, options: Respellings) -> Iterator[Suggestion]:
        """Suggest alone each word of a sentence that the book spells otherwise."""
        for term, patterns in options.items():
            for likeliest in patterns[:1]:
                yield from self._tried([_single(likeliest)], within, f"the book has {likeliest}, not {term}")

    def _fewer(self, query: Query, within: Within, absent: Sequence[Term]) -> Iterator[Suggestion]:
        """Suggest a short query without the terms that the book lacks, or else without each, the commonest first."""
        if not 1 < len(query.wanted) <= _MOST_TERMS_TO_CHOOSE_FROM:
            return
        commonest = sorted(query.wanted, key=lambda term: -sum(map(self._scope.count, term.patterns)))
        for left_out in [absent] if absent else ([term] for term in commonest):
            terms = [term for term in query.terms if term not in left_out]
            yield from self._tried(terms, within, f"without {' and '.join(map(str, left_out))}")
