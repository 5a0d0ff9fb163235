"""A note, and what its text says about it."""

import hashlib
import posixpath
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
from bs4.dammit import UnicodeDammit

from booksapi.errors import BadRequest, shown
from booksapi.model import PERSONAL, TODO_FOLDER
from booksapi.notes.citations import citations_in
from booksapi.notes.claims import COMPARE, CONTRADICTS, SUPERSEDED_BY, UNSUPPORTED, Claim, claims_in
from booksapi.notes.links import NoteLink, links_in, with_newlines
from booksapi.text.characters import codes_of
from booksapi.text.front_matter import FRONT_MATTER, fields_in, split_front_matter, texts_in
from booksapi.text.labels import name_key
from booksapi.text.normal_form import one_line

MAX_NOTE_BYTES = 2_000_000
STATUSES = ("active", "hypothesis", "confirmed", "refuted", "superseded")
_REVISION_DIGITS = 16
REVISION = re.compile(f"[0-9a-f]{{{_REVISION_DIGITS}}}")

_COLD_SECONDS = timedelta(days=60).total_seconds()
_LONGEST_TITLE = 120
_LONGEST_SUMMARY = 160
_LONGEST_STATUS = 40
_MOST_ALIASES = 30
_SUMMARY_WITHIN_CHARS = 2000
_OPENING_CHARS = 3000
_FINGERPRINTS = 6
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, which scatters close numbers

_TITLE_LINE = re.compile(r"\s*# +(.+)")
_INLINE_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")
_SUFFIX = re.compile(r"\.[A-Za-z]{1,8}$")


def revision_of(data: bytes) -> str:
    """Name a version of a note by the hash of its bytes."""
    return hashlib.sha256(data).hexdigest()[:_REVISION_DIGITS]


def text_of_note(data: bytes) -> str:
    """Decode a note's file, in whatever encoding an editor saved it."""
    return (UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup or "") if data else ""


def stem_of(path: str) -> str:
    """Give a path's file name without its suffix."""
    return _SUFFIX.sub("", posixpath.basename(path))


def names_meant_by(key: str) -> set[str]:
    """Give the folded names of which a note must have one, for a link with this folded target to mean it."""
    return {key, posixpath.basename(key), stem_of(key)}


def _fingerprints(text: str) -> list[int]:
    """Hash each run of four characters, and keep the few least hashes."""
    codes = codes_of(text).astype(np.uint64)
    first, second, third, fourth = codes[:-3], codes[1:-2], codes[2:-1], codes[3:]
    runs = (first << 48) ^ (second << 32) ^ (third << 16) ^ fourth
    # Twice as many as are wanted, since a run that is repeated has the same hash.
    least = np.sort(runs * _HASH_MULTIPLIER)[: 2 * _FINGERPRINTS]
    return list(dict.fromkeys(least.tolist()))[:_FINGERPRINTS]


class NoteAddress(NamedTuple):
    """Where a note is. As text, it is the note's path inside the vault."""

    book: str
    path: str

    def __str__(self) -> str:
        return f"{self.book}/{self.path}"

    def path_keys(self) -> set[str]:
        """Give its path inside the vault, folded, with its suffix and without."""
        return {name_key(str(self)), name_key(_SUFFIX.sub("", str(self)))}


