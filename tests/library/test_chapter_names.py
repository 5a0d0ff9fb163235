"""The ways in which people name chapters and parts."""

import pytest

from booksapi.errors import BooksApiError
from booksapi.library.chapter_names import ChapterNames
from booksapi.model import ChapterInfo


def names_in(*titles):
    """Each title is indented by one space for each level."""
    return ChapterNames(
        [
            ChapterInfo(number, title.strip(), len(title) - len(title.lstrip()), 1, 50, "", None, None)
            for number, title in enumerate(titles, 1)
        ]
    )


NOVEL = names_in(
    *("BOOK ONE: 1901", " CHAPTER I", " CHAPTER II"),
    *("Book the Second", " CHAPTER I", " CHAPTER II", " CHAPTER III"),
    *("FIRST EPILOGUE", "CHAPTER I", "CHAPTER II"),
)
PLAYS = names_in("The Ferry", " Act I", "  Scene I", "  Scene II", "The Mill", " Act I", "  Scene I", "  Scene II")
MANUAL = names_in("1. Pumps", " 1.2. Seals", "2. Valves", " 2.1. Kinds", "  2.1.2. Gates", " 2.12 Care", "A.1 Sizes")
TREATISE = names_in("Book I", " I: Of Tides", " II: Of Winds", "  I: Gales", "  II: Calms")
VOLUMES = names_in("第一卷 二月", " 第一章 雨", " 第二章 风", "第二卷 秋", " 第一章 霜", " 第二章 雪")
PREFIXED = names_in("卷一 第一回 雨", "卷一 第二回 风", "卷二 第一回 霜", "卷二 第二回 雪", "卷十二 第一回 晴")


@pytest.mark.parametrize(
    ("names", "asked", "first", "last"),
    [
        (NOVEL, "book one", 1, 3),
        (NOVEL, "Book 2", 4, 7),
        (NOVEL, "4", 4, 4),
        (NOVEL, "epilogue 1", 8, 10),
        (NOVEL, "Book 2 chapter 2", 6, 6),
        (NOVEL, "BOOK ONE: 1901, CHAPTER II", 3, 3),
        (NOVEL, "book II, ch. 1", 5, 5),
        (NOVEL, "chapter 2 of book 1", 3, 3),
        (NOVEL, "epilogue chapter 2", 10, 10),
        (PLAYS, "the mill", 5, 8),
        (PLAYS, "Mill act 1 scene 2", 8, 8),
        (MANUAL, "Section 1.2", 2, 2),
        (MANUAL, "§ 2.1.2", 5, 5),
        (MANUAL, "2.1", 4, 5),
        (MANUAL, "第2.12节", 6, 6),
        (MANUAL, "section a.1", 7, 7),
        (MANUAL, "section 2", 3, 6),
        (MANUAL, "valves, section 2.1.2", 5, 5),
        (TREATISE, "book 1 chapter 1", 2, 2),
        (VOLUMES, "第二卷", 4, 6),
        (VOLUMES, "卷二", 4, 6),
        (VOLUMES, "第2卷第1章", 5, 5),
        (VOLUMES, "第一卷 第二回", 3, 3),
        (PREFIXED, "第二卷", 3, 4),
        (PREFIXED, "第二卷第一回", 3, 3),
    ],
)
def test_a_name_stands_for_its_chapters(names, asked, first, last):
    assert names.span(asked) == range(first, last + 1) and names.guard(asked) == last


@pytest.mark.parametrize(
    ("names", "asked", "code"),
    [
        (NOVEL, "Book 3", "chapter_not_found"),
        (NOVEL, "Book 1 chapter 3", "chapter_not_found"),
        (NOVEL, "chapter 2", "ambiguous_chapter"),
        (PLAYS, "Act 2", "chapter_not_found"),
        (PLAYS, "act 1 scene 2", "ambiguous_chapter"),
        (MANUAL, "Section 2.2", "chapter_not_found"),
        (NOVEL, "book 1 " * 28, "chapter_not_found"),
    ],
)
def test_a_name_that_fits_none_or_several_is_refused(names, asked, code):
    with pytest.raises(BooksApiError) as refusal:
        names.span(asked)
    assert refusal.value.code == code


def test_a_part_ends_at_the_spoiler_guard():
    assert NOVEL.span("book 2", last=5) == range(4, 6) and NOVEL.guard("book 2", last=5) == 5
