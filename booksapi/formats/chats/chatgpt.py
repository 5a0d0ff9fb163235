"""A conversation of ChatGPT, whose messages are the nodes of a tree."""

import json
import re

from booksapi.formats.chats.threads import (
    UNKNOWN_BLOCKS,
    ChatThread,
    ChatTurn,
    Json,
    fenced,
    objects_in,
    speaker_of,
    text_in,
    utc_time,
    visible_ids,
)
from booksapi.formats.repairs import Repairs

# A name that the page shows as a link keeps its words. The other markers stand for citations and widgets.
_ENTITY = re.compile(
    r'\ue200(?:\w*entity\ue202\["[^"]*",\s*"([^"]*)"|(?:url|video|link_title)\ue202([^\ue201\ue202]*))[^\ue201]*\ue201'
)
_DEBRIS = re.compile(r"\ue200[^\ue200\ue201]{0,2000}\ue201|[\ue200-\ue2ff]|【\d+(?::\d+)?†[^】]{0,200}】")
_UNSEEN_KINDS = {
    "thoughts",
    "reasoning_recap",
    "user_editable_context",
    "model_editable_context",
    "tether_browsing_display",
    "system_error",
}


def _canvas_text(call: str) -> str:
    """Give the text of a document that ChatGPT wrote beside the conversation, or of its changes to one."""
    try:
        arguments = json.loads(call)
        changes = [text_in(update, "replacement") for update in objects_in(arguments.get("updates"))]
    except (ValueError, AttributeError):
        return ""
    return "\n\n".join([text_in(arguments, "name"), text_in(arguments, "content"), *changes])


def _parts_of(content: Json) -> list[str]:
    """List the texts among a message's parts. A part that is an object is a picture, or speech with its words."""
    texts = []
    for part in content.get("parts") or []:
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part, dict):
            texts.append(text_in(part, "text"))
    return texts


def _text_of(message: Json, role: str, repairs: Repairs) -> str:
    """Give what the person saw of a message, which may be nothing."""
    content, metadata = message.get("content") or {}, message.get("metadata") or {}
    kind, text = text_in(content, "content_type"), text_in(content, "text")
    if role == "assistant" and text_in(message, "recipient").startswith("canmore."):
        return _canvas_text(text or "".join(map(str, content.get("parts") or [])))
    is_for_a_tool = role == "assistant" and (message.get("recipient") or "all") != "all"
    is_hidden = metadata.get("is_visually_hidden_from_conversation")
    if role == "system" or is_for_a_tool or is_hidden or kind in _UNSEEN_KINDS:
        return ""
    if "parts" not in content and "text" not in content:
        repairs.note(UNKNOWN_BLOCKS, kind)
    if text and kind in ("code", "execution_output"):
        text = fenced(text)
    attached = [text_in(attachment, "name") for attachment in objects_in(metadata.get("attachments"))]
    whole = "\n\n".join([*_parts_of(content), text, *attached])
    return _DEBRIS.sub("", _ENTITY.sub(r"\1\2", whole))


def read_chatgpt(conversation: Json, repairs: Repairs) -> ChatThread:
    nodes = {node_id: node for node_id, node in (conversation.get("mapping") or {}).items() if isinstance(node, dict)}
    parents = {node_id: text_in(node, "parent") for node_id, node in nodes.items()}
    messages = {node_id: node.get("message") or {} for node_id, node in nodes.items()}
    times = {node_id: utc_time(message.get("create_time")) for node_id, message in messages.items()}
    turns = []
    for node_id in visible_ids(parents, times, conversation.get("current_node")):
        if message := messages[node_id]:
            role = text_in(message.get("author") or {}, "role")
            turns.append(ChatTurn(node_id, speaker_of(role), times[node_id], _text_of(message, role, repairs)))
    return ChatThread(
        id=text_in(conversation, "conversation_id", "id"),
        title=text_in(conversation, "title"),
        time=utc_time(conversation.get("create_time")),
        turns=turns,
    )
