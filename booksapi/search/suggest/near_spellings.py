"""What the book has that is spelled nearly like something it does not have."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from booksapi.search.match.block import Stretch
from booksapi.search.match.scope import Scope, count_forms
from booksapi.search.match.spans import Positions, Spans
from booksapi.search.query import phrase
from booksapi.text.characters import UNSPACED, codes_of, fold, fold_table, kind_table
from booksapi.text.common_words import SELDOM_IN_A_TERM
from booksapi.text.words import word_keys

_LONGEST_NAME = 12
_SHORTEST_WORD = 3
_MOST_TRIED = 6

# A spelling's likelihood is a logarithm: that of its count, plus the figures below. One is dropped if it is this far
# behind the likeliest.
_FARTHEST_BEHIND = 2.5

# For a run of characters: what each kind of slip adds.
_ALIKE_CHARACTER, _SWAPPED_CHARACTERS, _MISSING_CHARACTER, _EXTRA_CHARACTER = 4, 2, -1, -2
_FURTHER_HOMOPHONE, _ALL_HOMOPHONES = -2, -2
# Each character past the second confirms the guess, up to this many of them.
_CONFIRMING_CHARACTER, _MOST_CONFIRMING = 1.5, 3
# A character that is nothing like the one typed must fill this share of the places between the same neighbours.
_LEAST_SHARE, _LEAST_SHARE_IN_A_PAIR = 0.2, 0.5
# Unicode orders Han by radical and strokes, so characters whose codes are this close look somewhat alike.
_NEIGHBOURING_CODES, _NEIGHBOUR_LIKENESS = 3, 0.4

# For a word: where it starts, what each slip and the right first letter add, and how much its count matters.
_WORD_LIKELIHOOD, _WORD_SLIP, _SAME_INITIAL, _WORD_COUNT_WEIGHT = 8, -3, 1, 0.5
# The longest words that are allowed one slip, and two. Longer ones are allowed three.
_LONGEST_WITH_ONE_SLIP, _LONGEST_WITH_TWO_SLIPS = 4, 9
# A word may be two run together. Only so many of its letters are tried as the place of the missing space.
_LETTERS_TRIED_FOR_A_SPACE = 30

_EVERYDAY_HAN = range(0x4E00, 0xA000)
_READINGS_PER_CHARACTER = 2  # any further ones are rare
_LOOK_ALIKES = """
己已巳 未末 戊戌戍戎 日曰 土士 人入八 千干于 天夭夫 大太犬 王玉主壬 刀刁力 贝见 鸟乌 今令 侯候 荼茶 祟崇 汩汨
盲肓 赢嬴羸 冶治 折拆析 拔拨 博搏傅 辨辩辫 薛薜 蓝篮 管菅 梁粱 裴斐 钧钓钩 准淮 睢雎 毫亳 宫官 母毋 免兔 历厉
待侍 徒徙 暑署 要耍 竟竞 壶壸 逢逄 刺剌 孤狐弧 苟荀旬 彧或 郤却郄 晁昆 惇淳 懿壹 璋漳 瑜愉 绍昭 逵达 袭龚
黛戴 钗叉 湿温 疹诊珍 喂畏 烧浇绕 蜜密 幕墓暮慕 住往 问间 休体
"""
# Sounds that many speakers do not tell apart.
_MERGED_SOUNDS = {re.compile(r"^([zcs])h"): r"\1", re.compile("ng$"): "n", re.compile("^l"): "n"}


class Spelling(NamedTuple):
    """Something that the book has, and how likely it is to be what was meant."""

    text: str
    likelihood: float


class _Sounds(NamedTuple):
    """The sounds of each Han character, and the codes of the characters that have each sound."""

    by_character: dict[str, set[str]]
    codes_by_sound: dict[str, list[int]]


@cache
def _sound_of(reading: str) -> str:
    """Drop a reading's tone, and merge the sounds that speakers confuse."""
    sound = fold(reading)
    for pattern, replacement in _MERGED_SOUNDS.items():
        sound = pattern.sub(replacement, sound)
    return sound


