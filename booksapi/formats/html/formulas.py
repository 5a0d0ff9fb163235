"""MathML written on one line, so that a half does not read as 12."""

import re

SIGNS = {"mfrac": "/", "msup": "^", "msub": "_"}


def _bracketed(operand: str) -> str:
    operand = " ".join(operand.split())
    return operand if re.fullmatch(r"[\w.]*|\([^()]*\)", operand) else f"({operand})"


def with_operand(tag: str, earlier: str, operand: str) -> str:
    """The text of one of the elements in SIGNS, once another of its children has been read."""
    if earlier.strip():
        return earlier.rstrip() + SIGNS[tag] + _bracketed(operand)
    return " " * (tag == "mfrac") + _bracketed(operand)


def root_of(operand: str) -> str:
    return f"√{_bracketed(operand)}"
