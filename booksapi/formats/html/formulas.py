"""MathML written on one line, so that a half does not read as 12."""

import re

# The elements whose children are operands, and the sign that is written between those.
SIGNS = {"mfrac": "/", "msup": "^", "msub": "_"}

_NEEDS_NO_BRACKETS = re.compile(r"[\w.]*|\([^()]*\)")
# Without these bounds, a file of endless operands would take quadratic time.
_MOST_EARLIER_PIECES = 9
_MOST_EARLIER_CHARS = 3000


def _bracketed(operand: str) -> str:
    operand = " ".join(operand.split())
    return operand if _NEEDS_NO_BRACKETS.fullmatch(operand) else f"({operand})"


def write_root(pieces: list[str], start: int) -> None:
    """Rewrite the pieces of text from `start` on as a square root."""
    pieces[start:] = ["√" + _bracketed("".join(pieces[start:]))]


def write_operand(pieces: list[str], tag: str, start: int, operand_start: int) -> None:
    """Join an operand that has just been read to those before it, in an element of SIGNS that began at `start`."""
    if operand_start - start > _MOST_EARLIER_PIECES:
        return
    if sum(map(len, pieces[start:operand_start])) > _MOST_EARLIER_CHARS:
        return
    earlier = "".join(pieces[start:operand_start]).rstrip()
    operand = _bracketed("".join(pieces[operand_start:]))
    if earlier:
        pieces[start:] = [earlier + SIGNS[tag] + operand]
    elif tag == "mfrac":
        pieces[start:] = [" " + operand]  # or one and a half would read as 11/2
    else:
        pieces[start:] = [operand]
