"""The gate: a run against its floors and, if it is live, against its baseline."""

from dataclasses import replace

from arithmeval.config.prompting import differences
from arithmeval.config.settings import Settings
from arithmeval.core.formatting import count, percent, shown
from arithmeval.core.results import Verdict
from arithmeval.core.trial import Trial
from arithmeval.run.sources import Source
from arithmeval.stats import summary
from arithmeval.stats.comparison import compare

MAX_ERROR_SHARE = 0.02


def judge_gate(source: Source, trials: list[Trial], *, demanded: bool) -> Verdict | None:
    """None where no gate is in force: a replay is held to its baseline trial by trial.

    A test that calls for the gate has `demanded` it, and then it must have something to judge.
    """
    settings = source.settings
    # The ini file's floors are for runs that measure accuracy, which searches and horizons do not.
    in_force = trials or demanded or "floor" in settings.commands.flags
    floors = dict(settings.options.floor) if in_force else {}
    reasons = _below_floors(trials, floors)
    verdict = Verdict(alpha=settings.alpha)
    compares = source.is_fresh and not settings.options.accept
    if demanded and not trials:
        reasons = ["There is nothing to compare: the gate needs the accuracy tests in its run."]
    elif compares and trials and (settings.baseline or demanded):
        verdict = _against_baseline(source, trials)
    elif not floors:
        return None
    remarks = ["Every floor is met."] * bool(floors and not reasons)
    reasons += verdict.reasons
    return replace(
        verdict,
        status=int(bool(reasons)),
        reasons=tuple(reasons),
        remarks=(*verdict.remarks, *remarks),
    )


def _below_floors(trials: list[Trial], floors: dict[str, float]) -> list[str]:
    reasons = []
    for arm, floor in sorted(floors.items()):
        score = summary.arm_score(trials, arm)
        if not score.total:
            reasons.append(f"The {arm} arm has a floor of {percent(floor)}, but no trial.")
        elif score.accuracy.value < floor:
            reasons.append(
                f"The {arm} arm scored {percent(score.accuracy.value)} "
                f"({score.right}/{score.total}), below its floor of {percent(floor)}."
            )
    return reasons


def _against_baseline(source: Source, trials: list[Trial]) -> Verdict:
    settings = source.settings
    if settings.baseline is None:
        return _nothing_to_compare(
            f"There is nothing to compare: {shown(settings.folder)} has no baseline. "
            f"To make one: {settings.commands.record('--arith-accept')}"
        )
    if settings.baseline.tolerance != settings.tolerance:
        return _nothing_to_compare(
            f"The baseline's tolerance is {settings.baseline.tolerance.describe()}, but this run's "
            f"is {settings.tolerance.describe()}, so they cannot be compared."
        )
    accepted = source.accepted(trials)
    comparison = compare(accepted, trials, alpha=settings.alpha)
    reasons = _unpaired(settings, accepted, trials)
    if not (reasons or comparison.slices):
        reasons.append("There is nothing to compare: no trial was measured.")
    if comparison.regressed:
        where = "; ".join(f"{each.arm}, {each.label}" for each in comparison.drops)
        reasons.append(f"The model did worse than its baseline{f' in {where}' if where else ''}.")
    if lost := sorted({each.arm for each in accepted if not source.supports(each.arm)}):
        reasons.append(f"The baseline has the {lost[0]} arm, but the server now takes no tools.")
    return Verdict(
        reasons=tuple(reasons),
        remarks=_changes(settings),
        alpha=settings.alpha,
        baseline=tuple(accepted),
    )


def _nothing_to_compare(reason: str) -> Verdict:
    return Verdict(reasons=(reason,))


def _unpaired(settings: Settings, accepted: list[Trial], trials: list[Trial]) -> list[str]:
    """A baseline may lack the few of its own trials that were errors when it was accepted."""
    paired = {(each.arm, each.problem) for each in accepted}
    lacking = {(each.arm, each.problem) for each in trials} - paired
    own = (
        {key[:2] for key in settings.manifest.scope.trial_keys()}
        if lacking and settings.manifest
        else set()
    )
    if lacking <= own and len(lacking) <= MAX_ERROR_SHARE * len(paired | lacking):
        return []
    return [
        f"The baseline lacks {count(len(lacking), 'trial')} of this run: it was made with other "
        "problems or arms. Ask the baseline's own, or accept a baseline for these."
    ]


def _changes(settings: Settings) -> tuple[str, ...]:
    if (manifest := settings.manifest) is None:
        return ()
    was = differences(settings.prompting, manifest.prompting)
    was += [
        f"another version of the arm {name}"
        for name in settings.scope.arms
        if manifest.arms.get(name, settings.arms[name]) != settings.arms[name]
    ]
    return (f"Unlike this run, the baseline was recorded with {' and '.join(was)}.",) if was else ()
