"""Who said each paragraph of a chat archive and when, and the filter on those."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Speakers:
    """The speaker and the time of each paragraph of a block.

    Times are ISO 8601 in UTC, which sort as text; an unknown one is empty.
    """

    def __init__(self, speakers: Sequence[str], times: Sequence[str]) -> None:
        self.names, self.times = np.array(speakers, dtype="S"), np.array(times, dtype="S")

    def of(self, paragraph: int) -> tuple[str, str]:
        """Give the speaker and the time of the paragraph that has this index in the block."""
        return self.names[paragraph].decode(), self.times[paragraph].decode()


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
