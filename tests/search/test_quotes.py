"""Whether a book has a quote."""

import pytest

from booksapi.access import OWNER
from booksapi.agent.answer_check import faults_in
from booksapi.library import positions
from booksapi.search.quotes import is_quoted_in

# Each is the book's words, and a quote of them.
MISQUOTES = [
    ("He was a dishonest man.", "honest man"),
    ("She was guilty.", "He was guilty"),
    ("He was guiltless.", "He was guilt"),
    ("He went to see the rapist.", "went to see therapist"),
    ("She is nowhere to be seen.", "She is now here"),
    ("I can’t go.", "I can"),
    ("It is a non-toxic paint.", "toxic paint"),
    ("He was, all said, a dishonest man.", "He was … honest man"),
    ("Take 1.5 mg at night.", "Take 15 mg"),
    ("Take 15 mg at night.", "Take 1.5 mg"),
    ("Take 1.5 mg at night.", "Take 1 5 mg"),
    ("Take 1.5 mg at night.", "5 mg at night"),
    ("Take 1.5 mg at night.", ".5 mg at night"),
    ("Take 1.5 mg at night.", "Take 1."),
    ("Take 1,5 mg at night.", "5 mg at night"),
    ("Take .5 mg at night.", "Take 5 mg"),
    ("Take .5 mg at night.", "5 mg at night"),
    ("Take 150 mg at night.", "Take 15"),
    ("Take 1½ spoons.", "Take 1 spoons"),
    ("Take 1/2 a spoon.", "Take 1.2 a spoon"),
    ("Wait 3-5 days.", "Wait 35 days"),
    ("Wait 3-5 days.", "5 days"),
    ("It cost 1,500 marks.", "It cost 1.500 marks"),
    ("It cost 1,500 marks.", "500 marks"),
    ("It cost £5 then.", "It cost $5 then"),
    ("It rose by 5% a year.", "It rose by 5"),
    ("It rose by 5% a year.", "rose by 5 a year"),
    ("It was -5 degrees.", "It was 5 degrees"),
    ("It was −5 degrees.", "5 degrees"),
    ("It was 5 degrees.", "It was -5 degrees"),
    ("It was 5 degrees.", "-5 degrees"),
    ("Keep it at <5 degrees.", "Keep it at >5 degrees"),
    ("每次服用1.5毫克。", "每次服用15毫克"),
    ("每次服用１．５毫克。", "5毫克"),
    ("每次服用150毫克。", "每次服用15"),
    ("气温是-5度。", "气温是5度"),
    ("气温是-5度。", "5度"),
    ("赏银二十五两。", "十五两"),
    ("赏银三百五十两。", "赏银三百"),
]
TRUE_QUOTES = [
    ("“He is a decent man,” said Mr. Quill.", "he is a DECENT man said Mr Quill"),
    ("He was a dishonest man.", "a **dishonest**  _man_"),
    ("He was a dishonest man.", "a *dis*honest\nman!"),
    ("He was, all said, a dishonest man.", "He was […] dishonest man"),
    ("He was a dishonest man, not an honest man.", "honest man."),
    ("Well... he went.", "Well… he went"),
    ("I don’t sail to-morrow—nor ever.", "I dont sail tomorrow, nor ever"),
    ("It was Quill’s key.", "It was Quill"),
    ("Cæsar crossed the Straße.", "Caesar crossed the strasse"),
    ("Take 1.5 mg at night.", "take **1.5**mg, at night"),
    ("Take 15. Then rest.", "Take 15"),
    ("It cost 1,500 marks.", "cost 1500 marks"),
    ("Wait 3–5 days.", "Wait 3 - 5 days"),
    ("It was −5 degrees.", "was *-5* degrees"),
    ("The B-52 flew--5 miles.", "The B 52 flew, 5 miles"),
    ("每次服用１．５毫克，睡前服。", "服用 1.5 毫克 睡前服"),
    ("张三一见，便道：“赏银二十五两。”", "一見便道，賞銀二十五"),
]


@pytest.fixture(scope="module")
def chapter_of(shared_api):
    """Make one book with a chapter for each text above, and give the parameters that select a text's chapter."""
    texts = list(dict.fromkeys(text for text, _ in MISQUOTES + TRUE_QUOTES))
    book = shared_api.add([(f"Row {n}", [text]) for n, text in enumerate(texts)])
    return lambda text: (book, texts.index(text) + 1)


