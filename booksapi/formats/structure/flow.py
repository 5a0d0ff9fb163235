"""The pages of one book as a single run of lines."""

from urllib.parse import unquote

from booksapi.errors import Refused
from booksapi.formats.html.page import Page
from booksapi.formats.limits import MAX_BOOK_LINES, too_long
from booksapi.formats.structure.lines import Line
from booksapi.formats.structure.marks import PageStart
from booksapi.model import MAX_BOOK_CHARS


class Flow:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.pages: dict[str, Page] = {}
        self.starts: dict[str, int] = {}
        self._apart: set[str] = set()
        self._chars = 0

    def add(self, name: str, page: Page, apart: bool = False) -> None:
        self._chars += sum(len(line.text) for line in page.lines)
        if self._chars > MAX_BOOK_CHARS or len(self.lines) + len(page.lines) > MAX_BOOK_LINES:
            raise too_long()
        self.pages[name], self.starts[name] = page, len(self.lines)
        self.lines += page.lines
        if apart:
            self._apart.add(name)

    def line_of(self, name: str, anchor: str) -> int | None:
        anchors = self.pages[name].anchors
        within = anchors.get(anchor, anchors.get(unquote(anchor))) if anchor else 0
        return None if within is None else self.starts[name] + within

    def page_starts(self) -> list[PageStart]:
        titles = [page.title for page in self.pages.values()]
        # A title that every page has is the book's.
        are_telling = len(set(titles)) > len(titles) / 2
        return [
            PageStart(self.starts[name], page.title if page.title and are_telling else "untitled", name in self._apart)
            for name, page in self.pages.items()
            if page.lines
        ]

    def check_has_text(self) -> None:
        has_pictures = any(page.has_pictures for page in self.pages.values())
        if any(not line.is_caption for line in self.lines):
            return
        if has_pictures:
            raise only_pictures()
        raise Refused("no_text", "The file has no text in it.", "Check that it is the file you meant, and complete.")


def only_pictures() -> Refused:
    return Refused(
        "no_text",
        "The book has no text: its pages are pictures.",
        "Run OCR on it (OCRmyPDF and Tesseract do that), and import the text.",
    )
