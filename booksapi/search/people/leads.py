"""Leads: the names and words that keep a subject company, found from the book's own statistics."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from booksapi.search.match.matcher import Findings, neighbourhoods, reached
from booksapi.search.match.spans import Spans, changes, outermost, united
from booksapi.search.people.lead_candidates import Sample, unspaced_candidates, word_candidates
from booksapi.search.people.whole_names import whole_name, whole_string
from booksapi.search.query import Pattern, bare, phrase
from booksapi.search.suggest.near_spellings import as_written
from booksapi.text.characters import UNSPACED, fold, kind_of
from booksapi.text.common_words import ENGLISH, EVERYDAY_ENGLISH
from booksapi.text.inflections import root_of

MOST_LEADS = 12
_MOST_WEIGHED = 70
_NAME_BONUS = 1.5


class Lead(NamedTuple):
    term: str
    near: int
    overall: int


def _merged(areas: Spans) -> Spans:
    if not areas.size:
        return areas
    ends = np.maximum.accumulate(areas.ends)
    opens = np.flatnonzero(changes(np.cumsum(np.concatenate([[0], areas.starts[1:] > ends[:-1]]))))
    return Spans(areas.starts[opens], ends[np.append(opens[1:] - 1, -1)])


class _Company:
    def __init__(self, findings: Findings, reach: int) -> None:
        self.scope = findings.scope
        self.areas = [_merged(neighbourhoods(found.block, found.matches, reach)) for found in findings.everywhere]
        self._own = [outermost(united(found.by_term[: len(findings.query.wanted)])) for found in findings.everywhere]
        self.share = sum(int((areas.ends - areas.starts).sum()) for areas in self.areas) / self.scope.chars

    def near(self, pattern: Pattern) -> tuple[int, int]:
        """How many of its occurrences are near the hits, and how many are the query's own text."""
        near = own = 0
        for spans, areas, subject in zip(self.scope.occurrences(pattern), self.areas, self._own, strict=True):
            if areas.size:
                inner = Spans(spans.starts + 1, spans.ends - 1)
                inner = inner.only(reached(inner, areas))
                near, own = near + inner.size, own + int(reached(inner, subject).sum())
        return near, own


def _terms(findings: Findings, company: _Company) -> Iterator[tuple[str, Pattern, float]]:
    """Whole names and words, each with its pattern and a weight for how much it is like a name."""
    scope = findings.scope
    sample = Sample(scope, company.areas)
    weighed = 0
    for text in unspaced_candidates(scope, sample):
        if whole := whole_string(scope, text):
            yield whole.text, phrase(whole.text), whole.weight
            if (weighed := weighed + 1) == _MOST_WEIGHED:
                break
    language = scope.stretches[0].block.language
    everyday = _roots(" ".join(EVERYDAY_ENGLISH | ENGLISH), "en")
    for word in word_candidates(sample)[:_MOST_WEIGHED]:
        if (name := whole_name(scope, word)) and name != "chapter":
            yield name, phrase(name) if " " in name else bare(name), _NAME_BONUS
        elif _roots(word, language).isdisjoint(everyday):
            yield word, bare(word), 1.0


@lru_cache(maxsize=2000)
def _roots(text: str, language: str) -> frozenset[str]:
    return frozenset(root_of(word, language) for word in text.split())


def _are_variants(one: str, other: str, language: str) -> bool:
    if kind_of(one[0]) == UNSPACED and kind_of(other[0]) == UNSPACED:
        return one in other or other in one
    first, second = _roots(one, language), _roots(other, language)
    return first <= second or second <= first


def find_leads(findings: Findings, reach: int) -> list[Lead]:
    if not findings.total:
        return []
    scope, company = findings.scope, _Company(findings, reach)
    scored: dict[str, tuple[float, Lead]] = {}
    for text, pattern, weight in _terms(findings, company):
        (near, own), count = company.near(pattern), scope.count(pattern)
        # In a short book, or of its hero, nearly everything is near; then frequency has to decide.
        expected = count * min(company.share, 0.5)
        if own <= near / 2 and near > max(1, expected):
            scored[fold(text)] = weight * near**0.85 * math.log(near / expected), Lead(text, near, count)
    language = scope.stretches[0].block.language
    taken = [
        fold(pattern.text).rstrip("*")
        for term in findings.query.terms
        for pattern in term.patterns
        if len(pattern.text) > 1
    ]
    leads: list[Lead] = []
    for key in sorted(scored, key=lambda key: (-scored[key][0], key)):
        if len(leads) < MOST_LEADS and not any(_are_variants(key, other, language) for other in taken):
            taken.append(key)
            lead = scored[key][1]
            written = as_written(scope, lead.term)
            leads.append(lead._replace(term=written))
    return leads
