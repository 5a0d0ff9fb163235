"""The numbers of a list's items, which a browser adds and which the text refers to: "step 4", "paragraph (b)"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]
_HAS_ITS_OWN = re.compile(r"[(\[（]?(?:\d+|[A-Za-z]|[ivxlIVXL]+|[一二三四五六七八九十]+)(?:[)\]）、．]|\.(?!\d))|[①-⑳]")


def _given(attributes: Mapping[str, str], name: str, default: int) -> int:
    value = attributes.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default


def _roman(number: int) -> str:
    return next((letters + _roman(number - value) for value, letters in _ROMAN if value <= number), "")


@dataclass
class Numbering:
    _kind: str  # as the type attribute has it; empty for bullets
    _next: int

    @classmethod
    def of(cls, tag: str, attributes: Mapping[str, str]) -> "Numbering":
        is_numbered = tag == "ol" and not re.search(r"list-style[\w-]*: ?none", attributes.get("style", ""))
        return cls(attributes.get("type", "1") if is_numbered else "", _given(attributes, "start", 1))

    def label(self, attributes: Mapping[str, str]) -> str:
        """That of the next item."""
        number = _given(attributes, "value", self._next)
        self._next = number + 1
        label = str(number)
        if self._kind.lower() == "a" and 0 < number <= 26:
            label = chr(ord("a") + number - 1)
        elif self._kind.lower() == "i" and 0 < number < 400:
            label = _roman(number)
        return f"{label.upper() if self._kind.isupper() else label}." if self._kind else ""


def labelled(text: str, label: str) -> str:
    return text if _HAS_ITS_OWN.match(text) or text.startswith(f"{label[:-1]} ") else f"{label} {text}"
