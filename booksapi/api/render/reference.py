"""The operations as Markdown. Run as a script, it prints docs/api.md."""

import json
from collections.abc import Iterator
from typing import Any

from booksapi.api.registry import Operation, operations

_PREFACE = """# Operations

`make docs` writes this page from the code. [Calling the API](calling.md) has what all calls share, and
[Searching](searching.md) the query syntax. Access is the least that a caller needs; see [Deploying](deploying.md).
A field marked ? is left out where it does not apply.
"""


def _kind(schema: dict[str, Any]) -> str:
    if options := [option for option in schema.get("anyOf", []) if option.get("type") != "null"]:
        return " or ".join(map(_kind, options))
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    bounds = f" {schema['minimum']}–{schema['maximum']}" if schema.get("maximum", 10**9) < 10**9 else ""
    return f"{schema.get('type', 'object')}{bounds}"


def _cell(text: str) -> str:
    return text.replace("|", "\\|").replace("*", "\\*").replace("[", "\\[")


def _inner(schema: dict[str, Any]) -> str | None:
    """The name of the object that a field is, or is a list of."""
    inner = [*schema.get("anyOf", []), *([schema["items"]] if "items" in schema else [])]
    return schema.get("$ref", "").rpartition("/")[2] or next(filter(None, map(_inner, inner)), None)


def _fields(schema: dict[str, Any], definitions: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, own in schema["properties"].items():
        inner = definitions.get(_inner(own) or "", {})
        described = any("description" in each or _inner(each) for each in inner.get("properties", {}).values())
        names = ", ".join(
            f"`{each}`{'' if each in inner.get('required', ()) else '?'}" for each in inner.get("properties", ())
        )
        text = " ".join(filter(None, [_cell(own.get("description", "")), names and f"With {names}."]))
        if text or not prefix:
            yield f"| `{prefix}{name}`{'' if name in schema.get('required', ()) else '?'} | {text} |"
        if described:
            yield from _fields(inner, definitions, f"{prefix}{name}.")


def _section(operation: Operation) -> Iterator[str]:
    routes = ", ".join(f"`{route}`" for route in operation.routes)
    yield f"## {operation.name}\n\n{routes}. Access: {operation.needs.name.lower()}.\n"
    yield f"{_cell(operation.summary)} {_cell(operation.details)}".strip() + "\n"
    yield "| parameter | type | default | |\n|---|---|---|---|"
    schema = operation.parameters.model_json_schema()
    for name, own in schema["properties"].items():
        default = (
            "required"
            if name in schema.get("required", ())
            else ""
            if own.get("default") is None
            else json.dumps(own["default"])
        )
        yield f"| `{name}` | {_kind(own)} | {default} | {_cell(own['description'])} |"
    yield "\n| reply | |\n|---|---|"
    reply = operation.reply.model_json_schema()
    yield from _fields(reply, reply.get("$defs", {}))
    yield ""


def reference() -> str:
    return "\n".join([_PREFACE, *(line for each in operations().values() for line in _section(each))])


if __name__ == "__main__":
    print(reference(), end="")
