"""Reducing a reply to plain text: no Markdown, HTML or LaTeX, and ASCII numbers.

Every pattern here is bounded or cannot backtrack, so the work grows with the length alone.
"""

import re
import unicodedata
from collections.abc import Callable

BOLD = "\x01"
"""Stands before a number that was in bold."""

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_SYMBOLS = str.maketrans(
    {
        **dict.fromkeys("−–‐‑‒﹣", "-"),
        **dict.fromkeys("×·⋅∙∗✕", "*"),
        **dict.fromkeys("≈≃≅→⇒", "="),
        **dict.fromkeys("⁄∕", "/"),
        **dict.fromkeys("$€£¥₹`\u200b\ufeff\r" + BOLD, ""),
        "÷": " / ",
        "’": "'",
        "。": ". ",
    }
)
_FRACTION_PART = r"\{\s?([^{}]{1,400}?)\s?\}"
_BOLD_RESULT = re.compile(r"(?:^|[=:])[ ]{0,9}+(?=-?\.?\d[^=:]*+$)(?!\d{1,2}[.)] )")
# A lower-case m or b is a million or a billion only in money.
_SHORT_SCALE = re.compile(
    r"(?<=\d)(?:[kKMB]|bn)(?![\w$/^])|(?P<money>[$€£¥₹][\d.,]{1,30}+)(?:mn?|MM|b)(?![\w$])"
)
_SCALES = {"k": " thousand", "m": " million", "b": " billion"}


def _mark_bold(span: re.Match[str]) -> str:
    return _BOLD_RESULT.sub(rf"\g<0>{BOLD}", span[1], count=1)


def _spell_scale(match: re.Match[str]) -> str:
    money = match["money"] or ""
    return money + _SCALES[match[0][len(money)].lower()]


_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"<<[^<>\n]{1,200}>>", ""),
    (r"^[ ]{0,9}####[ ]{0,9}(?=-?[\d.,]++[ ]*+$)", "Answer: "),
    (r"\b(?:USD|EUR|GBP|US)[ ]?(?=-?\d)", ""),
    (r"<\|[^<>|]{0,40}\|>", " "),
    (r"<sup>([^<]{1,20})</sup>", r"^\1"),
    (r"</?[A-Za-z][^<>\n]{0,40}>", "\n"),
    (r"\{([,.])\}", r"\1"),
    (r"\\!|\\left|\\right\b|\\[()]|(?<=\d)\\(?=%)|(?<=\d)\\,(?=\d)", ""),
    (r"^[ ]*+(-?\d(?: \d){2,}+)[ ]*+$", lambda digits: digits[1].replace(" ", "")),
    # A margin of error leaves its number standing, but ±5 is two numbers.
    (r"(?<=\d)[ ]?(?:±|\\pm|\+/-)[ ]?[\d.]++%?", ""),
    (r"[±∓]|\\(?:pm|mp)(?![a-z])|\+/-", " ^ "),
    (r"\\\\|\\[\[\]]|\\n(?![a-z])", "\n"),
    (r"\\[,;: ]|\\q?quad\b|&", " "),
    (r"\\(?:times|cdot)(?![a-z])", " * "),
    (r"\\div(?![a-z])", " / "),
    (r"\\(?:approx|simeq|[Rr]ightarrow)(?![a-z])|[-=]>", " = "),
    (r"\\(?:overline|bar)\{(\d{1,30})\}", r"(\1)"),
    (r"\^\s?[{(]\s?([-+]?\d{1,20})\s?[})]", r"^\1"),
    (r"\\[dt]?frac\{(\d{1,400})\}\{-(\d{1,400})\}", r" -\1/\2"),
    (rf"\\[dt]?frac{_FRACTION_PART}\s?{_FRACTION_PART}", r" \1/\2"),
    (r"\\[dt]?frac(\d)(\d)", r" \1/\2"),
    (r"\\(?:begin\{array\}\{[^{}]{0,40}\}|(?:begin|end|phantom)\{[^{}]{0,40}\})", ""),
    (r"\\[A-Za-z]++|[\\{}\"“”]", ""),
    (r"(?<![\d)*])\*\*(?=[^\s*])((?:[^*\n]|\*(?!\*)){1,200}+)\*\*", _mark_bold),
    (r"(?<=\b10)[ ]?\*\*[ ]?(?=\(?-?\d)|(?<=\d)\*\*(?=\d)", "^"),
    (r"\*\*++|__++", ""),
    # An ellipsis inside an equation ends no sentence, and a table's row ends in its result.
    (r"(?<=\d)\.\.\.(?= ?=)", ""),
    (r"(?<=[^|\n]\|)([^|\n]{1,80})\|[ ]{0,9}$", r" = \1"),
    (r"(?<![\w)])([*_])(?=\S)([^*_\n]{1,80})(?<=\S)\1(?![\w(])", r"\2"),
]
_REWRITES = [(re.compile(pattern, re.MULTILINE), replacement) for pattern, replacement in _RULES]
_BULLET = re.compile(
    r"^[ \t]*+(?:[-*•+]|\d{1,2}[.)]|#++[ ]\d{1,2}[.):])[ \t]++(?=\S)", re.MULTILINE
)


def plain(text: str) -> str:
    # Compatibility folding would merge a superscript or a half into the digits before it.
    text = re.sub("[⁰¹²³⁴-⁹⁻⁺]+", lambda power: "^" + power[0].translate(_SUPERSCRIPTS), text)
    text = re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", text)
    text = _SHORT_SCALE.sub(_spell_scale, unicodedata.normalize("NFKC", text)).translate(_SYMBOLS)
    text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    # One "- 5" or "42. " is a sign or a full stop. Only several make a list.
    unlisted, bullets = _BULLET.subn("", text)
    return unlisted if bullets > 1 else text
