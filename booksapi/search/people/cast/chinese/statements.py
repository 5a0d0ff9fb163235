"""The places where a Chinese book says what someone is called: 姓…名…字…, 绰号, 改名."""

import re
from typing import NamedTuple

import numpy as np

from booksapi.search.match.block import Block
from booksapi.text.characters import fold_table, text_of

# Every statement opens with one of these.
_OPENERS = "姓|名|字|表字|绰号|外号|诨名|混名|浑名|小名|乳名|小字|学名|法名|法号|道号|别号|自号"
_OPENERS += "|改名|改字|后改|更名|化名|原名|本名|又名|人称|人都"
_CHARS_BEFORE, _CHARS_AFTER = 8, 64

_CALLED = "(?:,?称为|人称|,?叫做|叫作|唤做|唤作|就叫做|就叫|叫|唤|为|是|曰|做|作)?"
_NICKNAME = (
    "[绰外法道别自]号儿?|[诨混浑小乳学法改更化原本又]名儿?|小字|后改[名字]?|改字|号|人称他?|人[都皆][称叫唤呼]他?"
)
_END = r"(?=\W|的|者|便是|就是|是也|表字|字|绰号|外号|人称)"
_FULL_NAME = re.compile(
    r"(?<!百)姓(?P<surname>[^\W名甚什的]{1,2}?)的?,?(?:[单双覆复]?[名讳]|(?:表?字|号)(?=\w\w\W))"
    r"(?:字叫|叫做|唤做|唤作|叫|唤)?(?:一?个)?"
    rf"(?P<given>[^\W甚什谁]{{1,2}}?)(?:字(?=\W))?{_END}"
)
_GIVEN_NAME = re.compile(r"名(?P<given>\w{1,2}),(?=表?字)")
_OTHER_NAME = re.compile(
    rf",?(?:表?字{_CALLED}(?P<courtesy>\w\w)|(?:{_NICKNAME}){_CALLED}:?[\"']?(?P<nickname>\w{{2,5}}?)){_END}[\"']?"
)
# A clause that may stand between two names of one person, since it brings in nobody else.
_ASIDE = re.compile(r",[^\W姓名个位子女父母兄弟妻的有]{2,12}(?=,)")
_MOST_ASIDES = 2
_LAST_LETTERS = re.compile(r"(\w*),?$")


class Statement(NamedTuple):
    """One person's names, as one sentence gives them. A part that it lacks is empty."""

    position: int
    subject: str  # where no full name is spelled out, the letters before the statement, which may end in one
    surname: str
    given: str
    other_names: tuple[str, ...]


def subjects_of(statement: Statement) -> list[str]:
    """List the names that a statement may be about."""
    if statement.surname:
        return [statement.surname + statement.given]
    return [statement.subject[-2:]] if statement.subject else []


def _other_names(window: str, offset: int) -> tuple[tuple[str, ...], int]:
    """Read the names that follow one another from an offset, and say where the last ends."""
    names: list[str] = []
    end, asides = offset, 0
    while True:
        if found := _OTHER_NAME.match(window, offset):
            names.append(found["courtesy"] or found["nickname"])
            offset = end = found.end()
        elif asides < _MOST_ASIDES and (found := _ASIDE.match(window, offset)):
            offset, asides = found.end(), asides + 1
        else:
            return tuple(names), end


def _statement(window: str, position: int) -> tuple[Statement, int] | None:
    """Read the statement that opens at a position, if one does, and say where in the window it ends."""
    if head := _FULL_NAME.match(window, _CHARS_BEFORE) or _GIVEN_NAME.match(window, _CHARS_BEFORE):
        others, end = _other_names(window, head.end())
        surname = head.groupdict().get("surname", "")
        # Some say 姓陈名陈亮.
        return Statement(position, "", surname, head["given"].removeprefix(surname) or head["given"], others), end
    if _OTHER_NAME.match(window, _CHARS_BEFORE):
        others, end = _other_names(window, _CHARS_BEFORE)
        subject = _LAST_LETTERS.search(window, 0, _CHARS_BEFORE)
        letters = subject[1] if subject else ""
        if len(letters) == 1:  # 懿字仲达
            return Statement(position, "", "", letters, others), end
        # 者 ends a description, "one who…", and not a name.
        return Statement(position, "" if letters.endswith("者") else letters, "", "", others), end
    return None


def read_statements(block: Block) -> list[Statement]:
    """Find a block's statements, in reading order. Each is read from its own sentence alone."""
    openers = np.unique(np.concatenate([block.find_characters(word, False).starts for word in _OPENERS.split("|")]))
    offsets = np.arange(-_CHARS_BEFORE, _CHARS_AFTER, dtype=np.int32)
    windows = text_of(fold_table().take(block.codes.take(openers[:, None] + offsets, mode="clip")))
    statements, read_to = [], 0
    for row, position in enumerate(openers.tolist()):
        window = windows[row * len(offsets) : (row + 1) * len(offsets)]
        if position >= read_to and (found := _statement(window, position)):
            statement, end = found
            statements.append(statement)
            read_to = position + end - _CHARS_BEFORE
    return statements
