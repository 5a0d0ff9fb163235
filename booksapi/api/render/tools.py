"""The operations as tools for a model: short schemas, and replies as compact text."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from booksapi.api.dispatch import bind, run
from booksapi.api.registry import Call, Link, Operation, Reply

MOST_TOKENS = 24_000
# Their names say enough, or the instructions do.
_UNDESCRIBED = {
    "book",
    "path",
    "limit",
    "offset",
    "max_chars",
    "from_chapter",
    "until",
    "folder",
    "tag",
    "tags",
    "type",
    "dry_run",
    "new_text",
    "skip_books",
    "id",
}
_NOT_FOR_MODELS = {"dry_run"}


def _brief(schema: Mapping[str, Any], describe: bool) -> dict[str, Any]:
    options = [option for option in schema.get("anyOf", [schema]) if option.get("type") != "null"]
    kinds = list(dict.fromkeys(option["type"] for option in options))
    brief: dict[str, Any] = {"type": kinds[0] if len(kinds) == 1 else kinds}
    if len(options) == 1:
        brief |= {key: options[0][key] for key in ("enum", "items") if key in options[0]}
    if schema.get("default"):
        brief["default"] = schema["default"]
    return brief | ({"description": schema["description"]} if describe and "enum" not in brief else {})


def input_schemas(tools: list[Operation]) -> dict[str, dict[str, Any]]:
    """A parameter that several tools share is described in the first."""
    seen: set[str] = set()
    schemas = {}
    for tool in tools:
        whole = tool.parameters.model_json_schema()
        properties = {}
        for name, schema in whole["properties"].items():
            if name not in _NOT_FOR_MODELS:
                properties[name] = _brief(schema, name not in _UNDESCRIBED and schema["description"] not in seen)
                seen.add(schema["description"])
        required = {"required": whole["required"]} if "required" in whole else {}
        schemas[tool.name] = {"type": "object", "properties": properties, **required}
    return schemas


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _call_text(link: Link) -> str:
    return f"{link.operation}({_json(link.arguments)})"


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_inline(own)}" for key, own in value.items())
    if isinstance(value, list):
        return ", ".join(map(_inline, value))
    return "" if value is None else " ".join(str(value).split("\n"))


def _passage(item: dict[str, Any]) -> Iterator[str]:
    """Every line of a book's text starts with its ref, which also keeps it from passing for a field."""
    lines = item["text"].split("\n")
    about = {key: value for key, value in item.items() if key not in ("text", "lines", "ref", "chapter")}
    if about:
        yield "## " + " | ".join(
            f"{'hit at' if key == 'refs' else key} {_inline(own)}".removeprefix("chapter_title ")
            for key, own in about.items()
        )
    for ref, line in zip(item.get("lines") or [item["ref"]] * len(lines), lines, strict=True):
        yield f"[{ref}] {line}"


def _lines(fields: Mapping[str, Any]) -> Iterator[str]:
    for key, value in fields.items():
        items = value if isinstance(value, list) else [value]
        if value in (None, [], {}, ""):
            yield from [f"{key}: none"] * (key in ("hits", "notes", "problems", "todos", "suggestions", "warnings"))
        elif key in ("content", "rules"):
            yield f"{key}:"
            yield from (f"> {line}" for line in value.splitlines())
        elif key == "warnings":
            yield from (f"warning: {_inline(item)}" for item in items)
        elif not isinstance(items[0], dict):
            yield f"{key}: {_inline(value)}"
        elif "text" in items[0] and "ref" in items[0]:
            yield f"{key}:"
            yield from (line for item in items for line in _passage(item))
        elif "content" in items[0] or isinstance(value, dict):
            yield f"{key}:"
            yield from (f" {line}" for item in items for line in _lines(item))
        else:
            columns = list(dict.fromkeys(column for item in items for column in item))
            yield f"{key} ({' | '.join(columns)}):"
            yield from (" | ".join(_inline(item.get(column)) for column in columns) for item in items)


def as_text(reply: Reply) -> str:
    return "\n".join(_lines(reply.plain(_call_text)))


def tokens_in(text: str) -> int:
    """More than any tokenizer in use would count."""
    plain = len(text.encode("ascii", "ignore"))
    return int(plain / 2.5 + (len(text) - plain) * 1.6)


def run_tool(call: Call, tool: Operation, arguments: Mapping[str, Any], most_tokens: int = MOST_TOKENS) -> str:
    """A reply that is too long for the model is asked for again in a smaller page."""
    text = as_text(run(call, tool, arguments.items()))
    asked = bind(tool, arguments.items()).model_dump()
    while not tool.writes and (tokens := tokens_in(text)) > most_tokens:
        size = min(0.8 * most_tokens / tokens, 0.8)
        smaller = {name: max(1, int(asked[name] * size)) for name in ("max_chars", "limit") if asked.get(name, 1) > 1}
        if not smaller:
            break
        asked |= smaller
        text = as_text(run(call, tool, asked.items()))
    return text
