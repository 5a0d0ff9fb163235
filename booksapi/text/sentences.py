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
    """List the offsets at which a sentence has ended, with its closing marks and the space after it."""
    return [found.end() for found in _SENTENCE_END.finditer(text)]


def pauses(text: str) -> list[int]:
    """List the offsets at which text can be cut without cutting a word."""
    return [found.end() for found in _PAUSE.finditer(text)]


def _nearest_cut(cuts: re.Pattern[str], text: str, first: int, last: int, ideal: int) -> int | None:
    """Find the end of a match that is between two offsets and nearest the ideal. The earlier wins a tie."""
    before = after = None
    for found in cuts.finditer(text):
        cut = found.end()
        if cut >= ideal:
            after = cut if cut <= last else None
            break
        if cut >= first:
            before = cut
    if before is None or (after is not None and after - ideal < ideal - before):
        return after
    return before


def cut_near(text: str, first: int, last: int, ideal: int) -> int:
    """Choose where to cut between two offsets: at the sentence end nearest the ideal, else at a pause, else there."""
    return (
        _nearest_cut(_SENTENCE_END, text, first, last, ideal) or _nearest_cut(_PAUSE, text, first, last, ideal) or ideal
    )


def cut_to(text: str, most: int) -> Iterator[str]:
    """Cut a text into pieces of at most so many characters, at sentence ends where it has any."""
    start = 0
    while len(text) - start > most:
        head = text[start : start + most]
        cuts = sentence_ends(head) or pauses(head)
        size = cuts[-1] if cuts else most
        if piece := head[:size].rstrip():
            yield piece
        start += size
    if piece := text[start:].rstrip():
        yield piece
