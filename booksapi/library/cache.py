"""The text and outlines that a process keeps. A book's keys hold its text's hash, so they cannot be stale."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")


class Cache(Generic[Value]):
    def __init__(self, size: int, size_of: Callable[[Value], int]) -> None:
        self.size, self._size_of = size, size_of
        self._values: LRUCache[Hashable, Value] = LRUCache(size, size_of)
        self._lock = threading.Lock()
        # One load at a time: threads that want the same value wait for it, and memory does not grow with threads.
        self._loading = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._values.get(key)

    def load(
        self, key: Hashable, make: Callable[[], Value], is_fresh: Callable[[Value], bool] = lambda _: True
    ) -> Value:
        if (value := self.get(key)) is not None and is_fresh(value):
            return value
        with self._loading:
            if (value := self.get(key)) is None or not is_fresh(value):
                value = make()
                if self._size_of(value) <= self.size:
                    with self._lock:
                        self._values[key] = value
            return value
