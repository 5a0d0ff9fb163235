"""What the vendors' readers share: turns, the thread that was on screen, and a message's paragraphs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from booksapi.model import MAX_PARAGRAPH_CHARS
from booksapi.text.normal_form import normalised
from booksapi.text.sentences import cut_to

Json = Mapping[str, Any]

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_CODE_OR_BOLD = re.compile(r"(`[^`\n]+`)|(?<![A-Za-z\d*/)])\*\*(?=[^\s/])([^*\n]{1,300})(?<=\S)\*\*")


class Turn(NamedTuple):
    id: str
    speaker: str
    time: str
    text: str


class Thread(NamedTuple):
    id: str
    title: str
    time: str
    turns: list[Turn]


def text_in(fields: Json, *keys: str) -> str:
    """The first of these fields that has any."""
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value.strip()), "")


def objects_in(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def moment(value: object) -> str:
    """In UTC, from ISO 8601, seconds or milliseconds since 1970, or MongoDB's wrapping of those. Else empty."""
    while isinstance(value, dict):
        value = value.get("$date", value.get("$numberLong"))
    with suppress(ValueError, OverflowError, OSError, TypeError):
        if isinstance(value, str) and not value.isdecimal():
            time = datetime.fromisoformat(value)
        else:
            number = float(value)  # type: ignore[arg-type]
            time = datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)
        return (time.astimezone(UTC) if time.tzinfo else time).isoformat(timespec="seconds")[:19] + "Z"
    return ""


def visible(parents: Mapping[str, str], times: Mapping[str, str], current: object = None) -> list[str]:
    """The ids from the root to the current message, or else to the latest leaf. Siblings are edits and retries."""
    if not any(parent in parents for parent in parents.values()):  # an old export, which has only the order
        return list(parents)
    branching = set(parents.values())
    leaves = [own for own in parents if own not in branching] or list(parents)
    at = current if isinstance(current, str) and current in parents else max(reversed(leaves), key=times.__getitem__)
    thread: dict[str, None] = {}
    while at in parents and at not in thread:
        thread[at] = None
        at = parents[at]
    return list(reversed(thread))


def _blocks(lines: Sequence[str]) -> Iterator[list[str]]:
    block: list[str] = []
    fence = ""
    for line in lines:
        found = _FENCE.match(line)
        if not fence and (found or not line):
            yield block
            block, fence = [line] if line else [], found[1] if found else ""
        else:
            block.append(line)
            if fence and line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                yield block
                block, fence = [], ""
    yield block


def paragraphs_of(turn: Turn) -> list[str]:
    """Blank lines part them, except in a fenced block of code. The stars round bold words would split a phrase."""
    blocks = ["\n".join(block) for block in _blocks([line.rstrip() for line in normalised(turn.text).splitlines()])]
    if turn.speaker == "assistant":
        blocks = [block if _FENCE.match(block) else _CODE_OR_BOLD.sub(r"\1\2", block) for block in blocks]
    return [piece for block in blocks if block for piece in cut_to(block, MAX_PARAGRAPH_CHARS)]


def fenced(code: str, title: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{title}\n\n{fence}\n{code}\n{fence}"
