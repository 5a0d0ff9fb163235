"""A note's claims, and the marks that may end one. A claim is a line of prose, with any that finish its sentence.

    Harrow is her father [@2:3]. (contradicts [[Quill#^4f1a2c]])
    Quill is her father [@8:3]. ^4f1a2c

The `^` gives a line a name that a link can lead to, as in Obsidian. It may also stand alone, under the line.
"""

import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from booksapi.notes.links import without_code
from booksapi.text.front_matter import end_of_front_matter
from booksapi.text.normal_form import one_line

CONTRADICTS, COMPARE, SUPERSEDED_BY = "contradicts", "compare", "superseded by"
UNSUPPORTED = "(unsupported by its citation)"

_LINK = r"\[\[(?P<target>[^\[\]|#\n]{0,300})(?:#\^(?P<line>[\w-]{1,40})|#[^\[\]|\n]{0,300})?(?:\|[^\[\]\n]{0,300})?\]\]"
_MARK = re.compile(rf" ?[(（](?P<relation>{CONTRADICTS}|{COMPARE}|{SUPERSEDED_BY}) {_LINK}[)）]")
LINE_NAME = re.compile(r"(?: |^|(?<=\r|[^\x00-\x7f]))\^([\w-]{1,40})(?=[ |]*(?:\r|$))", re.MULTILINE | re.ASCII)
# What makes a line an item of a list, a callout's title or a table's row.
_LINE_START = re.compile(
    r"[ \t>]*(?P<opener>(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[.\] )?|\[![\w-]+\][+-]?[ \t]*|(?P<row>\|)[ \t]*)?"
)
LINE_WRAP = re.compile(r"[ \t]*(?:\r\n?|\n)[ \t>]*")
_END_OF_A_CLAIM = re.compile(r"(?:[.!?。！？…:：；\]]|\^[\w-]+|\]\][)）])[\"'”’」』)）*_~]*$")
_CELL_BORDER = re.compile(r"([ \t]*(?<!\\)\|[ \t]*)(?![^\[]*\]\])")
_BLANK = re.compile(r"[\s|>]*")  # but for the borders of a table or a quotation
_HEADING = re.compile(r"#{1,6}[ \t]")
_BETWEEN_CHINESE = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]{2}")
_NAME_DIGITS, _LONGEST_ENDING = 6, 60


class ClaimLink(NamedTuple):
    """A mark's link: to a note, or to one of its lines."""

    relation: str
    target: str  # empty for the same note
    line: str  # the line's name; empty for the whole note
    written: str  # as the note has it

    @classmethod
    def in_field(cls, relation: str, value: str) -> "ClaimLink":
        """Read one that is a value in front matter, with its brackets or without."""
        found = re.fullmatch(_LINK, value)
        return (
            cls(relation, found["target"].strip(), found["line"] or "", value)
            if found
            else cls(relation, value, "", value)
        )


def unwrapped(text: str) -> str:
    """Join wrapped lines, with no space where Chinese was broken."""

    def joint(wrap: re.Match[str]) -> str:
        return (
            ""
            if _BETWEEN_CHINESE.fullmatch(text[wrap.start() - 1 : wrap.start()] + text[wrap.end() : wrap.end() + 1])
            else " "
        )

    return LINE_WRAP.sub(joint, text)


def without_line_names(text: str) -> str:
    """Take out the names of a text's lines. What looks like one in code stays."""
    prose = without_code(text)
    return LINE_NAME.sub(lambda name: "" if prose.startswith(name[0], name.start()) else name[0], text)


class Claim(NamedTuple):
    """A claim as it is written, without what makes it an item of a list or a row of a table."""

    start: int  # in the note's content
    written: str
    is_row: bool
    name_below: str = ""  # one that has a line to itself, as Obsidian writes it for a table or a quotation

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def name(self) -> str:
        found = LINE_NAME.search(self.written)
        return found[1] if found else self.name_below

    @property
    def _without_marks(self) -> str:
        return _MARK.sub("", LINE_NAME.sub("", self.written)).replace(f" {UNSUPPORTED}", "").strip()

    @property
    def text(self) -> str:
        """Its own words on one line, without its marks and its name."""
        return unwrapped(self._without_marks)

    @property
    def links(self) -> list[ClaimLink]:
        marks = _MARK.finditer(self.written)
        return [ClaimLink(mark["relation"], mark["target"].strip(), mark["line"] or "", mark[0]) for mark in marks]

    @property
    def is_superseded(self) -> bool:
        return any(link.relation == SUPERSEDED_BY for link in self.links)

    @property
    def is_unsupported(self) -> bool:
        return UNSUPPORTED in self.written

    def with_mark(self, mark: str) -> str:
        """Write the line with one more mark. Its name must stay at its end."""
        named = LINE_NAME.search(self.written)
        end = named.start() if named else len(self.written)
        return f"{self.written[:end]} {mark}{self.written[end:]}"

    def with_name(self) -> str:
        """Write the line with a name, if it has none."""
        digits = hashlib.sha256(f"{self.start} {self.written}".encode()).hexdigest()[:_NAME_DIGITS]
        return self.written if self.name else f"{self.written} ^{digits}"

    def struck_out(self) -> "Claim":
        named = LINE_NAME.search(self.written)
        ending = "".join(link.written for link in self.links) + (f" ^{named[1]}" if named else "")
        parts = _CELL_BORDER.split(self._without_marks) if self.is_row else [self._without_marks]
        parts[::2] = [cell and f"~~{cell}~~" for cell in parts[::2]]
        return self._replace(written="".join(parts) + ending)

    def rewritten_in(self, content: str, line: str) -> str:
        return content[: self.start] + line + content[self.end :]


def mark_of(relation: str, link: str) -> str:
    return f"({relation} {link})"


def claims_in(content: str) -> list[Claim]:
    """List what a note says, leaving out its front matter, its headings and its code."""
    prose = without_code(content)
    claims: list[Claim] = []
    for line in re.compile(r"[^\r\n]+").finditer(content, end_of_front_matter(content)):
        opening = _LINE_START.match(line[0])
        start, is_row = line.start() + (opening.end() if opening else 0), bool(opening and opening["row"])
        if _HEADING.match(line[0]) or not re.search(r"\w", prose[start : line.end()]):
            continue
        # A row's marks must stand inside its last cell, or they would not be shown.
        written = content[start : line.end()].rstrip(" \t|" if is_row else None)
        last = claims[-1] if claims else None
        if named := LINE_NAME.fullmatch(written):
            if last and _BLANK.fullmatch(content, last.end, start):
                claims[-1] = last._replace(name_below=named[1])
        elif last and LINE_WRAP.fullmatch(content, last.end, start) and not _is_finished(last):
            claims[-1] = last._replace(written=content[last.start : start] + written)
        else:
            claims.append(Claim(start, written, is_row))
    return claims


def _is_finished(claim: Claim) -> bool:
    return claim.written.endswith(UNSUPPORTED) or bool(_END_OF_A_CLAIM.search(claim.written[-_LONGEST_ENDING:]))


def claims_with(claims: Sequence[Claim], words: str) -> list[Claim]:
    """Find the claims that are these words, or else those that have them, with any list's bullet or without."""
    wanted = one_line(" ".join(claim.text for claim in claims_in(words)) or words)
    exactly = [claim for claim in claims if one_line(claim.text) == wanted]
    return exactly or [claim for claim in claims if wanted and wanted in one_line(claim.text)]
