"""The operations as OpenAPI 3.1, within the limits of GPT Actions."""

from functools import cache
from typing import Any

from pydantic.json_schema import models_json_schema

from booksapi.api import guide
from booksapi.api.registry import Operation, Reply, api_version, operations
from booksapi.model import Access

_SCHEMAS = "#/components/schemas/"


class Problem(Reply):
    """RFC 9457 problem details."""

    status: int
    title: str
    code: str
    detail: str
    hint: str


def _without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """An optional parameter is left out, not sent as null."""
    options = [option for option in schema.get("anyOf", [{}]) if option.get("type") != "null"]
    rest = {key: value for key, value in schema.items() if key not in ("anyOf", "title") and value is not None}
    return rest | (options[0] if len(options) == 1 else {"anyOf": options})


def _content(kind: str, name: str) -> dict[str, Any]:
    return {kind: {"schema": {"$ref": _SCHEMAS + name}}}


def _described(operation: Operation, definitions: dict[str, Any]) -> dict[str, Any]:
    schema = definitions.pop(operation.parameters.__name__)
    fields = {name: _without_null(own) for name, own in schema["properties"].items()}
    required = schema.get("required", [])
    has_body = operation.method not in ("GET", "DELETE")
    places = {name: "path" if f"{{{name}}}" in operation.path else "body" if has_body else "query" for name in fields}
    reply = {"description": "The reply.", "content": _content("application/json", operation.reply.__name__)}
    described: dict[str, Any] = {
        "operationId": operation.name,
        "description": operation.summary,
        "parameters": [
            {
                "name": name,
                "in": places[name],
                "required": name in required,
                "description": own.pop("description"),
                "schema": own,
            }
            for name, own in fields.items()
            if places[name] != "body"
        ],
        "responses": {"200": reply}
        | ({"201": reply} if "created" in operation.reply.model_fields else {})
        | {
            "default": {
                "description": "An error; its hint says what to send.",
                "content": _content("application/problem+json", "Problem"),
            }
        },
    }
    if has_body:
        properties = {name: own for name, own in fields.items() if places[name] == "body"}
        body = {
            "type": "object",
            "properties": properties,
            "required": [name for name in required if name in properties],
        }
        described["requestBody"] = {"required": True, "content": {"application/json": {"schema": body}}}
    # History can undo any change to a note.
    return described | {"x-openai-isConsequential": False}


@cache
def _paths_and_schemas(access: Access) -> tuple[dict[str, Any], dict[str, Any]]:
    offered = [each for each in operations().values() if each.is_tool and each.needs <= access]
    models = [Problem, *(model for each in offered for model in (each.parameters, each.reply))]
    definitions = models_json_schema([(model, "validation") for model in models], ref_template=_SCHEMAS + "{model}")[1][
        "$defs"
    ]
    for name in {"Problem", *(each.reply.__name__ for each in offered)}:
        definitions[name]["properties"] |= {"api_version": {"type": "string"}, "notice": {"type": "string"}}
    paths: dict[str, Any] = {}
    for each in offered:
        paths.setdefault(each.path, {})[each.method.lower()] = _described(each, definitions)
    return paths, definitions


def openapi(base_url: str, access: Access, needs_token: bool) -> dict[str, Any]:
    paths, schemas = _paths_and_schemas(access)
    security = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}} if needs_token else {}
    return {
        "openapi": "3.1.0",
        "info": {"title": "booksapi", "version": api_version(), "description": guide.ABOUT},
        "servers": [{"url": base_url}],
        "paths": paths,
        "components": {"schemas": schemas, **security},
    } | ({"security": [{"token": []}]} if needs_token else {})
