"""The commands for questions in plain words: finding passages, and embedding books so that meaning counts too."""

from typing import Annotated, Any

import typer

from booksapi.api.render.passages import lines_with_refs
from booksapi.cli import terminal
from booksapi.cli.library import ask, opened
from booksapi.cli.options import (
    BOOKS_HELP,
    AnyBooksOption,
    FromChapterOption,
    JsonOption,
    LibraryOption,
    SinceOption,
    SpeakerOption,
    ToChapterOption,
    UntilOption,
)
from booksapi.errors import counted


def show_passages(reply: dict[str, Any]) -> None:
    for passage in reply.get("passages", []):
        by_meaning = "by meaning" if passage["match"] == "meaning" else None
        terminal.print_heading(*map(passage.get, ("book", "part", "chapter_title", "time")), by_meaning)
        for ref, text in lines_with_refs(passage):
            terminal.print_line(ref, [(text, False)])
        print()
    if reply.get("missing"):
        terminal.remark(f"Not in the text: {', '.join(reply['missing'])}.")


def find(
    question: Annotated[list[str], typer.Argument(help="Any text.")],
    book: AnyBooksOption = None,
    from_chapter: FromChapterOption = None,
    to_chapter: ToChapterOption = None,
    speaker: SpeakerOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    limit: int = 5,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Find the passages that answer a question in plain words."""
    chapters = {"from_chapter": from_chapter, "to_chapter": to_chapter}
    in_chats = {"speaker": speaker, "since": since, "until": until}
    reply = ask(library, "find_passages", q=" ".join(question), book=book, limit=limit, **chapters, **in_chats)
    if as_json:
        terminal.print_json(reply)
    else:
        show_passages(reply)
        for remark in filter(None, [reply.get("notice"), None if reply["passages"] else "No passage fits."]):
            terminal.remark(remark)
    raise typer.Exit(not reply["passages"])


def embed(
    selection: Annotated[str, typer.Argument(help=BOOKS_HELP)],
    remove: Annotated[bool, typer.Option("--remove", help="Delete their embeddings instead.")] = False,
    library: LibraryOption = None,
) -> None:
    """Send books to your own embedding model, so that their passages are also found by meaning."""
    from booksapi.cli.progress import counting

    with opened(library) as open_library:
        with open_library.view() as view:
            book_ids = [book.id for book in view.select(selection).books]
        for book_id in book_ids:
            if remove:
                open_library.remove_embeddings(book_id)
                print(f"{book_id}: embeddings removed.")
                continue
            embedder = open_library.embedder(book_id)
            with counting(book_id, len(embedder.waiting), "passages") as count:
                embedder.run(count)
            total = counted(embedder.total, "passage")
            print(f"{book_id}: {len(embedder.waiting):,} of {total} newly embedded.", flush=True)
