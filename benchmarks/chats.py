"""A chat export: 1,200 conversations of 40 messages, and one of a gigabyte."""

import json
from pathlib import Path

import numpy as np

from benchmarks import prose
from benchmarks.measures import queries, report, seconds, spread, timed_import, worker_megabytes
from booksapi.library.ingest.importer import Options
from booksapi.library.ingest.sources import Source
from booksapi.library.library import OpenLibrary
from booksapi.settings import Settings
from tests.support.exports import claude
from tests.support.processes import Product


def _write_export(path: Path, reasoning_chars: int) -> Path:
    """Half of the conversations are Chinese. Reasoning is what makes a real export large, and is not kept."""
    rng, languages = np.random.default_rng(5), [prose.Language(chinese=True), prose.Language(chinese=False)]
    with path.open("w", encoding="utf-8") as file:
        for number in range(1200):
            sizes = [80, 500] if number % 2 == 0 else [200, 1200]
            cast = rng.integers(5000, 40_000, 5)
            texts = ["\n\n".join(languages[number % 2].chapter(rng, sizes[turn % 2], cast)) for turn in range(40)]
            conversation = claude(
                f"Talk {number}", [("assistant" if n % 2 else "user", f"{n} {text}") for n, text in enumerate(texts)]
            )
            for message in conversation["chat_messages"][1::2]:
                message["content"].append({"type": "thinking", "thinking": "Let me see. " * (reasoning_chars // 12)})
            file.write(("," if number else "[") + json.dumps(conversation, ensure_ascii=False))
        file.write("]")
    return path


def chats(product: Product) -> None:
    product.serve()
    export = _write_export(product.scratch / "conversations.json", 0)
    (first, peak), (second, _) = timed_import(product, export), timed_import(product, export)
    report("the archive", f"{product.get('/api/books')['books'][0]['chars']:,} characters")
    report("import; its peak memory", f"{first:.1f} s; {peak:.0f} MB")
    report("the same export again", f"{second:.1f} s")
    with OpenLibrary(Settings(library=product.library)) as library:
        again = seconds(lambda: list(library.import_sources([Source.at(export)], Options())))
        chapters = library.shelf.chapters("chats-claude", library.shelf.record("chats-claude"))
    report("the same, without the command's start", f"{again:.2f} s")
    asked = queries([(chapter.title, chapter.paragraphs) for chapter in chapters], 120, seed=5)
    report(
        "a search: median; 95th percentile", spread([seconds(product.search, "chats-claude", q) for q in asked][20:])
    )
    report("a worker's peak memory", f"{worker_megabytes(product):.0f} MB")
    product.run("remove", "chats-claude")
    elapsed, peak = timed_import(product, _write_export(export, 38_000))
    report(f"an export of {export.stat().st_size / 1e9:.2f} GB; its peak memory", f"{elapsed:.0f} s; {peak:.0f} MB")
