"""What to search for instead, when a search has no hits. Every suggestion has been run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from booksapi.errors import BadRequest
from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.query import Pattern, Query, Term, Within, bare, parse_query, phrase
from booksapi.search.quotes import judge_quote, letters_of
from booksapi.search.rank.relevance import rarity
from booksapi.search.suggest.keywords import keywords
from booksapi.search.suggest.near_spellings import near_spellings
from booksapi.text.common_words import ENGLISH

_MOST_SUGGESTIONS = 5
_MOST_KEYWORDS = 7
_MOST_RESPELLED = 4
_MOST_TELLING_TITLES = 5
_LONGEST_REPUNCTUATED = 200


class Suggestion(NamedTuple):
    query: Query
    within: Within | None
    total: int
    why: str
    is_keywords: bool = False  # it is some words out of a sentence, so the order that suits it is relevance


def _single(pattern: Pattern) -> Term:
    return Term((pattern,))


class Adviser:
    def __init__(self, scope: Scope, titles: Scope, usual_reach: int) -> None:
        self._scope, self._titles, self._usual = scope, titles, usual_reach

    def _occurs(self, term: Term) -> bool:
        return any(self._scope.count(pattern) for pattern in term.patterns)

    def _tried(self, terms: Sequence[Term], within: Within, why: str) -> Iterator[Suggestion]:
        try:
            query = parse_query(str(Query(tuple(terms))))  # as the caller will send it
        except BadRequest:
            return
        if total := Findings(self._scope, query, within).total:
            yield Suggestion(query, within if len(query.terms) > 1 else self._usual, total, why)

    def _wider(self, terms: Sequence[Term], within: Within, why: str) -> Iterator[Suggestion]:
        reaches: list[Within] = [n for n in (self._usual, 5 * self._usual) if isinstance(within, str) or n > within]
        if within != "chapter" and sum(not term.excluded for term in terms) > 1:
            yield from islice((found for reach in [*reaches, "chapter"] for found in self._tried(terms, reach, why)), 1)

    def _repunctuated(self, pattern: Pattern) -> list[Pattern]:
        """The same letters as the book parts them: to-morrow, U.S.A, 1,000, 300 mg, 哈利·波特, "Mr. Darcy"."""
        text = pattern.text
        if len(pattern.pieces) == 1 and pattern.pieces[0].form != "characters":
            texts = [text[:at] + mark + text[at:] for at in range(1, min(len(text), 20)) for mark in "-' "]
            texts += [".".join(text), f"{int(text):,}" if text.isdecimal() and len(text) < 20 else text]
        elif 3 <= len(letters_of(text)) <= _LONGEST_REPUNCTUATED:
            passages = judge_quote(self._scope, text, _MOST_RESPELLED).passages
            texts = [re.sub(r"\W+$", "", each.text) for each in passages if not each.errors and each.first == each.last]
        else:
            return []
        return [option for option in map(phrase, dict.fromkeys(texts)) if self._scope.count(option)]

    def _respellings(self, pattern: Pattern) -> list[Pattern]:
        return list(dict.fromkeys([*self._repunctuated(pattern)[:2], *self._near(pattern)]))

    def _near(self, pattern: Pattern) -> list[Pattern]:
        """The pattern with its first piece that the book lacks spelled in other ways."""
        for piece in pattern.pieces[:20]:
            is_word = piece.form != "characters"
            if not self._scope.count(replace(pattern, pieces=(piece,))):
                texts = [
                    pattern.text.replace(piece.text, near.text, 1)
                    for near in near_spellings(self._scope, piece.text, is_word)
                ]
                options = [phrase(text) if pattern.quoted or " " in text else bare(text) for text in texts]
                if is_word and len(pattern.pieces) == 1 and len(piece.text) > 3 and piece.form != "prefix":
                    options.append(bare(f"{piece.text}*"))
                return [option for option in options if self._scope.count(option)]
        joined = "".join(piece.text for piece in pattern.pieces if piece.text.isalnum())
        return [bare(joined)] if joined and len(pattern.pieces) > 1 and self._scope.count(bare(joined)) else []

    def _likeliest(self, term: Term) -> Term:
        return next(map(_single, self._respellings(term.patterns[0])), term)

    def _respelled(self, query: Query, within: Within, options: dict[Term, list[Pattern]]) -> Iterator[Suggestion]:
        if not options or not all(options.values()):
            return
        for choice in range(min(3, max(map(len, options.values())))):
            chosen = {term: own[min(choice, len(own) - 1)] for term, own in options.items()}
            terms = [_single(chosen[term]) if term in chosen else term for term in query.terms]
            why = "; ".join(f"the book has {new}, not {old}" for old, new in chosen.items())
            yield from list(self._tried(terms, within, why)) or self._wider(terms, within, f"{why}; further apart")

    def _joined(self, query: Query, within: Within) -> Iterator[Suggestion]:
        for at, (one, other) in enumerate(pairwise(query.wanted)):
            word = f"{one}{other}"
            if word.isascii() and word.isalnum() and self._scope.count(bare(word)):
                terms = [*query.terms[:at], _single(bare(word)), *query.terms[at + 2 :]]
                yield from self._tried(terms, within, "the book writes it as one word")

    def _weight(self, term: Term) -> float:
        """What is lost by leaving the term out: more if it is rare, a longer word, or in a chapter's title."""
        return max(
            (min(rarity(self._scope, pattern), 5) + min(len(pattern.text), 4) / 2)
            * (1.6 if self._titles.count(pattern) else 1)
            for pattern in term.patterns
        )

    def subjects(self, query: Query, options: dict[Term, list[Pattern]] | None = None) -> list[Term]:
        """The query's terms without its filler, and with each that the book lacks cut up or respelled."""
        terms: list[Term] = []
        for term in query.wanted[:16]:
            if self._occurs(term):
                terms += [term] * (str(term).lower() not in ENGLISH)
                continue
            pieces = [
                _single(word) for pattern in term.patterns for word in keywords(self._scope, self._titles, pattern)
            ]
            pieces = [piece if self._occurs(piece) else self._likeliest(piece) for piece in pieces[:8]]
            respelled = [_single(pattern) for pattern in (options or {}).get(term, [])[:1]]
            terms += respelled if respelled and (len(str(term)) <= 4 or not any(map(self._occurs, pieces))) else pieces
        return list(dict.fromkeys(terms))

    def _fewer(self, query: Query, within: Within, options: dict[Term, list[Pattern]]) -> Iterator[Suggestion]:
        terms = [term for term in self.subjects(query, options) if self._occurs(term)]
        # A question tends to open with its subject.
        weights = {term: self._weight(term) * (1.15 if term is terms[0] else 1) for term in terms}
        weightiest = sorted(terms, key=lambda term: -weights[term])[:_MOST_KEYWORDS]
        terms = [term for term in terms if term in weightiest]
        exclusions = [term for term in query.terms if term.excluded]
        subsets = [subset for size in range(len(terms), 0, -1) for subset in combinations(terms, size)]
        taken: list[set[Term]] = []
        for subset in sorted(subsets, key=lambda subset: -sum(map(weights.__getitem__, subset))):
            if len(subset) > 1 and any(set(subset) <= earlier for earlier in taken):
                continue
            left_out = [str(term) for term in query.wanted if term not in subset]
            is_cut = len(left_out) > 2 or not set(subset) <= set(query.wanted)
            why = "those of its words that the book has" if is_cut else f"without {' and '.join(left_out)}"
            tried = list(self._tried([*subset, *exclusions], within, why))
            if not tried and is_cut and subset is subsets[0]:
                for found in self._wider([*subset, *exclusions], within, f"{why}, further apart"):
                    yield found._replace(is_keywords=True)
            for found in tried:
                taken.append(set(subset))
                yield found._replace(is_keywords=is_cut)

    def _candidates(self, query: Query, within: Within, was_exact: bool) -> Iterator[Suggestion]:
        if was_exact:
            yield from self._tried(query.terms, within, "without exact")
        absent = [term for term in query.wanted if not self._occurs(term) and str(term).lower() not in ENGLISH]
        options = {
            term: [new for pattern in term.patterns[:3] for new in self._respellings(pattern)]
            for term in absent[:_MOST_RESPELLED]
        }
        is_sentence = any(str(term).lower() in ENGLISH for term in query.wanted)
        if not is_sentence:
            yield from self._respelled(query, within, options)
        yield from self._joined(query, within)
        if not absent:
            if len(query.wanted) < len(query.terms):
                yield from self._tried(query.wanted, within, "without the exclusions")
            if not is_sentence:
                yield from self._wider(query.terms, within, "the terms occur further apart")
        yield from islice(self._fewer(query, within, options), 3)

    def suggestions(self, query: Query, within: Within) -> list[Suggestion]:
        was_exact = query.terms[0].patterns[0].exact
        distinct: dict[tuple[str, Within | None], Suggestion] = {}
        for found in self._candidates(parse_query(str(query)) if was_exact else query, within, was_exact):
            distinct.setdefault((str(found.query), found.within), found)
            if len(distinct) == _MOST_SUGGESTIONS:
                break
        return list(distinct.values())

    def titled(self, query: Query) -> list[int]:
        """The chapters whose titles hold the most of a query that has no hits."""
        scores: dict[int, float] = {}
        terms = self.subjects(query) + [
            _single(word) for term in query.wanted[:4] for word in keywords(self._scope, self._titles, term.patterns[0])
        ]
        for term in [term for term in dict.fromkeys(terms) if len(str(term)) > 1]:
            for chapter in Findings(self._titles, Query((term,)), "chapter").hits_by_chapter():
                scores[chapter] = scores.get(chapter, 0) + self._weight(term)
        best = max(scores.values(), default=0)
        chapters = sorted(chapter for chapter, score in scores.items() if score == best)
        return chapters if len(chapters) <= _MOST_TELLING_TITLES else []
