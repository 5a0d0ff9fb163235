"""What to search for instead, when a search has no hits. Every suggestion has been run."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from booksapi.errors import BadRequest
from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.query import Pattern, Query, Term, Within, bare, parse_query
from booksapi.search.rank.relevance import rarity
from booksapi.search.suggest.keywords import keywords
from booksapi.search.suggest.respellings import respellings
from booksapi.text.common_words import ENGLISH

# How many suggestions are given in all, how many of them respell terms, and how many leave terms out.
_MOST_SUGGESTIONS, _MOST_RESPELLINGS, _MOST_WITH_FEWER_TERMS = 5, 3, 3
# How much of a long query is worked on.
_MOST_TERMS_READ, _MOST_TERMS_RESPELLED, _MOST_PATTERNS_RESPELLED, _MOST_TERMS_CUT_FOR_TITLES = 16, 4, 3, 4
_MOST_KEYWORDS_OF_A_TERM = 8
# Every subset of this many terms may be tried.
_MOST_KEYWORDS = 7
# A term no longer than this is more likely a misspelled name than a sentence.
_LONGEST_NAME = 4
# Where more terms than this are left out, the suggestion counts as keywords from a sentence.
_MOST_NAMED_AS_LEFT_OUT = 2
# The second reach that is tried, as a multiple of the usual one.
_FAR_REACH = 5
# A term's weight is its rarity and something for each character, both up to a limit.
_GREATEST_RARITY, _WEIGHT_PER_CHARACTER, _MOST_CHARACTERS_WEIGHED = 5, 0.5, 4
# It is multiplied for being in a chapter's title, and for coming first: a question tends to open with its subject.
_IN_A_TITLE, _COMES_FIRST = 1.6, 1.15
# If more titles than this fit equally well, they say nothing.
_MOST_TELLING_TITLES = 5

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


def _subsets(weights: dict[Term, float]) -> list[tuple[Term, ...]]:
    """List every choice of one or more of the terms, the weightiest first."""
    subsets = [subset for size in range(len(weights), 0, -1) for subset in combinations(weights, size)]
    return sorted(subsets, key=lambda subset: -sum(weights[term] for term in subset))


class Adviser:
    """Finds searches that have hits in a scope, and chapters whose titles fit, for a query that has no hits."""

    def __init__(self, scope: Scope, titles: Scope, usual_reach: int) -> None:
        self._scope, self._titles, self._usual_reach = scope, titles, usual_reach

    def suggestions(self, query: Query, within: Within) -> list[Suggestion]:
        """List a few different searches that have hits, the likeliest to be wanted first."""
        was_exact = query.terms[0].patterns[0].exact
        if was_exact:
            query = parse_query(str(query))
        distinct: dict[tuple[str, Within | None], Suggestion] = {}
        for suggestion in self._candidates(query, within, was_exact):
            distinct.setdefault((str(suggestion.query), suggestion.within), suggestion)
            if len(distinct) == _MOST_SUGGESTIONS:
                break
        return list(distinct.values())

    def titled(self, query: Query) -> list[int]:
        """List the chapters whose titles hold the most of the query."""
        terms = self.subjects(query)
        for term in query.wanted[:_MOST_TERMS_CUT_FOR_TITLES]:
            terms += self._keywords(term.patterns[0])
        scores: dict[int, float] = {}
        for term in dict.fromkeys(terms):
            if len(str(term)) > 1:
                for chapter in Findings(self._titles, Query((term,)), "chapter").hits_by_chapter():
                    scores[chapter] = scores.get(chapter, 0) + self._weight(term)
        best = max(scores.values(), default=0)
        chapters = sorted(chapter for chapter, score in scores.items() if score == best)
        return chapters if len(chapters) <= _MOST_TELLING_TITLES else []

    def subjects(self, query: Query, options: Respellings | None = None) -> list[Term]:
        """List the query's terms without its filler, and with each that the book lacks cut up or respelled."""
        terms: list[Term] = []
        for term in query.wanted[:_MOST_TERMS_READ]:
            if not self._occurs(term):
                terms += self._stand_ins(term, options.get(term, []) if options else [])
            elif not _is_filler(term):
                terms.append(term)
        return list(dict.fromkeys(terms))

    def _candidates(self, query: Query, within: Within, was_exact: bool) -> Iterator[Suggestion]:
        """Yield suggestions of every kind, the smallest changes first. Each is run only when it is asked for."""
        if was_exact:
            yield from self._tried(query.terms, within, "without exact")
        absent = [term for term in query.wanted if not self._occurs(term) and not _is_filler(term)]
        options = {term: self._respellings(term) for term in absent[:_MOST_TERMS_RESPELLED]}
        is_sentence = any(map(_is_filler, query.wanted))
        if not is_sentence:
            yield from self._respelled(query, within, options)
        yield from self._joined(query, within)
        if not absent:
            if len(query.wanted) < len(query.terms):
                yield from self._tried(query.wanted, within, "without the exclusions")
            if not is_sentence:
                yield from self._wider(query.terms, within, "the terms occur further apart")
        yield from islice(self._fewer(query, within, options), _MOST_WITH_FEWER_TERMS)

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

    def _keywords(self, pattern: Pattern) -> list[Term]:
        return [_single(word) for word in keywords(self._scope, self._titles, pattern)]

    def _mended(self, word: Term) -> Term:
        """Give the word itself if it occurs, or else its likeliest respelling if it has one."""
        options = [] if self._occurs(word) else respellings(self._scope, word.patterns[0])
        return _single(options[0]) if options else word

    def _stand_ins(self, term: Term, options: list[Pattern]) -> list[Term]:
        """Replace a term that the book lacks by its likeliest respelling, or by the words in it."""
        words = [word for pattern in term.patterns for word in self._keywords(pattern)]
        words = [self._mended(word) for word in words[:_MOST_KEYWORDS_OF_A_TERM]]
        if options and (len(str(term)) <= _LONGEST_NAME or not any(map(self._occurs, words))):
            return [_single(options[0])]
        return words

    def _pattern_weight(self, pattern: Pattern) -> float:
        weight = min(rarity(self._scope.count(pattern), self._scope.chars), _GREATEST_RARITY)
        weight += _WEIGHT_PER_CHARACTER * min(len(pattern.text), _MOST_CHARACTERS_WEIGHED)
        return weight * _IN_A_TITLE if self._titles.count(pattern) else weight

    def _weight(self, term: Term) -> float:
        """Say what is lost by leaving the term out: more if it is rare, a longer word, or in a chapter's title."""
        return max(map(self._pattern_weight, term.patterns))

    def _weightiest(self, query: Query, options: Respellings) -> dict[Term, float]:
        """Choose the subjects that occur and weigh most, and give them in the query's order with their weights."""
        terms = [term for term in self.subjects(query, options) if self._occurs(term)]
        weights = {term: self._weight(term) for term in terms}
        if terms:
            weights[terms[0]] *= _COMES_FIRST
        kept = sorted(terms, key=lambda term: -weights[term])[:_MOST_KEYWORDS]
        return {term: weights[term] for term in terms if term in kept}

    def _fewer(self, query: Query, within: Within, options: Respellings) -> Iterator[Suggestion]:
        """Suggest some of the query's subjects, keeping as much weight as will still have hits."""
        weights = self._weightiest(query, options)
        exclusions = [term for term in query.terms if term.excluded]
        suggested: list[set[Term]] = []
        for subset in _subsets(weights):
            if len(subset) > 1 and any(earlier.issuperset(subset) for earlier in suggested):
                continue
            left_out = [str(term) for term in query.wanted if term not in subset]
            has_new_terms = any(term not in query.wanted for term in subset)
            is_keywords = has_new_terms or len(left_out) > _MOST_NAMED_AS_LEFT_OUT
            why = "those of its words that the book has" if is_keywords else f"without {' and '.join(left_out)}"
            terms = [*subset, *exclusions]
            found = self._tried(terms, within, why)
            if found:
                suggested.append(set(subset))
            elif is_keywords and len(subset) == len(weights):
                found = self._wider(terms, within, f"{why}, further apart")
            for suggestion in found:
                yield suggestion._replace(is_keywords=is_keywords)
