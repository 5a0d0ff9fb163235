"""The series that a package document puts its book in, as EPUB 3 or calibre writes it."""

from contextlib import suppress

from lxml import etree

from booksapi.model import LARGEST_SERIES_INDEX
from booksapi.text.normal_form import one_line

Volume = tuple[str, float | None]  # the name of the series, and the place in it


def _index(written: str) -> float | None:
    """Read a place such as 2, 2.50 or 2,5. EPUB 3 allows more levels, as in 2.1.3, of which two are kept."""
    with suppress(ValueError):
        index = float(".".join(written.replace(",", ".").split(".")[:2]))
        if 0 <= index <= LARGEST_SERIES_INDEX:
            return index
    return None


def _text(meta: etree.Element) -> str:
    return one_line(meta.text or meta.get("content", ""))


def _collection(metas: list[etree.Element]) -> Volume | None:
    """Find the first collection that is a series. A set, such as a list of the best novels, has no story to spoil."""
    refinements = {
        (meta.get("refines", "").lstrip("#"), meta.get("property")): _text(meta)
        for meta in metas
        if meta.get("refines")
    }
    for meta in metas:
        # A collection that refines another is the larger one that holds it.
        if meta.get("property") == "belongs-to-collection" and not meta.get("refines") and _text(meta):
            kind = refinements.get((meta.get("id", ""), "collection-type"), "").lower()
            index = _index(refinements.get((meta.get("id", ""), "group-position"), ""))
            if kind == "series" or (not kind and index is not None):
                return _text(meta), index
    return None


def _calibre_series(metas: list[etree.Element]) -> Volume:
    values = {meta.get("name") or meta.get("property"): _text(meta) for meta in metas}
    series = values.get("calibre:series", "")
    return series, _index(values.get("calibre:series_index", "")) if series else None


def series_in(root: etree.Element) -> Volume:
    """Give the book's series and its place in it. The name is empty if it has none."""
    metas = [meta for meta in root.iter("meta") if next(meta.iterancestors("collection"), None) is None]
    return _collection(metas) or _calibre_series(metas)
