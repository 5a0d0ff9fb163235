"""What there is to import: files, folders of books, and folders that are one book."""

import hashlib
import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from booksapi.errors import Refused
from booksapi.files import path_as_text, replacing
from booksapi.formats.chats import layout
from booksapi.formats.chats.export import is_export
from booksapi.formats.documents import DOCUMENT_SUFFIXES, TEXT_SUFFIXES
from booksapi.formats.limits import check_document_size, check_file_size
from booksapi.formats.readers import BOOK_SUFFIXES, CONVERTIBLE_SUFFIXES, OTHER_TEXT_SUFFIXES
from booksapi.text.numerals import natural_order

SIDECAR = "metadata.opf"
_SUFFIXES_BEST_FIRST = BOOK_SUFFIXES + CONVERTIBLE_SUFFIXES


@dataclass(frozen=True)
class Source:
    """A file or a folder that is to become one book."""

    path: Path
    name: str  # what the user calls it
    sidecar: Path | None = None
    is_documents: bool = False  # a folder whose documents make one book
    is_withheld: bool = False  # it was found in a folder, and may be a private part of a chat export

    @classmethod
    def at(cls, path: Path, sidecar: Path | None = None, is_documents: bool = False) -> "Source":
        """Make a source that is called by its path."""
        return cls(path, path_as_text(path), sidecar, is_documents)

    @property
    def file_name(self) -> str:
        """Give the name that the source has as one file. A folder gets the suffix of the zip that it is copied to."""
        name = Path(self.name).absolute().name
        if not self.path.is_dir() or name.lower().endswith(".epub"):
            return name
        return name + (".zip" if self.is_documents else ".epub")

    @property
    def folder_of_pictures(self) -> Path | None:
        """Give the folder in which the pictures that the source links to may lie. Other formats hold their own."""
        if self.path.is_dir():
            return self.path if self.is_documents else None
        return self.path.parent if self.name.lower().endswith(TEXT_SUFFIXES) else None

    def files(self) -> list[Path]:
        """List the file itself, or those in the folder. A link is followed only if it stays in the folder."""
        if not self.path.is_dir():
            return [self.path]
        top = self.path.resolve()
        paths = [path for path in _walk(self.path) if path.resolve().is_relative_to(top)]
        if self.is_documents:
            return [path for path in paths if path.suffix.lower() in DOCUMENT_SUFFIXES]
        return paths

    def left_out(self) -> list[str]:
        """Name the files of a folder of documents that have text, in a format that cannot be part of it."""
        if not (self.is_documents and self.path.is_dir()):
            return []
        others = [path for path in _walk(self.path) if path.suffix.lower() in OTHER_TEXT_SUFFIXES]
        return [path_as_text(path.relative_to(self.path)) for path in others]

    def size(self) -> int:
        try:
            return sum(path.stat().st_size for path in self.files())
        except OSError:  # which is reported when the source's turn comes
            return 0

    def stamp(self) -> str:
        """Sum up the names, sizes and dates of its files, which show a change more cheaply than their content does."""
        paths = [*self.files(), *filter(None, [self.sidecar])]
        described = [(str(path), stat.st_size, stat.st_mtime_ns) for path in paths for stat in [path.stat()]]
        return hashlib.sha256(ascii(described).encode()).hexdigest()


def stamps_of(sources: Iterable[Source]) -> dict[str, str]:
    """Give the stamp of each source, by its name."""
    stamps = {}
    for source in sources:
        with suppress(OSError):  # taken away while we look
            stamps[source.name] = source.stamp()
    return stamps


def _can_list(folder: Path) -> bool:
    return folder.is_dir() and os.access(folder, os.R_OK | os.X_OK)


def _is_unpacked_epub(folder: Path) -> bool:
    if (folder / "META-INF" / "container.xml").is_file():
        return True
    return folder.suffix.lower() == ".epub" and not any(folder.glob("*.epub"))


def _walk(folder: Path, keep_epubs_whole: bool = False) -> Iterator[Path]:
    """Give the visible files in a tree, in natural order. A folder that is an EPUB may stand for its files."""
    for path in sorted(folder.iterdir(), key=lambda path: natural_order(path.name)):
        if path.name.startswith((".", "~$")) or path.name in ("__MACOSX", "node_modules"):  # Word's locks begin ~$
            continue
        if path.is_file() or (keep_epubs_whole and path.is_dir() and _is_unpacked_epub(path)):
            yield path
        elif _can_list(path) and not path.is_symlink():
            yield from _walk(path, keep_epubs_whole)


def _sidecar_of(path: Path) -> Path | None:
    """Find a book's metadata.opf. calibre keeps one book in a folder, in any number of formats, beside that file."""
    sidecar = path.parent / SIDECAR
    if not sidecar.is_file():
        return None
    books = {other.stem for other in path.parent.iterdir() if other.suffix.lower() in BOOK_SUFFIXES}
    return sidecar if books <= {path.stem} else None


def _relative(path: Path, folder: Path) -> PurePosixPath:
    return PurePosixPath(path.relative_to(folder))


