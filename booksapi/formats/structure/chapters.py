"""Lines cut into chapters at their marks, each with its title taken out of its text."""

import re
from collections.abc import Sequence

from booksapi.formats.html.page import LONGEST_HEADING
from booksapi.formats.repairs import Repairs
from booksapi.formats.structure.headings import heading_of
from booksapi.formats.structure.lines import WIDE, Joint, Line
from booksapi.formats.structure.marks import Mark
from booksapi.formats.structure.paragraphs import Joiner
from booksapi.model import Chapter
from booksapi.text.characters import fold
from booksapi.text.sentences import cut_to

_MEANINGLESS_LABEL = re.compile(
    r"|unknown|untitled|start|未知|未命名|无标题|\S+\.x?html?|(?:section|part|index_split_|text|chapter)\d{3,}",
    re.IGNORECASE,
)
_NOT_A_LETTER = re.compile(r"[\W_]+")


def letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", fold(text)) or text


def _heading_at(lines: Sequence[Line], at: int) -> int:
    """How many lines make up the heading that starts at this one."""
    first = lines[at]
    rest = lines[at + 1 : at + 6]
    continued = next((count for count, line in enumerate(rest) if line.joint is Joint.BLOCK), len(rest))
    if first.heading:
        return 1 + next((count for count, line in enumerate(rest[:continued]) if not line.heading), continued)
    # "CHAPTER I." with its name on the next line, and then a blank one.
    is_bare_number = len(first.text.split()) == 2 and first.text.isascii()
    named_below = continued == 1 and len(rest) > 1 and len(rest[0].text) <= 60 and rest[0].text[-1] not in '.!?”"'
    return 2 if is_bare_number and named_below and not heading_of(rest[0].text) else 1


def _joined(lines: Sequence[Line]) -> str:
    return "".join(("" if line.joint is Joint.WRAP else " ") + line.text for line in lines).strip()


def _shortened(text: str, most: int) -> str:
    text = " ".join(text.split("\n"))
    return text if len(text) <= most else next(cut_to(text, most - 1), "") + "…"


def _take_label(label: str, lines: list[Line]) -> str:
    """Take the lines that repeat the label from the start of a chapter, and give its title."""
    unmatched, at = letters(label), 0
    while unmatched and at < min(len(lines), 3):
        line = lines[at]
        size = _heading_at(lines, at) if line.heading else 1
        text = _joined(lines[at : at + size])
        # The first line of a poem is often its label too.
        runs_on = at + size < len(lines) and lines[at + size].joint is not Joint.BLOCK and not heading_of(text)
        is_title = line.heading or line.is_caption or (not runs_on and len(text) <= LONGEST_HEADING)
        own = letters(text)
        if is_title and (own == unmatched or (own in unmatched and (line.heading or unmatched.startswith(own)))):
            unmatched = unmatched.replace(own, "", 1)
            del lines[at : at + size]
        elif line.heading and unmatched == letters(label) and own.startswith(unmatched):
            del lines[at : at + size]
            return text
        elif line.heading or line.is_caption or len(text) <= 3:
            at += size
        else:
            break
    return _shortened(label, LONGEST_HEADING)


def _take_title(mark: Mark, lines: list[Line], is_heading: bool) -> str:
    if not _MEANINGLESS_LABEL.fullmatch(mark.label):
        return _take_label(mark.label, lines)
    if lines and (is_heading or lines[0].heading or heading_of(lines[0].text)):
        size = _heading_at(lines, 0)
        title = _joined(lines[:size])
        del lines[:size]
        return title
    if not _MEANINGLESS_LABEL.fullmatch(mark.stand_in):
        return _take_label(mark.stand_in, lines)
    return mark.label or (_shortened(lines[0].text, 40) + "…" * (len(lines[0].text) <= 40) if lines else "")


def _front_matter(lines: Sequence[Line]) -> str:
    return "卷首" if re.search(f"[{WIDE}]", lines[len(lines) // 2].text) else "Front matter"


def split_chapters(lines: Sequence[Line], marks: Sequence[Mark], title: str, repairs: Repairs) -> tuple[Chapter, ...]:
    """`title` names the only chapter of a book that has no marks."""
    if not lines:
        return ()
    if not marks or marks[0].line > 0:
        level = min((mark.level for mark in marks), default=0)
        marks = [Mark(0, level + 100, stand_in=_front_matter(lines) if marks else title or "…"), *marks]
    joiner = Joiner(lines, repairs)
    chapters: list[Chapter] = []
    levels: list[int] = []
    start = 0
    for mark, following in zip(marks, [*marks[1:], None], strict=True):
        end = following.line if following else len(lines)
        # A volume that points at its first chapter has no text, but its heading may stand there.
        shares_its_place = following is not None and end == mark.line
        own = list(lines[start : start + 1 if shares_its_place else end])
        if shares_its_place and (not own or letters(own[0].text) != letters(mark.label) or start > mark.line + 2):
            own = []
        start += len(own)
        untitled = len(own)
        name = _take_title(mark, own, is_heading=not mark.label and not mark.stand_in)
        # Web novels often have the heading twice.
        while 0 < len(own) < untitled and letters(own[0].text) == letters(name):
            if len(own) > 1 and own[1].joint in (Joint.BREAK, Joint.WRAP):  # a poem that is named for its first line
                break
            del own[0]
        while levels and levels[-1] >= mark.level:
            levels.pop()
        chapter = Chapter(name, len(levels), tuple(joiner.paragraphs(own)))
        levels.append(mark.level)
        if chapters and not chapters[-1].paragraphs and letters(chapters[-1].title) == letters(name):
            chapters[-1] = Chapter(name, chapters[-1].depth, chapter.paragraphs)
        elif name or chapter.paragraphs:
            chapters.append(chapter)
    return tuple(chapters)
