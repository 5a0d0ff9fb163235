"""A later export merged into an archive. Text is only ever added at an end, so every ref keeps its meaning."""

from collections.abc import Iterable, Iterator

from booksapi.model import Chapter, Conversation, Message


def _with_text(chapter: Chapter) -> Iterator[tuple[Message, tuple[str, ...]]]:
    start = 0
    for message in chapter.messages:
        yield message, chapter.paragraphs[start : start + message.paragraphs]
        start += message.paragraphs


def _continuation(known: tuple[str, ...], now: tuple[str, ...]) -> tuple[str, ...]:
    """What a message has gained since it was exported half written."""
    last = len(known) - 1
    if len(now) <= last or now[:last] != known[:last] or not now[last].startswith(known[last]):
        return ()
    rest = now[last][len(known[last]) :].strip()
    return (rest,) * bool(rest) + now[last + 1 :]


def _merged(old: Chapter, new: Chapter, conversation_id: str) -> Chapter:
    known: dict[str, tuple[str, ...]] = {}
    pieces: dict[str, int] = {}
    for message, own in _with_text(old):
        known[message.id], pieces[message.id] = own, pieces.get(message.id, 0) + 1
    messages, paragraphs = list(old.messages), list(old.paragraphs)
    for message, own in _with_text(new):
        if message.id in known:
            own = _continuation(known[message.id], own) if pieces[message.id] == 1 else ()
        if own:
            messages.append(message._replace(paragraphs=len(own)))
            paragraphs += own
    # Only an export that is plainly later may rename it: an older one would take the name back.
    is_later = max(each.time for each in new.messages) > max(each.time for each in old.messages)
    return Chapter(
        new.title if is_later else old.title, 0, tuple(paragraphs), Conversation(conversation_id, tuple(messages))
    )


def merge(archive: Iterable[Chapter], export: Iterable[Chapter]) -> list[Chapter]:
    chapters: dict[str, Chapter] = {}
    for each in (*archive, *export):
        own = each.conversation.id if each.conversation else ""
        chapters[own] = _merged(chapters[own], each, own) if own in chapters else each
    return list(chapters.values())