def check_quote(api, book, chapter, quote):
    return api.get(f"/api/books/{book}/quote", text=quote, from_chapter=chapter, to_chapter=chapter)


@pytest.mark.parametrize(("text", "quote"), MISQUOTES)
def test_a_quote_that_changes_a_word_or_a_number_is_never_true(shared_api, chapter_of, text, quote):
    assert not is_quoted_in(quote, text)
    assert check_quote(shared_api, *chapter_of(text), quote)["verdict"] in ("close", "absent")
    assert check_quote(shared_api, *chapter_of(text), text)["verdict"] == "exact"


@pytest.mark.parametrize(("text", "quote"), TRUE_QUOTES)
def test_a_quote_may_differ_in_punctuation_case_spacing_and_emphasis(shared_api, chapter_of, text, quote):
    assert is_quoted_in(quote, text)
    assert check_quote(shared_api, *chapter_of(text), quote)["verdict"] in ("exact", "close")


@pytest.mark.parametrize(("rows", "is_true"), [(MISQUOTES, False), (TRUE_QUOTES, True)])
def test_notes_and_answers_are_held_to_the_same_rule(shared_api, chapter_of, rows, is_true):
    book, _ = chapter_of(rows[0][0])
    content = "\n\n".join(f"“{quote}” [@{chapter_of(text)[1]}:1]" for text, quote in rows)
    with shared_api.library.view(OWNER) as view:
        faults = list(faults_in(view, content, book))
    assert len(faults) == (0 if is_true else len(rows))


@pytest.mark.parametrize(
    ("answer", "is_true"),
    [
        ("He says “he is a decent man, said Mr Quill”.", True),
        ("He says ‘He was a dishonest man’.", True),
        ("He says ‘He went to see therapist’.", False),
        ("It says “Take 15 mg at night. Then rest”.", False),
    ],
)
def test_an_answer_s_quote_without_a_citation_is_looked_for(shared_api, chapter_of, answer, is_true):
    with shared_api.library.view(OWNER) as view:
        assert (not list(faults_in(view, answer, chapter_of(MISQUOTES[0][0])[0]))) == is_true


@pytest.mark.parametrize(
    ("text", "quote", "shown"),
    [
        ("Take 1.5 mg at night.", "5 mg at night", "1.5 mg at night."),
        ("It was −5 degrees.", "5 degrees", "−5 degrees."),
    ],
)
def test_a_quote_that_cuts_a_number_is_shown_the_whole_of_it(shared_api, chapter_of, text, quote, shown):
    reply = check_quote(shared_api, *chapter_of(text), quote)
    assert (reply["verdict"], [match["text"] for match in reply["matches"]]) == ("close", [shown])


def test_only_the_places_with_the_whole_number_are_exact(api):
    book = api.add([("Doses", ["Take 1.5 mg.", "Take 5 mg.", "Take 2-5 mg.", "Or 5 mg."])])
    reply = api.get(f"/api/books/{book}/quote", text="5 mg")
    assert (reply["verdict"], reply["total"], [match["ref"] for match in reply["matches"]]) == (
        "exact",
        2,
        ["1:2", "1:4"],
    )


@pytest.mark.parametrize(
    ("quote", "is_true"),
    [
        ("the lamp. The door", True),
        ("shut. Rain fell", True),
        ("He lit … Rain fell", True),
        ("He … the", True),
        ("He lit the lamp", False),
        ("Rain fell", False),
        ("shut … The door", False),
    ],
)
def test_a_quote_may_run_on_from_the_cited_text_but_must_touch_it(quote, is_true):
    assert is_quoted_in(quote, "The door was shut.", before="He lit the lamp.\n", after="\nRain fell.") == is_true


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
    monkeypatch.setattr(positions, "BLOCK_CHARS", 300)
    book = api.add([(f"Night {n}", [f"Hush, the lamp is lit. {'Rain falls. ' * 8}"]) for n in range(13)])
    matches = api.every("matches", f"/api/books/{book}/quote", text=text, limit=4)
    assert [match["ref"] for match in matches] == [f"{n}:1" for n in range(1, 14)]
