"""A short mystery in Chinese and in English, kept as text and made into EPUBs when it is wanted."""

import html
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ebooklib import epub

from booksapi.library.ingest.sources import Source


def _write_epub(text: str, language: str, path: Path) -> None:
    """The text is a title and a description, then each chapter's title and paragraphs, with blank lines between."""
    (title, description), *chapters = (block.splitlines() for block in text.strip().split("\n\n"))
    book = epub.EpubBook()
    book.set_identifier(f"booksapi-sample-{language}")
    book.set_title(title)
    book.set_language(language)
    book.add_author("booksapi")
    book.add_metadata("DC", "description", description)
    for number, (heading, *paragraphs) in enumerate(chapters, 1):
        page = epub.EpubHtml(title=heading, file_name=f"{number}.xhtml", lang=language)
        page.content = f"<h1>{html.escape(heading)}</h1>" + "".join(
            f"<p>{html.escape(each)}</p>" for each in paragraphs
        )
        book.add_item(page)
        book.spine.append(page)
        book.toc.append(page)
    book.add_item(epub.EpubNcx())
    book.add_item(epub.EpubNav())
    epub.write_epub(str(path), book, {"raise_exceptions": True})


@contextmanager
def sample_sources() -> Iterator[list[Source]]:
    with tempfile.TemporaryDirectory() as folder:
        sources = []
        for text in sorted(Path(__file__).parent.glob("*.txt")):
            path = Path(folder, f"sample-{text.stem}.epub")
            _write_epub(text.read_text("utf-8"), text.stem, path)
            sources.append(Source(path, path.name))
        yield sources
