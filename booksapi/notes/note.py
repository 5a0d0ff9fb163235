"""A note, and what its text says about it."""

import hashlib
import posixpath
import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
from bs4.dammit import UnicodeDammit

from booksapi.model import PERSONAL
from booksapi.notes.links import NoteLink, citations_in, links_in
from booksapi.text.characters import codes_of, fold
from booksapi.text.front_matter import FRONT_MATTER, fields_in, split_front_matter, texts_in
from booksapi.text.normal_form import one_line

MAX_NOTE_BYTES = 2_000_000
STATUSES = ("active", "hypothesis", "confirmed", "refuted", "superseded")
_COLD_SECONDS = 60 * 24 * 3600
_LONGEST_TITLE, _LONGEST_SUMMARY, _MOST_ALIASES = 120, 160, 30
_TITLE_LINE = re.compile(r"\s*# +(.+)")
_INLINE_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")


def revision_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def text_of_note(data: bytes) -> str:
    return UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup or ""


def name_key(name: str) -> str:
    return fold(one_line(name))


def stem_of(path: str) -> str:
    return re.sub(r"\.[A-Za-z]{1,8}$", "", posixpath.basename(path))


@dataclass(frozen=True, eq=False)
class Note:
    book: str
    path: str
    content: str
    revision: str
    modified: float

    @classmethod
    def of(cls, book: str, path: str, data: bytes, modified: float) -> "Note":
        return cls(book, path, text_of_note(data), revision_of(data), modified)

    @cached_property
    def _parts(self) -> tuple[dict[str, object], str]:
        fields, body = split_front_matter(self.content)
        return {key.lower(): value for key, value in fields.items()}, body

    @property
    def body(self) -> str:
        return self._parts[1]

    @property
    def has_broken_front_matter(self) -> bool:
        found = FRONT_MATTER.match(self.content) if not self._parts[0] else None
        return found is not None and ":" in found["yaml"] and fields_in(found["yaml"]) is None

    def field(self, key: str) -> str:
        value = self._parts[0].get(key)
        if isinstance(value, list) and len(value) == 1:  # YAML takes an unquoted [[link]] for a list in a list
            value = value[0]
        text = " ".join(texts_in(value))
        return "" if text in ("null", "~") else text

    def _listed(self, key: str, old_key: str) -> list[str]:
        value = self._parts[0].get(key, self._parts[0].get(old_key))
        items = re.split("[,，、]", value) if isinstance(value, str) else value
        # YAML does not part [孔明，卧龙] at the Chinese comma.
        return [part for item in texts_in(items) for part in texts_in(re.split("[，、]", item))]

    @cached_property
    def title(self) -> str:
        heading = _TITLE_LINE.match(self.body)
        return (self.field("title") or one_line(heading[1] if heading else "") or stem_of(self.path))[:_LONGEST_TITLE]

    @cached_property
    def aliases(self) -> list[str]:
        return [alias[:_LONGEST_TITLE] for alias in self._listed("aliases", "alias")[:_MOST_ALIASES]]

    @cached_property
    def names(self) -> dict[str, str]:
        """What it is called, each under its folded form."""
        return {name_key(name): name for name in [self.title, stem_of(self.path), *self.aliases]}

    @cached_property
    def tags(self) -> list[str]:
        listed = [tag.lstrip("#") for tag in self._listed("tags", "tag")]
        return list(dict.fromkeys(listed + (_INLINE_TAG.findall(self.body) if "#" in self.body else [])))

    @cached_property
    def status(self) -> str:
        return self.field("status").lower()[:40] or ("superseded" if self.field("superseded_by") else "active")

    @cached_property
    def summary(self) -> str:
        lines = (line for line in self.body[:2000].splitlines() if line.strip() and not line.startswith(("#", "---")))
        summary = self.field("summary") or one_line(next(lines, ""))
        return summary if len(summary) <= _LONGEST_SUMMARY else summary[: _LONGEST_SUMMARY - 1] + "…"

    @cached_property
    def fingerprints(self) -> list[int]:
        """The least few hashes of its runs of four characters. Notes that are nearly the same share some."""
        codes = codes_of(self.body.strip()[:3000]).astype(np.uint64)
        runs = codes[:-3] << np.uint64(48) ^ codes[1:-2] << np.uint64(32) ^ codes[2:-1] << np.uint64(16) ^ codes[3:]
        return list(dict.fromkeys(np.sort(runs * np.uint64(0x9E3779B97F4A7C15))[:12].tolist()))[:6]

    @cached_property
    def links(self) -> list[NoteLink]:
        return links_in(self.content)

    @cached_property
    def link_keys(self) -> set[str]:
        """The names, folded, that a note must have for one of the links to mean it."""
        keys = {name_key(link.target) for link in self.links}
        return {form for key in keys for form in (key, posixpath.basename(key), stem_of(key))}

    @property
    def updated(self) -> datetime:
        return datetime.fromtimestamp(int(self.modified), UTC)

    @cached_property
    def last_cited(self) -> int:
        """The latest chapter of its own book that it cites; 0 if it cites none."""
        citations = (each for group in citations_in(self.content) for each in group.citations)
        return max((each.ref.chapter for each in citations if each.book in ("", self.book)), default=0)

    @property
    def is_todo(self) -> bool:
        return self.book == PERSONAL and self.path.startswith("todos/")

    @property
    def is_cold(self) -> bool:
        return time.time() - self.modified > _COLD_SECONDS
