"""What becomes of the small elements that interrupt a sentence: note markers, page numbers, superscripts."""

import re
from collections.abc import Mapping
from enum import Enum, auto

from booksapi.formats.lines import WIDE


class Role(Enum):
    NOTE_MARKER = auto()
    PAGE_NUMBER = auto()
    NOTE = auto()
    DROP_CAP = auto()
    LINK = auto()
    SUPERSCRIPT = auto()


_DECLARED = [
    (
        Role.NOTE_MARKER,
        re.compile(r"noteref|fnanchor|(?:foot|end)?note[-_]?(?:ref|link|call|anchor|mark)|duokan-footnote$"),
    ),
    (Role.PAGE_NUMBER, re.compile(r"page[-_]?(?:break|num|no\b)|line[-_]?(?:num|no\b)")),
    (Role.NOTE, re.compile(r"(?:foot|side|margin)[-_]?note")),
    (Role.DROP_CAP, re.compile(r"drop|lettrine|first[-_]?letter")),
]
_SIGN = r"(?:注|註|n\.?)?\s*(?:\d{1,4}|[a-z]|[ivx]{1,5}|[一二三四五六七八九十]{1,3})|[注註*＊†‡§¶①-⑳㈠-㈩]+"
_MARKER = re.compile(rf"[\[(（〔【［]?(?:{_SIGN})[\])）〕】］]?,?", re.IGNORECASE)
_UNMISTAKABLE_MARKER = re.compile(rf"[\[〔【［](?:{_SIGN})[\]〕】］]|[*＊†‡①-⑳]+", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"\W*(?:(?:pg?|page|s|seite)\W*|第)?\s*(?:\d+[a-z]?|[ivxlcdm]+)\s*[页頁]?\W*", re.IGNORECASE)
# A power follows a number, a bracket or a short name (10, cm, sin); a note follows a word or a sentence.
_ENDS_A_WORD = re.compile(rf"(?:[^\W\d]{{4}}|[.,;:!?”’\"]|(?![米尺里寸])[{WIDE}])$")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def role_of(tag: str, attributes: Mapping[str, str]) -> Role | None:
    if words := " ".join(filter(None, map(attributes.get, ("epub:type", "role", "class")))).lower():
        for role, pattern in _DECLARED:
            is_heading = tag in ("h1", "h2", "h3", "h4", "h5", "h6")
            if pattern.search(words) and not is_heading and (role is not Role.NOTE or tag in ("span", "small")):
                return role
    if tag == "a" and "href" in attributes:
        return Role.LINK
    return Role.SUPERSCRIPT if tag == "sup" else None


def kept_text(role: Role, text: str, before: str, raised_link: bool) -> str:
    """What stays in the sentence of an element's text, given the few characters before it on its line."""
    core = text.strip()
    gap = " " * (text != core)
    if role is Role.PAGE_NUMBER:
        return gap if len(core) <= 20 and _PAGE_NUMBER.fullmatch(core) else text
    if not before.strip():  # a note's own number
        return text + " " * (role is not Role.DROP_CAP and bool(_MARKER.fullmatch(core)) and core.isdigit())
    if _UNMISTAKABLE_MARKER.fullmatch(core):
        return gap
    if (role in (Role.NOTE_MARKER, Role.NOTE) or raised_link) and _MARKER.fullmatch(core):
        return gap
    if role is Role.SUPERSCRIPT and re.fullmatch(r"[-+−]?\d{1,4}", core):
        return gap if core.isdigit() and _ENDS_A_WORD.search(before) else text.translate(_RAISED)
    return text
