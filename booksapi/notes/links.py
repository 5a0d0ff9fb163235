"""The links in a note's text."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from booksapi.notes.file_kinds import NOTE_SUFFIXES, is_attachment

_CODE = re.compile(
    r"^ {0,3}(?P<fence>`{3,}|~{3,}).*?(?:^ {0,3}(?P=fence)|(?P<open>\Z))"  # a fenced block, which may be left open
    r"|`[^`\n]+`",  # a span
    re.DOTALL | re.MULTILINE,
)
# The repeats are bounded, so that a note full of brackets is still read in linear time.
_LINK = re.compile(
    r"""
      \[\[ (?P<wiki>[^\[\]|\#\n]{1,300}?) \\? (?:[\#|][^\[\]\n]{0,300})? \]\]  # [[name#heading|label]]
    | \[@ [^\[\]\n]{0,200} \d\]                      # a citation, after which (words) are no link
    | \]\( (?:
            < (?P<bracketed>[^<>:\#\n]{1,700}) (?:\#[^<>\n]{0,300})? >  # [label](<a name#heading>)
          | (?P<markdown>(?:[^()<>:\s\#] | \([^():\s\#]{0,300}\)){1,700})  # [label](a%20name%20(old).md#heading)
            (?:\#[^()\s]{0,300})?
        ) (?:\ +(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'))? \)  # either may have a "title"
    """,
    re.VERBOSE,
)
_NOTE_SUFFIX = re.compile(f"(?:{'|'.join(map(re.escape, NOTE_SUFFIXES))})$", re.IGNORECASE)
_ANY_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,7}$")
_WEB_ADDRESS = re.compile(r"//|www\.|\?")  # one that has no scheme
_LONE_CARRIAGE_RETURN = re.compile(r"\r(?!\n)")


class NoteLink(NamedTuple):
    """A link from one note to another."""

    target: str
    start: int  # of the target, in the note's content
    end: int
    is_markdown: bool  # [label](target) rather than [[target]]
    is_bracketed: bool = False  # [label](<target>), which may hold spaces

    def spelled(self, target: str) -> str:
        """Write another target as it must stand in this link."""
        if not self.is_markdown:
            return target
        return target.replace("%", "%25").replace("#", "%23") if self.is_bracketed else quote(target)


def with_newlines(text: str) -> str:
    """Replace the line ends of old Macs, so that patterns see the lines. Everything stays where it was."""
    return _LONE_CARRIAGE_RETURN.sub("\n", text) if "\r" in text else text


def without_code(text: str) -> str:
    """Replace code with spaces, so that everything else stays where it was."""
    text = with_newlines(text)
    if "`" not in text and "~~~" not in text:
        return text
    return _CODE.sub(lambda code: " " * len(code[0]), text)


def open_fence(text: str) -> str:
    """Give the fence of a block of code that the text ends in without closing it, if there is one."""
    return next((code["fence"] for code in _CODE.finditer(with_newlines(text)) if code["open"] is not None), "")


def _links_to_files(text: str) -> Iterator[NoteLink]:
    """Yield the links outside code that lead to something in the vault."""
    for found in _LINK.finditer(without_code(text)):
        style = found.lastgroup
        if style == "wiki" and found[style].strip():
            yield NoteLink(found[style].strip(), *found.span(style), is_markdown=False)
        elif style in ("markdown", "bracketed") and not _WEB_ADDRESS.match(found[style]):
            target = unquote(found[style])
            yield NoteLink(target, *found.span(style), is_markdown=True, is_bracketed=style == "bracketed")


def _is_to_note(link: NoteLink) -> bool:
    """Tell a link to a note from one to another file. Obsidian lets either kind of link leave out `.md`."""
    if is_attachment(link.target):
        return False
    if not link.is_markdown or _NOTE_SUFFIX.search(link.target):
        return True
    return not _ANY_SUFFIX.search(link.target) and not link.target.endswith(("/", "."))


def links_in(text: str) -> list[NoteLink]:
    """List the links to notes."""
    return [link for link in _links_to_files(text) if _is_to_note(link)]


def attachment_links_in(text: str) -> list[NoteLink]:
    """List the links to pictures and the other files that are not notes."""
    return [link for link in _links_to_files(text) if not _is_to_note(link)]


def is_relative(target: str) -> bool:
    """Tell whether a link's target can only be a path from the folder of its note."""
    return target.startswith(("./", "../"))


def path_for(target: str, book: str, source_path: str) -> str:
    """Give the path, among a book's notes, that a broken link in one of them asks for."""
    if is_relative(target):
        target = posixpath.normpath(posixpath.join(book, posixpath.dirname(source_path), target))
    path = target.lstrip("/").removeprefix(f"{book}/")
    return path if _NOTE_SUFFIX.search(path) else f"{path}.md"
