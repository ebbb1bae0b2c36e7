"""Users' names, in what Python prints."""


def printable(name: object) -> str:
    """``name`` with control characters spelt out, so that it cannot drive a terminal."""
    return "".join(it if it.isprintable() else f"\\u{ord(it):04x}" for it in str(name))
