"""The commands that use the user's own model."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from booksapi import agent
from booksapi.cli import terminal
from booksapi.cli.library import opened
from booksapi.cli.options import AnyBooksOption, BookArgument, LibraryOption
from booksapi.errors import BadRequest, counted

if TYPE_CHECKING:
    from booksapi.agent.dialogue import Answer
    from booksapi.agent.toolbox import Toolbox
    from booksapi.library.library import OpenLibrary

MaxSteps = Annotated[int, typer.Option(min=1, help="The most calls of the model.")]
MaxTokens = Annotated[int, typer.Option(min=1, help="The most tokens, sent and received.")]


def _check_installed() -> None:
    if not agent.is_installed():
        raise BadRequest(
            "extra_missing",
            "This command needs the extra `agent`.",
            f"In booksapi's checkout, run: {sys.executable} -m pip install '.[agent]'",
        )


def _toolbox(
    library: "OpenLibrary", book: str | None, to_chapter: int | None = None, may_write: bool = False
) -> "Toolbox":
    from booksapi.agent.inquiry import Inquiry
    from booksapi.agent.toolbox import Toolbox

    with library.view() as view:
        inquiry = Inquiry.about(view, book and (view.book(book).id if to_chapter else book), to_chapter)
    return Toolbox(library, inquiry, lambda step: terminal.remark(f"· {step.text}"), may_write)


def _confirm(call: str) -> bool:
    """Ask whether the model may call one of the user's own tools. Piped input is follow-ups, and so no answer."""
    if not sys.stdin.isatty():
        terminal.remark("  It was not run: it needs your yes, and there is no terminal to ask on.")
        return False
    print(terminal.printable(f"Run {call}? [y/N] "), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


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
    book: AnyBooksOption = None,
    to_chapter: Annotated[int | None, typer.Option(min=1, help="The model sees nothing later, and no notes.")] = None,
    save: Annotated[bool, typer.Option("--save", help="Keep the answer as a note.")] = False,
    mcp_config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="JSON with mcpServers, whose tools the model gets too.")
    ] = None,
    max_steps: MaxSteps = agent.USUAL_STEPS,
    max_tokens: MaxTokens = agent.USUAL_TOKENS,
    library: LibraryOption = None,
) -> None:
    """Ask your own model. Each line of standard input is a follow-up. It ends with 1 if a quote is unverified."""
    _check_installed()
    from booksapi.agent.dialogue import Budget, Dialogue
    from booksapi.agent.endpoint import UserModel
    from booksapi.agent.outside_tools import outside_tools
    from booksapi.library.notes import citations_in

    if to_chapter and not book:
        raise BadRequest("bad_options", "--to-chapter is a chapter of one book.", "Add --book.")
    is_unverified = False
    with opened(library) as open_library, ExitStack() as connected:
        toolbox, model = _toolbox(open_library, book, to_chapter), UserModel(open_library.settings)
        tools = connected.enter_context(outside_tools(mcp_config, toolbox, _confirm)) if mcp_config else []
        dialogue = Dialogue(model, toolbox, Budget(max_steps, max_tokens), tools)
        for asked in chain([question], _follow_ups()):
            _show(answer := dialogue.ask(asked))
            if not (answer.unverified or any(citations_in(answer.text))):
                terminal.remark("The answer cites nothing, so it may be made up.")
            is_unverified |= bool(answer.unverified)
            if save:
                with open_library.view() as view:
                    note = view.editor.keep_answer(toolbox.inquiry.notebook, asked, answer.text, answer.unverified)
                terminal.remark(f"Saved in {note.address}.")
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
    done = f"{counted(total - failures, 'chapter')} digested."
    print(f"{done} {failures} failed; run it again for those." if failures else done)
    raise typer.Exit(bool(failures))


def compile_notes(
    book: BookArgument, max_steps: MaxSteps = 150, max_tokens: MaxTokens = 3_000_000, library: LibraryOption = None
) -> None:
    """Have your own model turn a book into linked, cited notes. It can add to your notes, and not change them."""
    _check_installed()
    from booksapi.agent.dialogue import Budget, Dialogue
    from booksapi.agent.endpoint import UserModel
    from booksapi.api.prompts import compile_task

    with opened(library) as open_library:
        with open_library.view() as view:
            book_id, rules = view.book(book).id, view.notes.rules()
        toolbox = _toolbox(open_library, book_id, may_write=True)
        dialogue = Dialogue(UserModel(open_library.settings), toolbox, Budget(max_steps, max_tokens))
        _show(dialogue.ask(compile_task(book_id, rules)))
        with open_library.view() as view:
            problems = view.notes.problems(book_id)
    print(f"check_memory finds {counted(len(problems), 'problem')}.")
    terminal.print_rows([each.path, each.kind, each.detail] for each in problems)


def tidy(
    book: Annotated[
        str | None, typer.Argument(help="An id, part of a title, or _personal. Without it, all notes.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be done, and change nothing.")] = False,
    max_steps: MaxSteps = 500,
    library: LibraryOption = None,
) -> None:
    """Have your own model file journal entries, and mark contradictions and claims that their citations lack."""
    _check_installed()
    from booksapi.agent.tidier import Tidier

    counts: Counter[str] = Counter()
    with opened(library) as open_library:
        tidier = Tidier(open_library, max_steps, dry_run)
        with open_library.view() as view:
            books = view.notes.book_ids(book)
        for finding in chain.from_iterable(map(tidier.run, books)):
            counts[finding.action] += 1
            terminal.print_rows([finding])
    done = ", ".join(f"{count} {action}" for action, count in counts.items()) or "Nothing new to file or to mark"
    terminal.remark(f"{done}. Nothing was changed." if dry_run else f"{done}.")
    if tidier.has_more:
        terminal.remark("--max-steps was spent, and there is more to look at. Run it again.")
    raise typer.Exit("failed" in counts)
