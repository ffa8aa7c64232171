"""Keeping keys out of files and the terminal. The options' parsers import this, so it is light."""

import json
import os
import re
from base64 import b64encode
from collections.abc import Callable
from urllib.parse import quote, quote_plus, unquote, unquote_plus, urlsplit

HIDDEN = "[redacted]"
# A shorter key is a placeholder for a local server, such as "ollama" or "EMPTY".
_SHORTEST_KEY = 8
# The stars are there because OpenAI quotes a wrong key with its middle masked.
_KEY = re.compile(
    r"\b(sk-[\w*.-]{6,}|(gsk_|hf_|xai-|csk-|pplx-|nvapi-|AIza)[\w-]{16,}|eyJ[\w-]{8,}\.[\w.-]{8,})"
)
_CREDENTIAL = re.compile(r"^Bearer \S+$|://[^/\s]*:[^/\s]*@|[?&][\w-]*(key|token|secret)=", re.I)
_SECRET_NAME = re.compile(
    r"secret|passw(or)?d|passphrase|credential|authorization|cookie|api_?(key|token)"
    r"|(^|_)(auth|bearer|jwt|pwd|key|token)$"
)
_HARMLESS_NAME = re.compile(r"(^|_)(cache_key|(bos|eos|pad|stop|end|max|per)_token)$")
# What no word, version, date or model's name holds.
_RANDOM_RUN = re.compile(r"[^\W_]{16}|[0-9]{10}|(?=[A-Za-z]*[0-9])[^\W_]{10}|[A-Z]{8}")


def holds_secret(url: str) -> bool:
    """Whether a printed command must leave this URL out."""
    return not set(url).isdisjoint("?@") or bool(_secret_segments(urlsplit(url).path))


def shown_url(url: str) -> str:
    """Without its user, password and query, and with any key in its path replaced."""
    parts = urlsplit(url)
    secret = _secret_segments(parts.path)
    path = "/".join("REDACTED" if each in secret else each for each in parts.path.split("/"))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path.rstrip('/')}"


def fault_of_param(path: list[str], value: object) -> str | None:
    """Why this request parameter would put a secret on disk. The reason never quotes it."""
    pending: list[tuple[str, object]] = [(name, value) for name in path]
    while pending:
        name, held = pending.pop()
        if _holds_key(name) or (isinstance(held, str | int) and _holds_key(str(held))):
            return _on_disk("holds what looks like a key")
        if _is_secret_name(name) and held is not None and not isinstance(held, bool):
            return _on_disk(f"has the name {name!r}")
        if isinstance(held, dict):
            pending += ((str(key), each) for key, each in held.items())
        elif isinstance(held, list | tuple):
            pending += (("", each) for each in held)
    return None


def hide(text: str) -> str:
    """A message without the keys of the environment, or anything that looks like one."""
    return Secrets(os.environ.get("OPENAI_BASE_URL", "")).hide(text)


def environment_key() -> str:
    return os.environ.get("OPENAI_API_KEY", "").strip()


class Secrets:
    """The key and the secret parts of a base URL, in each spelling that a server may echo."""

    def __init__(self, url: str) -> None:
        spellings = {
            spelling
            for secret in (environment_key(), *_secrets_in(url))
            for escaped in [json.dumps(secret)[1:-1]]
            for spelling in (
                *(secret, escaped, escaped.replace("/", "\\/")),
                *(quote(secret), quote(secret, safe=""), quote_plus(secret)),
            )
        }
        longest_first = sorted(spellings, key=lambda each: (-len(each), each))
        self._keys = [each for each in longest_first if len(each) >= _SHORTEST_KEY]
        self._words = [each for each in longest_first if 4 <= len(each) < _SHORTEST_KEY]

    def hide(self, message: str) -> str:
        for key in self._keys:
            message = message.replace(key, HIDDEN)
        for word in self._words:
            message = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", HIDDEN, message)
        return _KEY.sub(HIDDEN, message)

    def hide_in_reply(self, body: str, reads_the_same: Callable[[str], bool]) -> str:
        """A model never sees the key, but it can say 12345678 by chance, and that must stand."""
        for key in self._keys:
            if key in body:
                hidden = body.replace(key, HIDDEN)
                if _is_beyond_chance(key) or reads_the_same(hidden):
                    body = hidden
        return body


def _is_beyond_chance(key: str) -> bool:
    # One letter may be an exponent's.
    letters = sum(map(str.isalpha, key))
    mixed = letters > 1 and len(key) >= 12 and any(map(str.isdigit, key))
    return mixed or letters >= 16 or bool(_KEY.match(key))


def _secrets_in(url: str) -> list[str]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return [url]
    found = _secret_segments(parts.path)
    for pair in parts.query.split("&"):
        name, _, value = pair.partition("=")
        if "version" not in name:
            found += [value or name, unquote_plus(value or name)]
    if parts.username or parts.password:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        found += [parts.password or parts.username or "", b64encode(login.encode()).decode()]
    return found + [unquote(each) for each in found]


def _secret_segments(path: str) -> list[str]:
    segments = path.split("/")
    return [
        segment
        for before, segment in zip(["", *segments], segments, strict=False)
        if _holds_key(unquote(segment))
        or _RANDOM_RUN.search(segment)
        or (len(segment) >= 12 and re.search(r"(?i)secret|token|key", segment))
        or (len(segment) >= _SHORTEST_KEY and _is_secret_name(before))
    ]


def _holds_key(text: str) -> bool:
    key = environment_key()
    ours = len(key) >= _SHORTEST_KEY and key in text
    return ours or bool(_KEY.search(text) or _CREDENTIAL.search(text))


def _is_secret_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower()
    return bool(_SECRET_NAME.search(words)) and not _HARMLESS_NAME.search(words)


def _on_disk(why: str) -> str:
    return f"{why}, and parameters are saved with the recording. A secret belongs in OPENAI_API_KEY"
