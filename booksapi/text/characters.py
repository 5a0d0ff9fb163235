"""How characters fold together, and which of them make words.

Folding maps one character to one, so an offset in folded text is an offset in the book. It is for matching only:
it merges characters that a reader tells apart (乾 and 干).
"""

import unicodedata
from codecs import utf_32_le_decode, utf_32_le_encode
from functools import cache
from typing import Any

import numpy as np
import opencc
from numpy.typing import NDArray

# They have 32 bits, except in a stored text whose codes are all below NARROW_CODES, as most books' are.
Codes = NDArray[np.unsignedinteger[Any]]
NARROW_CODES = 0x10000

PARAGRAPH_BREAK = "\r"
CHAPTER_BREAK = "\f"

# The kinds of character. A WORD character matches only as part of a whole word; SYMBOL and UNSPACED match anywhere.
BREAK, SPACE, WORD, SYMBOL, UNSPACED = range(5)

_CODE_POINTS = 0x110000
# Each range of code points is given by its first and its last.
_EVERYDAY_HAN = (0x4E00, 0x9FFF)
_HAN = [(0x3400, 0x4DBF), _EVERYDAY_HAN, (0x20000, 0x323AF)]
_IDEOGRAPHIC_PLANES = slice(0x20000, 0x40000)
# Only these have cases, accents or widths to fold, and going through all the rest would slow every start.
_FOLDED_RANGES = [(0, 0x33FF), (0xA640, 0xABFF), (0xFE30, 0xFFEF), (0x10400, 0x104FF)]
_LAST_SPACE = 0x3000
_JOINERS = [0x200C, 0x200D]
_WORD_CATEGORIES = ["Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Nd", "Nl"]  # letters, their marks, and numbers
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
    """Give a text as an array of its code points."""
    return np.frombuffer(utf_32_le_encode(text)[0], dtype=np.uint32)


def stored_codes_of(text: str) -> Codes:
    codes = codes_of(text)
    return codes.astype(np.uint16) if codes.max(initial=0) < NARROW_CODES else codes


def text_of(codes: Codes) -> str:
    return utf_32_le_decode(codes.astype(np.uint32, copy=False).tobytes())[0]


def distinct_codes(codes: Codes) -> Codes:
    """List the codes that a text has, in order."""
    is_present = np.zeros(int(codes.max(initial=0)) + 1, dtype=bool)
    is_present[codes] = True
    return np.flatnonzero(is_present).astype(np.uint32)


def _characters(first: int, last: int) -> list[str]:
    return list(map(chr, range(first, last + 1)))


def _converted(conversion: str, characters: list[str]) -> list[tuple[str, str]]:
    """List the characters that one of OpenCC's conversions changes, each with what it becomes."""
    # A character a line, so that no phrase rule applies.
    results = opencc.OpenCC(conversion).convert("\n".join(characters)).split("\n")
    return [(old, new) for old, new in zip(characters, results, strict=True) if old != new and len(new) == 1]


def _han_folds() -> dict[str, str]:
    """Map every traditional, simplified and regional form of a character to one of them."""
    everyday = _characters(*_EVERYDAY_HAN)
    simplified = _converted("t2s", [character for first, last in _HAN for character in _characters(first, last)])
    regional = [pair for conversion in ("tw2s", "hk2s", "s2t") for pair in _converted(conversion, everyday)]
    families: dict[str, set[str]] = {}
    for one, other in simplified + regional + [(pair[0], pair[1]) for pair in _HAN_VARIANTS]:
        family = families.get(one, {one}) | families.get(other, {other})
        families.update(dict.fromkeys(family, family))
    traditional = {old for old, _ in simplified}

    def preference(form: str) -> tuple[bool, bool, str]:
        """Sort an everyday form before a rare one, and then a simplified one before a traditional one."""
        is_rare = not everyday[0] <= form <= everyday[-1]
        return is_rare, form in traditional, form

    return {member: min(family, key=preference) for member, family in families.items()}


def _plain(character: str) -> str:
    """Give the character at its ordinary width, in lower case, and without a Latin or Greek accent."""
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
    """Build the table that gives, for each code point, the one that it folds to."""
    plain = np.arange(_CODE_POINTS, dtype=np.uint32)
    for first, last in _FOLDED_RANGES:
        plain[first : last + 1] = [ord(_plain(character)) for character in _characters(first, last)]
    alike = {member: group[0] for group in _ALIKE for member in group}
    merged = np.arange(_CODE_POINTS, dtype=np.uint32)
    for member, chosen in (_han_folds() | alike).items():
        merged[ord(member)] = ord(chosen)
    return merged[plain]


@cache
def kind_table() -> NDArray[np.uint8]:
    """Build the table that gives, for each code point, the kind of the character that it folds to."""
    kinds = np.full(_CODE_POINTS, SYMBOL, dtype=np.uint8)
    categories = np.array([unicodedata.category(chr(code)) for code in range(_IDEOGRAPHIC_PLANES.start)])
    kinds[np.flatnonzero(np.isin(categories, _WORD_CATEGORIES))] = WORD
    kinds[_JOINERS] = WORD
    for first, last in _UNSPACED_SCRIPTS:
        script = kinds[first : last + 1]
        script[script == WORD] = UNSPACED
    kinds[_IDEOGRAPHIC_PLANES] = UNSPACED
    kinds[[code for code in range(_LAST_SPACE + 1) if chr(code).isspace()]] = SPACE
    kinds[[ord(PARAGRAPH_BREAK), ord(CHAPTER_BREAK)]] = BREAK
    return kinds[fold_table()]


def kind_of(character: str) -> int:
    return kind_table().data[ord(character)]


def fold(text: str) -> str:
    """Replace each character with the one that stands for all those that match it."""
    return text_of(fold_table()[codes_of(text)])
