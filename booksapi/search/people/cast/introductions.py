"""Choosing the sentence that says who a person is."""

from booksapi.search.people.cast.names import NAME_MARK, NameRules
from booksapi.text.characters import fold
from booksapi.text.sentences import pauses, sentence_ends

# A person is introduced soon after they appear. A description that comes later is of something else.
_EARLY_MENTIONS = 8
# A sentence shorter than one part in this many of the longest says too little, so the next is added.
_SHORT_PARTS = 4


def sentence_at(rules: NameRules, place: int) -> tuple[str, int]:
    """Give the sentence that holds a place, cut at pauses if it is long, and the place's offset in it."""
    most = rules.sentence_chars
    text, offset = rules.story.paragraph_around(place, 2 * most)
    ends = [0, *sentence_ends(text), len(text)]
    start = max(end for end in ends if end <= offset)
    end = min((end for end in ends if end > offset and end - start >= most // _SHORT_PARTS), default=len(text))
    if end - start > most:
        earliest = min(offset - most // 2, end - most)
        start = min((at for at in [start, *pauses(text)] if max(start, earliest) <= at <= offset), default=offset)
        end = max((at for at in [end, *pauses(text)] if offset < at <= min(end, start + most)), default=start + most)
    return text[start:end].rstrip(), offset - start


def _describes(rules: NameRules, place: int, name: str) -> bool:
    sentence, offset = sentence_at(rules, place)
    return bool(rules.description.search(fold(sentence[:offset] + NAME_MARK + sentence[offset + len(name) :])))


def introducing_place(rules: NameRules, names: list[str]) -> int:
    """Choose the first formal presentation; else an early mention that describes the person; else the first."""
    if presentations := [place for name in names for place in rules.presentations(name)]:
        return min(presentations)
    early = sorted((int(place), name) for name in names for place in rules.mentions(name)[:_EARLY_MENTIONS])
    return next((place for place, name in early[:_EARLY_MENTIONS] if _describes(rules, place, name)), early[0][0])
