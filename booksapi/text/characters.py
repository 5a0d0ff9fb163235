"""How characters fold together, and which of them make words.

Folding maps one character to one, so an offset in folded text is an offset in the book. It is for matching only:
it merges characters that a reader tells apart (乾 and 干).
"""

import unicodedata
from codecs import utf_32_le_decode, utf_32_le_encode
from functools import cache

import numpy as np
import opencc
from numpy.typing import NDArray

Codes = NDArray[np.uint32]

PARAGRAPH_BREAK = "\r"
CHAPTER_BREAK = "\f"

# The kinds of character. A WORD character matches only as part of a whole word; SYMBOL and UNSPACED match anywhere.
BREAK, SPACE, WORD, SYMBOL, UNSPACED = range(5)

_CODE_POINTS = 0x110000
_HAN = [(0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0x20000, 0x323AF)]
_UNSPACED_SCRIPTS = [
    (0x0E00, 0x109F),  # Thai, Lao, Tibetan, Myanmar
    (0x1100, 0x11FF),  # Hangul jamo
    (0x1780, 0x17FF),  # Khmer
    (0x1950, 0x19FF),  # Tai
    (0x1A20, 0x1AAF),  # Tai Tham
    (0x1B00, 0x1B7F),  # Balinese
    (0x2E80, 0xA4CF),  # kana, bopomofo, Han, Yi
    (0xA960, 0xAADF),  # Hangul, Javanese, Myanmar and Tai additions
    (0xAC00, 0xD7FF),  # Hangul syllables
    (0xF900, 0xFAFF),  # Han compatibility forms
    (0x16FE0, 0x1B2FF),  # Tangut, Nüshu, old kana
]
# In each group the others fold to the first.
_ALIKE = ["'‘’‚‛ʼ′『』", '"“”„‟″«»「」〝〞', "-‐‑‒–−", "·•‧・･∙", "σς", "μµ", "oø", "lł", "dđ", "hħ", "iı", "sſ"]
# Spellings that editions use for one word, and that OpenCC converts only inside phrases or not at all.
_HAN_VARIANTS = ["什甚", "借藉", "复覆", "了瞭", "只祇", "仿彷", "侄姪", "炮砲", "你妳", "它牠", "账帐"]


def codes_of(text: str) -> Codes:
    return np.frombuffer(utf_32_le_encode(text)[0], dtype=np.uint32)


def text_of(codes: Codes) -> str:
    return utf_32_le_decode(codes.tobytes())[0]


def _converted(conversion: str, characters: list[str]) -> list[tuple[str, str]]:
    # A character a line, so that no phrase rule applies.
    results = opencc.OpenCC(conversion).convert("\n".join(characters)).split("\n")
    return [(old, new) for old, new in zip(characters, results, strict=True) if old != new and len(new) == 1]


def _han_folds() -> dict[str, str]:
    """Every traditional, simplified and regional form of a character, mapped to one of them."""
    everyday = list(map(chr, range(0x4E00, 0xA000)))
    simplified = _converted("t2s", [chr(code) for first, last in _HAN for code in range(first, last + 1)])
    regional = [pair for conversion in ("tw2s", "hk2s", "s2t") for pair in _converted(conversion, everyday)]
    families: dict[str, set[str]] = {}
    for one, other in simplified + regional + [(pair[0], pair[1]) for pair in _HAN_VARIANTS]:
        family = families.get(one, {one}) | families.get(other, {other})
        families.update(dict.fromkeys(family, family))
    traditional = {old for old, _ in simplified}
    return {
        member: min(family, key=lambda form: (not "\u4e00" <= form <= "\u9fff", form in traditional, form))
        for member, family in families.items()
    }


def _plain(character: str) -> str:
    """The character at its ordinary width, in lower case, and without a Latin or Greek accent."""
    decomposition = unicodedata.decomposition(character)
    is_radical = "\u2e80" <= character <= "\u2fdf"  # text taken from a PDF has these for the Han they resemble
    if decomposition and (is_radical or decomposition.startswith(("<wide>", "<narrow>", "<small>"))):
        character = unicodedata.normalize("NFKC", character)[-1]
    character = character.lower()[0]
    base = unicodedata.normalize("NFD", character)[0]
    if base != character and base.isalpha() and unicodedata.name(base).startswith(("LATIN", "GREEK")):
        return base
    return character


@cache
def fold_table() -> Codes:
    table = np.arange(_CODE_POINTS, dtype=np.uint32)
    for first, last in [(0, 0x33FF), (0xA640, 0xABFF), (0xFE30, 0xFFEF), (0x10400, 0x104FF)]:
        table[first : last + 1] = [ord(_plain(chr(code))) for code in range(first, last + 1)]
    merged = np.arange(_CODE_POINTS, dtype=np.uint32)
    for member, chosen in (_han_folds() | {member: group[0] for group in _ALIKE for member in group}).items():
        merged[ord(member)] = ord(chosen)
    return merged[table]


@cache
def kind_table() -> NDArray[np.uint8]:
    kinds = np.full(_CODE_POINTS, SYMBOL, dtype=np.uint8)
    categories = np.array([unicodedata.category(chr(code)) for code in range(0x20000)])
    kinds[:0x20000][np.isin(categories, ["Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Nd", "Nl"])] = WORD
    kinds[[0x200C, 0x200D]] = WORD
    for first, last in _UNSPACED_SCRIPTS:
        script = kinds[first : last + 1]
        script[script == WORD] = UNSPACED
    kinds[0x20000:0x40000] = UNSPACED
    kinds[[code for code in range(0x3001) if chr(code).isspace()]] = SPACE
    kinds[[ord(PARAGRAPH_BREAK), ord(CHAPTER_BREAK)]] = BREAK
    return kinds[fold_table()]


def kind_of(character: str) -> int:
    return kind_table().data[ord(character)]


def fold(text: str) -> str:
    return text_of(fold_table()[codes_of(text)])
