"""Occurrences as arrays, so that counting a hundred thousand of them makes no objects."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Always 32 bits: searchsorted copies an array whose type differs from that of the values sought.
Positions = NDArray[np.int32]


class Spans(NamedTuple):
    """Ranges of a block's text, sorted by where they start."""

    starts: Positions
    ends: Positions

    @property
    def size(self) -> int:
        return len(self.starts)

    def only(self, which: NDArray[np.bool_] | NDArray[np.intp] | slice) -> "Spans":
        """Keep the spans that a mask, a list of indices or a slice selects."""
        return Spans(self.starts[which], self.ends[which])

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Give each span's start and end as plain integers."""
        return zip(self.starts.tolist(), self.ends.tolist(), strict=True)


NOWHERE = Spans(np.empty(0, dtype=np.int32), np.empty(0, dtype=np.int32))


def changes(values: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Mark the values that differ from the one before. The first is marked."""
    differs = np.empty(len(values), dtype=bool)
    differs[:1] = True
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def indices_in(firsts: NDArray[np.intp], beyonds: NDArray[np.intp]) -> NDArray[np.intp]:
    """List once each index that is in any of some ranges. They may overlap, but must be sorted by both ends."""
    previous_beyonds = np.concatenate([[0], beyonds[:-1]])
    firsts = np.maximum(firsts, previous_beyonds)
    sizes = np.maximum(beyonds - firsts, 0)
    listed_before = sizes.cumsum() - sizes
    indices = np.arange(sizes.sum())
    indices += np.repeat(firsts - listed_before, sizes)
    return indices


def end_to_end(by_block: Sequence[NDArray[np.integer]], offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """Turn numbers that count within each of some blocks into numbers that count through them all."""
    joined = np.repeat(offsets, list(map(len, by_block)))
    joined += np.concatenate(by_block)
    return joined


def united(several: Sequence[Spans]) -> Spans:
    """Gather all the spans, each once. Of those that start together, the longest is first."""
    several = [spans for spans in several if spans.size]
    if len(several) <= 1:
        return several[0] if several else NOWHERE
    # With the start in the high bits and the end subtracted, one sort of numbers gives that order.
    packed = np.concatenate([(spans.starts.astype(np.int64) << 32) - spans.ends for spans in several])
    packed.sort()
    packed = packed[changes(packed)]
    starts = (packed >> 32) + 1
    return Spans(starts.astype(np.int32), ((starts << 32) - packed).astype(np.int32))


def outermost(spans: Spans) -> Spans:
    """Drop the spans that lie inside another, which leaves the ends sorted too."""
    return spans.only(changes(np.maximum.accumulate(spans.ends)))
