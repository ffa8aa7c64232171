"""Where conversations come from, and what a run leaves behind: one source for each mode."""

from arithmeval.config.settings import Settings
from arithmeval.run.sources.live import LiveSource
from arithmeval.run.sources.record import RecordSource
from arithmeval.run.sources.replay import ReplaySource

Source = ReplaySource
"""Each mode adds to the one before it, so this is the type of all three."""
_BY_MODE: dict[str, type[Source]] = {
    "replay": ReplaySource,
    "record": RecordSource,
    "live": LiveSource,
}


def open_source(settings: Settings) -> Source:
    return _BY_MODE[settings.options.mode](settings)
