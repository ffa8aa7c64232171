"""Keeping keys out of files and the terminal."""

from urllib.parse import urlsplit


def holds_secret(url: str) -> bool:
    """Whether a printed command must leave this URL out."""
    return not set(url).isdisjoint("?@")


def shown_url(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
