"""Runs of a page's text made into lines. A run is the text between two blocks or line breaks."""

import re

from booksapi.formats.html.containers import Containers
from booksapi.formats.html.lists import labelled
from booksapi.formats.structure.lines import LONGEST_HEADING, WIDE, Joint, Line, indent_of, plain_lines
from booksapi.formats.structure.pages import Page
from booksapi.text.normal_form import normalised, one_line

# A line end in the source is a space, except beside Chinese or Japanese.
_SOURCE_LINE_END = re.compile(
    rf"(?<=[{WIDE}])[ \t]*[\r\n][ \t\r\n]*+(?=\S|\u3000)|(?<=\S)[ \t]*[\r\n][ \t\r\n]*+(?=[{WIDE}])"
)
# A <pre> that is longer than this is prose, typed out, unless more than this share of its lines look like code.
_LONGEST_LISTING = 3000
_LEAST_CODE_SHARE = 1 / 5
_CODE_LINE = re.compile(r"^.*(?:[;{}]\s*$|=|\w\()", re.MULTILINE)


class RunWriter:
    """Gathers the pieces of the current run, and adds its lines to the page when it ends."""

    def __init__(self, page: Page) -> None:
        self.containers = Containers(page.lines, page.anchors)
        self.pieces: list[str] = []
        self.number = 0  # of the run, so that an element can tell whether it ends in the run that it began in
        self.joint = Joint.BLOCK  # what parts the run from the line before
        self.heading = 0  # the level of the <h1> to <h6> that the run is in
        self.linked_chars = 0
        self._page = page
        self._anchors: list[tuple[str, int]] = []  # each id in the run, and the piece that it stands before
        self._afterwards: list[Line] = []  # notes and captions that stood inside a sentence

    @property
    def has_pending(self) -> bool:
        """Tell whether an anchor, a note or a list's label is waiting for the run to end."""
        return bool(self._anchors or self._afterwards or self.containers.item_label)

    def add_anchor(self, anchor: str) -> None:
        self._anchors.append((anchor, len(self.pieces)))

    def put_afterwards(self, text: str, is_caption: bool = False) -> None:
        """Keep a text for a line of its own after the paragraph, so that it does not split a sentence."""
        if not self._afterwards or self._afterwards[-1].text != text:
            self._afterwards.append(Line(text, is_prose=False, is_caption=is_caption))

    def start_afresh(self) -> None:
        """Drop the pieces, and begin the next run."""
        self.pieces = []
        self.number += 1

    def end_run(self) -> bool:
        """Make lines of the run, and tell whether it had any text."""
        is_blank = not self.pieces or (len(self.pieces) == 1 and self.pieces[0].isspace())
        if is_blank and not self._anchors:  # as between any two blocks
            self.start_afresh()
            return False
        linked_chars = self.linked_chars
        raw = self._take_text().lstrip(" \t\r\n")
        source_lines = _SOURCE_LINE_END.split(raw) if "\n" in raw or "\r" in raw else [raw]
        has_text = False
        for source_line in source_lines:
            if text := one_line(source_line):
                self._add_line(text, indent_of(source_line), linked_chars)
                has_text = True
        return has_text

    def end_paragraph(self) -> None:
        self.end_run()
        self.joint = Joint.BLOCK
        if self._afterwards:
            self._page.lines += self._afterwards
            self._afterwards = []

    def end_preformatted(self, has_code_tag: bool) -> None:
        """Make the run of a <pre> one line that keeps its layout, or several if it is really prose."""
        raw = self._take_text()
        is_code = has_code_tag or len(_CODE_LINE.findall(raw)) > _LEAST_CODE_SHARE * raw.count("\n")
        if len(raw) > _LONGEST_LISTING and not is_code:
            self._page.lines += plain_lines(raw)
            return
        listing = "\n".join(line.rstrip() for line in normalised(raw).splitlines()).strip("\n")
        if listing:
            self._page.lines.append(Line(listing, is_prose=False))

    def _add_line(self, text: str, indent: int, linked_chars: int) -> None:
        heading = self.heading if len(text) <= LONGEST_HEADING else 0
        is_mostly_links = linked_chars >= len(text) / 2
        if self.containers.item_label and not heading and not is_mostly_links:
            text = labelled(text, self.containers.item_label)
        self._page.lines.append(Line(text, self.joint, indent, heading, is_prose=bool(heading) or not is_mostly_links))
        self.joint = Joint.WRAP
        self.containers.item_label = ""

    def _take_text(self) -> str:
        """End the run, and give its text."""
        text = "".join(self.pieces)
        if self._anchors:
            self._settle_anchors()
        self.linked_chars = 0
        self.start_afresh()
        return text

    def _settle_anchors(self) -> None:
        """Point each anchor at the run's line, or at the next if it comes after all of the run's text."""
        line = len(self._page.lines)
        last_text = max((at for at, piece in enumerate(self.pieces) if piece.strip()), default=None)
        for anchor, offset in self._anchors:
            is_after_the_text = last_text is not None and offset > last_text
            self._page.anchors.setdefault(anchor, line + 1 if is_after_the_text else line)
        self._anchors = []
