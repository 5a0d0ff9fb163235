"""Chapter headings that only their wording gives away."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from booksapi.formats.structure.lines import WIDE, Joint, Line
from booksapi.text.numerals import CHINESE_NUMERALS, number_of

VOLUME, CHAPTER, SECTION = 1, 2, 3
_LONGEST = 90

_NUMBER = rf"(?P<number>[{CHINESE_NUMERALS}]+|\d+)"
_ORNAMENTS = "【】[]（）☆★◎◇◆●■、=#*~ \u3000"
_CHINESE = re.compile(
    rf"(?:正文卷?\s*|\S{{1,12}}\s+(?=第))?"
    rf"(?:[第제]\s*{_NUMBER}(?:\.\d)?\s*(?P<unit>部分|[卷部篇集册冊辑輯编編章回话話幕节節장화])"
    rf"|(?:卷之?|卷第)(?P<volume>[{CHINESE_NUMERALS}]+|\d+)|(?P<bare>[{CHINESE_NUMERALS}]+)回(?=\s))(?P<rest>.*)"
)
_CHINESE_RANKS = dict.fromkeys("卷部篇集册冊辑輯编編", VOLUME) | dict.fromkeys("节節", SECTION)
_UNSURE_UNIT = "[部集篇编編册冊]"
_GLUED_VOLUME = re.compile(rf"第\s*{_NUMBER}\s*(?P<unit>{_UNSURE_UNIT})(?!分)\w")
_LATER_CHAPTER = re.compile(rf"\s第\s*{_NUMBER}\s*[章回]")
_LATIN_RANKS = {
    word: rank
    for rank, words in [
        (VOLUME, "volume vol book part act tome livre partie buch teil libro parte часть книга том"),
        (CHAPTER, "chapter chap chapitre kapitel capítulo capitulo capitolo hoofdstuk глава chương canto stave letter"),
        (SECTION, "scene"),
    ]
    for word in words.split()
}
_LATIN = re.compile(
    rf"(?P<unit>{'|'.join(_LATIN_RANKS)})\.?\s+(?:the\s+)?"
    r"(?P<number>\w+(?:(?<=ty)[- ](?:one|two|three|four|five|six|seven|eight|nine))?)(?P<rest>.*)",
    re.IGNORECASE,
)
_FIRST_OR_LAST = re.compile(
    r"(?:chapter the last|chapitre premier|livre premier|\w+tes kapitel|kapitel eins)(?:\.|\s*[.:—–-]\s*.{1,50})?",
    re.IGNORECASE,
)
_UNNUMBERED = re.compile(
    r"(?:楔\s*子|引\s*[子言]|序\s*[章言幕曲]?|自序|前\s*言|[后後]\s*[记記]|尾\s*[声聲]|最?[终終]章|大[结結]局|跋|附[录錄]"
    r"|(?:完本|完[结結]|上架)感言|[间間]章|幕[间間]|[上中下][卷部册冊]|외전"
    r"|[内內]容[简簡]介|プロローグ|エピローグ|あとがき|まえがき|프롤로그|에필로그)(?:[\s:：·（(】].{0,30})?"
    r"|(?:番外|外[传傳])[^。]{0,30}|\w{1,6}番外(?:\w|\s[^。]{1,30})?"
    r"|(?=[A-Z])(?i:prologue|epilogue|preface|foreword|afterword|interlude|introduction|appendix(?: \w{1,4})?)"
    r"(?:\.|\s*[:—–-]\s*.{1,50})?"
)
_ONLY_NUMBERED = re.compile(
    rf"[（(]?(?P<number>[{CHINESE_NUMERALS}]+|\d{{1,4}}|[IVXLC]+)(?:[)）.．、]?|[)）.．、\s]\s*[^。.]{{1,40}})"
)
_UNPUNCTUATED = re.compile(rf"(?:(?=\w)[{WIDE}]|[ \u3000·]){{2,20}}|[A-Z][A-Z’' ,-]{{3,60}}\.?")


class Heading(NamedTuple):
    rank: int
    number: int | None


def _chinese(text: str) -> Heading | None:
    if not (found := _CHINESE.match(text)):
        return None
    rest = found["rest"]
    if rest[:1].isalnum() or rest[:1] in tuple("，,。"):  # 第三回合 and 第二部电影 open sentences
        stops = "[，,。；“「]" if found["unit"] == "章" else "[，,。；“「！？…：]"
        if re.search(stops, rest) or rest[0] in "合的中里裡是" or len(rest) > 24:
            return None
    elif "。" in rest[:-1] or (rest.endswith(("。", "，")) and len(rest) > 20) or re.fullmatch(r"\W*[完终終]\W*", rest):
        return None
    if later := _LATER_CHAPTER.search(rest):  # 第一卷 江上 第三章 回潮
        return Heading(CHAPTER, number_of(later["number"]))
    rank = VOLUME if found["volume"] else _CHINESE_RANKS.get((found["unit"] or "回")[0], CHAPTER)
    return Heading(rank, number_of(found["number"] or found["volume"] or found["bare"]))


def _latin(text: str) -> Heading | None:
    found = _LATIN.match(text)
    if not found or not text[0].isupper() or (number := number_of(found["number"])) is None:
        return None
    rest = found["rest"].strip()
    if rest[:1].islower() or rest[:1] in tuple(",;'’)") or rest.endswith(","):  # "Chapter 3 explains how"
        return None
    return Heading(_LATIN_RANKS.get(found["unit"].lower(), CHAPTER), number)


def heading_of(text: str) -> Heading | None:
    if len(text) > _LONGEST:
        return None
    text = text.strip(_ORNAMENTS) or text
    is_named = _UNNUMBERED.fullmatch(text) or (text[:1].isupper() and _FIRST_OR_LAST.fullmatch(text))
    return _chinese(text) or _latin(text) or (Heading(CHAPTER, None) if is_named else None)


def _without_strays(lines: Sequence[Line], headings: dict[int, Heading]) -> dict[int, Heading]:
    """第二集团军 and 第一部手机 are no volumes, unless the book has the one before or after."""
    numbers = {
        (unit, heading.number)
        for at, heading in headings.items()
        if heading.rank == VOLUME
        for unit in re.findall(_UNSURE_UNIT, lines[at].text)[:1]
    }

    def is_stray(text: str, number: int) -> bool:
        found = _GLUED_VOLUME.match(text)
        return found is not None and not {(found["unit"], number - 1), (found["unit"], number + 1)} & numbers

    return {
        at: own for at, own in headings.items() if own.rank != VOLUME or not is_stray(lines[at].text, own.number or 0)
    }


def _without_listings(headings: dict[int, Heading]) -> dict[int, Heading]:
    """Without those that only list the chapters: several in a row, which come again further on."""
    remaining = Counter(headings.values())
    kept = {}
    for _, numbered in groupby(enumerate(headings), lambda pair: pair[1] - pair[0]):
        run = [at for _, at in numbered]
        ranks = Counter(heading.rank for heading in {headings[at] for at in run})
        listed: set[Heading] = set()
        is_listing = max(ranks.values()) >= 2 and sum(remaining[headings[at]] > 1 for at in run) >= 2
        for at in run:
            heading = headings[at]
            remaining[heading] -= 1
            # The list is over once it starts again, for that is the text itself.
            is_listing = is_listing and not (heading in listed and at >= run[-1] - 2)
            listed.add(heading)
            if not is_listing or not remaining[heading]:
                kept[at] = heading
    return kept


def worded_headings(lines: Sequence[Line]) -> dict[int, Heading]:
    """The lines that say they are headings (第三回, Chapter IV, 楔子), by their places."""
    headings = {}
    for at, line in enumerate(lines):
        if line.is_prose and (heading := heading_of(line.text)):
            continues_a_sentence = (
                line.joint is not Joint.BLOCK and lines[at - 1].text[-1] in ",，、" and at - 1 not in headings
            )
            is_mere_word = line.joint is not Joint.BLOCK and line.text.isascii() and lines[at - 1].text[-1].islower()
            if not continues_a_sentence and (not is_mere_word or at - 1 in headings or lines[at - 1].columns < 50):
                headings[at] = heading
    return _without_listings(_without_strays(lines, headings))


def _stands_alone(lines: Sequence[Line], at: int) -> bool:
    joints = {line.joint for line in lines[at : at + 2]}
    return lines[at].is_prose and at + 1 < len(lines) and joints <= {Joint.BLOCK, Joint.NEWLINE}


def _counting_up(lines: Sequence[Line], places: Sequence[int]) -> dict[int, Heading]:
    numbered: dict[int, Heading] = {}
    last = 0
    for at in places:
        found = _ONLY_NUMBERED.fullmatch(lines[at].text)
        if found and number_of(found["number"]) in (last + 1, last + 2) and at - 1 not in numbered:
            last = number_of(found["number"]) or 0
            numbered[at] = Heading(CHAPTER, last)
    return numbered


def guessed_headings(lines: Sequence[Line]) -> dict[int, Heading]:
    """For text with no other sign of chapters: lines numbered 1, 2, 3, or else short ones that no stop ends."""
    chars = sum(len(line.text) for line in lines)
    alone = [at for at, line in enumerate(lines) if len(line.text) <= 60 and _stands_alone(lines, at)]
    # Where stories have a number and a name, a bare number is a part of one.
    named = [at for at in alone if re.search(r"[.、\s]\s*\w", lines[at].text)]
    for numbered in (_counting_up(lines, named), _counting_up(lines, alone)):
        if len(numbered) >= 3 and chars >= 200 * len(numbered) and max(numbered) - min(numbered) > len(lines) / 3:
            return numbered
    short = [at for at in alone if _UNPUNCTUATED.fullmatch(lines[at].text) and lines[at + 1].columns >= 40]
    short = [at for at in short if lines[at].joint is Joint.BLOCK or lines[at - 1].text[-1] in "。！？」”"]
    repeats = Counter(lines[at].text for at in short)  # a speaker's name, or 诗曰
    short = [at for at in short if repeats[lines[at].text] <= 2]
    return dict.fromkeys(short, Heading(CHAPTER, None)) if len(short) >= 3 and chars >= 1000 * len(short) else {}
