"""All the commands, in the order that --help lists them."""

from typing import Annotated

import typer

from booksapi.cli import asking, browsing, connecting, doctor, importing, notes, serving
from booksapi.cli.opening import LibraryOption, choose_library

app = typer.Typer(
    help="Whole books, searchable by AI agents, on your own machine.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"booksapi {version('booksapi')}")
        raise typer.Exit


@app.callback()
def _before_any(
    library: LibraryOption = None,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    choose_library(library)


app.command()(serving.serve)
app.command("import")(importing.import_books)
for command in (browsing.books, browsing.toc, browsing.read, browsing.search, browsing.trace):
    app.command()(command)
app.add_typer(notes.memory, name="memory")
app.add_typer(notes.todo, name="todo")
app.command()(asking.ask)
app.command()(asking.digest)
app.command("compile")(asking.compile_notes)
app.command()(connecting.connect)
app.command()(connecting.mcp)
app.command()(importing.remove)
app.command()(importing.rebuild)
app.command()(doctor.doctor)
