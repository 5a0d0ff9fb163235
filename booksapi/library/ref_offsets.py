"""A place in a book as callers write it: a ref, 92:1, or a ref and an offset in its paragraph, 92:1~1200."""

import re
from typing import NamedTuple

from booksapi.errors import BadRequest, shown
from booksapi.model import Ref

_PLACE = re.compile(r"\[?@?(?P<chapter>\d{1,9})\s*[:：]\s*(?P<paragraph>\d{1,9})(?:\s*[~～]\s*(?P<offset>\d{1,9}))?\]?")


class Place(NamedTuple):
    ref: Ref
    offset: int | None = None  # how many characters of the paragraph come before it

    def __str__(self) -> str:
        return str(self.ref) if self.offset is None else f"{self.ref}~{self.offset}"

    @classmethod
    def parse(cls, asked: str) -> "Place":
        """Read a place, alone or as a citation."""
        if not (found := _PLACE.fullmatch(asked.strip())):
            raise BadRequest(
                "bad_ref",
                f"The ref {shown(asked)} is malformed.",
                "Send chapter:paragraph, such as 197:12, or a hit's at, such as 92:1~1200, as search gives them.",
            )
        ref = Ref(int(found["chapter"]), int(found["paragraph"]))
        return cls(ref, int(found["offset"]) if found["offset"] else None)
