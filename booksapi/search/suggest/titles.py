"""The chapters whose titles nearly fit a query that none of them matches."""

from booksapi.search.match.scope import Scope
from booksapi.search.passages.corpus import Corpus, TitledText
from booksapi.search.passages.question import Question
from booksapi.search.passages.ranking import Ranking
from booksapi.search.query import Query

# Titles with this share of the best score fit about equally well. If there are more than a few, they say nothing.
_AS_GOOD, _MOST_TELLING = 0.8, 5


def nearly_titled(titles: Scope, query: Query) -> list[int]:
    """List the chapters of one book whose titles hold the most of the query."""
    if not titles.stretches:
        return []
    (stretch,) = titles.stretches
    corpus = Corpus([TitledText(stretch)], titles.deadline)
    ranked = Ranking(corpus, Question(" ".join(term.patterns[0].text for term in query.wanted))).best()
    best = ranked.paragraphs[ranked.scores >= _AS_GOOD * ranked.scores.max(initial=0)].tolist()
    chapters = sorted({stretch.block.ref_at(corpus.locate(paragraph)[1]).chapter for paragraph in best})
    return chapters if len(chapters) <= _MOST_TELLING else []
