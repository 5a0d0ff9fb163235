"""Keeping up with a file of lines that other processes add to."""

import threading
from abc import ABC, abstractmethod
from pathlib import Path
from typing import BinaryIO

from booksapi.files import Stamp, stamp_of

_LAST_BYTES_KEPT = 200


class GrowingFile(ABC):
    """Reads each line once. A subclass keeps what it needs of the lines, and calls `_catch_up` under `_lock`.

    Writers put a line's newline before it, so that a line which a crash cut short spoils no other.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._stamp: Stamp | None = None
        self._position = 0  # the end of the last sound line
        self._last_bytes = b""  # those just before that position

    @abstractmethod
    def _take(self, line: bytes, position: int) -> bool:
        """Take in the line that starts at this position, and say whether it was sound."""

    @abstractmethod
    def _clear(self) -> None:
        """Forget every line."""

    def _start_again(self) -> None:
        self._stamp, self._position, self._last_bytes = None, 0, b""
        self._clear()

    def _has_only_grown(self, file: BinaryIO) -> bool:
        """Tell whether what was read is still there. A backup may have been restored, or a change undone."""
        file.seek(self._position - len(self._last_bytes))
        return file.read(len(self._last_bytes)) == self._last_bytes

    def _catch_up(self) -> None:
        """Take in the lines that were added since the last call."""
        try:
            stamp = stamp_of(self.path.stat())
            if stamp == self._stamp:
                return
            file = self.path.open("rb")
        except FileNotFoundError:
            self._start_again()
            return
        with file:
            if not self._has_only_grown(file):
                self._start_again()
            position = file.seek(self._position)
            for line in file:
                is_sound = self._take(line.rstrip(b"\r\n"), position)
                position += len(line)
                if is_sound:  # an unsound last line may be one that is still being written, so it is read again
                    self._position, self._last_bytes = position, line[-_LAST_BYTES_KEPT:]
        self._stamp = stamp
