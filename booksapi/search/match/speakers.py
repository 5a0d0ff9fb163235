"""Who said each paragraph of a chat archive and when, and the filter on those."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Speakers:
    """Of one block. Times are ISO 8601 in UTC, which sort as text; an unknown one is empty."""

    def __init__(self, speakers: Sequence[str], times: Sequence[str]) -> None:
        self.speakers, self.times = np.array(speakers, dtype="S"), np.array(times, dtype="S")

    def of(self, paragraph: int) -> tuple[str, str]:
        return self.speakers[paragraph].decode(), self.times[paragraph].decode()


class SpeakerFilter(NamedTuple):
    speaker: str | None
    since: str
    until: str

    def admits(self, voices: Speakers, paragraphs: NDArray[np.intp]) -> NDArray[np.bool_]:
        times = voices.times[paragraphs]
        admitted: NDArray[np.bool_] = (times >= self.since.encode()) & (times <= self.until.encode())
        return admitted & (voices.speakers[paragraphs] == self.speaker.encode()) if self.speaker else admitted
