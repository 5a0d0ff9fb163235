"""Making sound the details that a file gives of its book: their lengths, and its language."""

from collections.abc import Sequence

from booksapi.formats.repairs import Repairs
from booksapi.model import LONGEST_DETAIL, MOST_AUTHORS, MOST_TAGS, Chapter, Details
from booksapi.text.labels import distinct
from booksapi.text.languages import language_by_script, language_tag
from booksapi.text.normal_form import one_line

_LONGEST_DESCRIPTION = 2000
# A book's script is judged by the openings of paragraphs from all over it.
_SAMPLED_PARAGRAPHS = 2000
_SAMPLED_CHARS = 500


def language_of(declared: str, chapters: Sequence[Chapter], repairs: Repairs) -> str:
    """Give a book's language: the one that it declares, unless its script shows that to be wrong."""
    paragraphs = [paragraph for chapter in chapters for paragraph in chapter.paragraphs]
    step = 1 + len(paragraphs) // _SAMPLED_PARAGRAPHS
    by_script = language_by_script("".join(paragraph[:_SAMPLED_CHARS] for paragraph in paragraphs[::step]))
    tag = language_tag(declared)
    if not by_script or tag.partition("-")[0] == by_script:
        return tag or "und"
    if tag:
        repairs.note(f"The book says that its language is {tag}, but its script is that of {by_script}")
    return by_script


def filing_of(details: Details) -> Details:
    """Keep of a file's details its series and its tags, within their limits."""
    tags = distinct(tag[:LONGEST_DETAIL] for tag in details.tags)[:MOST_TAGS]
    return Details(series=details.series[:LONGEST_DETAIL], series_index=details.series_index, tags=tags)


def within_limits(details: Details) -> Details:
    """Cut a file's details to their limits. The language is left out, since that is judged by the text too."""
    return Details(
        title=one_line(details.title)[:LONGEST_DETAIL],
        authors=tuple(one_line(author)[:LONGEST_DETAIL] for author in details.authors[:MOST_AUTHORS]),
        description=details.description[:_LONGEST_DESCRIPTION],
        identifier=details.identifier[:LONGEST_DETAIL],
    ).over(filing_of(details))
