"""Comparing names: those of notes, and the labels by which books are filed, which are tags, series and authors."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, count, filterfalse

from booksapi.text.characters import fold
from booksapi.text.normal_form import one_line

_LONGEST_CACHED = 200  # a caller may send text of any length as a name


def _folded(name: str) -> str:
    return fold(one_line(name))


_cached_folded = lru_cache(maxsize=20_000)(_folded)


def name_key(name: str) -> str:
    """Give what two spellings of one name have in common, whatever their case, accents and Chinese forms."""
    return _cached_folded(name) if len(name) <= _LONGEST_CACHED else _folded(name)


def has_label(asked: str, labels: Iterable[str]) -> bool:
    """Tell whether a name is one of these labels, in any spelling."""
    return name_key(asked) in map(name_key, labels)


def label_words(label: str) -> tuple[str, ...]:
    """Give a label's folded words, without what stands between them."""
    return tuple(re.findall(r"\w+", name_key(label)))


def first_free(name: str, separator: str, is_taken: Callable[[str], bool]) -> str:
    """Give the name if it is free, and else the name with the lowest number from 2 on that makes it so."""
    numbered = (f"{name}{separator}{number}" for number in count(2))
    return next(filterfalse(is_taken, chain([name], numbered)))


def distinct(labels: Iterable[str]) -> tuple[str, ...]:
    """Put each label on one line, and leave out the blank ones and the repeats."""
    by_key: dict[str, str] = {}
    for label in filter(None, map(one_line, labels)):
        by_key.setdefault(name_key(label), label)
    return tuple(by_key.values())
