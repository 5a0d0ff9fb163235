"""The parameters `since` and `until`, which may name a year, a month, a day or a moment."""

import re
from datetime import UTC, datetime, timedelta

from booksapi.errors import BadRequest, shown
from booksapi.model import Period
from booksapi.search.match.speakers import SpeakerFilter

_DATE = re.compile(r"(?P<year>\d{4})(?:[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?)?")
_LONGEST_MONTH, _LONGEST_YEAR = timedelta(days=31), timedelta(days=366)


def _period_named(text: str) -> Period:
    if not (date := _DATE.fullmatch(text)):
        moment = datetime.fromisoformat(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        return Period(moment, moment)
    start = datetime(int(date["year"]), int(date["month"] or 1), int(date["day"] or 1), tzinfo=UTC)
    if start.year == datetime.max.year:  # nothing comes after it to count back from
        return Period(start, datetime.max.replace(tzinfo=UTC))
    if date["day"]:
        following = start + timedelta(days=1)
    else:
        following = (start + (_LONGEST_MONTH if date["month"] else _LONGEST_YEAR)).replace(day=1)
    return Period(start, following - timedelta(microseconds=1))


def _checked(name: str, text: str) -> Period:
    try:
        return _period_named(text.strip())
    except (ValueError, OverflowError):
        raise BadRequest(
            "bad_parameter", f"{name} is {shown(text)}, which is no date.", "Send one such as 2026-03-14."
        ) from None


def period_of(since: str | None, until: str | None) -> Period | None:
    """Return the time from the start of `since` to the end of `until`, or None if neither is given."""
    if not (since or until):
        return None
    return Period(
        _checked("since", since).start if since else datetime.min.replace(tzinfo=UTC),
        _checked("until", until).end if until else datetime.max.replace(tzinfo=UTC),
    )


def _as_stored(moment: datetime) -> str:
    return f"{moment.replace(tzinfo=None).isoformat(timespec='seconds')}Z"


def speaker_filter_of(since: str | None, until: str | None, speaker: str | None = None) -> SpeakerFilter | None:
    """Make the filter on a chat archive's messages. Without dates, it also admits messages whose time is unknown."""
    if period := period_of(since, until):
        return SpeakerFilter(speaker, _as_stored(period.start), _as_stored(period.end))
    return SpeakerFilter(speaker, "", _as_stored(datetime.max)) if speaker else None
