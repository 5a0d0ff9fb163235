"""Where a citation goes, for each way in which one edition differs from the last."""

import random

import pytest

from booksapi.library.editions.citation_moves import CitationMover
from booksapi.library.editions.paragraph_moves import EditionText
from booksapi.model import Chapter
from booksapi.notes.note import Note

EDITION = "0123abcd"
DISMISSED = "Appeal dismissed."
ASH = ("Ash", ["The ash fell on the mill.", DISMISSED])
ELM = ("Elm", ["The elm shaded a neighbour's beans.", "No one had measured it.", DISMISSED])
OAK = ("Oak", ["Acorns are not a nuisance in law.", DISMISSED])


def text_of(chapters):
    return EditionText.of([Chapter(title, 0, tuple(paragraphs)) for title, paragraphs in chapters])


def moved(old, new, content):
    mover = CitationMover("cases", EDITION, text_of(new), lambda _: text_of(old))
    return mover.moved(Note.of("cases", "a.md", content.encode(), 0)).content.replace(f" in edition {EDITION}", "")


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ([ASH, OAK], [ASH, ELM, OAK], "[@2:2]", "[@3:2]"),
        ([ASH, ELM, OAK], [OAK, ASH, ELM], "[@1:2; 2:3; 3:2]", "[@2:2; 3:3; 1:2]"),
        ([ASH, ELM], [ASH, OAK], "[@2:3]", "[@2:3 gone, last]"),
        (
            [ELM],
            [("Elm", [*ELM[1][:1], "A surveyor came.", *ELM[1][1:]])],
            "[@cases/1:1-3]",
            "[@cases/1:1; @cases/1:3-4]",
        ),
        ([ELM], [("I", ELM[1][:1]), ("II", ELM[1][1:])], "[@1:1-3]", "[@1:1; 2:1-2]"),
        ([ELM], [("Elm", ELM[1][1:])], "[@1:1-3]", "[@1:1-2 rewritten, was 1:1-3]"),
        ([ELM], [("Elm", [" ".join(ELM[1])])], "[@1:2]", "[@1:1 rewritten, was 1:2]"),
        ([ELM], [ASH, ("ELM", ["The elm shaded a neighbour’s beans", DISMISSED])], "[@1:1]", "[@2:1]"),
        ([("A", [DISMISSED]), ("B", [DISMISSED])], [ASH, ("A", [DISMISSED]), ("B", [DISMISSED])], "[@2:1]", "[@3:1]"),
        ([("剂量", ["每晚服1.5毫克。"])], [("剂量", ["每晚服15毫克。"])], "[@1：1]", "[@1:1 rewritten, was 1:1]"),
        ([("一", ["他说：“来了。”"])], [("序", ["引子"]), ("一", ["他說：「來了。」"])], "[@1:1]", "[@2:1]"),
        ([ASH], [ELM, ASH], "[@9:9] [@1:0] [@0:1] [@1:7]", "[@9:9] [@1:0] [@0:1] [@1:7]"),
    ],
    ids=[
        "a repeated paragraph keeps to its case",
        "reordered",
        "a repeated paragraph goes with its case",
        "a run is parted",
        "a chapter is split",
        "a run loses its first",
        "joined",
        "other typography",
        "chapters with nothing of their own",
        "a decimal point",
        "traditional characters",
        "refs that never existed",
    ],
)
def test_a_citation_follows(old, new, before, after):
    assert moved(old, new, before) == after


@pytest.mark.parametrize("seed", range(20))
def test_a_citation_that_is_not_marked_cites_the_same_paragraph_of_the_same_chapter(seed):
    rng = random.Random(seed)

    def chapter(name):
        return name, [rng.choice([DISMISSED, "So ordered.", f"{name} says {n}."]) for n in range(rng.randint(1, 6))]

    old = [chapter(f"Case {n}") for n in range(8)]
    kept = rng.sample(old, 6)
    new = rng.sample([*kept, chapter("New case"), chapter("Newer case")], 8)
    for number, case in enumerate(old, 1):
        for paragraph in range(1, len(case[1]) + 1):
            after = moved(old, new, f"[@{number}:{paragraph}]")
            if case in kept:
                assert after == f"[@{new.index(case) + 1}:{paragraph}]"
            elif any(text.startswith("Case") for text in case[1]):
                assert after == f"[@{number}:{paragraph} gone, last]"
