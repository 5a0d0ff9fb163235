"""An export, as a zip or the JSON inside it, read one conversation at a time. No other file in it is opened."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import ijson

from booksapi.errors import Refused
from booksapi.formats.chats.threads import Json, Thread, paragraphs_of
from booksapi.formats.chats.vendors import VENDORS, Vendor
from booksapi.formats.limits import too_long
from booksapi.formats.repairs import Repairs
from booksapi.formats.zips import natural_order, open_zip
from booksapi.model import MAX_BOOK_CHARS, Chapter, Conversation, Message
from booksapi.text.normal_form import one_line

EXPORT_NAME = re.compile(r"(?:.*/)?(?:conversations(?:-\d+)?|prod-grok-backend)\.json", re.IGNORECASE)
_TELLTALE = re.compile(r'"(?:mapping|current_node|chat_messages|responses)"\s*:')
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)
_CHUNK_CHARS, _LONGEST_VALUE_CHARS = 1 << 18, 50_000_000
_LONGEST_TITLE = 200


def _members(archive: zipfile.ZipFile) -> list[str]:
    return sorted(filter(EXPORT_NAME.fullmatch, archive.namelist()), key=natural_order)


def is_export(path: Path) -> bool:
    with suppress(Refused, OSError), path.open("rb") as file:
        head = file.read(1 << 16)
        if head.startswith(b"PK\x03\x04"):
            archive = open_zip(file)
            return "mimetype" not in archive.NameToInfo and bool(_members(archive))
        text = head.decode(json.detect_encoding(head), "replace")
        return text.lstrip()[:1] in ("[", "{") and bool(_TELLTALE.search(text) or EXPORT_NAME.fullmatch(path.name))
    return False


class _Mended:
    """JSON as UTF-8, with each broken character replaced: the parser would give up on the whole file."""

    def __init__(self, file: IO[bytes], repairs: Repairs) -> None:
        buffered = io.BufferedReader(file)  # type: ignore[type-var]
        self._text = io.TextIOWrapper(buffered, json.detect_encoding(buffered.peek(4)), "replace")
        self._repairs = repairs
        self._held = self._text.read(_CHUNK_CHARS).lstrip()
        self.is_array = self._held.startswith("[")

    def read(self, size: int) -> bytes:
        text = ""
        while size and not text:
            more = self._text.read(_CHUNK_CHARS)
            # No escape holds a comma or a space, so none is cut in two.
            end = len(self._held) + max(more.rfind(","), more.rfind(" ")) + 1 if "," in more or " " in more else 0
            whole = self._held + more
            text, self._held = (whole[:end], whole[end:]) if more else (whole, "")
            if not more:
                break
            if len(self._held) > _LONGEST_VALUE_CHARS:
                raise too_long()
        if "\\ud" in text or "\\uD" in text:
            text = _ESCAPE.sub(lambda found: "\ufffd" if found[1] else found[0], text)
        if "\ufffd" in text:
            self._repairs.note("Broken characters show as \ufffd")
        return text.encode()


def _files(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        if file.read(4) != b"PK\x03\x04":
            file.seek(0)
            yield file
            return
        archive = open_zip(file)
        for name in _members(archive):
            with archive.open(name) as member:
                yield member


def _objects(path: Path, repairs: Repairs) -> Iterator[Json]:
    try:
        for file in _files(path):
            source = _Mended(file, repairs)
            try:
                yield from ijson.items(source, "item" if source.is_array else "conversations.item", use_float=True)
            except ijson.JSONError:
                repairs.note(
                    "The export is damaged or cut off, and what follows the damage is missing (download it again)"
                )
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        repairs.note("The zip file is damaged or encrypted, and conversations are missing (download it again)")


def _chapter(thread: Thread) -> Chapter | None:
    messages: list[Message] = []
    paragraphs: list[str] = []
    time = thread.time
    for turn in thread.turns:
        time = turn.time or time
        if own := paragraphs_of(turn):
            messages.append(Message(turn.id, turn.speaker, time, len(own)))
            paragraphs += own
    if not paragraphs:
        return None
    own_id = thread.id or hashlib.sha256(f"{thread.time} {paragraphs[0]}".encode()).hexdigest()[:32]
    title = one_line(thread.title)[:_LONGEST_TITLE] or one_line(paragraphs[0])[:40] + "…"
    return Chapter(title, 0, tuple(paragraphs), Conversation(own_id, tuple(messages)))


def read_export(path: Path, repairs: Repairs) -> tuple[Vendor, list[Chapter]]:
    """The conversations, oldest first."""
    vendor: Vendor | None = None
    chapters: list[Chapter] = []
    chars = 0
    for fields in _objects(path, repairs):
        fields = fields if isinstance(fields, dict) else {}
        name = str(fields.get("title") or fields.get("name") or "one without a title")
        own = next((each for each in VENDORS if each.telltale in fields), None)
        vendor = vendor or own
        try:
            chapter = _chapter(own.read(fields, repairs)) if own and own is vendor else None
        except (AttributeError, TypeError, KeyError, ValueError):
            repairs.note("Conversations that could not be read were left out", name)
            continue
        if chapter is None:
            repairs.note("Conversations with no text were left out", name)
        elif (chars := chars + chapter.chars) > MAX_BOOK_CHARS:
            raise too_long()
        else:
            chapters.append(chapter)
    if not vendor or not chapters:
        raise Refused(
            "no_conversations",
            " ".join(["It has no conversations of ChatGPT, Claude or Grok.", *repairs.warnings]),
            "Import the zip file as it was downloaded.",
        )
    return vendor, sorted(chapters, key=lambda chapter: chapter.messages[0].time)