@cache
def _sounds() -> _Sounds:
    # Read from its file, since importing pypinyin would load its phrases too: 50 MB, and half a second.
    path = Path(str(distribution("pypinyin").locate_file("pypinyin/pinyin_dict.json")))
    by_character, codes_by_sound = defaultdict(set), defaultdict(list)
    for number, readings in json.loads(path.read_bytes()).items():
        code = int(number)
        if code not in _EVERYDAY_HAN:
            continue
        for sound in map(_sound_of, readings.split(",")[:_READINGS_PER_CHARACTER]):
            by_character[chr(code)].add(sound)
            codes_by_sound[sound].append(code)
    return _Sounds(dict(by_character), dict(codes_by_sound))


def _likeness(typed: str, found: str) -> float:
    """Say how easily one character is written for the other, from 0 to 1."""
    sounds = _sounds().by_character
    if sounds.get(typed, set()) & sounds.get(found, set()):
        return 1.0
    if any(typed in group and found in group for group in _LOOK_ALIKES.split()):
        return 1.0
    return _NEIGHBOUR_LIKENESS if abs(ord(typed) - ord(found)) <= _NEIGHBOURING_CODES else 0.0


def _texts_at(stretch: Stretch, starts: Positions, length: int) -> Counter[str]:
    """Count the runs of unspaced characters of this length that start at these positions, folded."""
    starts = starts[(starts >= stretch.start) & (starts + length <= stretch.end)]
    starts = stretch.inside(Spans(starts, starts + length)).starts
    rows = fold_table()[stretch.block.codes[starts[:, None] + np.arange(length)]]
    is_unspaced = (kind_table()[rows] == UNSPACED).all(axis=1)
    # A row of 32-bit codes is laid out as NumPy's strings are, so it can be read as one.
    strings = np.ascontiguousarray(rows[is_unspaced]).view(f"<U{length}").ravel()
    texts, counts = np.unique(strings, return_counts=True)
    return Counter(dict(zip(texts.tolist(), counts.tolist(), strict=True)))


def _with_any_between(scope: Scope, left: str, right: str) -> Counter[str]:
    """Count the strings of the book that are `left`, any one character, and `right`."""
    anchor, offset = (left, 0) if len(left) >= len(right) else (right, len(left) + 1)
    found: Counter[str] = Counter()
    for stretch, spans in scope.by_stretch(phrase(anchor)):
        found += _texts_at(stretch, spans.starts - np.int32(offset), len(left) + 1 + len(right))
    return Counter({text: count for text, count in found.items() if text.startswith(left) and text.endswith(right)})


def _sounds_like(character: str) -> NDArray[np.bool_]:
    """Mark the codes of the characters that sound like this one. The last entry stands for all higher codes."""
    sounds = _sounds()
    mask = np.zeros(_EVERYDAY_HAN.stop + 1, dtype=bool)
    for sound in sounds.by_character.get(character, ()):
        mask[sounds.codes_by_sound[sound]] = True
    return mask


def _homophones(scope: Scope, typed: str) -> Counter[str]:
    """Count the runs whose every character sounds like the one typed, as after a wrong pick in an input method."""
    masks = [_sounds_like(character) for character in typed]
    found: Counter[str] = Counter()
    for stretch in scope.stretches:
        scope.deadline.check()
        codes = stretch.block.codes
        starts = np.flatnonzero(masks[0].take(codes[stretch.start : stretch.end], mode="clip")) + stretch.start
        for offset in range(1, len(typed)):
            following = codes.take(starts + offset, mode="clip")
            starts = starts[masks[offset].take(following, mode="clip")]
        found += _texts_at(stretch, starts.astype(np.int32), len(typed))
    return found


