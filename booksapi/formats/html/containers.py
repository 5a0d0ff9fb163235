"""The elements that rework the lines inside them: tables, numbered lists, and lists of links."""

from collections.abc import Mapping
from dataclasses import replace

from booksapi.formats.html.lists import Numbering
from booksapi.formats.html.tables import Table
from booksapi.formats.structure.lines import Joint, Line

_SHORTEST_PROSE_IN_NAV = 40


class Containers:
    """Those that are open while a page is read into these lines and anchors."""

    def __init__(self, lines: list[Line], anchors: dict[str, int]) -> None:
        self._lines, self._anchors = lines, anchors
        self._tables: list[Table] = []
        self._lists: list[Numbering] = []
        self._navs: list[int] = []  # the first line of each
        self.item_label = ""  # for the next line

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "table":
            self._tables.append(Table())
        elif tag in ("td", "th") and self._tables:
            self._tables[-1].start_cell(len(self._lines), attributes)
        elif tag in ("ol", "ul"):
            self._lists.append(Numbering.of(tag, attributes))
        elif tag == "li" and self._lists:
            self.item_label = self._lists[-1].label(attributes)
        elif tag == "nav":
            self._navs.append(len(self._lines))

    def end(self, tag: str) -> None:
        if tag in ("tr", "table") and self._tables:
            if (row := self._tables[-1].end_row(self._lines)) is not None:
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
        prose = (line for line in self._lines[first:] if line.is_prose and line.columns >= _SHORTEST_PROSE_IN_NAV)
        self._lines[first:] = [replace(line, joint=Joint.BLOCK, heading=0) for line in prose]
        self._pull_anchors_back(first)

    def _pull_anchors_back(self, line: int) -> None:
        for anchor in reversed(self._anchors):
            if self._anchors[anchor] <= line:
                break
            self._anchors[anchor] = line
