"""Any value of a reply, on one line."""


def inline(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {inline(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(inline, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else " ".join(str(value).splitlines())