@dataclass(frozen=True, eq=False)
class Note:
    """One version of a note. Whatever its text says about it is worked out when first asked for."""

    book: str
    path: str
    content: str
    revision: str
    modified: float  # in seconds since the epoch

    @classmethod
    def of(cls, book: str, path: str, data: bytes, modified: float) -> "Note":
        """Make a note from its file's bytes."""
        return cls(book, path, text_of_note(data), revision_of(data), modified)

    @classmethod
    def unsaved(cls, book: str, path: str, content: str) -> "Note":
        """Make a note of a text that has no file, so that it can be read as one."""
        return cls(book, path, content, revision="", modified=0)

    @property
    def address(self) -> NoteAddress:
        return NoteAddress(self.book, self.path)

    def path_from(self, book: str) -> str:
        """Name the note as seen from a book: one of another book has its own book's id in front."""
        return self.path if self.book == book else str(self.address)

    @cached_property
    def path_keys(self) -> set[str]:
        return self.address.path_keys()

    @cached_property
    def _fields_and_body(self) -> tuple[dict[str, object], str]:
        fields, body = split_front_matter(self.content)
        return {key.lower(): value for key, value in fields.items()}, with_newlines(body)

    @property
    def _fields(self) -> dict[str, object]:
        fields, _ = self._fields_and_body
        return fields

    @property
    def body(self) -> str:
        """The text after the front matter."""
        _, body = self._fields_and_body
        return body

    @cached_property
    def opening(self) -> str:
        """The start of the body, by which notes are compared."""
        return self.body.strip()[:_OPENING_CHARS]

    @property
    def has_broken_front_matter(self) -> bool:
        """Whether it opens with what looks like fields, and is not valid YAML."""
        if self._fields:
            return False
        found = FRONT_MATTER.match(self.content)
        return found is not None and ":" in found["yaml"] and fields_in(found["yaml"]) is None

    def field(self, key: str) -> str:
        """Give a field of the front matter as text, which is empty if the field is missing or null."""
        value = self._fields.get(key)
        if isinstance(value, list) and len(value) == 1:  # YAML takes an unquoted [[link]] for a list in a list
            value = value[0]
        text = " ".join(texts_in(value))
        return "" if text in ("null", "~") else text

    def link_field(self, key: str) -> list[str]:
        """Give the links of a field that has one or several."""
        value = self._fields.get(key)
        items = value if isinstance(value, list) else [value]
        while any(isinstance(item, list) for item in items):  # as in `field`
            items = [inner for item in items for inner in (item if isinstance(item, list) else [item])]
        return texts_in(items)

    def _list_field(self, key: str, singular_key: str) -> list[str]:
        """Give the items of a field that is a YAML list, or one text with commas. Older vaults use the singular key."""
        value = self._fields.get(key, self._fields.get(singular_key))
        if isinstance(value, str):
            value = value.split(",")
        items = []
        for text in texts_in(value):
            items += texts_in(re.split("[，、]", text))  # YAML does not part [孔明，卧龙] at the Chinese comma
        return items

    @cached_property
    def title(self) -> str:
        """The title in its front matter, or else its opening heading, or else its file name."""
        found = _TITLE_LINE.match(self.body)
        heading = one_line(found[1]) if found else ""
        title = self.field("title") or heading or stem_of(self.path)
        return title[:_LONGEST_TITLE]

    @cached_property
    def aliases(self) -> list[str]:
        aliases = self._list_field("aliases", "alias")[:_MOST_ALIASES]
        return [alias[:_LONGEST_TITLE] for alias in aliases]

    @cached_property
    def names(self) -> dict[str, str]:
        """Its title, file name and aliases, each under its folded form."""
        return {name_key(name): name for name in [self.title, stem_of(self.path), *self.aliases]}

    @cached_property
    def tags(self) -> list[str]:
        """The tags in its front matter, then the #tags in its body."""
        tags = [tag.lstrip("#") for tag in self._list_field("tags", "tag")]
        if "#" in self.body:
            tags += _INLINE_TAG.findall(self.body)
        return list(dict.fromkeys(tags))

    @cached_property
    def status(self) -> str:
        if status := self.field("status"):
            return status.lower()[:_LONGEST_STATUS]
        return "superseded" if self.field("superseded_by") else "active"

    @cached_property
    def is_utf8(self) -> bool:
        """Whether its file is sound UTF-8, and so was read without a guess."""
        return self.revision in (
            revision_of(self.content.encode(encoding, "replace")) for encoding in ("utf-8", "utf-8-sig")
        )

    @property
    def is_given_up(self) -> bool:
        return self.status in ("refuted", "superseded")

    @cached_property
    def claims(self) -> list[Claim]:
        return claims_in(self.content)

    @cached_property
    def may_have_marks(self) -> bool:
        """A quick look, which spares most notes being cut into claims."""
        return any(word in self.content for word in (CONTRADICTS, COMPARE, SUPERSEDED_BY, UNSUPPORTED))

    def _first_line_of_prose(self) -> str:
        for line in self.body[:_SUMMARY_WITHIN_CHARS].splitlines():
            if line.strip() and not line.startswith(("#", "---")):
                return one_line(line)
        return ""

    @cached_property
    def summary(self) -> str:
        """The summary in its front matter, or else its first line of prose."""
        summary = self.field("summary") or self._first_line_of_prose()
        return summary if len(summary) <= _LONGEST_SUMMARY else summary[: _LONGEST_SUMMARY - 1] + "…"

    @cached_property
    def fingerprints(self) -> list[int]:
        """A few hashes of its opening. Notes that are nearly the same share some."""
        return _fingerprints(self.opening)

    @cached_property
    def links(self) -> list[NoteLink]:
        return links_in(self.content)

    @cached_property
    def link_keys(self) -> set[str]:
        """The names, folded, that a note must have for one of the links to mean it."""
        return {name for link in self.links for name in names_meant_by(name_key(link.target))}

    @property
    def updated(self) -> datetime:
        return datetime.fromtimestamp(int(self.modified), UTC)

    @cached_property
    def last_cited(self) -> dict[str, int]:
        """The latest chapter that it cites of each book, by the book's id."""
        latest: dict[str, int] = {}
        for cited in citations_in(self.content):
            for citation in cited.citations:
                book = citation.book or self.book
                latest[book] = max(latest.get(book, 0), citation.ref.chapter)
        return latest

    @property
    def is_todo(self) -> bool:
        return self.book == PERSONAL and self.path.startswith(f"{TODO_FOLDER}/")

    @property
    def is_cold(self) -> bool:
        """Whether it has gone unchanged for so long that `recall` ranks it last."""
        return time.time() - self.modified > _COLD_SECONDS


def latest_first(notes: Iterable[Note]) -> list[Note]:
    """Sort notes by their last change, with the superseded ones at the end."""
    return sorted(notes, key=lambda note: (note.status == "superseded", -note.modified, note.path))


def path_to_link(note: Note, source: Note) -> str:
    """Give what a `[[link]]` in the source must say to mean this note."""
    if re.search(r"[\[\]#|]", note.path):
        raise BadRequest("bad_path", f"No link can name {shown(note.path)}.", "Rename it, without [, ], # or |.")
    return note.path_from(source.book).removesuffix(".md")
