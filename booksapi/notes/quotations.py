"""Which words of a Markdown text are given as a quote: those in quotation marks, and those of a `>` block."""

import re

from booksapi.text.characters import WORD, kind_of

_LONGEST_QUOTE = 2000
_OPENER_OF = {"”": "“", "」": "「", "』": "『", "»": "«", '"': '"', "＂": "＂"}
_SINGLE_MARKS = "'‘’"
_CLOSER = re.compile(f"[{''.join(_OPENER_OF)}'’]")
_BETWEEN_QUOTE_AND_CITATION = " \t\r\n\u00a0\u202f\u3000*_=(（.,;:!?。，；：！？—–-"
_LIST_ITEM = re.compile(r"\n[ \t]*[-*][ \t]")

# An apostrophe looks like an opening mark in 'tis and the '90s, and like a closing one in boys', goin' and 6'.
_ELISION = re.compile(r"'(?:t|tis|twas|twere|twill|twould|em|till?|n|cause|\d\ds)\b", re.IGNORECASE)
_ENDING_WITH_APOSTROPHE = re.compile(r"(?:s|in|\d)$", re.IGNORECASE)
_MARK_BEFORE_WORD = re.compile(r"(?<!\w)'(?=\w)")

_BLOCK_MARKS = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(?:>[ \t]?)+")
_INNER_BLOCK_MARKS = re.compile(r"\n(?:\s*>)+")
# Obsidian's boxes are written as blocks, and only two kinds of them quote.
_CALLOUT_TITLE = re.compile(r"\s*\[![\w-]+\]")
_OTHER_CALLOUT = re.compile(
    r"^[ \t]*>[ \t]*\[!(?!quote\]|cite\])[\w-]+\].*(?:\n[ \t]*>.*)*", re.IGNORECASE | re.MULTILINE
)
_OUTER_BLOCK_MARK = re.compile(r"^([ \t]*)>", re.MULTILINE)
# Within this many characters, what stands before a colon is a label, and what follows a dash says who spoke.
_LABEL = r"[^\n.!?。！？:：“「『\"]{0,60}[:：][*_ ]*"
_ATTRIBUTION = r"[ \t*_]*(?:[—―–]+|--)[^\n]{0,80}"
_SOURCE_LINE = re.compile(rf"{_ATTRIBUTION}|{_LABEL}|[-\s*_(（]*")
_LABELLED_QUOTE = re.compile(rf"{_LABEL}(?P<quote>[“「『\"'‘].*)", re.DOTALL)
_ATTRIBUTED_QUOTE = re.compile(rf"(?P<quote>[*_]*[“「『\"'‘].*[”」』\"'’]){_ATTRIBUTION}", re.DOTALL)


def _is_letter(character: str) -> bool:
    """Tell whether this is a letter of a spaced script, beside which a single mark may be an apostrophe."""
    return bool(character) and kind_of(character) == WORD


def _opens_single_quote(text: str, at: int) -> bool:
    if text[at] != "'":
        return text[at] == "‘"
    is_at_start_of_word = not _is_letter(text[at - 1 : at]) and text[at + 1 : at + 2].strip()
    follows_stop = at > 0 and text[at - 1] in ".,!?)"
    return bool(is_at_start_of_word) and not follows_stop and not _ELISION.match(text, at)


def _closes_single_quote(text: str, at: int) -> bool:
    return bool(text[at - 1 : at].strip()) and not _is_letter(text[at + 1 : at + 2])


def _single_quote_start(words: str) -> int | None:
    """Find the mark that opens a single quote, given all that stands before its closing mark."""
    open_quotes, nearest = 1, None
    for at in reversed(range(len(words))):
        if words[at] not in _SINGLE_MARKS:
            continue
        if _opens_single_quote(words, at):
            open_quotes -= 1
            nearest = at if nearest is None else nearest
        elif _closes_single_quote(words, at):
            open_quotes += 1
        if open_quotes == 0:
            return at
    # There is a closing mark too many, so one is an apostrophe. If it may be the last, nothing is surely a quote.
    if _ENDING_WITH_APOSTROPHE.search(words):
        return None
    if nearest is None and (starts := list(_MARK_BEFORE_WORD.finditer(words))):  # as in 'Till death' or 'T cells'
        return starts[-1].start()
    return nearest


