"""Conversations in each vendor's shape. A turn is a speaker and a text."""


def claude(name, turns, day=1, parents=True):
    messages = [
        {
            "uuid": f"{name}-{text[:12]}",
            "sender": "human" if speaker == "user" else speaker,
            "text": text,
            "created_at": f"2026-03-{day:02}T10:{minute:02}:00.123Z",
        }
        for minute, (speaker, text) in enumerate(turns)
    ]
    for parent, message in zip([{"uuid": "0000"}, *messages], messages if parents else [], strict=False):
        message |= {"parent_message_uuid": parent["uuid"], "content": [{"type": "text", "text": message["text"]}]}
    return {"uuid": name, "name": name, "created_at": f"2026-03-{day:02}T10:00:00Z", "chat_messages": messages}


def node(own, parent, role, content, time=1772359200.5, **more):
    content = {"content_type": "text", "parts": [content]} if isinstance(content, str) else content
    return {
        own: {
            "id": own,
            "parent": parent,
            "message": {"author": {"role": role}, "create_time": time, "content": content, **more},
        }
    }
