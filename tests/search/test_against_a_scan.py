"""Search through the database and HTTP, against a scan with regular expressions that shares no code with it."""

import random
import re
from collections import Counter

import pytest

from booksapi.library import outline
from booksapi.search.index.lexemes import probes
from booksapi.search.query import Term, phrase
from booksapi.storage.postgres import queries
from tests.support.api import Api

# Each family is one character or word to a search that is not exact.
CHARACTERS = ["马馬", "国國", "云雲", "街", "亭", "的", "𠮷", "が", "か", "물", "ก"]
WORDS = [
    ["stain", "Stain", "ｓｔａｉｎ"],
    ["stained"],
    ["stainless"],
    ["café", "CAFE"],
    ["ink"],
    ["pink"],
    ["42"],
    ["мой"],
    ["мои"],
]
INFLECTIONS = {"stain": "stained", "stained": "stain"}
LETTER = "[a-zA-Z0-9éｓｔａｉｎа-я]"
# One random book is tried in every run, and the others with the slow tests.
SEEDS = [0, pytest.param(1, marks=pytest.mark.slow), pytest.param(2, marks=pytest.mark.slow)]


def random_book(rng):
    def paragraph():
        pieces = [
            rng.choice([rng.choice(rng.choice(CHARACTERS))] * 5 + [rng.choice(rng.choice(WORDS)), " ", "。", "，"])
            for _ in range(rng.randint(1, 60))
        ]
        return " ".join("".join(pieces).split()) or "空"

    return [(f"Part {n}", [paragraph() for _ in range(rng.randint(0, 12))]) for n in range(1, 13)]


def random_spelling(rng, exact):
    """As it is typed, and as a regular expression."""
    if rng.random() < 0.7:
        families = rng.choices(CHARACTERS, k=rng.choice([1, 1, 2, 2, 3]))
        typed = "".join(map(rng.choice, families))
        return typed, typed if exact else "".join(f"[{family}]" for family in families)
    family = rng.choice(WORDS)
    typed, kind = rng.choice(family), rng.choice(["bare", "quoted", "prefix"])
    forms = [typed] if exact else list(family)
    if kind == "bare" and not exact:
        forms += [form for other in WORDS if other[0] == INFLECTIONS.get(family[0]) for form in other]
    pattern = f"(?<!{LETTER})(?:{'|'.join(forms)})" + (f"{LETTER}*" if kind == "prefix" else f"(?!{LETTER})")
    return {"bare": typed, "quoted": f'"{typed}"', "prefix": f"{typed}*"}[kind], pattern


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


def random_search(rng):
    exact = rng.random() < 0.3
    typed, terms = [], []
    for place in range(rng.choice([1, 2, 2, 3])):
        spellings = [random_spelling(rng, exact) for _ in range(rng.choice([1, 1, 2]))]
        excluded = place > 0 and rng.random() < 0.3
        alternatives = "|".join(text for text, _ in spellings)
        typed.append(f"-{alternatives}" if excluded else alternatives)
        terms.append(([pattern for _, pattern in spellings], excluded))
    return " ".join(typed), terms, {"exact": exact, "within": rng.choice([0, 3, 15, 200, "paragraph", "chapter"])}


@pytest.mark.parametrize("cache_megabytes", [0, 1, 256], ids=["from the index", "from both", "from the cache"])
@pytest.mark.parametrize("seed", SEEDS)
def test_every_hit_is_found_once_in_every_order(open_library, tmp_path, monkeypatch, seed, cache_megabytes):
    monkeypatch.setattr(outline, "BLOCK_CHARS", 900)
    rng, api = random.Random(seed), Api(open_library(cache_megabytes=cache_megabytes), tmp_path)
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
        assert api.get("/api/search", q=q, **options)["total"] == len(expected), (q, options)
    assert with_hits > 20


@pytest.mark.parametrize("seed", range(3))
def test_the_index_proposes_every_chapter_for_any_phrase_in_it(api, seed):
    rng = random.Random(seed)
    chapters = random_book(rng)
    api.add(chapters, language="zh")
    with api.library.database.snapshot() as connection:
        key = queries.books(connection)[0].key
        for number, (_, paragraphs) in enumerate(chapters, 1):
            for paragraph in paragraphs:
                tokens = re.findall(f"{LETTER}+|.", paragraph)
                start = rng.randrange(len(tokens))
                if text := "".join(tokens[start : start + rng.randint(1, 8)]).strip():
                    asked = probes(Term((phrase(text.upper()),)), ["en"])
                    assert number in queries.candidates(connection, asked)[key], text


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
