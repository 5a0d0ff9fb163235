"""The YAML that may open a Markdown document or a note."""

import re

import yaml

from booksapi.text.normal_form import one_line

FRONT_MATTER = re.compile(
    r"\ufeff?---[ \t]*\r?\n(?P<yaml>.{0,20000}?)^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE
)


def fields_in(source: str) -> dict[str, object] | None:
    """Every value is left as text, so that an alias "No" or "007" stays what it was. None if it is no mapping."""
    try:
        fields = yaml.load(source, yaml.CBaseLoader)
    except (yaml.YAMLError, RecursionError, TypeError, ValueError):
        return None
    return fields if isinstance(fields, dict) else None if fields else {}


def split_front_matter(text: str) -> tuple[dict[str, object], str]:
    """Its fields, and what follows. What cannot be read as front matter stays part of the text."""
    found = FRONT_MATTER.match(text)
    fields = fields_in(found["yaml"]) if found else None
    return (fields, text[found.end() :]) if found and fields is not None else ({}, text)


def texts_in(value: object) -> list[str]:
    """A field that may be one text or a list of them."""
    values = value if isinstance(value, list) else [value]
    return [text for item in values if isinstance(item, str) and (text := one_line(item))]
