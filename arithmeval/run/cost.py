"""How many requests something will take, in words."""

from collections.abc import Collection

from arithmeval.config.commands import Commands
from arithmeval.config.settings import Settings
from arithmeval.core.formatting import count, shown
from arithmeval.core.trial import TrialKey
from arithmeval.run.asker import usual_requests
from arithmeval.run.ledger import Ledger
from arithmeval.run.plan import Plan
from arithmeval.run.sources import Source

_UNDECLARED = "A test that names its horizons in its body may go on to ask more."


def describe_cost(
    settings: Settings,
    trials: Collection[TrialKey],
    searches: int = 0,
    horizons: Collection[tuple[str, int]] = (),
) -> str:
    """Each of `horizons` is an arm and the trials to ask in it."""
    parts = []
    if trials:
        requests = sum(usual_requests(settings.arms[key.arm]) for key in trials)
        parts.append(f"about {count(requests, 'request')}")
    if searches:
        most = count(searches * settings.search_budget, "request")
        parts.append(f"at most {most} for {count(searches, 'search', 'searches')}")
    if horizons:
        requests = sum(usual_requests(settings.arms[arm]) * asked for arm, asked in horizons)
        parts.append(f"about {count(requests, 'request')} for {count(len(horizons), 'horizon')}")
    return ", and ".join(parts)


def describe_missing(source: Source, plan: Plan, ledger: Ledger) -> str:
    """What replay found no recording of, or "" if it lacked nothing."""
    settings, trials, searches = source.settings, ledger.missing_trials, ledger.missing_searches
    horizons = [(arm, lacking) for (arm, _), lacking in ledger.missing_horizons.items()]
    if ledger.selection_pays_for_horizons:
        return _how_to_record(settings, source.commands, trials, searches, horizons)
    tests = (each.partition("::") for each in sorted(ledger.tests_lacking_horizons))
    typed = (f"{shown(settings.root / path)}::{name}" for path, _, name in tests)
    told = (
        _how_to_record(settings, source.commands, trials, searches, ()),
        _how_to_record(settings, source.commands.for_marker("horizon", *typed), (), (), horizons),
        _UNDECLARED * bool(ledger.missing_horizons.keys() - set(plan.ladders)),
    )
    return "\n".join(filter(None, told))


def _how_to_record(
    settings: Settings,
    commands: Commands,
    trials: Collection[TrialKey],
    searches: Collection[str],
    horizons: Collection[tuple[str, int]],
) -> str:
    kinds = (trials, "trial", None), (searches, "search", "searches"), (horizons, "horizon", None)
    if not (what := next((count(len(each), *names) for each, *names in kinds if each), "")):
        return ""
    return (
        f"No recording of {settings.prompting.model} for {what}. "
        f"To make one ({describe_cost(settings, trials, len(searches), horizons)}):\n"
        f"  {commands.record()}"
    )