def _near_characters(scope: Scope, typed: str) -> Iterator[Spelling]:
    """Yield the book's strings that sound like the one typed, or differ from it by one slip."""
    confirmed = _CONFIRMING_CHARACTER * min(len(typed) - 2, _MOST_CONFIRMING)
    least_share = _LEAST_SHARE if len(typed) > 2 else _LEAST_SHARE_IN_A_PAIR

    def spelling(text: str, count: int, plausibility: float) -> Spelling:
        return Spelling(text, math.log(count) + confirmed + plausibility)

    for text, count in _homophones(scope, typed).items():
        slips = OSA.distance(typed, text)
        plausibility = _ALIKE_CHARACTER + _FURTHER_HOMOPHONE * (slips - 1)
        if slips == len(typed):
            plausibility += _ALL_HOMOPHONES
        yield spelling(text, count, plausibility)

    for at, character in enumerate(typed):
        left, right = typed[:at], typed[at + 1 :]
        replaced = _with_any_between(scope, left, right)
        total = replaced.total()
        for text, count in replaced.items():
            likeness, share = _likeness(character, text[at]), count / total
            is_usual_there = count > 1 and share > least_share and text[at] not in SELDOM_IN_A_TERM
            if likeness or is_usual_there:
                yield spelling(text, count, _ALIKE_CHARACTER * likeness + math.log(share) * (1 - likeness))
        if right:
            swapped = left + right[0] + character + right[1:]
            if count := scope.count(phrase(swapped)):
                yield spelling(swapped, count, _SWAPPED_CHARACTERS)
        if left and right and (count := scope.count(phrase(left + right))):
            yield spelling(left + right, count, _EXTRA_CHARACTER)
        if left:
            for text, count in _with_any_between(scope, left, typed[at:]).most_common(1):
                yield spelling(text, count, _MISSING_CHARACTER)


def _slips_allowed(word: str) -> int:
    if len(word) <= _LONGEST_WITH_ONE_SLIP:
        return 1
    return 2 if len(word) <= _LONGEST_WITH_TWO_SLIPS else 3


def _near_words(scope: Scope, typed: str) -> Iterator[Spelling]:
    """Yield the book's words that are a few slips from the one typed, and its pairs of words that it runs together."""
    (key,) = word_keys([typed])
    slips_by_text: dict[str, float] = {}
    for stretch in scope.stretches:
        words = stretch.block.vocabulary.keys
        near = process.extract(key, words, scorer=OSA.distance, score_cutoff=_slips_allowed(key), limit=None)
        slips_by_text.update((word, slips) for word, slips, _ in near)
    last_cut = min(len(key), _LETTERS_TRIED_FOR_A_SPACE) - _SHORTEST_WORD
    for at in range(_SHORTEST_WORD, last_cut + 1):
        slips_by_text[f"{key[:at]} {key[at:]}"] = 1
    for text, slips in slips_by_text.items():
        if count := scope.count(phrase(text)):
            likelihood = _WORD_LIKELIHOOD + _WORD_COUNT_WEIGHT * math.log(count) + _WORD_SLIP * slips
            if text[0] == key[0]:
                likelihood += _SAME_INITIAL
            yield Spelling(text, likelihood)


def as_written(scope: Scope, text: str) -> str:
    """Give folded text in the form that the book uses most."""
    forms: Counter[str] = Counter()
    for stretch, spans in scope.by_stretch(phrase(text)):
        forms += count_forms(stretch.block, spans, keep_case=True)
    return min(forms, key=lambda form: (-forms[form], form), default=text)


def near_spellings(scope: Scope, typed: str, is_word: bool) -> list[Spelling]:
    """List what may have been meant by one word, or by a run of characters, the likeliest first."""
    if is_word and len(typed) >= _SHORTEST_WORD and not typed.isdigit():
        found = _near_words(scope, typed)
    elif not is_word and 1 < len(typed) <= _LONGEST_NAME and (kind_table()[codes_of(typed)] == UNSPACED).all():
        found = _near_characters(scope, fold(typed))
    else:
        return []
    likelihoods: dict[str, float] = {}
    for text, likelihood in found:
        likelihoods[text] = max(likelihood, likelihoods.get(text, -math.inf))
    ranked = sorted(likelihoods, key=lambda text: (-likelihoods[text], text))[:_MOST_TRIED]
    return [
        Spelling(as_written(scope, text), likelihoods[text])
        for text in ranked
        if likelihoods[text] > likelihoods[ranked[0]] - _FARTHEST_BEHIND
    ]
