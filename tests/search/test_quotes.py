"""Whether a book has a quote."""

import pytest

from booksapi.library import outline


@pytest.mark.parametrize(
    ("book", "text", "verdict", "ref"),
    [
        ("the-tide-clock", "“He is a decent man”", "exact", "3:5"),
        ("the-tide-clock", "Nell turned the key over. Then she finished the washing", "close", "1:5"),
        ("the-tide-clock", "He is a decent man said Mr Quill", "close", "3:5"),
        ("the-tide-clock", "There was a riot at the corn market … gave him three years", "close", "6:4"),
        ("the-tide-clock", "she never told a soul.” Nell turned the key over", "exact", "1:4"),
        ("the-tide-clock", "Mr. Quill is the father of Nell Varley", "absent", None),
        ("ting-chao-ji", "先妣沈母聞氏之墓", "exact", "8:3"),
        ("ting-chao-ji", "不孝男砚秋立。她看了两遍", "exact", "8:3"),
        ("ting-chao-ji", "每个信封上都有一股丁香油的气味", "close", "4:5"),
        ("ting-chao-ji", "闻师傅就是阿绫的父亲", "absent", None),
    ],
)
def test_check_quote(samples_api, book, text, verdict, ref):
    reply = samples_api.get(f"/api/books/{book}/quote", text=text)
    assert (reply["verdict"], [match["ref"] for match in reply["matches"]]) == (verdict, [ref] if ref else [])
    for match in reply["matches"]:
        paragraphs = samples_api.every("paragraphs", f"/api/books/{book}/chapters/{ref.partition(':')[0]}")
        assert match["text"] in "\n".join(paragraph["text"] for paragraph in paragraphs)


@pytest.mark.parametrize("text", ["the lamp is lit", "the lamp is, lit"], ids=["exact", "close"])
def test_next_reaches_every_place_of_a_quote(api, monkeypatch, text):
    monkeypatch.setattr(outline, "BLOCK_CHARS", 300)
    book = api.add([(f"Night {n}", [f"Hush, the lamp is lit. {'Rain falls. ' * 8}"]) for n in range(13)])
    matches = api.every("matches", f"/api/books/{book}/quote", text=text, limit=4)
    assert [match["ref"] for match in matches] == [f"{n}:1" for n in range(1, 14)]
