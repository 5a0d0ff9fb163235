"""Lines: what every format is read into, before chapters and paragraphs are made of them."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from booksapi.text.normal_form import one_line

# Characters of the scripts that put no space where a line ends: Chinese and Japanese, with their punctuation.
WIDE = r"\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff9f\U00020000-\U0003ffff"


class Joint(Enum):
    """What parts a line from the one before."""

    BLOCK = auto()  # a new element, two <br>, or a blank line
    BREAK = auto()  # one <br> in a <p>
    LOOSE_BREAK = auto()  # one <br> outside a <p>
    NEWLINE = auto()  # the end of a line of plain text
    WRAP = auto()  # the end of a line of HTML source, next to Chinese or Japanese


@dataclass(slots=True)
class Line:
    text: str
    joint: Joint = Joint.BLOCK
    indent: int = 0
    heading: int = 0  # the level of the <h1> to <h6> that holds it
    is_prose: bool = True  # false for code, a table row or a link, which never pass for a heading
    is_caption: bool = False  # a picture's description

    @property
    def columns(self) -> int:
        """Its width on a terminal, near enough: a Chinese character takes two."""
        wide = (len(self.text.encode()) - len(self.text)) // 2 if self.text[-1] > "\u2000" else 0
        return self.indent + len(self.text) + wide


def indent_of(raw: str) -> int:
    if not raw[0].isspace():
        return 0
    margin = raw[: len(raw) - len(raw.lstrip())]
    return len(margin) + margin.count("\u3000") + 3 * margin.count("\t")


def plain_lines(text: str) -> list[Line]:
    spaced: list[tuple[Line, int]] = []
    blanks = 2
    for raw in re.split(r"\r*\n|[\r\f\v\x85\u2028\u2029]", text):
        if cleaned := one_line(raw):
            spaced.append((Line(cleaned, indent=indent_of(raw)), blanks))
            blanks = 0
        else:
            blanks += 1
    # Some files have a blank line after every line, wrapped ones too.
    usual_gap = int(sum(blanks == 0 for _, blanks in spaced) < len(spaced) / 100 and _mostly_unfinished(spaced))
    for line, blanks in spaced:
        line.joint = Joint.BLOCK if blanks > usual_gap else Joint.NEWLINE
    return [line for line, _ in spaced]


def _mostly_unfinished(spaced: list[tuple[Line, int]]) -> bool:
    long = [line for line, _ in spaced if line.columns >= 40]
    return len(long) >= 5 and sum(line.text[-1].isalpha() for line in long) > len(long) / 2
