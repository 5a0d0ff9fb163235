"""What the finders of other spellings give, whatever the script."""

from typing import NamedTuple

# A spelling that occurs less often than this is nothing to measure another by.
LEAST_USUAL_COUNT = 3


class Slip(NamedTuple):
    """Another spelling of a term, folded."""

    text: str
    is_sure: bool  # enough to take it for the term without asking
