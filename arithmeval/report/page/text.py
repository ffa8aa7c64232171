"""Text from a user or a model, as a page shows it."""

import unicodedata

from arithmeval.core.secrets import hide
from arithmeval.report.document import visible


def readable(text: str) -> str:
    """Line breaks, tabs and spaces stay as they are. Other unseen characters are written out."""
    # Once the page has escaped a secret's characters, it could no longer be recognised.
    text = hide(text)
    if text.isprintable():
        return text
    return "".join(
        each if each in "\n\t" or unicodedata.category(each) == "Zs" else visible(each)
        for each in text.replace("\r\n", "\n")
    )
