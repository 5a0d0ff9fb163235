"""What each element of a page does to its text. It is read as events, with no tree, so no nesting loses text."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from booksapi.errors import Refused
from booksapi.formats.html import formulas, inline, links, page_breaks
from booksapi.formats.html.blocks import is_navigation
from booksapi.formats.html.inline import InlineRole
from booksapi.formats.html.runs import RunWriter
from booksapi.formats.limits import MAX_BOOK_LINES, too_long
from booksapi.formats.structure.document import Document, NoteCall, PageBreak, PictureLink
from booksapi.formats.structure.lines import Joint, Line
from booksapi.text.normal_form import one_line

MAX_NESTING = 10_000
# An inline element is judged by this many pieces of text before it, and this many elements round it.
_PIECES_OF_CONTEXT = 4
_ELEMENTS_OF_CONTEXT = 2

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer
    form header hgroup hr legend li main nav ol option p pre section summary table td text th tr ul""".split()  # noqa: SIM905
).union(_HEADINGS)
# Readings, programs, and the alternatives to something else that is read.
_UNREAD = frozenset(
    ["rt", "rp", "rtc", "script", "style", "template", "iframe", "annotation", "annotation-xml", "case", "metadata"]
)

_MAY_BE_MARKERS = (InlineRole.LINK, InlineRole.SUPERSCRIPT, InlineRole.NOTE)


class _OpenElement(NamedTuple):
    tag: str
    role: InlineRole | None
    run: int  # the number of the run that it began in
    offset: int  # at which of that run's pieces
    page_attributes: Mapping[str, str] | None = None  # of one that may start a printed page


_PLAIN_PARAGRAPH = _OpenElement("p", None, 0, 0)


