"""What was forgiven while reading a file, told once for each kind of fault."""

from booksapi.errors import listed
from booksapi.text.normal_form import one_line


class Repairs:
    def __init__(self) -> None:
        self._places: dict[str, dict[str, None]] = {}

    def note(self, what: str, where: str = "") -> None:
        places = self._places.setdefault(what, {})
        if where:
            places[one_line(where)[:100]] = None

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(
            f"{what}: {listed(list(places), 5)}." if places else f"{what}." for what, places in self._places.items()
        )
