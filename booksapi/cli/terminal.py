"""Running an operation for a command, and setting its reply for a terminal."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from booksapi.api.dispatch import perform
from booksapi.api.registry import Call, as_arguments
from booksapi.cli.options import opened
from booksapi.library.library import Library

# A note could otherwise send the terminal commands.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
console = Console(highlight=False, soft_wrap=True, markup=False, emoji=False)


def printable(value: object) -> str:
    return _CONTROLS.sub("", str(value))


def call_on(library: Library, operation: str, arguments: Mapping[str, Any], whole: str | None = None) -> dict[str, Any]:
    """With `whole`, that field is gathered from every page."""
    reply = perform(Call(library), operation, arguments).plain(as_arguments)
    while whole and reply["next"]:
        page = perform(Call(library), operation, reply["next"]["arguments"]).plain(as_arguments)
        reply |= {whole: reply[whole] + page[whole], "next": page["next"]}
    return reply


def call(folder: Path | None, operation: str, whole: str | None = None, /, **arguments: Any) -> dict[str, Any]:
    with opened(folder) as library:
        return call_on(library, operation, arguments, whole)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False))


def print_rows(rows: Iterable[Sequence[object]]) -> None:
    """In columns on a terminal, where a Chinese character takes two; with tabs between them in a pipe."""
    table = [
        [
            f"{cell:,}"
            if isinstance(cell, int) and sys.stdout.isatty()
            else printable(cell or "")
            if cell != 0
            else "0"
            for cell in row
        ]
        for row in rows
    ]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        print("  ".join(padded).rstrip() if sys.stdout.isatty() else "\t".join(row))


def print_heading(*parts: object) -> None:
    console.print(Text(printable(" · ".join(str(part) for part in parts if part)), style="bold"))


def print_line(ref: str, parts: Iterable[tuple[str, bool]]) -> None:
    console.print(
        Text.assemble((f"{ref} ", "green"), *((printable(text), "bold red" * is_match) for text, is_match in parts))
    )


def remark(text: str) -> None:
    print(printable(text), file=sys.stderr)
