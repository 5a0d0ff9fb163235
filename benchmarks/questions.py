"""The share of a set's questions that one call answers, beside the bm25s library, and with meaning."""

import json
import lzma
import os
import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import Stemmer

from benchmarks import prose
from benchmarks.measures import report, seconds
from tests.support.processes import Product

_PASSAGES = 5
_HAN = re.compile(r"[\u4e00-\u9fff]+")
_GIBBERISH = ["qpwo eiru tyyt", "blorf snurgle wix", "zzkx 9f3a7c", "mnbv lkjh poiu", "尛孖砼垚焱", "翀鼗甏蠡黼"]

# A title, a language, chapters as [title, paragraphs], and questions as [text, the refs that answer it].
QuestionSet = dict[str, Any]


def _tokens(text: str) -> list[str]:
    """Stems, and Chinese characters with their pairs."""
    runs = _HAN.findall(text)
    words = Stemmer.Stemmer("en").stemWords(re.findall(r"[a-z0-9]+", text.lower()))
    return [*words, *"".join(runs), *(run[at : at + 2] for run in runs for at in range(len(run) - 1))]


def _share(questions: QuestionSet, found: Sequence[Sequence[str]]) -> str:
    answered = sum(
        not set(refs).isdisjoint(ours) for (_, refs), ours in zip(questions["questions"], found, strict=True)
    )
    return f"{answered / len(found):.3f}"


def _by_bm25s(questions: QuestionSet) -> str:
    if not find_spec("bm25s"):
        return "not installed"
    import bm25s

    chapters = enumerate(questions["chapters"], 1)
    texts = {f"{c}:{p}": text for c, (_, paragraphs) in chapters for p, text in enumerate(paragraphs, 1)}
    retriever = bm25s.BM25(corpus=list(texts))
    retriever.index(list(map(_tokens, texts.values())), show_progress=False)
    found, _ = retriever.retrieve([_tokens(q) for q, _ in questions["questions"]], k=_PASSAGES, show_progress=False)
    return _share(questions, found.tolist())


def _by_booksapi(product: Product, book: str, questions: QuestionSet) -> str:
    def refs(q: str) -> list[str]:
        return [passage["ref"] for passage in product.get("/api/passages", book=book, q=q, limit=_PASSAGES)["passages"]]

    share = _share(questions, [refs(q) for q, _ in questions["questions"]])
    return f"{share}; {sum(bool(refs(q)) for q in _GIBBERISH)} of {len(_GIBBERISH)}"


def question_sets(product: Product, paths: Sequence[Path]) -> None:
    """Each path is a set as JSON, packed by xz. EMBEDDING_URL and EMBEDDING_MODEL may name an endpoint."""
    if "EMBEDDING_URL" in os.environ:
        product.settings |= {"model_url": os.environ["EMBEDDING_URL"], "embedding_model": os.environ["EMBEDDING_MODEL"]}
    product.serve()
    for path in paths:
        questions = json.loads(lzma.decompress(path.read_bytes()))
        title, language, chapters = (questions[key] for key in ("title", "language", "chapters"))
        (result,) = product.imports(prose.write_epub(product.scratch / f"{path.stem}.epub", title, language, chapters))
        book = result["book"]["id"]
        report(f"{path.name}: questions", f"{len(questions['questions']):,}")
        report("answered by bm25s", _by_bm25s(questions))
        report("by words; gibberish that gets passages", _by_booksapi(product, book, questions))
        if "model_url" in product.settings:
            report("embedding", f"{seconds(product.run, 'embed', book):.0f} s")
            report("with meaning; gibberish that gets passages", _by_booksapi(product, book, questions))