def _best_formats(sources: list[Source]) -> list[Source]:
    """Keep only the best format of each book that calibre has in several."""

    def rank(source: Source) -> int:
        return _SUFFIXES_BEST_FIRST.index(source.path.suffix.lower())

    best: dict[Path, Source] = {}
    for source in sources:
        book = source.sidecar or source.path
        if book not in best or rank(source) < rank(best[book]):
            best[book] = source
    return list(best.values())


def books_in(folder: Path, may_be_unfinished: bool = False) -> list[Source]:
    """List the books and the chat exports in a folder and those below it.

    Books may be public, so no other file of an export is taken for one. Those that every export has are passed over.
    A doubtful one is withheld, so that its refusal tells the user. In a folder that may still be being filled, a name
    is enough for doubt, since the conversations may be the last to arrive.
    """
    paths = {path: _relative(path, folder) for path in _walk(folder, keep_epubs_whole=True)}
    export_folders = layout.export_folders(paths.values())
    doubtful_folders, is_doubtful_name = export_folders, layout.is_surely_of_an_export
    if may_be_unfinished:
        doubtful_folders = export_folders | layout.unfinished_export_folders(paths.values())
        is_doubtful_name = layout.may_be_of_an_export
    sources = []
    for path, relative in paths.items():
        suffix = path.suffix.lower()
        around = [export for export in export_folders if relative.is_relative_to(export)]
        is_usual = any(layout.is_usual_in_an_export(relative.relative_to(export)) for export in around)
        if layout.holds_conversations(relative):
            sources.append(Source.at(path))
        elif suffix in (".zip", ".json"):
            # An export's account files are not even opened, but a portal's download has its conversations in zips.
            if not (is_usual and suffix == ".json") and is_export(path):
                sources.append(Source.at(path))
        elif (path.is_dir() or suffix in _SUFFIXES_BEST_FIRST) and not is_usual:
            # An export that lies loose at the top shares the folder with whatever else the user has put there.
            is_in_an_export = any(export.parts and relative.is_relative_to(export) for export in doubtful_folders)
            source = Source.at(path, _sidecar_of(path))
            sources.append(replace(source, is_withheld=is_in_an_export or is_doubtful_name(relative)))
    return _best_formats(sources)


def sources_at(path: Path) -> list[Source]:
    """List what a path has to import. One that leads to no book is a source too, so that it is refused in its turn."""
    if str(path).startswith("~/"):  # as make hands it on
        path = path.expanduser()
    if not _can_list(path) or _is_unpacked_epub(path):
        return [Source.at(path, _sidecar_of(path) if os.access(path, os.R_OK) else None)]
    return books_in(path) or [Source.at(path, is_documents=True)]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _holds_part_of_an_export(folder: Path) -> bool:
    paths = [_relative(path, folder) for path in _walk(folder)]
    return bool(layout.export_folders(paths)) or any(map(layout.is_surely_of_an_export, paths))


def check_source(source: Source, max_bytes: int) -> None:
    """Refuse a source that is missing, unreadable, empty, private or too large, before anything is copied."""
    if not source.path.exists():
        raise Refused("no_such_file", "There is no such file or folder.", "Check the path.")
    if not os.access(source.path, os.R_OK) or not (source.path.is_file() or source.path.is_dir()):
        raise Refused("unreadable_file", "It is not a file that may be read.", "Check its permissions.")
    if not source.files():
        if source.is_documents and any(
            path.suffix.lower() == ".epub" for path in _walk(source.path, keep_epubs_whole=True)
        ):
            raise Refused(
                "not_a_book",
                "--as-book joins TXT, Markdown, HTML, PDF and Word files, and this folder has EPUBs instead.",
                "Import it with --series NAME: each is then a volume, and series:NAME searches them as one.",
            )
        raise Refused("not_a_book", "The folder has no books or documents in it.", "Check the path.")
    if source.is_withheld:
        raise Refused(
            "part_of_an_export",
            "By its name or its folder, it is part of a chat export, which is private. So it was not made a book.",
            "If it is a book, import it by its own path, or rename it and move it out of that folder.",
        )
    if source.is_documents and source.path.is_dir() and _holds_part_of_an_export(source.path):
        raise Refused(
            "part_of_an_export",
            "The folder holds files of a chat export, which is private. So it was not made a book.",
            "Import the export's zip as it was downloaded, or move its files out of the folder.",
        )
    if source.path.is_file() and is_export(source.path):
        return  # it is measured as it is read, since most of it is not
    size = source.size()
    check_file_size(size, max_bytes)
    if source.file_name.lower().endswith(TEXT_SUFFIXES):
        check_document_size(size)


def copy_source(source: Source, target: Path) -> None:
    """Copy a source to one file. A folder becomes a zip, which has the same bytes whenever the files do."""
    with replacing(target) as copy:
        if not source.path.is_dir():
            with source.path.open("rb") as original:
                shutil.copyfileobj(original, copy)
            return
        with zipfile.ZipFile(copy, "w") as folder_zip:
            for path in source.files():
                member = zipfile.ZipInfo(path_as_text(path.relative_to(source.path)))
                with path.open("rb") as original, folder_zip.open(member, "w") as packed:
                    shutil.copyfileobj(original, packed)
