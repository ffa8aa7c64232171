"""Text from a user or a model, as a page shows it."""

import unicodedata

from arithmeval.report.document import visible


def readable(text: str) -> str:
    """Line breaks, tabs and spaces stay as they are. Other unseen characters are written out."""
    if text.isprintable():
        return text
    return "".join(
        each if each in "\n\t" or unicodedata.category(each) == "Zs" else visible(each)
        for each in text.replace("\r\n", "\n")
    )
