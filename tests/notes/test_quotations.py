"""Which words of a note are given as a quote, and so are checked against the book."""

import pytest

from booksapi.notes.citations import citations_in


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("‘honest man’ [@1:1]", ["honest man"]),
        ("She said, 'don't go.' [@1:1]", ["don't go."]),
        ("She said,'don't go' [@1:1]", ["don't go"]),
        ("'the boys' dog' [@1:1] and ‘a ‘small’ dog’ [@1:2]", ["the boys' dog", "a ‘small’ dog"]),
        ("'Till death' [@1:1] and 'T cells die' [@1:2]", ["Till death", "T cells die"]),
        ("'It rained, and 'twas cold' [@1:1]", ["It rained, and 'twas cold"]),
        ("他说‘来了’[@1:1]，又说＂走了＂；[@1:2]", ["来了", "走了"]),
        ("«un honnête homme»\u00a0[@1:1]", ["un honnête homme"]),
        ("“one”: [@1:1] “two” - [@1:1] “three”? [@1:1] ==“four”== [@1:1]", ["one", "two", "three", "four"]),
        ("In the '90s the dog was the boys' [@1:1]", [""]),
        ("'Tis said that he was goin' [@1:1]", [""]),
        ("Who is “the Heron”?\n- [@1:1] has a clue", [""]),
        ("He is called “the Heron” by the others [@1:1]", [""]),
    ],
)
def test_words_in_quotation_marks(text, quotes):
    assert [cited.quote for cited in citations_in(text)] == quotes


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("> honest man [@1:1]", ["honest man"]),
        ("> honest\r\n> man\r\n> [@1:1]", ["honest\nman"]),
        ("> honest\r> man ([@1:1])", ["honest\nman"]),
        ("> honest man\n\n\n[@1:1]", ["honest man"]),
        ("> honest man\n> — Quill [@1:1]", ["honest man"]),
        ("> honest man\n\nSource: [@1:1]", ["honest man"]),
        ("- > one [@1:1]\n\n1. > two [@1:2]", ["one", "two"]),
        ("> one [@1:1] is my reason [@1:2]\n> two [@1:3]", ["one", "", "two"]),
        ("> [!quote] Quill\n> honest man [@1:1]", ["honest man"]),
        ("> [!note]\n> A guess [@1:1]\n> Another [@1:2]\n> “one” [@1:3]\n> > two [@1:4]", ["", "", "one", "two"]),
        ("> honest man\n\nThat is a lie [@1:1]", [""]),
        ("```\n> a prompt\n```\n[@1:1]", [""]),
    ],
)
def test_words_in_a_block(text, quotes):
    assert [cited.quote for cited in citations_in(text)] == quotes


@pytest.mark.parametrize("form", ["‘{}’ [@1:1]", "'{}' [@1:1]", "> {} [@1:1]", "> {}\n\n— Ida [@1:1]"])
def test_each_form_is_checked_when_it_is_added_and_by_check_memory(shared_notes, form):
    notes = shared_notes
    assert notes.write("a.md", form.format("Ida counted forty") + "\n\n")["warnings"] == []
    (warning,) = notes.write("a.md", form.format("Ida counted fifty"), mode="append")["warnings"]
    assert "“Ida counted fifty” is not at [@1:1]" in warning and notes.problems() == {("a.md", "misquote")}


def test_a_line_added_to_a_callout_is_no_quote(shared_notes):
    shared_notes.write("a.md", "> [!note]\n> She keeps pears [@1:1]")
    assert shared_notes.write("a.md", "> The year was cold [@1:2]", mode="append")["warnings"] == []
