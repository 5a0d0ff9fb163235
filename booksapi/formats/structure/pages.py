"""The pages of one book, joined into a single sequence of lines."""

from dataclasses import dataclass, field
from urllib.parse import unquote

from booksapi.errors import Refused
from booksapi.formats.limits import MAX_BOOK_LINES, too_long
from booksapi.formats.structure.lines import Line, chars_in
from booksapi.model import MAX_BOOK_CHARS


@dataclass
class Page:
    """What was read from one file of a book."""

    title: str = ""
    lines: list[Line] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=dict)  # each id, and the line at or after it
    links: set[str] = field(default_factory=set)
    has_pictures: bool = False


@dataclass(frozen=True)
class PageStart:
    """The line of the book at which a page begins."""

    line: int
    title: str  # empty unless it tells this page from the others
    is_apart: bool  # it does not continue the page before


class Flow:
    """A book's pages in reading order, with their lines numbered straight through."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.pages: dict[str, Page] = {}
        self.starts: dict[str, int] = {}
        self._apart: set[str] = set()
        self._chars = 0

    def add(self, name: str, page: Page, is_apart: bool = False) -> None:
        """Put a page at the end, or refuse the book if that makes it too long."""
        self._chars += chars_in(page.lines)
        if self._chars > MAX_BOOK_CHARS or len(self.lines) + len(page.lines) > MAX_BOOK_LINES:
            raise too_long()
        self.pages[name] = page
        self.starts[name] = len(self.lines)
        self.lines += page.lines
        if is_apart:
            self._apart.add(name)

    def line_of(self, name: str, anchor: str) -> int | None:
        """Find the line of the book that an anchor in a page points to. No anchor means the top of the page."""
        if not anchor:
            return self.starts[name]
        anchors = self.pages[name].anchors
        line_in_page = anchors.get(anchor, anchors.get(unquote(anchor)))
        return None if line_in_page is None else self.starts[name] + line_in_page

    def page_starts(self) -> list[PageStart]:
        """List where the pages that have text begin."""
        titles = [page.title for page in self.pages.values()]
        # A title that most pages share is the book's.
        titles_differ = len(set(titles)) > len(titles) / 2
        return [
            PageStart(self.starts[name], page.title if titles_differ else "", name in self._apart)
            for name, page in self.pages.items()
            if page.lines
        ]

    def check_has_text(self) -> None:
        """Refuse a book that has no text but the descriptions of its pictures."""
        if any(not line.is_caption for line in self.lines):
            return
        if any(page.has_pictures for page in self.pages.values()):
            raise only_pictures()
        raise Refused("no_text", "The file has no text in it.", "Check that it is the file you meant, and complete.")


def only_pictures() -> Refused:
    """Make the error for a scanned book."""
    return Refused(
        "no_text",
        "The book has no text: its pages are pictures.",
        "Run OCR on it (OCRmyPDF and Tesseract do that), and import the text.",
    )