def _double_quote_start(words: str, closer: str) -> int | None:
    """Find the mark that `closer` closes, given all that stands before it. The quote may hold other quotes."""
    open_quotes = 1
    for at in reversed(range(len(words))):
        if words[at] == _OPENER_OF[closer]:
            open_quotes -= 1
        elif words[at] == closer:
            open_quotes += 1
        if open_quotes == 0:
            return at
    return None


def _opening_mark(prose: str, closing: int) -> int | None:
    """Find the position of the mark that the character at `closing` closes, in the same paragraph."""
    _, _, words = prose[max(0, closing - _LONGEST_QUOTE) : closing].rpartition("\n\n")
    closer = prose[closing]
    if closer in _OPENER_OF:
        at = _double_quote_start(words, closer)
    elif closer in "'’" and _closes_single_quote(prose, closing):
        at = _single_quote_start(words)
    else:
        return None
    return None if at is None else closing - len(words) + at


def _marked_quote(text: str, prose: str, start: int, end: int) -> str:
    """Give the words in quotation marks that close just before `end`, and after `start`."""
    _, _, paragraph = prose[start:end].rpartition("\n\n")
    kept = paragraph.rstrip(_BETWEEN_QUOTE_AND_CITATION)
    if not kept or _LIST_ITEM.search(paragraph, len(kept)):  # a citation that opens an item is for that item
        return ""
    closing = end - len(paragraph) + len(kept) - 1
    opening = _opening_mark(prose, closing)
    return "" if opening is None else _INNER_BLOCK_MARKS.sub("\n", text[opening + 1 : closing])


def with_callouts_as_prose(text: str) -> str:
    """Put spaces for the `>` of each callout that is the writer's own words. Everything stays where it was."""
    if "[!" not in text:
        return text
    return _OTHER_CALLOUT.sub(lambda callout: _OUTER_BLOCK_MARK.sub(r"\1 ", callout[0]), text)


def _last_block(lines: list[str]) -> list[str]:
    """Give the `>` block that the lines end with, without its marks. A line that names the source may follow it."""
    lines = list(lines)
    if lines and not _BLOCK_MARKS.match(lines[-1]) and _SOURCE_LINE.fullmatch(lines[-1]):
        lines.pop()
        while lines and not lines[-1].strip():
            lines.pop()
    block: list[str] = []
    while lines and (marks := _BLOCK_MARKS.match(lines[-1])):
        block.append(lines.pop()[marks.end() :])
    return block[::-1]


def _block_quote(lines: list[str]) -> str:
    """Give the quoted words of the `>` block that the lines end with, less any label or name of a speaker."""
    block = _last_block(lines)
    if block and _CALLOUT_TITLE.match(block[0]):
        block = block[1:]
    if len(block) > 1 and _SOURCE_LINE.fullmatch(block[-1]):
        block.pop()
    words = "\n".join(block).strip().rstrip("(（ ")
    for wrapper in (_LABELLED_QUOTE, _ATTRIBUTED_QUOTE):
        if found := wrapper.fullmatch(words):
            words = found["quote"]
    return words


def quote_before(text: str, prose: str, start: int, end: int) -> str:
    """Give the quote that a citation at `end` is for, or "". The previous citation ended at `start`.

    `prose` is the text with its code blanked out: a mark in code opens nothing, though code may be quoted.
    """
    lines = text[start:end].split("\n")
    if start:  # the rest of the previous citation's line is a comment on that
        lines = lines[1:]
    return _block_quote(lines) or _marked_quote(text, prose, start, end)


def quotes_in(text: str) -> list[str]:
    """List the words of each outermost pair of quotation marks."""
    quotes, unread = [], len(text)
    for closer in reversed(list(_CLOSER.finditer(text))):
        if closer.start() < unread and (opening := _opening_mark(text, closer.start())) is not None:
            quotes.append(_INNER_BLOCK_MARKS.sub("\n", text[opening + 1 : closer.start()]))
            unread = opening
    return quotes[::-1]
