"""A table read a row at a time, with each cell still under its heading."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from booksapi.formats.structure.lines import Line

_WIDEST_SPAN = 50
_LONGEST_REPEATED_CELL = 60
_LONGEST_ROW = 3000


def _span(attributes: Mapping[str, str], name: str) -> int:
    value = attributes.get(name, "").strip()
    return min(max(int(value[:4]), 1), _WIDEST_SPAN) if value.isdecimal() else 1


@dataclass
class Table:
    _cells: list[tuple[int, int, int]] = field(default_factory=list)  # first line, columns, rows
    _hanging: dict[int, tuple[str, int]] = field(default_factory=dict)  # by column: text, rows to go

    def start_cell(self, first_line: int, attributes: Mapping[str, str]) -> None:
        self._cells.append((first_line, _span(attributes, "colspan"), _span(attributes, "rowspan")))

    def end_row(self, lines: list[Line]) -> int | None:
        """Make one line of the row's, and give its place; leave them where the table only lays out a page."""
        cells, self._cells = self._cells, []
        own = lines[cells[0][0] :] if cells else []
        has_sections = len(own) > 2 * len(cells) and any(line.heading for line in own)
        is_layout = has_sections or sum(len(line.text) for line in own) > _LONGEST_ROW
        if len(cells) + len(self._hanging) < 2 or not own or is_layout:
            self._hanging = {}
            return None
        above, self._hanging = self._hanging, {at: (text, n - 1) for at, (text, n) in self._hanging.items() if n > 1}
        texts: list[str] = []
        for (first, columns, rows), beyond in zip(cells, [cell[0] for cell in cells[1:]] + [len(lines)], strict=True):
            while len(texts) in above:
                texts.append(above[len(texts)][0])
            text = " ".join(line.text for line in lines[first:beyond])
            for cell in [text] + [""] * (columns - 1):
                if rows > 1:
                    self._hanging[len(texts)] = (cell if len(cell) <= _LONGEST_REPEATED_CELL else "", rows - 1)
                texts.append(cell)
        while len(texts) in above:
            texts.append(above[len(texts)][0])
        while texts and not texts[-1]:
            texts.pop()
        lines[cells[0][0] :] = [Line(" | ".join(texts).strip(), is_prose=False)]
        return cells[0][0]
