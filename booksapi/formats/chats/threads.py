"""What the vendors' readers share: turns, the thread that was on screen, and a message's paragraphs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from booksapi.model import MAX_PARAGRAPH_CHARS
from booksapi.text.normal_form import normalised
from booksapi.text.sentences import cut_to

Json = Mapping[str, Any]

UNKNOWN_BLOCKS = "Blocks of an unknown kind had no text to keep"

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_CODE_OR_BOLD = re.compile(r"(`[^`\n]+`)|(?<![A-Za-z\d*/)])\*\*(?=[^\s/])([^*\n]{1,300})(?<=\S)\*\*")
# As seconds, this is after the year 5000, so a larger number counts milliseconds.
_MOST_SECONDS = 1e11


class ChatTurn(NamedTuple):
    """One message, with its text still whole."""

    id: str
    speaker: str
    time: str
    text: str


class ChatThread(NamedTuple):
    """A conversation as the person saw it, without the edits and retries that were off screen."""

    id: str
    title: str
    time: str
    turns: list[ChatTurn]


def text_in(fields: Json, *keys: str) -> str:
    """Give the text of the first of these fields that has any."""
    for key in keys:
        value = fields.get(key)
        if isinstance(value, str) and value.strip():
            return value
    return ""


def objects_in(value: object) -> list[Json]:
    """Give the objects in what should be a list of them, and ignore anything else."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def speaker_of(role: str) -> str:
    """Turn a vendor's name for a speaker into user, tool or assistant."""
    if role.lower() in ("human", "user"):
        return "user"
    return "tool" if role == "tool" else "assistant"


def _parsed_time(value: Any) -> datetime:
    if isinstance(value, str) and not value.isdecimal():
        time = datetime.fromisoformat(value)
        return time.astimezone(UTC) if time.tzinfo else time
    number = float(value)
    return datetime.fromtimestamp(number / 1000 if number > _MOST_SECONDS else number, UTC)


def utc_time(value: object) -> str:
    """Write a time in UTC, from ISO 8601, seconds or milliseconds since 1970, or MongoDB's wrapping of those.

    It is empty for anything else.
    """
    while isinstance(value, dict):
        value = value.get("$date", value.get("$numberLong"))
    try:
        return _parsed_time(value).replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
    except (ValueError, OverflowError, OSError, TypeError):
        return ""


def visible_ids(parents: Mapping[str, str], times: Mapping[str, str], current: object = None) -> list[str]:
    """List the messages from the root to the current one, or else to the latest leaf.

    `parents` gives each message's parent. Messages with one parent are edits and retries of each other.
    """
    if not any(parent in parents for parent in parents.values()):  # an old export, which has only the order
        return list(parents)
    if isinstance(current, str) and current in parents:
        message_id = current
    else:
        answered = set(parents.values())
        leaves = [message_id for message_id in parents if message_id not in answered] or list(parents)
        message_id = max(reversed(leaves), key=lambda leaf: times[leaf])  # the last, among equals
    thread: dict[str, None] = {}  # a set that keeps its order, since damaged parents may form a circle
    while message_id in parents and message_id not in thread:
        thread[message_id] = None
        message_id = parents[message_id]
    return list(reversed(thread))


def _closes(fence: str, line: str) -> bool:
    marks = line.strip()
    return marks.startswith(fence) and not marks.strip(fence[0])


def _blocks(lines: Sequence[str]) -> Iterator[list[str]]:
    """Group lines into fenced blocks of code, and blocks that blank lines part. Some blocks are empty."""
    block: list[str] = []
    fence = ""
    for line in lines:
        if fence:
            block.append(line)
            if _closes(fence, line):
                yield block
                block, fence = [], ""
        elif opening := _FENCE.match(line):
            yield block
            block, fence = [line], opening[1]
        elif line:
            block.append(line)
        else:
            yield block
            block = []
    yield block


def paragraphs_of(turn: ChatTurn) -> list[str]:
    """Cut a message into paragraphs. The stars round an assistant's bold words go, since they would split a phrase."""
    lines = [line.rstrip() for line in normalised(turn.text).splitlines()]
    paragraphs: list[str] = []
    for block in _blocks(lines):
        text = "\n".join(block)
        if turn.speaker == "assistant" and not _FENCE.match(text):
            text = _CODE_OR_BOLD.sub(r"\1\2", text)
        paragraphs += cut_to(text, MAX_PARAGRAPH_CHARS)
    return paragraphs


def fenced(code: str, title: str = "") -> str:
    """Write code under its title, in a fence that is longer than any inside it."""
    longest_inside = max(re.findall("`{3,}", code), key=len, default="``")
    fence = longest_inside + "`"
    return f"{title}\n\n{fence}\n{code}\n{fence}"
