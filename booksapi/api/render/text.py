"""A reply as compact text, which costs a model fewer tokens than JSON does."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from booksapi.api.registry import Link, Reply

# Any other field is left out when it is empty.
_SAID_TO_BE_NONE = ("hits", "notes", "problems", "todos", "suggestions", "warnings")


def _call_text(link: Link) -> str:
    return f"{link.operation}({json.dumps(link.arguments, ensure_ascii=False, separators=(',', ':'))})"


def _inline(value: object) -> str:
    """Write any value on one line."""
    if isinstance(value, dict):
        return ", ".join(f"{key} {_inline(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_inline, value))
    return "" if value is None else str(value).replace("\n", " ")


def _labelled(key: str, value: object) -> str:
    if key == "chapter_title":
        return _inline(value)
    return f"{'hit at' if key == 'refs' else key} {_inline(value)}"


def _passage(item: dict[str, Any]) -> Iterator[str]:
    """Write a heading, and then each line of text after its ref, which also keeps it from passing for a field."""
    lines = item["text"].split("\n")
    if about := [
        _labelled(key, value) for key, value in item.items() if key not in ("text", "lines", "ref", "chapter")
    ]:
        yield "## " + " | ".join(about)
    for ref, line in zip(item.get("lines") or [item["ref"]] * len(lines), lines, strict=True):
        yield f"[{ref}] {line}"


def _table(key: str, rows: list[dict[str, Any]]) -> Iterator[str]:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    yield f"{key} ({' | '.join(columns)}):"
    yield from (" | ".join(_inline(row.get(column)) for column in columns) for row in rows)


def _lines(fields: Mapping[str, Any]) -> Iterator[str]:
    for key, value in fields.items():
        items = value if isinstance(value, list) else [value]
        if value in (None, [], {}, ""):
            if key in _SAID_TO_BE_NONE:
                yield f"{key}: none"
        elif key in ("content", "rules"):
            yield f"{key}:"
            yield from (f"> {line}" for line in value.splitlines())
        elif key == "warnings":
            yield from (f"warning: {_inline(item)}" for item in items)
        elif not isinstance(items[0], dict):
            yield f"{key}: {_inline(value)}"
        elif "text" in items[0] and "ref" in items[0]:
            yield f"{key}:"
            yield from (line for item in items for line in _passage(item))
        elif "content" in items[0] or isinstance(value, dict):
            yield f"{key}:"
            yield from (f" {line}" for item in items for line in _lines(item))
        else:
            yield from _table(key, items)


def as_text(reply: Reply) -> str:
    return "\n".join(_lines(reply.plain(_call_text)))
