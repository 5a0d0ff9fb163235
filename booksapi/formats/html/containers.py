"""The elements that rework the lines inside them: tables, numbered lists, and lists of links."""

from collections.abc import Mapping
from dataclasses import replace

from booksapi.formats.html.lists import ListCounter
from booksapi.formats.html.tables import TableRows
from booksapi.formats.structure.lines import Joint, Line

_SHORTEST_PROSE_IN_NAV = 40


class Containers:
    """Follows the tables, lists and <nav> elements that are open, and edits a page's lines and anchors as they end."""

    def __init__(self, lines: list[Line], anchors: dict[str, int]) -> None:
        self._lines = lines
        self._anchors = anchors
        self._tables: list[TableRows] = []
        self._lists: list[ListCounter] = []
        self._navs: list[int] = []  # the first line of each
        self.item_label = ""  # for the next line

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "table":
            self._tables.append(TableRows())
        elif tag in ("td", "th") and self._tables:
            self._tables[-1].start_cell(len(self._lines), attributes)
        elif tag in ("ol", "ul"):
            self._lists.append(ListCounter(tag, attributes))
        elif tag == "li" and self._lists:
            self.item_label = self._lists[-1].next_label(attributes)
        elif tag == "nav":
            self._navs.append(len(self._lines))

    def end(self, tag: str) -> None:
        if tag in ("tr", "table") and self._tables:
            row = self._tables[-1].end_row(self._lines)
            if row is not None:
                self._pull_anchors_back(row)
            if tag == "table":
                self._tables.pop()
        elif tag in ("ol", "ul"):
            self._lists.pop()
        elif tag == "li":
            self.item_label = ""
        elif tag == "nav":
            first = self._navs.pop()
            if not self._navs:
                self._keep_only_prose(first)

    def _keep_only_prose(self, first: int) -> None:
        """Drop the links and labels of a <nav> that began at this line, and keep any sentences in it."""
        prose = (line for line in self._lines[first:] if line.is_prose and line.columns >= _SHORTEST_PROSE_IN_NAV)
        self._lines[first:] = [replace(line, joint=Joint.BLOCK, heading=0) for line in prose]
        self._pull_anchors_back(first)

    def _pull_anchors_back(self, line: int) -> None:
        """Point the anchors beyond a line at that line, since the lines after it were merged or dropped."""
        for anchor in reversed(self._anchors):
            if self._anchors[anchor] <= line:
                break
            self._anchors[anchor] = line
