"""Reading a query: terms, their alternatives, and the pieces that each alternative is matched by."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from booksapi.errors import BadRequest, shown
from booksapi.text.characters import SPACE, UNSPACED, WORD, kind_of
from booksapi.text.normal_form import one_line

MAX_QUERY_CHARS = 2000
MAX_TERMS = 32

Within = int | Literal["paragraph", "chapter"]
# Gives all the names of the note that has this one, or none if there is no such note.
NamesOf = Callable[[str], Sequence[str]]

_QUOTED = r'["“”＂](?:[^"“”＂]*)["“”＂]|「[^」]*」|『[^』]*』'
_TOKEN = re.compile(
    rf"""(?P<phrase>{_QUOTED})
    | [@＠](?P<note>{_QUOTED}|[^\s|｜,，、]+)
    | (?P<either>[|｜]+|OR(?![^\s"“「(]))
    | (?P<both>[,，、]|(?:AND|&&?)(?![^\s"“「(]))
    | (?P<without>[-－](?=\S)|NOT(?=\s))
    | [(（](?P<group>[^()（）]*(?:[|｜]|\sOR\s)[^()（）]*)[)）]
    | (?P<bare>(?:(?!{_QUOTED})(?:(?<=\d),(?=\d{{3}}(?!\d))|[^\s|｜,，、]))+)""",
    re.VERBOSE,
)
_OPERATORS = ("AND", "OR", "NOT")
_LITERALLY = 'To search for the character itself, put the term in quotes: "…".'


class Piece(NamedTuple):
    """A word, or a run of characters that match anywhere."""

    text: str
    form: Literal["characters", "word", "inflected", "prefix"]
    space_before: Literal["none", "optional", "needed"]


@dataclass(frozen=True)
class Pattern:
    """One spelling of a term."""

    text: str
    pieces: tuple[Piece, ...]
    exact: bool
    quoted: bool

    def __str__(self) -> str:
        return quoted(self.text) if self.quoted else self.text


@dataclass(frozen=True)
class Term:
    patterns: tuple[Pattern, ...]
    excluded: bool = False

    def __str__(self) -> str:
        return "-" * self.excluded + "|".join(map(str, self.patterns))


@dataclass(frozen=True)
class Query:
    """The first term is the one whose paragraphs are hits. Exclusions come last."""

    terms: tuple[Term, ...]

    @property
    def wanted(self) -> tuple[Term, ...]:
        return tuple(term for term in self.terms if not term.excluded)

    def __str__(self) -> str:
        return " ".join(map(str, self.terms))


def quoted(text: str) -> str:
    return f"「{text}」" if re.search('["“”＂]', text) else f'"{text}"'


def _malformed(detail: str, hint: str) -> BadRequest:
    return BadRequest("bad_query", detail, hint)


def _pieces(text: str, exact: bool, inflected: bool) -> Iterator[Piece]:
    before, spaced = "", False
    for kind, run in groupby(text, lambda character: own if (own := kind_of(character)) in (SPACE, WORD) else None):
        if kind == SPACE:
            spaced = True
            continue
        piece = "".join(run)
        form: Literal["characters", "word", "inflected"] = (
            "characters" if kind is None else "inflected" if inflected else "word"
        )
        # Writers differ on whether Chinese and a Latin word or a number have a space between them.
        if before and not exact and {kind_of(before), kind_of(piece[0])} == {UNSPACED, WORD}:
            yield Piece(piece, form, "optional")
        else:
            yield Piece(piece, form, "needed" if spaced else "none")
        before, spaced = piece[-1], False


def phrase(text: str, exact: bool = False) -> Pattern:
    """The pattern of clean text that is to be found as it stands."""
    return Pattern(text, tuple(_pieces(text, exact, inflected=False)), exact, quoted=True)


def bare(text: str, exact: bool = False) -> Pattern:
    """The pattern of a term that was typed without quotes."""
    stem = text.rstrip("*＊")
    if not stem or "*" in stem:
        raise _malformed(f"A * can only end a term, as in laud*, and {shown(text)} has it elsewhere.", _LITERALLY)
    if stem[0] in '"“「『':
        raise _malformed(f"The quotation mark in {shown(text)} is never closed.", "Close it, or leave it out.")
    *pieces, last = _pieces(stem, exact, inflected=not exact)
    if stem != text and last.form != "characters":
        last = last._replace(form="prefix")
    return Pattern(text, (*pieces, last), exact, quoted=False)


def _patterns(kind: str, text: str, exact: bool, names_of: NamesOf | None) -> tuple[Pattern, ...]:
    if kind == "note":
        name = text[1:-1] if re.fullmatch(_QUOTED, text) else text
        if not (names := names_of(name) if names_of else ()):
            raise BadRequest(
                "note_not_found",
                f"No note has the title or alias {shown(name)}.",
                f'Search without the @, or write that note. To search for the @ itself, quote it: "@{name[:40]}".',
            )
        return tuple(
            bare(each, exact) if each.isalnum() and each not in _OPERATORS else phrase(each, exact) for each in names
        )
    if kind == "bare":
        return (bare(text, exact),)
    if kind == "phrase":
        if not text[1:-1].strip():
            raise _malformed("q has quotes with nothing between them.", "Put a phrase there, or leave them out.")
        return (phrase(text[1:-1].strip(), exact),)
    terms = _terms(text, exact, names_of)
    if len(terms) != 1 or terms[0].excluded:
        raise _malformed(
            f"Brackets can hold only alternatives, as in (a|b), and {shown(text)} is more.",
            'Quote an alternative of several words: "paint stain"|smear.',
        )
    return terms[0].patterns


def _terms(text: str, exact: bool, names_of: NamesOf | None) -> list[Term]:
    terms: list[Term] = []
    operator = ""
    for token in _TOKEN.finditer(text):
        kind = str(token.lastgroup)
        if kind == "both" and not operator:
            continue
        if kind in ("both", "either", "without"):
            if operator or (kind == "either" and not terms):
                raise _malformed(f"{shown(token[0])} in q does not follow a term.", _LITERALLY)
            operator = kind
            continue
        patterns = _patterns(kind, token[kind], exact, names_of)
        if operator == "either":
            terms[-1] = Term(tuple(dict.fromkeys(terms[-1].patterns + patterns)), terms[-1].excluded)
        else:
            terms.append(Term(patterns, excluded=operator == "without"))
        operator = ""
    if operator:
        raise _malformed("q ends with an operator that no term follows.", _LITERALLY)
    return terms


def parse_query(text: str, exact: bool = False, names_of: NamesOf | None = None) -> Query:
    if len(text) > MAX_QUERY_CHARS:
        raise BadRequest(
            "query_too_long",
            f"q has {len(text):,} characters, and the limit is {MAX_QUERY_CHARS:,}.",
            "Search for a few of its rarer words.",
        )
    terms = _terms(one_line(text), exact, names_of)
    if not terms:
        raise _malformed("q holds nothing to search for.", "Send a name, a word or a phrase.")
    if all(term.excluded for term in terms):
        raise _malformed("q has only exclusions.", f"Add a term to look for, as in: poison -wine. {_LITERALLY}")
    if (count := sum(len(term.patterns) for term in terms)) > MAX_TERMS:
        raise BadRequest(
            "too_many_terms",
            f"q has {count} terms and alternatives, and the limit is {MAX_TERMS}.",
            "Keep the rarer ones, or put a phrase in quotes.",
        )
    return Query(tuple(sorted(terms, key=lambda term: term.excluded)))
