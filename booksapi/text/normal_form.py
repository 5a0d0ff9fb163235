"""Normalisation, done once to a book at import and to each query, so that folding can be one character for one."""

import re
import unicodedata

_INVISIBLE = (
    r"\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u00ad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    r"\ud800-\udfff\ufe00-\ufe0f\ufeff\ufffe\uffff\U000e0100-\U000e01ef"
)
# A joiner is spelling in Arabic and Indic scripts and between emoji; anywhere else it only hides a word.
_STRAY_JOINER = r"(?<![\u0600-\u0dff\u2600-\u27bf\ufe0f\U0001f000-\U0001faff])[\u200c\u200d]"
_TERMINAL_COLOUR = r"\x1b\[[0-9;]*m"
_UNWANTED = re.compile(f"{_TERMINAL_COLOUR}|[{_INVISIBLE}]|{_STRAY_JOINER}")
# Ligatures, and half-width kana with their voicing marks.
_COMPOUND = re.compile(r"[\u0132\u0133\ufb00-\ufb06]|[\uff66-\uff9d][\uff9e\uff9f]")
# Most text has none of the above, and one search for these characters is quicker than the substitutions.
_SUSPECT = re.compile(rf"[{_INVISIBLE}\u200c\u200d\u0132\u0133\ufb00-\ufb06\uff9e\uff9f]")
# The ideographic space is left out: it lays out Chinese verse and headings.
_SPACES = re.compile(r"[^\S\u3000]{2,}|[^\S\u3000 ]")


def normalised(text: str) -> str:
    """Put a text in NFC, with ligatures spelled out and invisible characters dropped."""
    if _SUSPECT.search(text):
        text = _UNWANTED.sub("", text)
        text = _COMPOUND.sub(lambda compound: unicodedata.normalize("NFKC", compound[0]), text)
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    """Normalise a text, with each run of white space as one space and none at the ends."""
    text = normalised(text)
    # Any white space but the plain space is unprintable, and that test is far quicker than the substitution.
    if not text.isprintable() or "  " in text:
        text = _SPACES.sub(" ", text)
    return text.strip()