class PageEvents:
    """Decides what each element does to the text. lxml's parser calls `start`, `data`, `end` and `close`."""

    def __init__(self, name: str, is_web_page: bool) -> None:
        self._page = Document()
        self.authors: list[str] = []
        self._name = name
        self._is_web_page = is_web_page
        self._run = RunWriter(self._page)
        self._open: list[_OpenElement] = []
        # How many elements are open: inside one that is not read, of <pre>, and of <p>.
        self._unread_depth = self._pre_depth = self._paragraph_depth = 0
        self._has_code_tag = False
        self._is_in_title = False
        self._title_pieces: list[str] = []
        self._is_after_drop_cap = False
        self._inner_role: InlineRole | None = None  # of the element that ended since the last one started
        self._just_ended = ""  # the tag that ended since the last text
        self._last_address = ""
        self._uncalled_link: _OpenElement | None = None  # the last link, until it turns out to be a note's marker

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) >= MAX_NESTING:
            raise Refused(
                "nested_too_deep",
                f"The tags in {self._name} are nested deeper than the limit of {MAX_NESTING:,}.",
                "Get the book from another source.",
            )
        if len(self._page.lines) > MAX_BOOK_LINES:
            raise too_long()
        if tag == "p" and not attributes and self._start_plain_paragraph():
            return
        tag = tag.rpartition(":")[2]
        if self._unread_depth or tag in _UNREAD:
            self._unread_depth += 1
        elif tag in _BLOCKS:
            self._start_block(tag, attributes)
        elif tag == "br":
            self._break_line()
        elif tag in ("img", "image"):
            self._add_picture(attributes)
        elif tag == "title":
            self._is_in_title = True
        elif tag == "code":
            self._has_code_tag = True
        elif tag == "ins" and self._just_ended == "del":
            self._run.pieces.append(" ")
        role = None
        if attributes or tag == "sup":
            role = inline.role_of(tag, attributes)
            self._read_attributes(tag, attributes, role)
        self._inner_role = None
        page_attributes = attributes if attributes and page_breaks.may_start_a_page(attributes) else None
        self._open.append(_OpenElement(tag, role, self._run.number, len(self._run.pieces), page_attributes))
        if tag == "a" and "href" in attributes:
            self._uncalled_link = self._open[-1]

    def data(self, text: str) -> None:
        if self._is_in_title:
            self._title_pieces.append(text)
        elif not self._unread_depth:
            pieces = self._run.pieces
            if self._is_after_drop_cap:
                text = text.lstrip()
                self._is_after_drop_cap = not text
            elif self._run.heading and pieces and self._just_ended and inline.are_two_words(pieces[-1], text):
                text = " " + text
            pieces.append(text)
            self._just_ended = ""

    def end(self, _: str) -> None:
        element = self._open.pop()
        if element is _PLAIN_PARAGRAPH and self._end_plain_paragraph():
            return
        if self._is_in_title:
            self._page.title = self._page.title or one_line("".join(self._title_pieces))
            self._is_in_title, self._title_pieces = False, []
        if self._unread_depth:
            self._unread_depth -= 1
            return
        self._just_ended = element.tag
        if element.page_attributes and element.run == self._run.number:
            text = "".join(self._run.pieces[element.offset :])
            if label := page_breaks.label_of(element.tag, element.page_attributes, text):
                self._run.add_point(PageBreak(label))
        if element.role and element.run == self._run.number and not self._pre_depth:
            self._end_inline(element, element.role)
        if element.tag.startswith("m"):  # as all of MathML's tags do
            self._end_math(element)
        if element.tag in _BLOCKS:
            self._end_block(element.tag)

    def close(self) -> Document:
        """Hand the page over, and let go of it: lxml's parser is freed only by a collection, and this with it."""
        self._is_after_drop_cap = False
        self._end_block("body")
        page = self._page
        del self._page, self._run
        return page

    def _needs_the_long_way(self) -> bool:
        return bool(self._unread_depth or self._pre_depth or self._is_after_drop_cap or self._run.has_pending)

    def _start_plain_paragraph(self) -> bool:
        """Start a bare <p> by a shortcut, and tell whether that was possible. Nearly every element of a book is one."""
        run = self._run
        if self._needs_the_long_way() or "".join(run.pieces).strip():
            return False
        run.start_afresh()
        run.joint = Joint.BLOCK
        run.heading = 0
        self._paragraph_depth += 1
        self._open.append(_PLAIN_PARAGRAPH)
        return True

    def _end_plain_paragraph(self) -> bool:
        """End a bare <p> by a shortcut, if it is one piece of text on one line, and tell whether it was."""
        run = self._run
        if len(run.pieces) != 1 or run.joint is not Joint.BLOCK or run.linked_chars or self._needs_the_long_way():
            return False
        text = one_line(run.pieces[0]) if run.pieces[0].isprintable() else ""
        if not text:
            return False
        self._page.lines.append(Line(text, kind=run.blocks.kind))
        run.start_afresh()
        self._paragraph_depth -= 1
        return True

    def _read_attributes(self, tag: str, attributes: Mapping[str, str], role: InlineRole | None) -> None:
        for name in ("id", "name"):
            if anchor := attributes.get(name):
                self._run.add_point(anchor)
        if note := one_line(inline.note_in(attributes)):
            self._run.note_afterwards(note)
        if tag == "a" and "href" in attributes:
            self._start_link(attributes["href"], is_marker=role is InlineRole.NOTE_MARKER)
        if tag in ("a", "link") and "href" in attributes and (way := links.way_of(attributes)):
            self._page.neighbours.setdefault(way, attributes["href"])
        elif tag == "meta":
            self.authors.append(links.author_in(attributes))

    def _start_link(self, address: str, is_marker: bool) -> None:
        self._page.links[address.partition("#")[0]] = None
        pieces = self._run.pieces
        # Two links that touch are two words; one link in two pieces is not.
        touches_a_link = self._just_ended == "a" and pieces and re.search("[A-Za-z]$", pieces[-1])
        if touches_a_link and not is_marker and self._last_address not in ("", address):
            pieces[-1] += " "
        self._last_address = address

    def _start_block(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._end_paragraph()
        self._run.blocks.start(tag, attributes, len(self._open))
        if tag == "nav" or (self._is_web_page and is_navigation(tag, attributes)):
            self._run.containers.start_navigation(len(self._open))
        if tag == "p":
            self._paragraph_depth += 1
            self._run.heading = 0
        elif tag == "pre":
            self._pre_depth += 1
            self._has_code_tag = False
        elif tag in _HEADINGS:
            self._run.heading = _HEADINGS[tag]
        else:
            self._run.containers.start(tag, attributes)

    def _end_block(self, tag: str) -> None:
        if tag == "pre":
            self._pre_depth -= 1
            if not self._pre_depth:
                self._run.end_preformatted(self._has_code_tag)
        self._end_paragraph()
        if tag == "p":
            self._paragraph_depth -= 1
        elif tag in _HEADINGS:
            self._run.heading = 0
        self._run.containers.end(tag, len(self._open))
        self._run.blocks.end(len(self._open))

    def _end_paragraph(self) -> None:
        if self._pre_depth:
            pieces = self._run.pieces
            if pieces and not pieces[-1].endswith("\n"):
                pieces.append("\n")
        elif not self._is_after_drop_cap:  # which may be a block of its own
            self._run.end_paragraph()

    def _break_line(self) -> None:
        if self._pre_depth:
            self._run.pieces.append("\n")
        elif self._run.end_run():
            self._run.joint = Joint.BREAK if self._paragraph_depth or self._run.heading else Joint.LOOSE_BREAK
        else:
            self._end_paragraph()  # two <br> in a row

    def _end_math(self, element: _OpenElement) -> None:
        parent = self._open[-1] if self._open else element
        if element.tag == "msqrt" and element.run == self._run.number:
            formulas.write_root(self._run.pieces, element.offset)
        if parent.tag in formulas.SIGNS and parent.run == self._run.number:
            formulas.write_operand(self._run.pieces, parent.tag, parent.offset, element.offset)

    def _end_inline(self, element: _OpenElement, role: InlineRole) -> None:
        """Replace the text of an element that has a role with what should stay of it in the sentence."""
        pieces, start = self._run.pieces, element.offset
        text = "".join(pieces[start:])
        before = "".join(pieces[max(0, start - _PIECES_OF_CONTEXT) : start])
        roles = {role, self._inner_role, *(outer.role for outer in self._open[-_ELEMENTS_OF_CONTEXT:])}
        is_raised_link = InlineRole.LINK in roles and InlineRole.SUPERSCRIPT in roles
        kept = inline.kept_text(role, text, before, is_raised_link)
        is_marker = False
        if role is InlineRole.NOTE and before.strip() and (note := one_line(kept)):
            self._run.note_afterwards(note)
            kept = ""
        elif role is InlineRole.NOTE_MARKER or (role in _MAY_BE_MARKERS and text.strip() and not kept.strip()):
            is_marker = bool(before.strip())  # one that opens a line numbers its note
        elif role is InlineRole.DROP_CAP:
            self._is_after_drop_cap = inline.opens_a_word(text, is_block=element.tag in _BLOCKS)
            kept = text.rstrip() if self._is_after_drop_cap else text
        elif role is InlineRole.LINK:
            self._run.linked_chars += len(kept.strip())
        self._run.replace_from(start, kept)
        self._inner_role = role
        if is_marker:
            self._call_note(element)

    def _call_note(self, marker: _OpenElement) -> None:
        """Pin the call of a note, if its marker is a link, has one inside it or is inside one."""
        link = self._uncalled_link
        if (
            link
            and link.run == marker.run
            and (link.offset >= marker.offset or link in self._open[-_ELEMENTS_OF_CONTEXT:])
        ):
            self._run.add_point(NoteCall(self._last_address))
            self._uncalled_link = None

    def _add_picture(self, attributes: Mapping[str, str]) -> None:
        """Pin a picture, and keep its alternative text: in the sentence if it stands for a word, else as a caption."""
        alternative = one_line(attributes.get("alt", ""))
        self._page.has_pictures = True
        pieces, around = self._run.pieces, self._open[-_ELEMENTS_OF_CONTEXT:]
        is_in_marker = any(element.role is InlineRole.NOTE_MARKER for element in around)
        is_in_cell = any(element.tag in ("td", "th") for element in around)
        is_in_sentence = pieces and re.search(r"\w $", pieces[-1][-2:]) and alternative.isalnum()
        if len(alternative) == 1 and not is_in_marker:  # a rare character or an initial, drawn as a picture
            pieces.append(alternative)
            return
        if inline.is_description(alternative) or (self._run.heading and alternative):
            self._run.describe_afterwards(alternative)
        elif (is_in_cell or is_in_sentence) and not is_in_marker and inline.is_word(alternative):
            pieces.append(alternative)
        if (address := links.picture_address(attributes)) and not is_in_marker and not inline.note_in(attributes):
            self._run.add_point(PictureLink(address, alternative))
