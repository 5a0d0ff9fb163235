"""The API's description of itself."""

import re
from typing import Annotated, Any

from pydantic import Field
from pydantic.fields import FieldInfo

from booksapi.api import guide
from booksapi.api.dispatch import find_operation, spelled
from booksapi.api.operations.notes import visible_books
from booksapi.api.registry import (
    Call,
    Link,
    Operation,
    Parameters,
    Reply,
    Sample,
    api_version,
    link,
    operation,
    operations,
)
from booksapi.model import PERSONAL, Access, Ref
from booksapi.text.common_words import ENGLISH

MOST_CHARS = 12_000


class Example(Reply):
    method: str
    url: str
    body: dict[str, Any] | str | None
    instead: str | None = Field(None, description="Why it is a call of another operation.")


class Described(Reply):
    name: str
    method: str
    path: str
    summary: str
    parameters: list[str] | dict[str, dict[str, Any]] = Field(description="Briefly: name* is required, name=default.")
    example: Example
    details: str | None = None
    also: list[str] | None = Field(None, description="Its other routes.")
    reply: dict[str, Any] | None = Field(None, description="The reply's JSON Schema.")


class Description(Reply):
    about: str | None = None
    method: list[str] | None = None
    query_syntax: dict[str, str] | None = None
    conventions: list[str] | None = None
    operations: list[Described]
    remember: str | None = None


class Describe(Parameters):
    operation: Annotated[str | None, Field(description="One operation's name, to have it in full.")] = None


def _term_in(text: str) -> str:
    words = [
        word
        for word in re.findall(r"[\u4e00-\u9fff]{2}|\b[^\W\d\u2e80-\ud7ff]{4,12}\b", text)
        if word.lower() not in ENGLISH
    ]
    return words[0] if words else next(iter(re.findall(r"\w{1,12}", text)), "a")


def _sample(call: Call) -> Sample:
    sample = Sample()
    with call.snapshot() as snapshot:
        if book := min(snapshot.books, key=lambda book: (book.info.kind, len(book.id)), default=None):
            chapter = next(chapter for chapter in book.outline.chapters if chapter.paragraphs)
            (first,) = book.paragraphs_from(Ref(chapter.number, 1), 1, chapter.number)
            sample = Sample(book.id, _term_in(first.text), str(first.ref), book.id)
        noted = visible_books(call, snapshot)
    for name in sorted(noted, key=lambda name: (name == PERSONAL, len(name))):
        if paths := call.library.vault.notebook(name).index.refresh(for_hints=True).notes:
            sample = sample._replace(note_book=name, note=min(paths, key=lambda path: (len(path.encode()), path)))
            break
    if call.access is Access.FULL:
        todos = [
            path
            for path in call.library.vault.notebook(PERSONAL).index.refresh(for_hints=True).notes
            if re.fullmatch(r"todos/[^/]+\.md", path)
        ]
        sample = sample._replace(
            todo=min(todos, key=len, default="todos/.md")[6:-3], note_book=sample.note_book or PERSONAL
        )
    return sample


def _example(call: Call, described: Operation, sample: Sample) -> Example:
    arguments = described.example(sample)
    target, instead = Link(described.name, arguments), None
    if missing := [name for name, value in arguments.items() if value == ""]:
        target, instead = link("list_books"), "no book yet"
        if "id" in missing:
            target, instead = link("list_todos"), "no todo yet"
        elif missing == ["path"]:
            target, instead = link("list_memory", book=sample.note_book), "no note yet"
    return Example(**call.spell_request(target)._asdict(), instead=instead)


def _brief(name: str, field: FieldInfo) -> str:
    if field.is_required():
        return f"{name}*"
    return f"{name}={spelled(field.default)}" if field.default else name


def _in_full(described: Operation, example: Example) -> Described:
    schema = described.parameters.model_json_schema()
    parameters = {
        name: {key: value for key, value in own.items() if key != "title" and value is not None}
        | {"required": name in schema.get("required", ())}
        for name, own in schema["properties"].items()
    }
    return Described(
        **{key: getattr(described, key) for key in ("name", "method", "path", "summary")},
        parameters=parameters,
        example=example,
        details=described.details or None,
        also=list(described.routes[1:]) or None,
        reply=described.reply.model_json_schema(),
    )


@operation("GET /api", needs=Access.PUBLIC, example=lambda _: {"operation": "search"}, is_tool=False)
def describe(call: Call, asked: Describe) -> Description:
    """This page. With operation=NAME, that one in full: each parameter and field."""
    sample = _sample(call)
    if asked.operation:
        one = find_operation(asked.operation)
        return Description(operations=[_in_full(one, _example(call, one, sample))])
    allowed = [each for each in operations().values() if each.needs <= call.access]
    home = call.spell_request(link("describe")).url
    briefs = [
        Described(
            **{key: getattr(each, key) for key in ("name", "method", "path", "summary")},
            parameters=[
                _brief(name, field)
                for name, field in each.parameters.model_fields.items()
                if name not in ("offset", "skip_books")
            ],
            example=_example(call, each, sample),
        )
        for each in allowed
    ]
    whole = Description(
        about=guide.ABOUT,
        method=guide.METHOD,
        query_syntax=guide.QUERY_SYNTAX,
        conventions=guide.CONVENTIONS,
        operations=briefs,
        remember=guide.REMEMBER.format(url=home, version=api_version()),
    )
    # A long address, id or token is in every example. Then the later summaries give way, and operation=NAME has them.
    for at in reversed(range(len(briefs))):
        if len(whole.model_dump_json(exclude_defaults=True)) <= MOST_CHARS - 200:
            break
        whole.operations[at] = briefs[at].model_copy(
            update={
                "summary": re.split("[.:;,] ", briefs[at].summary)[0],
                "parameters": [name for name in briefs[at].parameters if name.endswith("*")],
            }
        )
    return whole
