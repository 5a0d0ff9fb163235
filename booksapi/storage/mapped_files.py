"""Mapping files into memory, and bounding how much of them a process holds."""

import ctypes
import mmap
import os
import resource
import threading
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# Before Python 3.13, `mmap` keeps a file descriptor for each map, and a library may have more books than those.
_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_ssize_t
_libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long]
_libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
_libc.madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
_MAP_FAILED = -1
_MEMORY_STATUS, _STATUS_BYTES = Path("/proc/self/statm"), 200
_MOST_BYTES_READ_AHEAD = 2 << 30
_BYTES_AN_ADVICE = 128 << 10  # Linux may ignore the rest of a longer range
# Memory grows only by page faults. One may map 2 MB, so a process can grow by 100 MB in a millisecond.
_FAULTS_BETWEEN_LOOKS = 8
_SHARE_WORTH_LETTING_GO = 1 / 2  # less stays mapped, or it would go at every look once something else has the memory

_maps: weakref.WeakValueDictionary[int, ctypes.Array[ctypes.c_char]] = weakref.WeakValueDictionary()  # by address
_maps_lock = threading.Lock()
_bytes_ever_mapped = 0


def map_file(path: Path) -> memoryview:
    """Map a file for as long as any part of it is in use, even if it is deleted. Raises ValueError if it is empty."""
    global _bytes_ever_mapped
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if not size:
            raise ValueError(f"{path.name} is empty")
        address = _libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
    if address == _MAP_FAILED:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), path)
    mapped = (ctypes.c_char * size).from_address(address)
    weakref.finalize(mapped, _libc.munmap, address, size).atexit = False
    with _maps_lock:
        _maps[address] = mapped
        _bytes_ever_mapped += size
    return memoryview(mapped).toreadonly()


def read_ahead(paths: Iterable[Path]) -> None:
    """Have the system fetch these files into its cache, up to a limit. It costs little where they are there already."""
    room = _MOST_BYTES_READ_AHEAD if hasattr(os, "posix_fadvise") else 0
    for path in paths:
        with suppress(OSError), path.open("rb") as file:
            size = min(path.stat().st_size, room)
            for start in range(0, size, _BYTES_AN_ADVICE):
                os.posix_fadvise(file.fileno(), start, _BYTES_AN_ADVICE, os.POSIX_FADV_WILLNEED)
            room -= size


def _resident_bytes() -> tuple[int, int]:
    """Say how much memory this process has: in all, and of files. Only Linux tells, and others are left to manage."""
    with suppress(FileNotFoundError), _MEMORY_STATUS.open("rb", buffering=0) as status:
        _size, resident, of_files, *_ = status.read(_STATUS_BYTES).split()
        return int(resident) * mmap.PAGESIZE, int(of_files) * mmap.PAGESIZE
    return 0, 0


def _page_faults() -> int:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_minflt + usage.ru_majflt


class PageLimit:
    """Bounds how much of the mapped files this process holds. The system may still have the rest for the next use."""

    def __init__(self) -> None:
        self._bytes_at_first, _ = _resident_bytes()
        self._faults_at_last_look = 0

    def enforce(self, most_growth: int) -> None:
        """Let go of the pages that have been used, if the process has grown by more than so many bytes."""
        if _bytes_ever_mapped <= most_growth:  # a small library may be held whole, which spares asking the system
            return
        faults = _page_faults()
        # A fork starts the count again.
        if abs(faults - self._faults_at_last_look) < _FAULTS_BETWEEN_LOOKS:
            return
        self._faults_at_last_look = faults
        resident, of_files = _resident_bytes()
        if resident - self._bytes_at_first > most_growth and of_files > most_growth * _SHARE_WORTH_LETTING_GO:
            with _maps_lock:
                maps = list(_maps.items())
            for address, mapped in maps:
                _libc.madvise(address, len(mapped), mmap.MADV_DONTNEED)
