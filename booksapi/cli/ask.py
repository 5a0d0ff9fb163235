"""The commands that use the user's own model."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from booksapi.cli import terminal
from booksapi.cli.library import opened
from booksapi.cli.options import BookArgument, LibraryOption
from booksapi.errors import BadRequest

if TYPE_CHECKING:
    from booksapi.agent.dialogue import Answer, Dialogue
    from booksapi.library.library import OpenLibrary

MaxSteps = Annotated[int, typer.Option(min=1, help="The most calls of the model.")]
MaxTokens = Annotated[int, typer.Option(min=1, help="The most tokens, sent and received.")]


def _check_installed() -> None:
    if not find_spec("pydantic_ai"):
        raise BadRequest(
            "extra_missing",
            "This command needs the extra `agent`.",
            f"In booksapi's checkout, run: {sys.executable} -m pip install '.[agent]'",
        )


def _dialogue(
    library: "OpenLibrary", book: str | None, to_chapter: int | None, may_write: bool, max_steps: int, max_tokens: int
) -> "Dialogue":
    from booksapi.agent.dialogue import Budget, Dialogue
    from booksapi.agent.toolbox import Toolbox

    with library.view() as view:
        book_id = book and view.book(book).id
    toolbox = Toolbox(library, book_id, to_chapter, may_write, lambda step: terminal.remark(f"· {step}"))
    return Dialogue(toolbox, Budget(max_steps, max_tokens))


def _show(answer: "Answer") -> None:
    lines = [answer.text, *(f"UNVERIFIED: {fault}" for fault in answer.unverified)]
    print(terminal.printable("\n".join(lines)), flush=True)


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
    with opened(library) as open_library:
        dialogue = _dialogue(open_library, book, to_chapter, False, max_steps, max_tokens)
        for asked in chain([question], _follow_ups()):
            _show(answer := dialogue.ask(asked))
            is_unverified |= bool(answer.unverified)
            if save:
                terminal.remark(f"Saved in {dialogue.save(asked, answer)}.")
    raise typer.Exit(is_unverified)


def digest(book: BookArgument, library: LibraryOption = None) -> None:
    """Have your own model summarise each chapter that has no summary, or has changed."""
    _check_installed()
    from rich.console import Console
    from rich.progress import track

    from booksapi.agent.digester import Digester

    failures = 0
    with opened(library) as open_library:
        digester = Digester(open_library, book)
        total = len(digester.waiting)
        for number, error in track(
            digester.run(), "Digesting", total, console=Console(stderr=True), disable=not sys.stderr.isatty()
        ):
            if error:
                failures += 1
                terminal.remark(f"Chapter {number}: {error}")
    done = f"{total - failures} chapters digested."
    print(f"{done} {failures} failed; run it again for those." if failures else done)
    raise typer.Exit(bool(failures))


def compile_notes(
    book: BookArgument, max_steps: MaxSteps = 150, max_tokens: MaxTokens = 3_000_000, library: LibraryOption = None
) -> None:
    """Have your own model turn a book into linked, cited notes. It can add to your notes, and not change them."""
    _check_installed()
    from booksapi.api.prompts import compile_task

    with opened(library) as open_library:
        with open_library.view() as view:
            book_id, rules = view.book(book).id, view.notes.rules()
        _show(_dialogue(open_library, book_id, None, True, max_steps, max_tokens).ask(compile_task(book_id, rules)))
        with open_library.view() as view:
            problems = view.notes.problems(book_id)
    print(f"check_memory finds {len(problems)} problems.")
    terminal.print_rows([each.path, each.kind, each.detail] for each in problems)
