"""These names have moved to `core`."""

from arithmeval.core.credentials import fault_of_param, holds_secret, shown_url
from arithmeval.core.secrets import hide_in_message as hide

__all__ = ["fault_of_param", "hide", "holds_secret", "shown_url"]
