"""A table read a row at a time, with each cell still under its heading."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from booksapi.formats.structure.lines import Line, chars_in

_WIDEST_SPAN = 50
_MOST_SPAN_DIGITS = 4
_LONGEST_REPEATED_CELL = 60
# A row with more text than this, or with headings and more lines than this in a cell, only lays out a page.
_LONGEST_ROW = 3000
_MOST_LINES_PER_CELL = 2


class _Cell(NamedTuple):
    first_line: int
    columns: int
    rows: int


class _HangingCell(NamedTuple):
    """A cell that reaches down into later rows, where its text is repeated."""

    text: str
    rows_left: int


def _span(attributes: Mapping[str, str], name: str) -> int:
    value = attributes.get(name, "").strip()
    if not value.isdecimal():
        return 1
    return min(max(int(value[:_MOST_SPAN_DIGITS]), 1), _WIDEST_SPAN)


def _is_layout(row: Sequence[Line], cells: int) -> bool:
    has_sections = len(row) > _MOST_LINES_PER_CELL * cells and any(line.heading for line in row)
    return has_sections or chars_in(row) > _LONGEST_ROW


class TableRows:
    """Makes one line of each row of a <table>, as the row ends."""

    def __init__(self) -> None:
        self._cells: list[_Cell] = []  # of the row being read
        self._hanging: dict[int, _HangingCell] = {}  # by column

    def start_cell(self, first_line: int, attributes: Mapping[str, str]) -> None:
        self._cells.append(_Cell(first_line, _span(attributes, "colspan"), _span(attributes, "rowspan")))

    def end_row(self, lines: list[Line]) -> int | None:
        """Replace the row's lines with one, and give its place. It is None where the lines are left as they are."""
        cells, self._cells = self._cells, []
        row = lines[cells[0].first_line :] if cells else []
        has_columns = len(cells) + len(self._hanging) > 1
        if not row or not has_columns or _is_layout(row, len(cells)):
            self._hanging = {}
            return None
        text = " | ".join(self._column_texts(cells, lines))
        lines[cells[0].first_line :] = [Line(text.strip(), is_prose=False)]
        return cells[0].first_line

    def _column_texts(self, cells: list[_Cell], lines: list[Line]) -> list[str]:
        """Give the text in each column of a row, and remember the cells that hang into the next."""
        from_above = self._hanging
        self._hanging = {
            column: _HangingCell(text, rows_left - 1)
            for column, (text, rows_left) in from_above.items()
            if rows_left > 1
        }
        texts: list[str] = []

        def fill_from_above() -> None:
            while len(texts) in from_above:
                texts.append(from_above[len(texts)].text)

        ends = [cell.first_line for cell in cells[1:]] + [len(lines)]
        for cell, end in zip(cells, ends, strict=True):
            fill_from_above()
            cell_text = " ".join(line.text for line in lines[cell.first_line : end])
            spanned_columns = [""] * (cell.columns - 1)
            for text in [cell_text, *spanned_columns]:
                if cell.rows > 1:
                    repeated = text if len(text) <= _LONGEST_REPEATED_CELL else ""
                    self._hanging[len(texts)] = _HangingCell(repeated, cell.rows - 1)
                texts.append(text)
        fill_from_above()
        while texts and not texts[-1]:
            texts.pop()
        return texts
