"""Who said each paragraph of a chat archive and when, and the filter on those."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from booksapi.model import Arrays


class Speakers(NamedTuple):
    """The speaker and the time of each paragraph of a block.

    Times are ISO 8601 in UTC, which sort as text; an unknown one is empty.
    """

    names: NDArray[np.bytes_]
    times: NDArray[np.bytes_]

    @classmethod
    def among(cls, arrays: Arrays) -> "Speakers | None":
        """Take the speakers from a block's arrays, if it is of a chat archive."""
        return cls(arrays["speakers"], arrays["times"]) if "speakers" in arrays else None

    def of(self, paragraph: int) -> tuple[str, str]:
        """Give the speaker and the time of the paragraph that has this index in the block."""
        return self.names[paragraph].decode(), self.times[paragraph].decode()


def speaker_arrays(names: Sequence[str], times: Sequence[str]) -> Arrays:
    """Make the arrays that say who spoke each paragraph of a block, and when."""
    return {"speakers": np.array(names, dtype="S"), "times": np.array(times, dtype="S")}


class SpeakerFilter(NamedTuple):
    """Limits hits to the paragraphs between two times, and perhaps to one speaker's."""

    speaker: str | None
    since: str
    until: str

    def admits(self, speakers: Speakers, paragraphs: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Mark those of the paragraphs that pass the filter."""
        times = speakers.times[paragraphs]
        admitted: NDArray[np.bool_] = (times >= self.since.encode()) & (times <= self.until.encode())
        if self.speaker:
            admitted &= speakers.names[paragraphs] == self.speaker.encode()
        return admitted
