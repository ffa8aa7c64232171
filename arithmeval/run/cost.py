"""How many requests something will take, in words."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from arithmeval.config.settings import Settings
from arithmeval.core.formatting import count, shown
from arithmeval.core.trial import TrialKey
from arithmeval.run.advice import online_commands
from arithmeval.run.asker import usual_requests
from arithmeval.run.ledger import Ledger
from arithmeval.run.logs import requests_to_record
from arithmeval.run.source import Source
from arithmeval.storage.log_id import LogId

_KINDS = ("search", "searches", "at most"), ("horizon", "horizons", "about")


def describe_cost(
    settings: Settings, trials: Collection[TrialKey], logs: Mapping[LogId, int] | None = None
) -> str:
    """`logs` has the requests of each search and horizon."""
    parts = []
    if requests := sum(usual_requests(settings.arms[key.arm]) for key in trials):
        parts.append(f"about {count(requests, 'request')}")
    for kind, plural, bound in _KINDS:
        if costs := [cost for log, cost in (logs or {}).items() if log.kind == kind and cost]:
            what = count(len(costs), kind, plural)
            parts.append(f"{bound} {count(sum(costs), 'request')} for {what}")
    return ", and ".join(parts)


def describe_missing(source: Source, ledger: Ledger) -> str:
    """What replay found no recording of and how to record it, or "" if it lacked nothing."""
    if not (ledger.missing_trials or ledger.missing_logs):
        return ""
    settings, plan, logs = source.settings, ledger.plan, ledger.missing_logs
    commands = online_commands(settings)
    horizons = [log for log in logs if log.kind == "horizon"]
    # Unless the run named its horizons and found none, its own selection would record too many.
    recording, planned = source.recording, [log for log in plan.logs if log.kind == "horizon"]
    if not (recording.has_horizons() and all(recording.log_path(log).exists() for log in planned)):
        horizons = []
    tests = (test.partition("::") for test in sorted({logs[log] for log in horizons}))
    typed = (f"{shown(settings.root / path)}::{name}" for path, _, name in tests)
    for_horizons = commands.for_marker("horizon", *typed)
    if any(recording.log_path(log).exists() for log in horizons):
        # A horizon that is partly recorded goes on with its own seed.
        for_horizons = replace(for_horizons, flags=for_horizons.flags | {"seed": []})
    lines = [
        _how_to_record(source, commands.record(), ledger.missing_trials, logs.keys() - horizons),
        _how_to_record(source, for_horizons.record(), (), horizons),
    ]
    if not all(log in plan.logs for log in horizons):
        lines.append("A test that names its horizons in its body may go on to ask more.")
    return "\n".join(filter(None, lines))


def _how_to_record(
    source: Source, command: str, trials: Collection[TrialKey], logs: Collection[LogId]
) -> str:
    if not (trials or logs):
        return ""
    searches = sum(log.kind == "search" for log in logs)
    what = count(searches, "search", "searches") if searches else count(len(logs), "horizon")
    settings = source.settings
    cost = describe_cost(settings, trials, {log: requests_to_record(source, log) for log in logs})
    return (
        f"No recording of {settings.prompting.model} for "
        f"{count(len(trials), 'trial') if trials else what}. To make one ({cost}):\n  {command}"
    )
