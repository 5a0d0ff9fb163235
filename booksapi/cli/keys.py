"""The commands for keys."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from booksapi.cli import terminal
from booksapi.cli.library import opened
from booksapi.cli.options import BOOKS_HELP, JsonOption, LibraryOption
from booksapi.errors import counted, listed
from booksapi.model import PERSONAL, UTC_FORMAT

if TYPE_CHECKING:
    from booksapi.library.keys import Key

key = typer.Typer(help="Make, list and revoke keys, which share a part of the library.", rich_markup_mode=None)

_NO_TOKEN = (
    "BOOKSAPI_TOKEN is not set here. A server without it serves only its own machine, where a caller that leaves "
    "the key out has full access."
)


def _in_utc(moment: datetime | None) -> str | None:
    return moment.strftime(UTC_FORMAT) if moment else None


def _fields(key: "Key", last_use: datetime | None = None) -> dict[str, Any]:
    share = key.share
    return {
        "name": key.name,
        "books": share.books and share.books.names(),
        "read_only": share.read_only,
        "personal": share.personal,
        "todos": share.todos,
        "chats": share.chats,
        "oauth": key.authorization is not None,
        "made": _in_utc(key.made),
        "expires": _in_utc(key.expires),
        "last_used": _in_utc(last_use),
    }


def _share_in_words(key: "Key") -> str:
    from booksapi.access import EVERY_FOLDER

    share = key.share
    parts = ["all books but the private ones" if share.books is None else listed(share.books.names()) or "no books"]
    parts += ["all personal notes" if each == EVERY_FOLDER else f"personal notes in {each}/" for each in share.personal]
    flags = {"todos": share.todos, "chats": share.chats, "read-only": share.read_only, "OAuth": bool(key.authorization)}
    return "; ".join([*parts, *filter(flags.get, flags)])


def _end_in_words(key: "Key") -> str:
    if key.expires is None:
        return ""
    return f"{'expired' if key.has_expired else 'expires'} {key.expires.astimezone():%Y-%m-%d}"


@key.command()
def add(
    name: Annotated[str, typer.Argument(help="What the list of keys and the notes' history call it.")],
    books: Annotated[
        list[str] | None,
        typer.Option(metavar="SELECTION", help=f"{BOOKS_HELP} Without it, all but the private books and the chats."),
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="It changes no note or todo.")] = False,
    personal: Annotated[
        list[str] | None, typer.Option(metavar="FOLDER", help="This folder of the personal notes; . for all.")
    ] = None,
    todos: Annotated[bool, typer.Option("--todos", help="The todos.")] = False,
    chats: Annotated[bool, typer.Option("--chats", help="The chat archives, but for the private ones.")] = False,
    days: Annotated[int | None, typer.Option(metavar="N", help="It expires after so many days.")] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Make a key, and print its token, which is never shown again. --books and --personal may be repeated."""
    from booksapi.library.keys.manager import KeyRequest

    with opened(library) as open_library, open_library.view() as view:
        made, token = view.keys.add(KeyRequest(name, books, read_only, personal or (), todos, chats, days))
        seen, part = view.keys.books_of(made), made.grant.personal_part
        shares_no_note = part is not None and not any(part.includes(note.path) for note in view.notes.listed(PERSONAL))
    if as_json:
        terminal.print_json(_fields(made) | {"token": token})
    else:
        terminal.remark(f"{made.name}: {_share_in_words(made)}. It sees {counted(len(seen), 'book')} now.")
        terminal.remark("Send this token as Authorization: Bearer. It is not shown again.")
        print(token)
    if guarded := [book.id for book in seen if book.is_private or (book.kind == "chats" and not chats)]:
        terminal.remark(f"Warning: among its books are private ones or chats: {listed(guarded)}.")
    if personal and shares_no_note:
        terminal.remark("Warning: no personal note is there yet. A folder's capitals count.")
    if not open_library.settings.token:
        terminal.remark(_NO_TOKEN)


@key.command("list")
def list_keys(as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List the keys, with what each shares and when it was last used."""
    with opened(library, synchronised=False) as open_library, open_library.view() as view:
        keys = view.keys.listed()
    if as_json:
        terminal.print_json({"keys": [_fields(*each) for each in keys]})
    else:
        terminal.print_rows(
            [
                each.name,
                f"used {last_use.astimezone():%Y-%m-%d %H:%M}" if last_use else "never used",
                _share_in_words(each),
                _end_in_words(each),
            ]
            for each, last_use in keys
        )


@key.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: JsonOption = False) -> None:
    if not context.invoked_subcommand:
        list_keys(as_json=as_json)


@key.command()
def revoke(name: str, library: LibraryOption = None) -> None:
    """End a key at once, in every running server too."""
    with opened(library, synchronised=False) as open_library, open_library.view() as view:
        terminal.remark(f"{view.keys.revoke(name).name} is revoked.")
