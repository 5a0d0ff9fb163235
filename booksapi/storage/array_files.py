"""Files of named arrays, which are mapped into memory and not read, so that opening a large one costs nothing.

A file holds its arrays one after another, then their table as JSON, and last the length of that table.
"""

import ctypes
import json
import mmap
import os
import struct
import threading
import time
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from booksapi.files import replacing
from booksapi.model import Arrays

_ALIGNMENT = 8
_TABLE_LENGTH = struct.Struct("<Q")

# Before Python 3.13, `mmap` keeps a file descriptor for each map, and a library may have more books than those.
_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_ssize_t
_libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long]
_libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
_libc.madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
_MAP_FAILED = -1
_MEMORY_STATUS = Path("/proc/self/statm")
_SECONDS_BETWEEN_LOOKS = 0.05  # so that quick calls do not each pay for one

_maps: weakref.WeakValueDictionary[int, ctypes.Array[ctypes.c_char]] = weakref.WeakValueDictionary()  # by address
_maps_lock = threading.Lock()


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


def _map(path: Path) -> memoryview:
    """Map a file for as long as any part of it is in use, even if it is deleted."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size < _TABLE_LENGTH.size:
            raise ValueError(f"{path.name} has no table")
        address = _libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
    if address == _MAP_FAILED:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), path)
    mapped = (ctypes.c_char * size).from_address(address)
    weakref.finalize(mapped, _libc.munmap, address, size).atexit = False
    with _maps_lock:
        _maps[address] = mapped
    return memoryview(mapped).toreadonly()


def read_arrays(path: Path) -> list[Arrays]:
    """Open a file's groups of arrays. Raises ValueError if it is empty, cut short or no file of arrays."""
    content = _map(path)
    table_end = len(content) - _TABLE_LENGTH.size
    (table_length,) = _TABLE_LENGTH.unpack_from(content, table_end)
    return [
        {name: np.frombuffer(content, *place) for name, place in places.items()}
        for places in json.loads(content[table_end - table_length : table_end].tobytes())
    ]


def _resident_bytes() -> int:
    """Say how much of files this process has in memory. Only Linux tells, and other systems are left to manage."""
    with suppress(FileNotFoundError):
        _size, _resident, shared, *_ = _MEMORY_STATUS.read_bytes().split()
        return int(shared) * mmap.PAGESIZE
    return 0


class PageLimit:
    """Bounds how much of the mapped files this process holds. The system may still have the rest for the next use."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._next_look = 0.0
        self._bytes_when_let_go = _resident_bytes()

    def enforce(self) -> None:
        """Let go of the pages that have been used, once they are too many. They cost little to map again."""
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        if _resident_bytes() - self._bytes_when_let_go > self._most_bytes:
            with _maps_lock:
                maps = list(_maps.items())
            for address, mapped in maps:
                _libc.madvise(address, len(mapped), mmap.MADV_DONTNEED)
            self._bytes_when_let_go = _resident_bytes()
