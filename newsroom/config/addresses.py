from urllib.parse import urlsplit


def is_private(address: str) -> bool:
    """Whether a token sent there is safe on the way: encrypted, or not leaving this machine."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    return parts.scheme in ("https", "wss") or parts.hostname in ("localhost", "127.0.0.1", "::1")
