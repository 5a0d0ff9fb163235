"""Words of the scripts that are written with spaces, and the keys by which they match."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import Stemmer

from booksapi.text.characters import WORD, Codes, fold, kind_table, text_of

# Stress marks, Hebrew points, Arabic vowel marks and joiners are optional in writing, and nobody types them.
_OPTIONAL_MARKS = re.compile(r"(?<=\S)[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u0652\u0670\u200c\u200d]")
_SPELLED_OUT = {"ß": "ss", "æ": "ae", "œ": "oe", "ё": "е"}


def words_in(codes: Codes) -> list[str]:
    """List the words in a text that is given as code points."""
    is_in_a_word = kind_table()[codes] == WORD
    return text_of(np.where(is_in_a_word, codes, np.uint32(ord(" ")))).split()


def word_keys(words: Sequence[str]) -> list[str]:
    """Give, for each word, what it has in common with its spellings in other cases, widths and accents."""
    folded = _OPTIONAL_MARKS.sub("", fold(" ".join(words)))
    for letter, spelling in _SPELLED_OUT.items():
        folded = folded.replace(letter, spelling)
    return folded.split(" ") if words else []


@cache
def stemming_language(language: str) -> str:
    """Name the language whose rules inflect a book's words: English for one without a stemmer, such as Chinese."""
    code = language.partition("-")[0]
    if code in ("nb", "nn"):  # both written forms of Norwegian have one stemmer
        code = "no"
    try:
        Stemmer.Stemmer(code)
    except (KeyError, UnicodeError):
        return "en"
    return code


def stems(words: Sequence[str], language: str) -> list[set[str]]:
    """Give the stems of each word. Two words are inflections of one another when they share any.

    A stemmer needs the accents (French -é) that a caller may leave out, so each word is stemmed with and without.
    """
    stemmer = Stemmer.Stemmer(stemming_language(language), maxCacheSize=0)  # a new one, since threads cannot share it
    keys = word_keys(words)
    with_accents = word_keys(stemmer.stemWords([word.lower() for word in words]))
    without_accents = stemmer.stemWords(keys)
    return [{one or key, other or key} for key, one, other in zip(keys, with_accents, without_accents, strict=True)]
