"""Reducing a reply to plain text: no reasoning, no leaked call, no markup, ASCII numbers.

Every pattern here is bounded or cannot backtrack, so the work grows with the length alone.
"""

import re
import unicodedata

_REASONING_TAG = r"(?:think|thinking|thought|reasoning|scratchpad)"
_REASONING_ENDS = re.compile(
    rf"</{_REASONING_TAG}>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE
)
_REASONING_STARTS = re.compile(
    rf"<{_REASONING_TAG}>|\[THINK\]|<\|channel\|>analysis", re.IGNORECASE
)

_CALL = re.compile(
    r"""
      <(?P<tag>tool_(?!result|response|output)[a-z]{1,20}|function_call|function|invoke)s?\b
      .*? (?:</(?P=tag)s?>|\Z)
    | (?:\[TOOL_CALLS\]|<\|python_tag\|>|<.tool.calls?.begin.>|to=functions\.) .*
    | ["'](?:arguments|parameters)["'] \s{0,9}:\s{0,9} "?\{ [^{}]*+
    | ["']name["'] \s{0,9}:\s{0,9} ["']calculate["']
    | \\?["'](?:first|second)\\?["'] \s{0,9}:\s{0,9} [^,}\n]*+
    | \bcalculate\( [^()\n]*+ (?:\([^()\n]*+\) [^()\n]*+){0,2} \)?
    """,
    re.VERBOSE | re.DOTALL,
)

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_SYMBOLS = str.maketrans(
    {
        **dict.fromkeys("−–‐‑‒﹣", "-"),
        **dict.fromkeys("×·⋅∙∗✕", "*"),
        **dict.fromkeys("≈≃≅→⇒", "="),
        **dict.fromkeys("⁄∕", "/"),
        **dict.fromkeys("$€£`\u200b\ufeff\r", ""),
        "÷": " / ",
        "’": "'",
        "。": ". ",
    }
)
_FRACTION_PART = r"\{\s?([^{}]{1,400}?)\s?\}"
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"<\|[^<>|]{0,40}\|>", " "),
        (r"<sup>([^<]{1,20})</sup>", r"^\1"),
        (r"</?[A-Za-z][^<>\n]{0,40}>", "\n"),
        (r"\{([,.])\}", r"\1"),
        (r"\\!|\\left|\\right\b|\\[()]|(?<=\d)\\(?=%)", ""),
        (r"\\\\|\\[\[\]]|\\n(?![a-z])", "\n"),
        (r"\\[,;: ]|\\q?quad\b|&", " "),
        (r"\\(?:times|cdot)(?![a-z])", " * "),
        (r"\\div(?![a-z])", " / "),
        (r"\\(?:approx|simeq|[Rr]ightarrow)(?![a-z])|[-=]>", " = "),
        (r"\\(?:overline|bar)\{(\d{1,30})\}", r"(\1)"),
        (r"\^\s?[{(]\s?([-+]?\d{1,20})\s?[})]", r"^\1"),
        (rf"\\[dt]?frac{_FRACTION_PART}\s?{_FRACTION_PART}", r" \1/\2"),
        (r"\\[dt]?frac(\d)(\d)", r" \1/\2"),
        (r"\\[A-Za-z]++|[\\{}\"“”]", ""),
        (r"(?<=\b10)\s?\*\*\s?(?=\(?-?\d)|(?<=\d)\*\*(?=\d)", "^"),
        (r"\*\*++|__++", ""),
        # An ellipsis inside an equation ends no sentence, and a table's row ends in its result.
        (r"(?<=\d)\.\.\.(?= ?=)", ""),
        (r"(?<=[^|\n]\|)([^|\n]{1,80})\|[ ]{0,9}$", r" = \1"),
        (r"(?<![\w)])([*_])(?=\S)([^*_\n]{1,80})(?<=\S)\1(?![\w(])", r"\2"),
    ]
]
_BULLET = re.compile(r"^[ \t]*+(?:[-*•+]|\d{1,2}[.)])[ \t]++(?=\S)", re.MULTILINE)


def without_reasoning(text: str) -> str:
    """What follows the last end of reasoning, up to any reasoning that never ends."""
    return _REASONING_STARTS.split(_REASONING_ENDS.split(text)[-1], maxsplit=1)[0]


def holds_a_call(text: str) -> bool:
    return _CALL.search(text) is not None


def without_calls(text: str) -> str:
    return _CALL.sub(" call ", text)


def plain(text: str) -> str:
    # Compatibility folding would merge a superscript or a half into the digits before it.
    text = re.sub("[⁰¹²³⁴-⁹⁻⁺]+", lambda power: "^" + power[0].translate(_SUPERSCRIPTS), text)
    text = re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", text)
    text = unicodedata.normalize("NFKC", text).translate(_SYMBOLS)
    text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    # One "- 5" or "42. " is a sign or a full stop. Only several make a list.
    unlisted, bullets = _BULLET.subn("", text)
    return unlisted if bullets > 1 else text
