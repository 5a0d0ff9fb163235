"""Where sentences end."""

import re
from collections.abc import Iterator

CLOSERS = "”’」』\"')）】》»"
_NOT_ABBREVIATED = r"(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|No|vs)\.)(?<!\b(?:Mrs|Rev|Col|Gen|e\.g|i\.e)\.)"
_SENTENCE_END = re.compile(
    # It opens with a plain class, which the engine can scan for.
    rf"[。！？!?.।؟\r\n](?:(?<=[。！？])[。！？]*[{CLOSERS}]*\s*|(?<=[\r\n])[\r\n]*|{_NOT_ABBREVIATED}[{CLOSERS}]*\s+)"
)
_PAUSE = re.compile(r"[，、；：,;:]\s*|\s+")


def sentence_ends(text: str) -> list[int]:
    """The offsets at which a sentence has ended, with its closing marks and the space after it."""
    return [found.end() for found in _SENTENCE_END.finditer(text)]


def pauses(text: str) -> list[int]:
    """The offsets at which text can be cut without cutting a word."""
    return [found.end() for found in _PAUSE.finditer(text)]


def cut_near(text: str, first: int, last: int, ideal: int) -> int:
    """The end of a sentence between these offsets that is nearest the ideal; else such a pause; else the ideal."""
    for cuts in (_SENTENCE_END, _PAUSE):
        before = 0
        for found in cuts.finditer(text):
            if (cut := found.end()) >= ideal:
                if cut <= last and (before < first or not before or cut - ideal < ideal - before):
                    return cut
                break
            before = cut
        if before and before >= first:
            return before
    return ideal


def cut_to(text: str, most: int) -> Iterator[str]:
    """The text in pieces of at most so many characters, cut at sentence ends where it has any."""
    start = 0
    while len(text) - start > most:
        head = text[start : start + most]
        size = (sentence_ends(head) or pauses(head) or [most])[-1]
        if piece := head[:size].rstrip():
            yield piece
        start += size
    if piece := text[start:].rstrip():
        yield piece
