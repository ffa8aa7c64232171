"""Turning an option's text into its value. A bad one is named in one line."""

import json
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from arithmeval.config.options import BY_NAME
from arithmeval.conversation.loop import APIS
from arithmeval.conversation.types import ARMS
from arithmeval.core.errors import BadInput
from arithmeval.core.tolerance import parse_margin
from arithmeval.storage.names import is_portable
from generators.distributions import MAX_DIGITS, MAX_SIGMA

MODES = ("replay", "record", "live")
PATHS = ("problems", "cassettes", "results", "report")
_BUILT_BY_THE_LOOP = {"model", "input", "messages", "instructions", "tools", "stream", "store"}
_WOULD_HOLD_A_SECRET = {"api_key", "extra_headers", "headers", "authorization"}


class Given(NamedTuple):
    """Options from one source, with the folder that its relative paths start from."""

    texts: Mapping[str, Any]
    folder: Path
    is_ini: bool = False


def parse(given: Given) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, texts in given.texts.items():
        if texts is None or texts == []:
            continue
        if BY_NAME[name].repeatable:
            values[name] = [_parse_one(given, name, text) for text in texts]
        else:
            values[name] = _parse_one(given, name, texts)
    return values


def _parse_one(given: Given, name: str, text: str) -> Any:
    try:
        value = _PARSERS[name](text)
    except ValueError as error:
        option = BY_NAME[name]
        label = f"{option.key} in the ini file" if given.is_ini else option.flag
        secret = name == "base_url" or "secret" in str(error)
        raise BadInput(f"{label}: {'' if secret else f'{text[:80]!r} '}{error}") from None
    return given.folder / value if name in PATHS else value


def _one_of(*choices: str) -> Callable[[str], str]:
    def choose(text: str) -> str:
        if text not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return text

    return choose


def _number(kind: type, wanted: str, fits: Callable[[Any], bool]) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        try:
            number = kind(text)
            if math.isfinite(number) and fits(number):
                return number
        except (ValueError, OverflowError):
            pass
        raise ValueError(f"must be {wanted}")

    return read


def _whole(low: int, high: int) -> Callable[[str], int]:
    return _number(int, f"a whole number from {low} to {high:,}", lambda n: low <= n <= high)


def _text(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("must be one line of text")
    return text


def _folder_name(text: str) -> str:
    if not is_portable(text):
        raise ValueError("must be one folder's name, made of letters, digits and . _ -")
    return text


def base_url(text: str) -> str:
    try:
        url = urlsplit(text)
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid or not text.isprintable() or " " in text:
        raise ValueError("must be a URL such as http://127.0.0.1:11434/v1")
    return text


def _pair(text: str, form: str = "KEY=VALUE") -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key.strip() and equals and value.strip()):
        raise ValueError(f"must be {form}")
    return key.strip(), value.strip()


def _param(text: str) -> tuple[list[str], Any]:
    key, written = _pair(text)
    path = key.split(".")
    if path[0].lower() in _WOULD_HOLD_A_SECRET:
        raise ValueError(f"{path[0]} would put a secret in the recording; use OPENAI_API_KEY")
    if path[0] in _BUILT_BY_THE_LOOP or not all(path):
        raise ValueError("is not a parameter that can be set")
    try:
        return path, json.loads(written, parse_constant=str)
    except ValueError:
        return path, {"True": True, "False": False}.get(written, written)


def _question(text: str) -> str:
    wanted = ValueError("must hold {problem}, or {first}, {operator} and {second}")
    try:
        fields = {name for _, name, _, _ in Formatter().parse(text) if name is not None}
        text.format(problem="", first="", operator="", second="")
    except (ValueError, LookupError, AttributeError):
        raise wanted from None
    if "problem" not in fields and fields != {"first", "operator", "second"}:
        raise wanted
    return text


def _names(text: str) -> tuple[str, ...]:
    if not (names := text.replace(",", " ").split()):
        raise ValueError("must name a distribution")
    return tuple(dict.fromkeys(names))


def _margin(text: str) -> Decimal:
    try:
        return parse_margin(text)
    except ArithmeticError:
        raise ValueError("must be a number, 0 or more") from None


def _relative_margin(text: str) -> Decimal:
    if (margin := _margin(text)) >= 1:
        raise ValueError("must be below 1, or an answer of 0 would always pass")
    return margin


def _price(text: str) -> tuple[str, tuple[float, float]]:
    form = "MODEL=IN,OUT, such as gpt-4.1-mini=0.40,1.60"
    model, prices = _pair(text, form)
    dollars = _number(float, form, lambda price: price >= 0)
    first, _, second = prices.partition(",")
    return model, (dollars(first), dollars(second))


def _floor(text: str) -> tuple[str, float]:
    form = "plain=X or tool=X, with X from 0 to 1"
    arm, share = _pair(text, form)
    if arm not in ARMS:
        raise ValueError(f"must be {form}")
    return arm, _number(float, form, lambda floor: 0 <= floor <= 1)(share)


def _path(text: str) -> Path:
    return Path(_text(text)).expanduser()


def _report(text: str) -> Path:
    if _path(text).suffix.lower() not in (".html", ".md"):
        raise ValueError("must end in .html or .md")
    return _path(text)


def _switch(text: str) -> bool:
    return _one_of("true", "false", "yes", "no", "1", "0")(text.lower()) in ("true", "yes", "1")


_PARSERS: dict[str, Callable[[str], Any]] = {
    "model": _text,
    "name": _folder_name,
    "mode": _one_of(*MODES),
    "base_url": base_url,
    "api": _one_of(*APIS),
    "param": _param,
    "question": _question,
    "instruction": str,
    "note": _pair,
    "cases": _whole(1, 100_000),
    "seed": _number(int, "a whole number", lambda _: True),
    "digits": _whole(1, MAX_DIGITS),
    "sigma": _number(float, f"above 0 and at most {MAX_SIGMA}", lambda x: 0 < x <= MAX_SIGMA),
    "distributions": _names,
    "problems": _path,
    "rel_tol": _relative_margin,
    "abs_tol": _margin,
    "cassettes": _path,
    "concurrency": _whole(1, 1000),
    "timeout": _number(float, "seconds, above 0 and at most a day", lambda x: 0 < x <= 86_400),
    "max_requests": _number(int, "a whole number, 0 or more", lambda n: n >= 0),
    "search_budget": _whole(10, 100_000),
    "price": _price,
    "alpha": _number(float, "between 0 and 1", lambda x: 0 < x < 1),
    "floor": _floor,
    "results": _path,
    "report": _report,
    "strict": _switch,
}
