"""What reading a book leaves behind."""

import gc

import pytest

from booksapi.formats.structure.lines import Line
from tests.support.epubs import illustrated
from tests.support.word import docx, paragraph

FILES = {
    "a.epub": illustrated(),
    "a.txt": "Chapter 1\n\nPears ripen.\n",
    "a.md": "# Pears\n\nThey ripen.[^1]\n\n[^1]: Late.\n",
    "a.html": "<h1>Pears</h1><p>They ripen.</p>",
    "a.docx": docx(paragraph("Pears ripen.")),
}


@pytest.fixture
def without_collections():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def lines_in_memory():
    return sum(type(each) is Line for each in gc.get_objects())


@pytest.mark.parametrize("name", FILES)
def test_a_books_lines_are_freed_before_it_is_indexed(read, without_collections, name):
    """A cycle of references would keep them until a full collection, which may come only after the import."""
    before = lines_in_memory()
    assert read(FILES[name], name).chapters
    assert lines_in_memory() == before
