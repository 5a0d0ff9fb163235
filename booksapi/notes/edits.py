"""Changes to part of a note's text, which leave the rest as it was typed."""

import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from datetime import date

import yaml

from booksapi.errors import BadRequest, Conflict, shown
from booksapi.notes.links import without_code
from booksapi.notes.note import name_key
from booksapi.text.front_matter import FRONT_MATTER, fields_in

_HEADING = re.compile(r"^(#{1,6})[ \t]+([^\r\n]*)", re.MULTILINE)


def _in_style_of(content: str, text: str) -> str:
    return re.sub(r"\r?\n", "\r\n", text) if "\r\n" in content else text


def appended(content: str, addition: str) -> str:
    return content + _in_style_of(content, "\n" * (content[-1:] not in ("", "\n"))) + addition


def with_text_replaced(content: str, old: str, new: str) -> str:
    if old not in content:
        old = _in_style_of(content, old)
    fits = len(re.findall(f"(?={re.escape(old)})", content)) if old else 0
    if fits != 1:
        raise Conflict(
            "text_not_unique" if fits else "text_not_found",
            f"old_text fits the note {fits} times, and must fit once.",
            "Add some of the text around it." if fits else "Read the note again, and copy the text exactly.",
        )
    return content.replace(old, _in_style_of(content, new))


def with_section_extended(content: str, section: str, addition: str) -> tuple[str, bool]:
    """The new content, and whether the heading had to be added."""
    front = found.end() if (found := FRONT_MATTER.match(content)) else 0
    headings = list(_HEADING.finditer(without_code(content), front))
    wanted = name_key(section.strip("# "))
    own = [heading for heading in headings if name_key(content[slice(*heading.span(2))].strip("# ")) == wanted]
    addition = _in_style_of(content, addition.rstrip("\r\n") + "\n")
    if not own:
        heading = section if section.startswith("#") else f"## {section}"
        return appended(content, _in_style_of(content, "\n" * bool(content.strip()) + heading + "\n") + addition), True
    if len(own) > 1:
        raise Conflict("section_not_unique", f"{len(own)} headings are {shown(section)}.", "Use old_text and new_text.")
    later = (other.start() for other in headings if other.start() > own[0].start() and len(other[1]) <= len(own[0][1]))
    end = len(content[: next(later, len(content))].rstrip("\r\n"))
    return content[:end] + _in_style_of(content, "\n") + addition + re.sub(r"\A\r?\n", "", content[end:]), False


def _end_of(node: yaml.Node) -> int:
    """Where its last value ends; a block's own end lies after any comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style and node.value:
        last = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        if last.start_mark.index <= node.start_mark.index and isinstance(last, yaml.CollectionNode):
            break  # an alias
        node = last
    return int(node.end_mark.index)


def _dumped(key: str, value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):
            value = date.fromisoformat(value)  # unquoted, which is how Obsidian knows a date
    return yaml.safe_dump({key: value}, allow_unicode=True, width=sys.maxsize, sort_keys=False).rstrip("\n")


def _with_field(source: str, key: str, value: object) -> str:
    mapping = yaml.compose(source, yaml.BaseLoader)
    for name, node in reversed(mapping.value) if mapping else ():
        if name.value == key:
            start = name.start_mark.index
            end = len(source[: max(_end_of(node), name.end_mark.index + 1)].rstrip("\r\n"))
            if value is None:
                return source[:start] + source[end:].partition("\n")[2]
            return source[:start] + _in_style_of(source, _dumped(key, value)) + source[end:]
    return source if value is None else source + _in_style_of(source, _dumped(key, value) + "\n")


def with_fields(content: str, fields: Mapping[str, object]) -> str:
    """A field that is set to None is taken out."""
    found = FRONT_MATTER.match(content)
    source = found["yaml"] if found else ""
    with suppress(yaml.YAMLError, RecursionError):
        if (before := fields_in(source)) is not None:
            for key, value in fields.items():
                source = _with_field(source, key, value)
            expected = (before.keys() | fields.keys()) - {key for key, value in fields.items() if value is None}
            if (after := fields_in(source)) is not None and after.keys() == expected:
                if found:
                    return content[: found.start("yaml")] + source + content[found.end("yaml") :]
                return _in_style_of(content, f"---\n{source}---\n") * bool(source) + content
    raise BadRequest(
        "bad_front_matter",
        "The note's front matter is not YAML with a key on each line.",
        "Mend it with old_text and new_text.",
    )
