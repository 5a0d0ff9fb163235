"""Changes to part of a note's text, which leave the rest as it was typed.

Front matter is edited by position, since a YAML writer would respace and reindent it, and drop some comments.
"""

import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import yaml

from booksapi.errors import BadRequest, Conflict, shown
from booksapi.notes.links import open_fence, without_code
from booksapi.text.front_matter import FRONT_MATTER, LINE_END, end_of_front_matter, fields_in
from booksapi.text.labels import name_key

_HEADING = re.compile(r"^(?P<marks>#{1,6})[ \t]+(?P<title>[^\r\n]*)", re.MULTILINE)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class NoteHeading(NamedTuple):
    start: int
    level: int
    title: str


def _with_line_ends_of(content: str, text: str) -> str:
    """Give the text the line ends that the note's content has."""
    if "\r" not in content:
        return text
    if "\r\n" in content:
        return LINE_END.sub("\r\n", text)
    return LINE_END.sub("\r", text) if content.count("\r") > content.count("\n") else text


def _after_first_line(text: str) -> str:
    line_end = LINE_END.search(text)
    return text[line_end.end() :] if line_end else ""


def appended(content: str, addition: str) -> str:
    """Add text to the end of a note, starting on a new line."""
    if content and not content.endswith(("\n", "\r")):
        content += _with_line_ends_of(content, "\n")
    return content + addition


def with_text_replaced(content: str, old: str, new: str) -> str:
    """Replace text that occurs in the note exactly once."""
    if old not in content:
        old = _with_line_ends_of(content, old)
    # A lookahead counts occurrences that overlap, which str.count would not.
    count = len(re.findall(f"(?={re.escape(old)})", content)) if old else 0
    detail = f"old_text fits the note {count} times, and must fit once."
    if count == 0:
        raise Conflict("text_not_found", detail, "Read the note again, and copy the text exactly.")
    if count > 1:
        raise Conflict("text_not_unique", detail, "Add some of the text around it.")
    return content.replace(old, _with_line_ends_of(content, new))


def _heading_key(title: str) -> str:
    return name_key(title.strip("# "))


def headings_in(content: str) -> list[NoteHeading]:
    """List a note's headings. A `#` in its front matter or its code starts none."""
    headings = []
    for found in _HEADING.finditer(without_code(content), end_of_front_matter(content)):
        title = content[found.start("title") : found.end("title")]  # with any code that it holds
        headings.append(NoteHeading(found.start(), len(found["marks"]), title))
    return headings


def _with_section_added(content: str, section: str, lines: str) -> str:
    heading = section if section.startswith("#") else f"## {section}"
    if fence := open_fence(content):  # or the heading would be part of the code
        content = appended(content, _with_line_ends_of(content, f"{fence}\n"))
    blank_line = "\n" if content.strip() else ""
    return appended(content, _with_line_ends_of(content, f"{blank_line}{heading}\n") + lines)


def with_section_extended(content: str, section: str, addition: str) -> tuple[str, bool]:
    """Add text at the end of a section. Returns the new content, and whether the heading had to be added."""
    lines = _with_line_ends_of(content, addition.rstrip("\r\n") + "\n")
    headings, wanted = headings_in(content), _heading_key(section)
    matching = [heading for heading in headings if _heading_key(heading.title) == wanted]
    if not matching:
        return _with_section_added(content, section, lines), True
    if len(matching) > 1:
        raise Conflict(
            "section_not_unique", f"{len(matching)} headings are {shown(section)}.", "Use old_text and new_text."
        )
    (heading,) = matching
    later_sections = (other.start for other in headings if other.start > heading.start and other.level <= heading.level)
    section_end = next(later_sections, len(content))
    before = content[:section_end].rstrip("\r\n")
    after = _after_first_line(content[len(before) :])
    return before + _with_line_ends_of(content, "\n") + lines + after, False


def _end_of(node: yaml.Node) -> int:
    """Find where a node's last value ends. The end that YAML gives a block lies after any comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style and node.value:
        last = node.value[-1]
        if isinstance(node, yaml.MappingNode):
            _key, last = last
        is_yaml_alias = isinstance(last, yaml.CollectionNode) and last.start_mark.index <= node.start_mark.index
        if is_yaml_alias:  # its position is that of the earlier value which it repeats
            break
        node = last
    return int(node.end_mark.index)


def _field_as_yaml(key: str, value: object) -> str:
    if isinstance(value, str) and _ISO_DATE.fullmatch(value):
        with suppress(ValueError):
            value = date.fromisoformat(value)  # unquoted, which is how Obsidian knows a date
    return yaml.safe_dump({key: value}, allow_unicode=True, width=sys.maxsize, sort_keys=False).rstrip("\n")


def _span_of_field(source: str, key: str) -> tuple[int, int] | None:
    """Find where a key and its value stand in the YAML. Of a repeated key, the last one counts."""
    mapping = yaml.compose(source, yaml.BaseLoader)
    if mapping is None:
        return None
    for key_node, value_node in reversed(mapping.value):
        if key_node.value == key:
            after_colon = key_node.end_mark.index + len(":")
            end = max(_end_of(value_node), after_colon)
            return key_node.start_mark.index, len(source[:end].rstrip("\r\n"))
    return None


def _with_field(source: str, key: str, value: object) -> str:
    """Set one field in the YAML, or take it out if the value is None."""
    span = _span_of_field(source, key)
    if span is None:
        return source if value is None else source + _with_line_ends_of(source, _field_as_yaml(key, value) + "\n")
    start, end = span
    if value is None:
        return source[:start] + _after_first_line(source[end:])
    return source[:start] + _with_line_ends_of(source, _field_as_yaml(key, value)) + source[end:]


def _edited_yaml(source: str, fields: Mapping[str, object]) -> str | None:
    """Set the fields in the YAML. Returns None if it is written in a way that editing by position would damage."""
    before = fields_in(source)
    if before is None:
        return None
    try:
        for key, value in fields.items():
            source = _with_field(source, key, value)
    except (yaml.YAMLError, RecursionError):
        return None
    removed = {key for key, value in fields.items() if value is None}
    after = fields_in(source)
    if after is None or after.keys() != (before.keys() | fields.keys()) - removed:
        return None
    return source


def with_fields(content: str, fields: Mapping[str, object]) -> str:
    """Set fields of a note's front matter, adding that if need be. A field that is set to None is taken out."""
    found = FRONT_MATTER.match(content)
    edited = _edited_yaml(found["yaml"] if found else "", fields)
    if edited is None:
        raise BadRequest(
            "bad_front_matter",
            "The note's front matter is not YAML with a key on each line.",
            "Mend it with old_text and new_text.",
        )
    if found:
        return content[: found.start("yaml")] + edited + content[found.end("yaml") :]
    if not edited:
        return content
    return _with_line_ends_of(content, f"---\n{edited}---\n") + content
