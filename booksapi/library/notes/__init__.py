"""What needs both the notes and the books: who may see a note, its citations, recall and todos.

Doors and operations never touch a note's file. They take from here the values that a view gives them, and the functions
that only read a note's text.
"""

from booksapi.notes.citations import CITATION_BRACKETS, Citation, citations_in
from booksapi.notes.claims import UNSUPPORTED, without_line_names
from booksapi.notes.conflicts import MarkedPair, Side
from booksapi.notes.file_kinds import NOTE_SUFFIXES
from booksapi.notes.jottings import JOURNAL_SECTION
from booksapi.notes.links import links_in, path_for
from booksapi.notes.merging import merged
from booksapi.notes.note import MAX_NOTE_BYTES, Note, latest_first, text_of_note
from booksapi.notes.quotations import quotes_in
from booksapi.notes.transaction import Mode

__all__ = [
    "CITATION_BRACKETS",
    "JOURNAL_SECTION",
    "MAX_NOTE_BYTES",
    "NOTE_SUFFIXES",
    "UNSUPPORTED",
    "Citation",
    "MarkedPair",
    "Mode",
    "Note",
    "Side",
    "citations_in",
    "latest_first",
    "links_in",
    "merged",
    "path_for",
    "quotes_in",
    "text_of_note",
    "without_line_names",
]
