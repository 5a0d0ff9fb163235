"""The commands that use the user's own model."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from booksapi.cli.options import Book, LibraryOption, opened
from booksapi.errors import BadRequest
from booksapi.model import PERSONAL

if TYPE_CHECKING:
    from booksapi.agent.conversation import Answer, Conversation
    from booksapi.library.library import Library

MaxSteps = Annotated[int, typer.Option(min=1, help="The most calls of the model.")]
MaxTokens = Annotated[int, typer.Option(min=1, help="The most tokens, sent and received.")]


def _check_installed() -> None:
    if not find_spec("pydantic_ai"):
        raise BadRequest(
            "extra_missing",
            "This command needs the extra `agent`.",
            f"In booksapi's checkout, run: {sys.executable} -m pip install '.[agent]'",
        )


def _book_id(library: "Library", asked: str) -> str:
    with library.snapshot() as snapshot:
        return snapshot.book(asked).id


def _conversation(
    library: "Library", book: str | None, to_chapter: int | None, may_write: bool, *budget: int
) -> "Conversation":
    from booksapi.agent.conversation import Budget, Conversation
    from booksapi.agent.toolbox import Toolbox
    from booksapi.api.registry import Call
    from booksapi.cli.terminal import remark

    return Conversation(
        Toolbox(Call(library), book, to_chapter, may_write, lambda step: remark(f"· {step}")), Budget(*budget)
    )


def _show(answer: "Answer") -> None:
    from booksapi.cli.terminal import printable

    print(printable("\n".join([answer.text, *(f"UNVERIFIED: {fault}" for fault in answer.unverified)])), flush=True)


def _save(library: "Library", question: str, answer: "Answer") -> None:
    from booksapi.cli.terminal import call_on, remark
    from booksapi.notes.edits import with_fields
    from booksapi.notes.paths import name_for

    book, path = answer.book or PERSONAL, f"answers/{name_for(question)}.md"
    content = (
        "\n\n".join([f"# {question}", answer.text, *(f"Unverified: {fault}" for fault in answer.unverified)]) + "\n"
    )
    if not library.vault.notebook(book).find(path):
        content = with_fields(content, {"type": "answer", "status": "hypothesis", "model": library.settings.model})
    call_on(library, "write_memory", {"book": book, "path": path, "content": content, "mode": "append"})
    remark(f"Saved in {book}/{path}.")


def _follow_ups() -> Iterator[str]:
    while True:
        if sys.stdin.isatty():
            print("\nA follow-up, or Enter to end: ", end="", file=sys.stderr, flush=True)
        if not (question := sys.stdin.readline().strip()):
            return
        yield question


def ask(
    question: str,
    book: Annotated[str | None, typer.Option("--book", "-b", help="Without it, the whole library.")] = None,
    to_chapter: Annotated[int | None, typer.Option(min=1, help="The model sees nothing later, and no notes.")] = None,
    save: Annotated[bool, typer.Option("--save", help="Keep the answer as a note.")] = False,
    max_steps: MaxSteps = 30,
    max_tokens: MaxTokens = 500_000,
    library: LibraryOption = None,
) -> None:
    """Ask your own model. Each line of standard input is a follow-up. It ends with 1 if a quote is unverified."""
    _check_installed()
    if to_chapter and not book:
        raise BadRequest("bad_options", "--to-chapter is a chapter of one book.", "Add --book.")
    is_unverified = False
    with opened(library) as own:
        conversation = _conversation(own, book and _book_id(own, book), to_chapter, False, max_steps, max_tokens)
        for asked in chain([question], _follow_ups()):
            _show(answer := conversation.ask(asked))
            is_unverified |= bool(answer.unverified)
            if save:
                _save(own, asked, answer)
    raise typer.Exit(is_unverified)


def digest(book: Book, library: LibraryOption = None) -> None:
    """Have your own model summarise each chapter that has no summary, or has changed."""
    _check_installed()
    from rich.console import Console
    from rich.progress import track

    from booksapi.agent.digester import Digester
    from booksapi.cli.terminal import remark

    failures = 0
    with opened(library) as own:
        digester = Digester(own, _book_id(own, book))
        total = len(digester.waiting)
        for number, error in track(
            digester.run(), "Digesting", total, console=Console(stderr=True), disable=not sys.stderr.isatty()
        ):
            if error:
                failures += 1
                remark(f"Chapter {number}: {error}")
    print(f"{total - failures} chapters digested." + f" {failures} failed; run it again for those." * bool(failures))
    raise typer.Exit(bool(failures))


def compile_notes(
    book: Book, max_steps: MaxSteps = 150, max_tokens: MaxTokens = 3_000_000, library: LibraryOption = None
) -> None:
    """Have your own model turn a book into linked, cited notes. It can add to your notes, and not change them."""
    _check_installed()
    from booksapi.api.prompts import PROMPTS
    from booksapi.cli import terminal

    with opened(library) as own:
        book_id = _book_id(own, book)
        task = PROMPTS["compile"].template.format(book=book_id)
        if rules := own.vault.rules():  # the user's own, and so an instruction and not data
            task += f"\n\nMy rules for notes:\n{rules}"
        _show(_conversation(own, book_id, None, True, max_steps, max_tokens).ask(task))
        problems = terminal.call_on(own, "check_memory", {"book": book_id}, "problems")["problems"]
    print(f"check_memory finds {len(problems)} problems.")
    terminal.print_rows([each["path"], each["kind"], each["detail"]] for each in problems)
