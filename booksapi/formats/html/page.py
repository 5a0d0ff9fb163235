"""An HTML or XHTML page read into lines. It is read as events, with no tree, so no depth of nesting loses text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from booksapi.errors import Refused
from booksapi.formats.html import formulas
from booksapi.formats.html.containers import Containers
from booksapi.formats.html.inline import Role, are_two_words, is_description, is_word, kept_text, note_in, role_of
from booksapi.formats.html.lists import labelled
from booksapi.formats.html.markup import as_html
from booksapi.formats.repairs import Repairs
from booksapi.formats.structure.lines import WIDE, Joint, Line, indent_of, plain_lines
from booksapi.text.normal_form import normalised, one_line

MAX_NESTING = 10_000
LONGEST_HEADING = 200
_LONGEST_LISTING = 3000
_LONGEST_OPERAND = 3000

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer
    form header hgroup hr legend li main nav ol option p pre section summary table td text th tr ul""".split()  # noqa: SIM905
).union(_HEADINGS)
# Readings, programs, and the alternatives to something else that is read.
_UNREAD = frozenset(
    ["rt", "rp", "rtc", "script", "style", "template", "iframe", "annotation", "annotation-xml", "case", "metadata"]
)
_SOURCE_LINE_END = re.compile(
    rf"(?<=[{WIDE}])[ \t]*[\r\n][ \t\r\n]*+(?=\S|\u3000)|(?<=\S)[ \t]*[\r\n][ \t\r\n]*+(?=[{WIDE}])"
)
_CODE_LINE = re.compile(r"^.*(?:[;{}]\s*$|=|\w\()", re.MULTILINE)
_ONE_LETTER_WORDS = "AIOÀÁÅYEÉÈUАВИКОСУЯІ"


@dataclass
class Page:
    title: str = ""
    lines: list[Line] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=dict)  # each id, and the line at or after it
    links: set[str] = field(default_factory=set)
    has_pictures: bool = False


class _Opened(NamedTuple):
    tag: str
    role: Role | None
    run: int  # which run of text it began in
    offset: int  # at which of that run's pieces


_PLAIN_PARAGRAPH = _Opened("p", None, 0, 0)


