"""Making an operation's parameters of the arguments as a caller gave them, under whichever names it guessed."""

import difflib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from booksapi.api.registry import Operation, Parameters, operations
from booksapi.errors import BadRequest, NotFound, shown

# What callers guess, and the parameters that it may mean: the first that the operation has.
_ALIAS_PAIRS = [
    (alias, meant)
    for meanings, aliases in {
        "book": "book_id book_title book_name id",
        "q text": "query keyword keywords term search q",
        "chapter": "chapter_title chapter_id chapter_number chapter_index chapter_name number",
        "from_chapter": "from start_chapter chapter_from",
        "to_chapter": "to end_chapter chapter_to max_chapter",
        "limit": "max_results count page_size size top_k",
        "context": "context_chars context_size context_length window",
        "order": "sort order_by",
        "path": "file filename file_name file_path note note_path name",
        "content text": "text body content",
        "text": "quote",
        "id": "todo_id",
        "tags tag": "tag tags",
        "start": "paragraph start_paragraph",
        "if_revision": "revision",
        "filename": "file_name name",
        "authors": "author",
        "operation": "name op",
    }.items()
    for alias in aliases.split()
    for meant in meanings.split()
]
# An empty one of these is a value. Any other is a form's field that was left blank.
_MAY_BE_EMPTY = ("content", "new_text", "due", "tags", "authors", "series", "position")
_LONGEST_NAME = 100  # anything longer is cut, so that a hostile one costs little
_SURROGATE = re.compile("[\ud800-\udfff]")


def snake_case(name: str) -> str:
    return _snake_case(name[:_LONGEST_NAME])


@lru_cache(maxsize=500)
def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|-", "_", name.strip().removesuffix("[]")).lower()


def _nearest(name: str, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(name, list(known), n=1, cutoff=0.5)), None)


def _did_you_mean(guess: str | None) -> str:
    return f"Did you mean {guess}? " if guess else ""


def find_operation(name: str) -> Operation:
    if found := operations().get(snake_case(name)):
        return found
    guess = _nearest(snake_case(name), operations())
    raise NotFound(
        "unknown_operation",
        f"There is no operation {shown(name)}.",
        f"{_did_you_mean(guess)}The operations are {', '.join(operations())}; /api describes them.",
    )


def _meaning(operation: Operation, name: str) -> str | None:
    """Return the operation's parameter that has this name or this alias."""
    fields = operation.parameter_names
    if name in fields:
        return name
    return next((meant for alias, meant in _ALIAS_PAIRS if alias == name and meant in fields), None)


def _parameter_named(operation: Operation, typed: str) -> str:
    name = snake_case(typed)
    if meant := _meaning(operation, name):
        return meant
    fields = operation.parameters.model_fields
    guess = _nearest(name, [*fields, *(alias for alias, meant in _ALIAS_PAIRS if meant in fields)])
    raise BadRequest(
        "unknown_parameter",
        f"{operation.name} has no parameter {shown(typed)}.",
        f"{_did_you_mean(guess and _meaning(operation, guess))}It takes {', '.join(fields)}.",
    )


def spelled(value: object) -> str:
    """Write a value as a URL would carry it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def disagreement(name: str, one: object, other: object) -> BadRequest:
    return BadRequest(
        "conflicting_parameters", f"{name} was sent as both {shown(one)} and {shown(other)}.", f"Send {name} once."
    )


def _gathered(operation: Operation, pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Put each value under its parameter's true name, and refuse two different values for one."""
    arguments: dict[str, Any] = {}
    for typed, value in pairs:
        name = _parameter_named(operation, typed)
        if value is None or (value == "" and name not in _MAY_BE_EMPTY):
            continue
        if _SURROGATE.search(spelled(value)):
            raise BadRequest(
                "bad_encoding", f"{name} holds half of a surrogate pair.", "Send whole characters, in UTF-8."
            )
        if name == "set" and isinstance(value, str):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if name in arguments and spelled(arguments[name]) != spelled(value):
            if name != "tags" or not isinstance(value, str) or not isinstance(arguments[name], str):
                raise disagreement(name, arguments[name], value)
            value = f"{arguments[name]},{value}"
        arguments[name] = value
    return arguments


def bind(operation: Operation, pairs: Iterable[tuple[str, Any]]) -> Parameters:
    """Check the arguments, and refuse the first that is wrong with its description as the hint."""
    arguments = _gathered(operation, pairs)
    try:
        return operation.parameters.model_validate(arguments)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        hint = f"{name}: {operation.parameters.model_fields[name].description}"
        if fault["type"] == "missing":
            raise BadRequest("missing_parameter", f"{operation.name} needs {name}.", hint) from None
        why = fault["msg"].removeprefix("Value error, ")
        raise BadRequest(
            "bad_parameter", f"{name} cannot be {shown(arguments[name])}: {why[:1].lower()}{why[1:]}.", hint
        ) from None
