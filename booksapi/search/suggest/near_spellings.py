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
from rapidfuzz import process
from rapidfuzz.distance import OSA

from booksapi.search.match.block import Stretch
from booksapi.search.match.scope import Scope, count_forms
from booksapi.search.match.spans import Positions
from booksapi.search.query import phrase
from booksapi.text.characters import UNSPACED, codes_of, fold, fold_table, kind_table
from booksapi.text.common_words import SELDOM_IN_A_TERM
from booksapi.text.words import word_keys

_LONGEST_NAME = 12
_MOST_TRIED = 6
_LOOK_ALIKES = """
己已巳 未末 戊戌戍戎 日曰 土士 人入八 千干于 天夭夫 大太犬 王玉主壬 刀刁力 贝见 鸟乌 今令 侯候 荼茶 祟崇 汩汨
盲肓 赢嬴羸 冶治 折拆析 拔拨 博搏傅 辨辩辫 薛薜 蓝篮 管菅 梁粱 裴斐 钧钓钩 准淮 睢雎 毫亳 宫官 母毋 免兔 历厉
待侍 徒徙 暑署 要耍 竟竞 壶壸 逢逄 刺剌 孤狐弧 苟荀旬 彧或 郤却郄 晁昆 惇淳 懿壹 璋漳 瑜愉 绍昭 逵达 袭龚
黛戴 钗叉 湿温 疹诊珍 喂畏 烧浇绕 蜜密 幕墓暮慕 住往 问间 休体
"""
# Sounds that many speakers do not tell apart.
_MERGED_SOUNDS = [(re.compile(pattern), sound) for pattern, sound in [(r"^([zcs])h", r"\1"), ("ng$", "n"), ("^l", "n")]]


class Spelling(NamedTuple):
    text: str
    likelihood: float


@cache
def _sounds() -> tuple[dict[str, set[str]], dict[str, list[int]]]:
    """The sounds of each character, without tones, and the characters of each sound."""
    # Read from its file, since importing pypinyin would load its phrases too: 50 MB, and half a second.
    readings = Path(str(distribution("pypinyin").locate_file("pypinyin/pinyin_dict.json"))).read_bytes()
    pinyin_dict = {int(code): sounds for code, sounds in json.loads(readings).items()}
    codes = [code for code in pinyin_dict if 0x4E00 <= code <= 0x9FFF]
    merged: dict[str, str] = {}
    by_character, by_sound = defaultdict(set), defaultdict(list)
    for code in codes:
        for reading in pinyin_dict[code].split(",")[:2]:
            if reading not in merged:
                merged[reading] = fold(reading)
                for pattern, replacement in _MERGED_SOUNDS:
                    merged[reading] = pattern.sub(replacement, merged[reading])
            by_character[chr(code)].add(merged[reading])
            by_sound[merged[reading]].append(code)
    return dict(by_character), dict(by_sound)


def _likeness(typed: str, found: str) -> float:
    """How easily one character is written for the other, from 0 to 1."""
    sounds = _sounds()[0]
    if sounds.get(typed, set()) & sounds.get(found, set()):
        return 1.0
    if any(typed in group and found in group for group in _LOOK_ALIKES.split()):
        return 1.0
    # Unicode orders Han by radical and strokes, so near neighbours look alike.
    return 0.4 if abs(ord(typed) - ord(found)) <= 3 else 0.0


def _texts_at(stretch: Stretch, starts: Positions, length: int) -> Counter[str]:
    """The runs of unspaced characters that start at these places, folded."""
    starts = starts[(starts >= stretch.start) & (starts + length <= stretch.end)]
    rows = fold_table()[stretch.block.codes[starts[:, None] + np.arange(length)]]
    rows = np.ascontiguousarray(rows[(kind_table()[rows] == UNSPACED).all(axis=1)])
    texts, counts = np.unique(rows.view(f"<U{length}").ravel(), return_counts=True)
    return Counter(dict(zip(texts.tolist(), counts.tolist(), strict=True)))


def _with_any_between(scope: Scope, left: str, right: str) -> Counter[str]:
    anchor, offset = (left, 0) if len(left) >= len(right) else (right, len(left) + 1)
    found: Counter[str] = Counter()
    for stretch, spans in zip(scope.stretches, scope.occurrences(phrase(anchor)), strict=True):
        found += _texts_at(stretch, spans.starts - np.int32(offset), len(left) + 1 + len(right))
    return Counter({text: n for text, n in found.items() if text.startswith(left) and text.endswith(right)})


