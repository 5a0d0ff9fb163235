"""The command that serves."""

import logging
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from booksapi.cli.library import opened, settings_for
from booksapi.cli.options import LibraryOption
from booksapi.errors import counted

_MOST_CHARS_INDEXED_FIRST = 20_000_000  # a few seconds' work
_WELCOME = """
booksapi is serving {books} from {folder} at {url}
Drop more books into {inbox}. Ctrl-C stops it.

Paste this to an agent that has a shell, with your question:

  Fetch {url}/api{token} and use that API to answer from my books, citing refs.
"""


def _host_to_visit(host: str) -> str:
    """Write the host that is listened on as a browser on this machine would reach it."""
    if host in ("0.0.0.0", "::", ""):
        return "127.0.0.1"
    return f"[{host.strip('[]')}]" if ":" in host else host


def serve(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Books to import first.", readable=False)
    ] = None,
    host: Annotated[str, typer.Option(help="Beyond loopback, BOOKSAPI_TOKEN must be set.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    samples: Annotated[
        bool, typer.Option("--samples", help="Import the two sample mysteries into a new library.")
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Import the paths and the library's inbox, and serve the API and the pages."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    from booksapi.cli.progress import import_with_progress, report
    from booksapi.library.ingest.importer import Options
    from booksapi.library.ingest.sources import sources_at
    from booksapi.library.samples import sample_sources
    from booksapi.web import server
    from booksapi.web.gate import check_listening

    settings = settings_for(library)
    check_listening(host, settings)
    listener = server.listen(host, port)
    url = settings.public_url or f"http://{_host_to_visit(host)}:{listener.getsockname()[1]}"
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("booksapi").setLevel(logging.INFO)
    with opened(library, synchronised=False) as open_library:
        # A long indexing is left to the workers, which serve each book as it is finished.
        is_quick = open_library.chars_to_index() <= _MOST_CHARS_INDEXED_FIRST
        if is_quick:
            open_library.synchronise()
        if samples and open_library.is_new:
            with sample_sources() as sources:
                import_with_progress(open_library, sources, Options())
        if paths:
            import_with_progress(open_library, [source for path in paths for source in sources_at(path)], Options())
        for outcome in open_library.take_changes() if is_quick else ():
            report(outcome)
        welcome = _WELCOME.format(
            books=counted(open_library.book_count, "book"),
            folder=open_library.folder,
            inbox=open_library.inbox_folder,
            url=url,
            token=" (with the header Authorization: Bearer YOUR_TOKEN)" if settings.token else "",
        )
        server.serve(open_library, listener, when_ready=lambda: print(welcome, flush=True))
