"""Setting a reply for a terminal or a pipe. Rich is imported on first use, so that --help is instant."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

# A note could otherwise send the terminal commands.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(value: object) -> str:
    return _CONTROLS.sub("", str(value))


def remark(text: str) -> None:
    """Tell the user something that is no part of the output."""
    print(printable(text), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False))


def _cell(value: object) -> str:
    if isinstance(value, int) and sys.stdout.isatty():
        return f"{value:,}"
    return "" if value is None else printable(value)


def print_rows(rows: Iterable[Sequence[object]]) -> None:
    """Print columns on a terminal, where a Chinese character takes two; in a pipe, put tabs between them."""
    from rich.cells import cell_len

    table = [list(map(_cell, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        print("  ".join(padded).rstrip() if sys.stdout.isatty() else "\t".join(row))


def _print_styled(*parts: tuple[str, str]) -> None:
    from rich import get_console
    from rich.text import Text

    get_console().print(Text.assemble(*((printable(text), style) for text, style in parts)), soft_wrap=True)


def print_heading(*parts: object) -> None:
    _print_styled((" · ".join(str(part) for part in parts if part), "bold"))


def print_line(ref: str, parts: Iterable[tuple[str, bool]]) -> None:
    """Print a line of a book after its ref. Each part is its text, and whether it is a match."""
    _print_styled((f"{ref} ", "green"), *((text, "bold red" if is_match else "") for text, is_match in parts))
