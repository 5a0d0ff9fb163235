import pytest

from booksapi.formats.structure.parts import parents_of
from booksapi.model import ChapterInfo
from tests.support.epubs import story

HEADER, LICENCE = "The Project Gutenberg eBook of The Ferry", "THE FULL PROJECT GUTENBERG LICENSE"


def parts(*entries):
    """An entry is a title, indented a space for each depth. One that ends in a colon has no text of its own."""
    chapters = []
    for number, entry in enumerate(entries, 1):
        paragraphs = 0 if entry.endswith(":") else 30
        depth = len(entry) - len(entry.lstrip())
        chapters.append(ChapterInfo(number, entry.strip(" :"), depth, paragraphs, 100 * paragraphs, "", None, None))
    return [parent and parent.title for parent in parents_of(chapters)]


@pytest.mark.parametrize("header", [HEADER, "Project Gutenberg's Etext of The Ferry", "THE PROJECT GUTENBERG EBOOK"])
def test_gutenberg_s_header_is_no_part_and_its_licence_is_in_none(header):
    assert parts(header, " I.", " II.", "III.", f" {LICENCE}") == [None] * 5


def test_a_part_that_only_speaks_of_gutenberg_is_a_part():
    assert parts("Project Gutenberg and its readers:", " I") == [None, "Project Gutenberg and its readers"]


def test_an_epilogue_that_is_listed_beside_its_chapters_is_their_part():
    entries = [HEADER, " BOOK ONE:", "  CHAPTER I", " EPILOGUE:", " CHAPTER I", " CHAPTER II", " Notes", f" {LICENCE}"]
    assert parts(*entries) == [None, None, "BOOK ONE", None, "EPILOGUE", "EPILOGUE", None, None]


def test_a_chapter_s_own_sections_do_not_end_its_part():
    entries = ["江上:", "第一章 夜渡", " 一", " 二", "第二章 旧灯", "岸上:", "第一章 归舟"]
    assert parts(*entries) == [None, "江上", "第一章 夜渡", "第一章 夜渡", "江上", None, "岸上"]


def test_a_dedication_or_a_preface_is_no_part():
    assert parts("To Ida:", "CHAPTER I", "CHAPTER II") == [None] * 3
    assert parts("Preface", "CHAPTER I", "Sequel:", "CHAPTER I") == [None, None, None, "Sequel"]


def test_a_hit_names_its_narrative(api):
    chapters = [
        ("FIRST NARRATIVE.", ["Told by the ferryman."]),
        ("CHAPTER I", ["The lantern was dry."]),
        ("SECOND NARRATIVE.", ["Told by his niece."]),
        ("CHAPTER I", ["The lantern was mine."]),
    ]
    book = api.import_file("a.epub", story(chapters)).book.id
    hits = api.search(book, "lantern")["hits"]
    assert [(hit["ref"], hit["part"]) for hit in hits] == [("2:1", "FIRST NARRATIVE."), ("4:1", "SECOND NARRATIVE.")]
