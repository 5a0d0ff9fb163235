"""Search through the database and HTTP, against a scan with regular expressions that shares no code with it."""

import random
import re
from collections import Counter

import pytest

from booksapi.library import positions
from tests.support.random_text import LETTER, SEEDS, random_book, random_search


def places(text, patterns):
    return [found.span(1) for pattern in patterns for found in re.finditer(f"(?=({pattern}))", text)]


def scan(chapters, terms, within):
    refs = set()
    for number, (_, paragraphs) in enumerate(chapters, 1):
        text = "\n".join(paragraphs)
        others = [(places(text, patterns), excluded) for patterns, excluded in terms[1:]]
        for start, end in places(text, terms[0][0]):
            line = text.count("\n", 0, start)
            is_near = {
                "paragraph": lambda a, b, text=text, line=line: text.count("\n", 0, a) == line,
                "chapter": lambda a, b: True,
            }.get(within, lambda a, b, start=start, end=end: a - end <= within and start - b <= within)
            if all(any(is_near(*span) for span in spans) != excluded for spans, excluded in others):
                refs.add((number, line + 1))
    return [f"{chapter}:{paragraph}" for chapter, paragraph in sorted(refs)]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_hit_is_found_once_in_every_order(api, monkeypatch, seed):
    monkeypatch.setattr(positions, "BLOCK_CHARS", 900)
    rng = random.Random(seed)
    chapters = random_book(rng)
    book = api.add(chapters, language="zh")
    assert api.chapters(book) == chapters
    with_hits = 0
    for _ in range(50):
        q, terms, options = random_search(rng)
        expected = scan(chapters, terms, options["within"])
        with_hits += bool(expected)
        reply = api.search(book, q, **options)
        assert (reply["total"], reply["first"]) == (len(expected), expected[0] if expected else None), (q, options)
        if len(terms[0][0]) == 1:
            assert reply["terms"][0]["count"] == sum(len(places("\n".join(ps), terms[0][0])) for _, ps in chapters), q
        order = rng.choice(["book", "reverse", "spread", "relevance"])
        paging = {"order": order, "limit": rng.choice([7, 100]), "context": rng.choice([0, 9, 200])}
        hits = api.every("hits", "/api/search", book=book, q=q, max_chars=rng.choice([200, 9000]), **options, **paging)
        refs = [ref for hit in hits for ref in hit["refs"]]
        assert refs == expected if order == "book" else Counter(refs) == Counter(expected), (q, options, paging)
        assert all(hit["text"] in "\n".join(chapters[hit["chapter"] - 1][1]) for hit in hits)
        for hit in hits:
            for line, ref in zip(hit["text"].split("\n"), hit.get("lines", [hit["ref"]]), strict=True):
                assert line in chapters[hit["chapter"] - 1][1][int(ref.split(":")[1]) - 1]
    assert with_hits > 20


def random_shelf(api, rng):
    """Books so short that many lack a term, which is what the index is there to find out."""
    books = [[(title, paragraphs[:2]) for title, paragraphs in random_book(rng)[: rng.randint(1, 4)]] for _ in range(8)]
    for chapters in books:
        chapters[0][1].append("空")
    return {api.add(chapters, title=f"Book {n}", language="zh"): chapters for n, chapters in enumerate(books)}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_hit_of_any_selection_is_found_once_with_exact_totals(api, seed):
    rng = random.Random(seed)
    shelf = random_shelf(api, rng)
    with_several = 0
    for _ in range(50):
        q, terms, options = random_search(rng)
        searched = dict(shelf)
        if rng.random() < 0.6:
            ids = rng.sample(sorted(shelf), rng.randint(2, 6))
            last = rng.randrange(len(ids))
            chapter = rng.randint(1, len(shelf[ids[last]]))
            options |= {"book": ",".join(ids), "to_chapter": f"{ids[last]}/{chapter}"}
            searched = {book: shelf[book] for book in ids[:last]} | {ids[last]: shelf[ids[last]][:chapter]}
        by_book = {
            book: refs for book, chapters in searched.items() if (refs := scan(chapters, terms, options["within"]))
        }
        with_several += len(by_book) > 1
        reply = api.get("/api/search", q=q, **options)
        assert reply["complete"] and reply["total"] == sum(map(len, by_book.values())), (q, options)
        assert {entry["id"]: (entry["total"], entry["first"]) for entry in reply["books"]} == {
            book: (len(refs), refs[0]) for book, refs in by_book.items()
        }
        texts = ["\n".join(paragraphs) for chapters in searched.values() for _, paragraphs in chapters]
        for counted, (patterns, _) in zip(reply["terms"], sorted(terms, key=lambda term: term[1]), strict=True):
            if len(patterns) == 1:
                assert counted["count"] == sum(len(places(text, patterns)) for text in texts), (q, options)
        order = rng.choice(["book", "reverse", "spread", "relevance"])
        hits = api.every("hits", "/api/search", q=q, order=order, limit=3, context=rng.choice([0, 200]), **options)
        found = [(hit["book"], ref) for hit in hits for ref in hit["refs"]]
        expected = [(book, ref) for book, refs in by_book.items() for ref in refs]
        assert found == expected if order == "book" else Counter(found) == Counter(expected), (q, options, order)
    assert with_several > 10


@pytest.mark.parametrize("seed", SEEDS)
def test_the_library_finds_any_phrase_of_any_book(api, seed):
    rng = random.Random(seed)
    for book, chapters in random_shelf(api, rng).items():
        for paragraph in (text for _, paragraphs in chapters for text in paragraphs):
            tokens = re.findall(f"{LETTER}+|.", paragraph)
            start = rng.randrange(len(tokens))
            if text := "".join(tokens[start : start + rng.randint(1, 8)]).strip():
                assert book in [entry["id"] for entry in api.get("/api/search", q=f'"{text.upper()}"')["books"]], text


@pytest.mark.parametrize("seed", SEEDS)
def test_the_spoiler_guard_gives_the_reply_of_the_book_cut_off_there(api, seed):
    rng = random.Random(seed)
    chapters, last = random_book(rng), rng.randint(4, 9)
    whole, cut = api.add(chapters, title="Whole", language="zh"), api.add(chapters[:last], title="Cut", language="zh")

    def alike(path, **parameters):
        guarded = api.call("GET", f"/api/books/{whole}/{path}", query_string=parameters | {"to_chapter": last})
        plain = api.call("GET", f"/api/books/{cut}/{path}", query_string=parameters | {"to_chapter": 99})
        assert guarded.status_code == 200
        assert guarded.text.replace(whole, cut).replace(f"to_chapter={last}", "to_chapter=99") == plain.text, parameters

    for _ in range(15):
        q, _, options = random_search(rng)
        alike("search", q=q, order=rng.choice(["book", "spread", "relevance"]), **options)
        alike("trace", q=q, **options)
        later = rng.choice([text for _, paragraphs in chapters[last:] for text in paragraphs])
        alike("search", q=f'"{later[:7].strip()}"')
        alike("quote", text=f"云{later}")
    alike("toc", q="part")
