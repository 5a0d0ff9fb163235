"""Searching digests. They are kept apart from the book's text, so that no hit or quote can come from one."""

from collections.abc import Mapping
from contextlib import suppress

from booksapi.errors import BadRequest
from booksapi.search.deadline import Deadline
from booksapi.search.match.block import Block, Stretch
from booksapi.search.match.matcher import Findings
from booksapi.search.match.scope import Scope
from booksapi.search.query import parse_query
from booksapi.storage.folder.digests import Digest
from booksapi.text.normal_form import one_line


def digested_with(q: str, digests: Mapping[int, Digest], language: str) -> list[int]:
    block = Block(((n, one_line(" / ".join([each.summary, *each.keywords]))) for n, each in digests.items()), language)
    with suppress(BadRequest):
        return list(Findings(Scope([Stretch.of(block)], Deadline()), parse_query(q), "chapter").hits_by_chapter())
    return []
