"""The tools that the model gets. What it may read and write is decided here, and not by its instructions."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic_ai import Tool

from booksapi.agent.endpoint import as_data
from booksapi.api.dispatch import bind
from booksapi.api.registry import Call, Operation, operations
from booksapi.api.render.tools import input_schemas, run_tool
from booksapi.errors import BooksApiError, Forbidden
from booksapi.notes.note import Note

_OF_THE_TEXT = ("get_toc", "search", "trace", "check_quote", "read_chapter", "read_context")
_OF_THE_NOTES = ("get_book", "read_memory", "recall")
_WRITING = ("write_memory", "edit_memory", "check_memory")
_REPEATED = "You have already made this very call, and have its result. Make another, or answer."


@dataclass
class Toolbox:
    call: Call
    book: str | None
    to_chapter: int | None
    may_write: bool
    show: Callable[[str], None]
    books_used: set[str] = field(default_factory=set)
    _made: set[str] = field(default_factory=set)
    _created: set[str] = field(default_factory=set)

    def tools(self) -> list[Tool[Any]]:
        # Notes may know the ending, so the spoiler guard keeps them closed.
        names = [
            *_OF_THE_TEXT,
            *_OF_THE_NOTES * (self.to_chapter is None),
            *_WRITING * self.may_write,
            *["list_books"] * (not self.book),
        ]
        offered = [operations()[name] for name in names]
        schemas = input_schemas(offered)
        for schema in schemas.values() if self.book else ():
            del schema["properties"]["book"]
            schema["required"] = [name for name in schema.get("required", []) if name != "book"]
        return [
            Tool.from_schema(self._runner(each), each.name, each.summary, schemas[each.name], sequential=True)
            for each in offered
        ]

    def forget_calls(self) -> None:
        self._made.clear()

    def _runner(self, operation: Operation) -> Callable[..., str]:
        def run(**arguments: Any) -> str:
            self.show(f"{operation.name} {json.dumps(arguments, ensure_ascii=False)[:200]}")
            try:
                return self.run(operation, arguments)
            except BooksApiError as error:
                self.show(f"  {error.detail}")
                return as_data(f"Error {error.code}: {error}")

        return run

    def _confined(self, operation: Operation, arguments: dict[str, Any]) -> dict[str, Any]:
        own = {"book": self.book} if self.book else {}
        asked = bind(operation, (arguments | own).items()).model_dump(exclude_defaults=True)
        if self.to_chapter is not None:
            chosen = str(asked.get("to_chapter", ""))
            asked["to_chapter"] = min(int(chosen[:9]), self.to_chapter) if chosen.isdecimal() else self.to_chapter
        return asked

    def _check_write(self, operation: Operation, asked: dict[str, Any]) -> None:
        """It may rewrite a note that it has made itself, and only add to any other."""
        notebook = self.call.library.vault.notebook(asked["book"])
        if asked["path"] in self._created and not asked.get("new_path"):
            return
        rewrites = (
            asked.keys() & {"old_text", "set", "new_path", "restore", "if_revision"} or asked.get("mode") == "replace"
        )
        if rewrites:
            raise Forbidden(
                "may_only_add", "That would change a note which you did not write.", "Add to it with mode=append."
            )
        if operation.name == "write_memory" and not notebook.find(asked["path"]):
            draft = Note(asked["book"], asked["path"], asked["content"], "", 0)
            for other in (other for key in draft.names for other in notebook.index.refresh().named(key)):
                raise Forbidden("may_only_add", f"{other.path} is already about that.", "Add to it with mode=append.")
            self._created.add(asked["path"])

    def run(self, operation: Operation, arguments: dict[str, Any]) -> str:
        asked = self._confined(operation, arguments)
        if (key := f"{operation.name} {json.dumps(asked, sort_keys=True)}") in self._made:
            return _REPEATED
        if operation.writes:
            self._check_write(operation, asked)
            self.forget_calls()
        text = run_tool(self.call, operation, asked, self.call.library.settings.model_context // 4)
        self._made.add(key)
        self.books_used |= {line.removeprefix("book: ") for line in text.splitlines()[:1] if line.startswith("book: ")}
        return as_data(text)