def _homophones(scope: Scope, typed: str) -> Counter[str]:
    """Runs in which every character sounds like the one typed, as a wrong pick in an input method leaves them."""
    by_character, by_sound = _sounds()
    masks = np.zeros((len(typed), 0xA001), dtype=bool)
    for mask, character in zip(masks, typed, strict=True):
        mask[[code for sound in by_character.get(character, ()) for code in by_sound[sound]]] = True
    found: Counter[str] = Counter()
    for stretch in scope.stretches:
        scope.deadline.check()
        codes = stretch.block.codes
        starts = np.flatnonzero(masks[0].take(codes[stretch.start : stretch.end], mode="clip")) + stretch.start
        for offset in range(1, len(typed)):
            starts = starts[masks[offset].take(codes.take(starts + offset, mode="clip"), mode="clip")]
        found += _texts_at(stretch, starts.astype(np.int32), len(typed))
    return found


def _near_characters(scope: Scope, typed: str) -> Iterator[Spelling]:
    """Likelihoods are logarithms: of the count, plus how plausible the slip is and how much of the term confirms it."""
    confirmed = 1.5 * min(len(typed) - 2, 3)
    for text, count in _homophones(scope, typed).items():
        slips = OSA.distance(typed, text)
        yield Spelling(text, math.log(count) + confirmed + 4 - 2 * (slips - 1) - 2 * (slips == len(typed)))
    for at, character in enumerate(typed):
        left, right = typed[:at], typed[at + 1 :]
        options = _with_any_between(scope, left, right)
        total = options.total()
        for text, count in options.items():
            likeness, share = _likeness(character, text[at]), count / total
            if likeness or (
                text[at] not in SELDOM_IN_A_TERM and share > (0.2 if len(typed) > 2 else 0.5) and count > 1
            ):
                yield Spelling(text, math.log(count) + confirmed + 4 * likeness + math.log(share) * (1 - likeness))
        if right and (count := scope.count(phrase(swapped := left + right[0] + character + right[1:]))):
            yield Spelling(swapped, math.log(count) + confirmed + 2)
        if left and right and (count := scope.count(phrase(left + right))):
            yield Spelling(left + right, math.log(count) + confirmed - 2)
        for text, count in _with_any_between(scope, left, typed[at:]).most_common(1) if left else ():
            yield Spelling(text, math.log(count) + confirmed - 1)


def _near_words(scope: Scope, typed: str) -> Iterator[Spelling]:
    (key,) = word_keys([typed])
    slips = 1 if len(key) <= 4 else 2 if len(key) <= 9 else 3
    distances: dict[str, float] = {}
    for stretch in scope.stretches:
        near = process.extract(key, stretch.block.vocabulary.keys, scorer=OSA.distance, score_cutoff=slips, limit=None)
        distances.update((word, distance) for word, distance, _ in near)
    halves = (f"{key[:at]} {key[at:]}" for at in range(3, min(len(key), 30) - 2))
    for word, distance in [*distances.items(), *((half, 1) for half in halves)]:
        if count := scope.count(phrase(word)):
            yield Spelling(word, 8 + math.log(count) / 2 - 3 * distance + (word[0] == key[0]))


def as_written(scope: Scope, text: str) -> str:
    """Folded text in the form that the book uses most."""
    forms: Counter[str] = Counter()
    for stretch, spans in zip(scope.stretches, scope.occurrences(phrase(text)), strict=True):
        forms += count_forms(stretch.block, spans, keep_case=True)
    return min(forms, key=lambda form: (-forms[form], form), default=text)


def near_spellings(scope: Scope, typed: str, is_word: bool) -> list[Spelling]:
    """The likeliest first. `typed` is one word, or a run of characters."""
    if is_word:
        found = list(_near_words(scope, typed)) if len(typed) > 2 and not typed.isdigit() else []
    elif 2 <= len(typed) <= _LONGEST_NAME and (kind_table()[codes_of(typed)] == UNSPACED).all():
        found = list(_near_characters(scope, fold(typed)))
    else:
        return []
    best = {spelling.text: spelling for spelling in sorted(found, key=lambda spelling: spelling.likelihood)}
    ranked = sorted(best.values(), key=lambda spelling: (-spelling.likelihood, spelling.text))[:_MOST_TRIED]
    return [
        Spelling(as_written(scope, text), likelihood)
        for text, likelihood in ranked
        if likelihood > ranked[0].likelihood - 2.5
    ]
