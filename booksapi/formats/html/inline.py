"""What becomes of the small elements that interrupt a sentence: note markers, page numbers, superscripts, pictures."""

import re
from collections.abc import Mapping
from enum import Enum, auto

from booksapi.formats.structure.lines import WIDE


class Role(Enum):
    NOTE_MARKER = auto()
    PAGE_NUMBER = auto()
    VERSE_NUMBER = auto()
    NOTE = auto()
    DROP_CAP = auto()
    LINK = auto()
    SUPERSCRIPT = auto()
    BUTTON = auto()  # a heading's [edit] or ¶
    OWN_LINE = auto()


_DECLARED = [
    (
        Role.NOTE_MARKER,
        re.compile(r"noteref|fnanchor|(?:foot|end)?note[-_]?(?:ref|link|call|anchor|mark)|duokan-footnote$"),
    ),
    (Role.PAGE_NUMBER, re.compile(r"page[-_]?(?:break|num|no\b)|line[-_]?(?:num|no\b)")),
    (Role.NOTE, re.compile(r"(?:foot|side|margin)[-_]?note|display: ?none")),
    (Role.DROP_CAP, re.compile(r"drop|lettrine|first[-_]?letter|float: ?left")),
    (Role.SUPERSCRIPT, re.compile(r"\bsup(?:er(?:script)?)?\b")),
    (Role.VERSE_NUMBER, re.compile(r"\b(?:verse|para|v)[-_]?(?:num|no\b)|\bverse\b")),
    (Role.BUTTON, re.compile(r"\b(?:mw-editsection|headerlink|header-anchor)(?![\w-])")),
    (Role.OWN_LINE, re.compile(r"display: ?block")),
]
_SIGN = r"(?:注|註|n\.?)?\s*(?:\d{1,4}|[a-z]|[ivx]{1,5}|[一二三四五六七八九十]{1,3})|[注註*＊†‡§¶①-⑳㈠-㈩]+"
_MARKER = re.compile(rf"[\[(（〔【［]?(?:{_SIGN})[\])）〕】］]?,?", re.IGNORECASE)
_UNMISTAKABLE_MARKER = re.compile(rf"[\[〔【［](?:{_SIGN})[\]〕】］]|[*＊†‡①-⑳]+", re.IGNORECASE)
_CITED = re.compile(r"[\[(]?\d{1,4}(?:[,，–-] ?\d{1,4})*[\])]?")
_PAGE_NUMBER = re.compile(r"\W*(?:(?:pg?|page|s|seite)\W*|第)?\s*(?:\d+[a-z]?|[ivxlcdm]+)\s*[页頁]?\W*", re.IGNORECASE)
# A power follows a number, a bracket or a short name (10, cm, sin); a note follows a word or a sentence.
_ENDS_A_WORD = re.compile(rf"(?:[^\W\d]{{4}}|[.,;:!?”’\"]|(?![米尺里寸])[{WIDE}])$")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_DESCRIPTION = re.compile(rf"(?:\S+\s+){{3}}\S|.*[{WIDE}]{{4}}")
_SAYS_NOTHING = re.compile(
    r"(?:image|img|picture|pic|photo|figure|icon|graphic|logo|inline|art|note|插?[图圖]片?)?[\W\d_]*|.*\.[a-z]{3,4}",
    re.IGNORECASE,
)


def role_of(tag: str, attributes: Mapping[str, str]) -> Role | None:
    is_span = tag in ("span", "small")
    keys = ("epub:type", "role", "class", "data-type", "style") if is_span else ("epub:type", "role", "class")
    if tag not in ("h1", "h2", "h3", "h4", "h5", "h6") and (words := " ".join(filter(None, map(attributes.get, keys)))):
        for role, pattern in _DECLARED:
            if pattern.search(words.lower()) and (is_span or role not in (Role.NOTE, Role.VERSE_NUMBER)):
                return Role.NOTE_MARKER if role is Role.SUPERSCRIPT and tag == "a" else role
    if tag == "a" and "href" in attributes:
        return Role.LINK
    if tag == "tspan" and ("y" in attributes or "dy" in attributes):
        return Role.OWN_LINE
    return Role.SUPERSCRIPT if tag == "sup" else None


def note_in(attributes: Mapping[str, str]) -> str:
    """The note that a Chinese reading app keeps in an attribute of its marker."""
    return attributes.get("zy-footnote") or attributes.get("data-wr-footernote") or ""


def is_description(alternative: str) -> bool:
    return bool(_DESCRIPTION.match(alternative))


def is_word(alternative: str) -> bool:
    """Whether a picture's alternative text could stand in its place, as "yes" does for a tick."""
    return not is_description(alternative) and not _SAYS_NOTHING.fullmatch(alternative)


def _is_marker(role: Role, core: str, before: str) -> bool:
    if role is Role.LINK and re.search(r"[A-Za-z,]\s$", before):  # Smith v Jones [2019], at [57]
        return False
    if _UNMISTAKABLE_MARKER.fullmatch(core):
        return True
    if role is Role.LINK:
        return core.isdigit() and len(core) < 4 and bool(re.search(r"[a-z]{4}[.,;!?”’\"]{0,2}$", before))
    if role is Role.SUPERSCRIPT and re.fullmatch("[a-z]", core):  # and not the end of Mrs or Captn
        return bool(re.search(rf"(?:\b[a-z]{{4,}}|[.,;:!?”’\"{WIDE}])$", before))
    if role is Role.SUPERSCRIPT:
        return bool(_CITED.fullmatch(core) and _ENDS_A_WORD.search(before))
    return role in (Role.NOTE_MARKER, Role.NOTE) and bool(_MARKER.fullmatch(core) or _CITED.fullmatch(core))


def kept_text(role: Role, text: str, before: str, raised_link: bool) -> str:
    """What stays in the sentence of an element's text, given the few characters before it on its line."""
    core = text.strip()
    gap = " " * (text != core)
    if role is Role.OWN_LINE or (role is Role.VERSE_NUMBER and core.isdigit()):
        return f" {text} "
    if role is Role.PAGE_NUMBER:
        return gap if len(core) <= 20 and _PAGE_NUMBER.fullmatch(core) else text
    if role is Role.BUTTON and (len(core) == 1 or core.startswith("[")):
        return gap
    if not before.strip():  # a note's own number
        is_letter = role in (Role.SUPERSCRIPT, Role.NOTE_MARKER) and core.islower()
        return text + " " * (role is not Role.DROP_CAP and (core.isdigit() or is_letter) and len(core) <= 4)
    if _is_marker(Role.NOTE_MARKER if raised_link else role, core, before):
        return gap
    is_number = role is Role.SUPERSCRIPT and re.fullmatch(r"[-+−]?\d{1,4}(?:[,–-] ?\d{1,4})*", core)
    return text.translate(_RAISED) if is_number else text


def are_two_words(before: str, text: str) -> bool:
    """Whether a heading's parts touch only because a style sheet sets them apart: Chapter 1 and Storm."""
    return bool(re.fullmatch(r"[a-z\d][A-Z]", before[-1:] + text[:1]))
