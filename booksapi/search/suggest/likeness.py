"""Which Han characters sound or look alike, and so get written for one another."""

import json
import re
from collections import defaultdict
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np
from four_corner_method import FourCornerMethod
from numpy.typing import NDArray

from booksapi.text.characters import Codes, fold

_EVERYDAY_HAN = range(0x4E00, 0xA000)
_READINGS_PER_CHARACTER = 2  # any further ones are rare
_LOOK_ALIKES = """
己已巳 未末 戊戌戍戎 日曰 土士 人入八 千干于 天夭夫 大太犬 王玉主壬 刀刁力 贝见 鸟乌 今令 侯候 荼茶 祟崇 汩汨
盲肓 赢嬴羸 冶治 折拆析 拔拨 博搏傅 辨辩辫 薛薜 蓝篮 管菅 梁粱 裴斐 钧钓钩 准淮 睢雎 毫亳 宫官 母毋 免兔 历厉
待侍 徒徙 暑署 要耍 竟竞 壶壸 逢逄 刺剌 孤狐弧 苟荀旬 彧或 郤却郄 晁昆 惇淳 懿壹 璋漳 瑜愉 绍昭 逵达 袭龚
黛戴 钗叉 湿温 疹诊珍 喂畏 烧浇绕 蜜密 幕墓暮慕 住往 问间 休体 永水
"""
# Sounds that many speakers do not tell apart.
_MERGED_SOUNDS = {re.compile(r"^([zcs])h"): r"\1", re.compile("ng$"): "n", re.compile("^l"): "n"}
# A four-corner code has a digit for the strokes at each corner of a character, and a fifth for those above the last.
_SHAPE_DIGITS = 5


class _Sounds(NamedTuple):
    """The sounds of each Han character, and the codes of the characters that have each sound."""

    by_character: dict[str, set[str]]
    codes_by_sound: dict[str, NDArray[np.intp]]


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
    return _Sounds(dict(by_character), {sound: np.array(codes) for sound, codes in codes_by_sound.items()})


def sounds_like(character: str) -> NDArray[np.bool_]:
    """Mark the codes of the characters that sound like this one. The last entry stands for all higher codes."""
    sounds = _sounds()
    mask = np.zeros(_EVERYDAY_HAN.stop + 1, dtype=bool)
    for sound in sounds.by_character.get(character, ()):
        mask[sounds.codes_by_sound[sound]] = True
    return mask


def sound_alike(one: str, other: str) -> bool:
    """Tell whether two characters share a sound, tones aside."""
    sounds = _sounds().by_character
    return one in sounds and not sounds[one].isdisjoint(sounds.get(other, ()))


@cache
def _look_alikes() -> dict[str, str]:
    return {character: group for group in _LOOK_ALIKES.split() for character in group}


def look_alikes_of(character: str) -> str:
    """Give the characters that people often mistake for this one."""
    return _look_alikes().get(character, "")


def are_look_alikes(one: str, other: str) -> bool:
    return other in look_alikes_of(one)


@cache
def _shapes() -> NDArray[np.uint8]:
    """Give a row for each everyday character, of the digits of its four-corner code. A missing one is 0."""
    table = FourCornerMethod()
    codes = ((table.query(chr(code)) or "").ljust(_SHAPE_DIGITS, "\0")[:_SHAPE_DIGITS] for code in _EVERYDAY_HAN)
    return np.frombuffer("".join(codes).encode(), dtype=np.uint8).reshape(-1, _SHAPE_DIGITS)


def shared_corners(character: str, others: Codes) -> NDArray[np.intp]:
    """Count the digits in which each other's shape agrees with this one's. A scanner confuses those with most."""
    if ord(character) not in _EVERYDAY_HAN:
        return np.zeros(len(others), dtype=np.intp)
    ours = _shapes()[ord(character) - _EVERYDAY_HAN.start]
    theirs = _shapes().take(others.astype(np.intp) - _EVERYDAY_HAN.start, axis=0, mode="clip")
    is_everyday = (others >= _EVERYDAY_HAN.start) & (others < _EVERYDAY_HAN.stop)
    return np.where(is_everyday, ((theirs == ours) & (ours > 0)).sum(axis=1), 0)
