"""Reading a query: terms, their alternatives, and the pieces that each alternative is matched by."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from booksapi.errors import BadRequest, shown
from booksapi.search.sentence_marks import are_sentence_marks, without_sentence_marks
from booksapi.text.characters import SPACE, UNSPACED, WORD, kind_of
from booksapi.text.normal_form import one_line

MAX_QUERY_CHARS = 2000
MAX_TERMS = 32

Within = int | Literal["paragraph", "chapter"]
# Gives all the names of the note that has this one, or none if there is no such note.
NamesOf = Callable[[str], Sequence[str]]
# How a piece matches: anywhere, as a whole word, as any inflection of a word, or as the start of a word.
Form = Literal["characters", "word", "inflected", "prefix"]

_QUOTED = r'["“”＂](?:[^"“”＂]*)["“”＂]|「[^」]*」|『[^』]*』'
# Chinese puts no space after a stop, so between two words one parts terms as a comma does. The time 12：30 stays whole.
_INNER_STOP = r"(?<=\w)(?!(?<=\d).\d)[。？！：；]+(?=\w)"
_TOKEN = re.compile(
    rf"""(?P<phrase>{_QUOTED})
    | [@＠](?P<note>{_QUOTED}|[^\s|｜,，、]+)
    | (?P<either>[|｜]+|OR(?![^\s"“「(]))
    | (?P<both>[,，、]|{_INNER_STOP}|(?:AND|&&?)(?![^\s"“「(]))
    | (?P<without>[-－](?=\S)|NOT(?=\s))
    | [(（](?P<group>[^()（）]*(?:[|｜]|\sOR\s)[^()（）]*)[)）]
    | (?P<bare>(?:(?!{_QUOTED}|{_INNER_STOP})(?:(?<=\d),(?=\d{{3}}(?!\d))|[^\s|｜,，、]))+)""",
    re.VERBOSE,
)
_OPERATORS = ("AND", "OR", "NOT")
_LONGEST_NAME_SHOWN = 40
_LITERALLY = 'To search for the character itself, put the term in quotes: "…". find_passages takes any text.'


class Piece(NamedTuple):
    """A word, or a run of characters that match anywhere."""

    text: str
    form: Form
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
    """One thing to look for, or to stay away from. Any of its patterns is an occurrence of it."""

    patterns: tuple[Pattern, ...]
    excluded: bool = False

    def __str__(self) -> str:
        alternatives = "|".join(map(str, self.patterns))
        return f"-{alternatives}" if self.excluded else alternatives


@dataclass(frozen=True)
class Query:
    """The terms of a search. The first is the one whose paragraphs are hits, and exclusions come last."""

    terms: tuple[Term, ...]

    @property
    def wanted(self) -> tuple[Term, ...]:
        """The terms that are not exclusions."""
        return tuple(term for term in self.terms if not term.excluded)

    @property
    def in_plain_words(self) -> str:
        """All that is wanted, without the operators."""
        return " ".join(pattern.text for term in self.wanted for pattern in term.patterns)

    def __str__(self) -> str:
        return " ".join(map(str, self.terms))


def quoted(text: str) -> str:
    """Put the text in quotation marks of a kind that it does not hold."""
    return f"「{text}」" if re.search('["“”＂]', text) else f'"{text}"'


def _malformed(detail: str, hint: str) -> BadRequest:
    return BadRequest("bad_query", detail, hint)


def _run_kind(character: str) -> int | None:
    """Tell spaces and the letters of words from all other characters, which are None and run together."""
    kind = kind_of(character)
    return kind if kind in (SPACE, WORD) else None


def _pieces(text: str, exact: bool, inflected: bool) -> Iterator[Piece]:
    """Cut the text into words and runs of other characters, noting where a space stands between them."""
    word_form: Form = "inflected" if inflected else "word"
    previous, follows_space = "", False
    for kind, run in groupby(text, _run_kind):
        if kind == SPACE:
            follows_space = True
            continue
        piece = "".join(run)
        form: Form = word_form if kind == WORD else "characters"
        # Writers differ on whether Chinese and a Latin word or a number have a space between them.
        if previous and not exact and {kind_of(previous), kind_of(piece[0])} == {UNSPACED, WORD}:
            yield Piece(piece, form, "optional")
        else:
            yield Piece(piece, form, "needed" if follows_space else "none")
        previous, follows_space = piece[-1], False


@lru_cache(maxsize=1024)
def phrase(text: str, exact: bool = False) -> Pattern:
    """Make the pattern of clean text that is to be found as it stands."""
    return Pattern(text, tuple(_pieces(text, exact, inflected=False)), exact, quoted=True)


def bare(text: str, exact: bool = False) -> Pattern:
    """Make the pattern of a term that was typed without quotes: its words inflect, and a last * is a wildcard."""
    stem = text.rstrip("*＊")
    if not stem or "*" in stem:
        raise _malformed(f"A * can only end a term, as in laud*, and {shown(text)} has it elsewhere.", _LITERALLY)
    if stem[0] in '"“「『':
        raise _malformed(f"The quotation mark in {shown(text)} is never closed.", "Close it, or leave it out.")
    *pieces, last = _pieces(stem, exact, inflected=not exact)
    if stem != text and last.form != "characters":
        last = last._replace(form="prefix")
    return Pattern(text, (*pieces, last), exact, quoted=False)


def _note_patterns(text: str, exact: bool, names_of: NamesOf | None) -> tuple[Pattern, ...]:
    """Make a pattern for each name of the note that the text after an @ names."""
    asked = text[1:-1] if re.fullmatch(_QUOTED, text) else text
    names = names_of(asked) if names_of else ()
    is_quoted = asked != text
    if names_of and not names and not is_quoted:  # a title may itself end with a mark, so it was tried as typed first
        names = names_of(without_sentence_marks(asked))
    if not names:
        raise BadRequest(
            "note_not_found",
            f"No note has the title or alias {shown(asked)}.",
            "Search without the @, or write that note. "
            f'To search for the @ itself, quote it: "@{asked[:_LONGEST_NAME_SHOWN]}".',
        )
    return tuple(
        bare(name, exact) if name.isalnum() and name not in _OPERATORS else phrase(name, exact) for name in names
    )


def _unquoted_pattern(text: str, exact: bool) -> Pattern:
    """Make the pattern of a term without quotes, less the marks of the sentence that it was typed in."""
    term = without_sentence_marks(text)
    # Replies and links give the term back as a query, where the OR of "OR?" or the -5 of "(-5)" would be an operator.
    token = _TOKEN.match(term)
    return bare(term, exact) if token and token["bare"] == term else phrase(term, exact)


def _patterns(kind: str, text: str, exact: bool, names_of: NamesOf | None) -> tuple[Pattern, ...]:
    """Make the patterns of one token. `kind` is the name of the group of _TOKEN that matched it."""
    if kind == "note":
        return _note_patterns(text, exact, names_of)
    if kind == "bare":
        return (_unquoted_pattern(text, exact),)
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


def _tokens(text: str) -> Iterator[re.Match[str]]:
    """Yield the query's tokens, less the sentence marks that touch a phrase or a group, as in ("paint stain")?"""
    tokens = list(_TOKEN.finditer(text))
    closed = [token for token in tokens if token.lastgroup in ("phrase", "group", "note")]
    edges = {edge for token in closed for edge in token.span()}
    for token in tokens:
        is_stray = token.lastgroup == "bare" and are_sentence_marks(token[0]) and not edges.isdisjoint(token.span())
        if not is_stray:
            yield token


def _terms(text: str, exact: bool, names_of: NamesOf | None) -> list[Term]:
    """Read the terms in the order typed, applying each operator to the term that follows it."""
    terms: list[Term] = []
    operator = ""
    for token in _tokens(text):
        kind = str(token.lastgroup)
        if kind == "both" and not operator:
            continue
        if kind in ("both", "either", "without"):
            if operator or (kind == "either" and not terms):
                raise _malformed(f"{shown(token[0])} in q does not follow a term.", _LITERALLY)
            operator = kind
            continue
        is_lone_star = without_sentence_marks(token[0]) == "*" and token[0] != text  # as in SELECT *
        patterns = (phrase("*", exact),) if is_lone_star else _patterns(kind, token[kind], exact, names_of)
        if operator == "either":
            terms[-1] = Term(tuple(dict.fromkeys(terms[-1].patterns + patterns)), terms[-1].excluded)
        else:
            terms.append(Term(patterns, excluded=operator == "without"))
        operator = ""
    if operator:
        raise _malformed("q ends with an operator that no term follows.", _LITERALLY)
    return terms


def parse_query(text: str, exact: bool = False, names_of: NamesOf | None = None) -> Query:
    """Read a query as a caller typed it, or refuse it with the reason."""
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
            "Keep the rarer ones, or put a phrase in quotes. find_passages takes a whole question.",
        )
    return Query(tuple(sorted(terms, key=lambda term: term.excluded)))
