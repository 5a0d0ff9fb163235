"""Files of named arrays, which are mapped into memory and not read, so that opening a large one costs nothing.

A file holds its arrays one after another, then their table as JSON, and last the length of that table.
"""

import json
import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from booksapi.files import replacing
from booksapi.model import Arrays
from booksapi.storage.mapped_files import map_file

_ALIGNMENT = 8
_TABLE_LENGTH = struct.Struct("<Q")


def write_arrays(path: Path, groups: Iterable[Arrays]) -> None:
    """Write groups of arrays, one group at a time, as a file that is whole or absent."""
    table = []
    with replacing(path) as file:
        for arrays in groups:
            places = {}
            for name, array in arrays.items():
                file.write(bytes(-file.tell() % _ALIGNMENT))
                places[name] = (array.dtype.str, len(array), file.tell())
                file.write(np.ascontiguousarray(array).data)
            table.append(places)
            del arrays  # before the next group is made
        encoded = json.dumps(table).encode()
        file.write(encoded + _TABLE_LENGTH.pack(len(encoded)))


def read_arrays(path: Path) -> list[Arrays]:
    """Open a file's groups of arrays. Raises ValueError if it is empty, cut short or no file of arrays."""
    content = map_file(path)
    table_end = len(content) - _TABLE_LENGTH.size
    if table_end < 0:
        raise ValueError(f"{path.name} has no table")
    (table_length,) = _TABLE_LENGTH.unpack_from(content, table_end)
    return [
        {name: np.frombuffer(content, *place) for name, place in places.items()}
        for places in json.loads(content[table_end - table_length : table_end].tobytes())
    ]
