"""The command that serves."""

import logging
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from booksapi.cli.options import LibraryOption, opened, settings_for

_WELCOME = """
booksapi is serving {books} from {folder} at {url}
Drop more books into {inbox}. Ctrl-C stops it.

Paste this to an agent, with your question:

  Fetch {url}/api{token} and use that API to answer from my books, citing refs.
"""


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
    shown_host = "127.0.0.1" if host in ("0.0.0.0", "::", "") else f"[{host.strip('[]')}]" if ":" in host else host
    url = settings.public_url or f"http://{shown_host}:{listener.getsockname()[1]}"
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("booksapi").setLevel(logging.INFO)
    with opened(library) as own:
        if samples and not own.shelf.ids():
            with sample_sources() as sources:
                import_with_progress(own, sources, Options())
        if paths:
            import_with_progress(own, [source for path in paths for source in sources_at(path)], Options())
        for outcome in own.look_at_inbox():
            report(outcome)
        count = len(own.shelf.records())
        welcome = _WELCOME.format(
            books=f"{count} book{'s' * (count != 1)}",
            folder=own.shelf.root,
            inbox=own.shelf.inbox,
            url=url,
            token=" (with the header Authorization: Bearer YOUR_TOKEN)" * bool(settings.token),
        )
        server.serve(own, listener, when_ready=lambda: print(welcome, flush=True))