class _Reader:
    """The target of lxml's parser. A run is the text between two blocks or line breaks."""

    def __init__(self, name: str) -> None:
        self.page = Page()
        self._name = name
        self._open: list[_Opened] = []
        self._pieces: list[str] = []
        self._run = 0
        self._joint = Joint.BLOCK
        self._afterwards: list[Line] = []  # notes and captions that stood inside a sentence
        self._waiting: list[tuple[str, int]] = []  # anchors in this run, with their offsets
        self._containers = Containers(self.page.lines, self.page.anchors)
        self._unread = self._preformatted = self._paragraphs = self._heading = self._linked = 0
        self._is_code = self._in_title = self._after_drop_cap = False
        self._inner_role: Role | None = None
        self._last_ended = self._last_address = ""

    def _is_busy(self) -> bool:
        pending = self._after_drop_cap or self._waiting or self._afterwards or self._containers.item_label
        return bool(self._unread or self._preformatted or pending)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if (
            tag == "p"
            and not attributes
            and len(self._open) < MAX_NESTING
            and not self._is_busy()
            and not "".join(self._pieces).strip()
        ):
            # What the rest of this method comes to for a plain paragraph, which is nearly every element of a book.
            self._pieces, self._joint, self._heading = [], Joint.BLOCK, 0
            self._run += 1
            self._paragraphs += 1
            self._open.append(_PLAIN_PARAGRAPH)
            return
        if len(self._open) >= MAX_NESTING:
            raise Refused(
                "nested_too_deep",
                f"The tags in {self._name} are nested deeper than the limit of {MAX_NESTING:,}.",
                "Get the book from another source.",
            )
        tag = tag.rpartition(":")[2]
        if self._unread or tag in _UNREAD:
            self._unread += 1
        elif tag in _BLOCKS:
            self._start_block(tag, attributes)
        elif tag == "br":
            self._break_line()
        elif tag in ("img", "image"):
            self._picture(attributes.get("alt", ""))
        elif tag == "title":
            self._in_title = True
        elif tag == "code":
            self._is_code = True
        elif tag == "ins" and self._last_ended == "del":
            self._pieces.append(" ")
        role = None
        if attributes or tag == "sup":
            role = role_of(tag, attributes)
            self._waiting += [(name, len(self._pieces)) for key in ("id", "name") if (name := attributes.get(key))]
            if note := one_line(note_in(attributes)):
                self._put_afterwards(note)
            if tag == "a" and "href" in attributes:
                self._start_link(attributes["href"])
        self._inner_role = None
        self._open.append(_Opened(tag, role, self._run, len(self._pieces)))

    def data(self, text: str) -> None:
        if self._in_title:
            self.page.title = self.page.title or one_line(text)
        elif not self._unread:
            if self._after_drop_cap:
                text = text.lstrip()
                self._after_drop_cap = not text
            elif self._heading and self._pieces and self._last_ended and are_two_words(self._pieces[-1], text):
                text = " " + text
            self._pieces.append(text)
            self._last_ended = ""

    def end(self, _: str) -> None:
        opened = self._open.pop()
        if opened is _PLAIN_PARAGRAPH and self._end_plain_paragraph():
            return
        self._in_title = False
        if self._unread:
            self._unread -= 1
            return
        self._last_ended = opened.tag
        if opened.role and opened.run == self._run and not self._preformatted:
            self._end_inline(opened, opened.role)
        if opened.tag[:1] == "m":
            self._end_math(opened)
        if opened.tag in _BLOCKS:
            self._end_block(opened.tag)

    def _end_plain_paragraph(self) -> bool:
        """The same shortcut at the end of a paragraph, if it is one piece of text on one line."""
        raw = self._pieces[0] if len(self._pieces) == 1 and self._joint is Joint.BLOCK else ""
        if self._linked or self._is_busy() or not raw.isprintable() or not (text := one_line(raw)):
            return False
        self.page.lines.append(Line(text))
        self._pieces = []
        self._run += 1
        self._paragraphs -= 1
        return True

    def close(self) -> Page:
        self._after_drop_cap = False
        self._end_block("body")
        return self.page

    def _start_block(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._end_paragraph()
        if tag == "p":
            self._paragraphs += 1
        elif tag == "pre":
            self._preformatted += 1
            self._is_code = False
        else:
            self._containers.start(tag, attributes)
        self._heading = _HEADINGS.get(tag, 0 if tag == "p" else self._heading)

    def _end_block(self, tag: str) -> None:
        if tag == "pre":
            self._end_preformatted()
        self._end_paragraph()
        if tag == "p":
            self._paragraphs -= 1
        elif tag in _HEADINGS:
            self._heading = 0
        else:
            self._containers.end(tag)

    def _put_afterwards(self, text: str, is_caption: bool = False) -> None:
        if not self._afterwards or self._afterwards[-1].text != text:
            self._afterwards.append(Line(text, is_prose=False, is_caption=is_caption))

    def _start_link(self, address: str) -> None:
        self.page.links.add(address.partition("#")[0])
        # Two links that touch are two words; one link in two pieces is not.
        touches = self._last_ended == "a" and self._pieces and re.search("[A-Za-z]$", self._pieces[-1])
        if touches and self._last_address not in ("", address):
            self._pieces[-1] += " "
        self._last_address = address

    def _end_math(self, opened: _Opened) -> None:
        parent = self._open[-1] if self._open else opened
        if opened.tag == "msqrt" and opened.run == self._run:
            self._pieces[opened.offset :] = [formulas.root_of("".join(self._pieces[opened.offset :]))]
        if parent.tag in formulas.SIGNS and parent.run == self._run and opened.offset - parent.offset < 10:
            earlier, operand = self._pieces[parent.offset : opened.offset], self._pieces[opened.offset :]
            if sum(map(len, earlier)) > _LONGEST_OPERAND:  # or a file of endless operands would take quadratic time
                return
            self._pieces[parent.offset :] = [formulas.with_operand(parent.tag, "".join(earlier), "".join(operand))]

    def _end_inline(self, opened: _Opened, role: Role) -> None:
        text = "".join(self._pieces[opened.offset :])
        before = "".join(self._pieces[max(0, opened.offset - 4) : opened.offset])
        roles = {role, self._inner_role, *(outer.role for outer in self._open[-2:])}
        kept = kept_text(role, text, before, raised_link={Role.LINK, Role.SUPERSCRIPT} <= roles)
        if role is Role.NOTE and before.strip() and one_line(kept):
            self._put_afterwards(one_line(kept))
            kept = ""
        elif role is Role.DROP_CAP:
            # The space after a letter that could be a whole word is meant.
            letter = text.strip().lstrip("“‘\"'")
            self._after_drop_cap = (
                len(letter) == 1 and letter.isalpha() and (letter not in _ONE_LETTER_WORDS or opened.tag in _BLOCKS)
            )
            kept = text.rstrip() if self._after_drop_cap else text
        elif role is Role.LINK:
            self._linked += len(kept.strip())
        self._pieces[opened.offset :] = [kept]
        self._inner_role = role

    def _picture(self, description: str) -> None:
        self.page.has_pictures = True
        description = one_line(description)
        in_marker = any(opened.role is Role.NOTE_MARKER for opened in self._open[-2:])
        in_cell = any(opened.tag in ("td", "th") for opened in self._open[-2:])
        after_a_word = self._pieces and re.search(r"\w $", self._pieces[-1][-2:])
        if len(description) == 1 and not in_marker:  # a rare character or an initial, drawn as a picture
            self._pieces.append(description)
        elif is_description(description) or (self._heading and description):
            self._put_afterwards(description, is_caption=True)
        elif (in_cell or (after_a_word and description.isalnum())) and not in_marker and is_word(description):
            self._pieces.append(description)

    def _break_line(self) -> None:
        if self._preformatted:
            self._pieces.append("\n")
        elif self._end_run():
            self._joint = Joint.BREAK if self._paragraphs or self._heading else Joint.LOOSE_BREAK
        else:
            self._end_paragraph()

    def _end_paragraph(self) -> None:
        if self._preformatted:
            if self._pieces and not self._pieces[-1].endswith("\n"):
                self._pieces.append("\n")
        elif not self._after_drop_cap:
            self._end_run()
            self._joint = Joint.BLOCK
            if self._afterwards:
                self.page.lines += self._afterwards
                self._afterwards = []

    def _take_run(self) -> str:
        """The run's text, with its anchors settled: one that no text follows belongs to the next run."""
        pieces, waiting = self._pieces, self._waiting
        self._pieces, self._waiting, self._linked = [], [], 0
        self._run += 1
        if waiting:
            last_text = max((at for at, piece in enumerate(pieces) if piece.strip()), default=-1)
            for anchor, offset in waiting:
                self.page.anchors.setdefault(anchor, len(self.page.lines) + (0 <= last_text < offset))
        return "".join(pieces)

    def _end_run(self) -> bool:
        if not self._waiting and (not self._pieces or (len(self._pieces) == 1 and self._pieces[0].isspace())):
            self._pieces, self._run = [], self._run + 1  # as between any two blocks
            return False
        linked = self._linked
        raw = self._take_run().lstrip(" \t\r\n")
        lines, count = self.page.lines, len(self.page.lines)
        for source_line in _SOURCE_LINE_END.split(raw) if "\n" in raw or "\r" in raw else [raw]:
            if source_line and (text := one_line(source_line)):
                heading = self._heading if len(text) <= LONGEST_HEADING else 0
                is_prose = bool(heading) or linked < len(text) / 2
                if self._containers.item_label and is_prose and not heading:
                    text = labelled(text, self._containers.item_label)
                lines.append(Line(text, self._joint, indent_of(source_line), heading, is_prose))
                self._joint, self._containers.item_label = Joint.WRAP, ""
        return len(lines) > count

    def _end_preformatted(self) -> None:
        self._preformatted -= 1
        if self._preformatted:
            return
        raw = self._take_run()
        is_code = self._is_code or len(_CODE_LINE.findall(raw)) > raw.count("\n") / 5
        if len(raw) > _LONGEST_LISTING and not is_code:
            self.page.lines += plain_lines(raw)  # prose, typed out
        elif text := "\n".join(line.rstrip() for line in normalised(raw).splitlines()).strip("\n"):
            self.page.lines.append(Line(text, is_prose=False))


def read_page(text: str, name: str, repairs: Repairs) -> Page:
    reader = _Reader(name)
    parser = etree.HTMLParser(target=reader, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    etree.fromstring(b"<html>" + as_html(text, name, repairs).encode(), parser)
    return reader.page
