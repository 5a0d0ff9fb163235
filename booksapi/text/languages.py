"""Language tags, and the languages that their script gives away."""

import re

import numpy as np

from booksapi.text.characters import WORD, codes_of, kind_table

CJK = ("zh", "ja", "ko")
_OTHER_NAMES = {
    "zh": "zho chi chinese cn chs cht cmn 中文",
    "ja": "jpn jp japanese",
    "ko": "kor kr korean",
    "en": "eng english",
    "de": "deu ger german",
    "fr": "fra fre french",
    "es": "spa spanish",
    "it": "ita italian",
    "pt": "por portuguese",
    "nl": "nld dut dutch",
    "ru": "rus russian",
    "": "und unknown mul zxx",
}
_CODES = {name: code for code, names in _OTHER_NAMES.items() for name in names.split()}


def language_tag(declared: str) -> str:
    """A declared language as a BCP 47 tag; empty where it is none."""
    code, dash, rest = declared.strip().replace("_", "-").partition("-")
    tag = _CODES.get(code.lower(), code.lower()) + dash + rest
    return tag if re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{1,8})*", tag) else ""


def is_cjk(language: str) -> bool:
    return language.partition("-")[0] in (*CJK, "yue", "lzh")


def language_by_script(text: str) -> str:
    """zh, ja or ko where the text is mostly written so; else empty."""
    codes = codes_of(text)
    han, kana, hangul = (
        int(np.count_nonzero((codes >= first) & (codes <= last)))
        for first, last in [(0x3400, 0x9FFF), (0x3041, 0x30FA), (0xAC00, 0xD7A3)]
    )
    # One of these characters says about as much as four letters do.
    if 4 * (han + kana + hangul) <= np.count_nonzero(kind_table()[codes] == WORD):
        return ""
    if hangul > (han + kana) / 4:
        return "ko"
    return "ja" if kana > han / 5 else "zh"
