"""Bringing a run and its baseline before the gate."""

from dataclasses import replace

from arithmeval.config.settings import Settings, differences
from arithmeval.conversation.types import ARMS
from arithmeval.core.errors import TrialError
from arithmeval.core.formatting import shown
from arithmeval.core.trial import Conversation, Trial
from arithmeval.grading.grade import grade
from arithmeval.stats.comparison import compare
from arithmeval.stats.gate import Verdict, floor_objections, pairing_objections
from arithmeval.storage.recording import Recording
from generators import Problem


def judge(settings: Settings, trials: list[Trial], *, tools_unsupported: bool) -> Verdict | None:
    """None where there is no call for a gate: a replay is held to its baseline trial by trial."""
    objections = floor_objections(trials, settings.floors)
    baseline = settings.baseline
    if not trials:
        objections = ["There is nothing to compare: the gate needs the accuracy tests in its run."]
    elif settings.mode != "live" or settings.accept:
        if not settings.floors:
            return None
    elif baseline is None:
        objections.append(
            f"There is nothing to compare: {shown(settings.folder)} has no baseline. "
            f"To make one: {settings.command('--arith-mode=record', '--arith-accept')}"
        )
    elif baseline.tolerance != settings.tolerance:
        objections.append(
            f"The baseline's tolerance is {baseline.tolerance.describe()}, but this run's is "
            f"{settings.tolerance.describe()}, so they cannot be compared."
        )
    else:
        comparison = compare(_accepted(settings, trials), trials, alpha=settings.alpha)
        objections += pairing_objections(comparison)
        if tools_unsupported and any(key.startswith("tool") for key in baseline.trials):
            objections.append("The baseline has a tool arm, but the server now takes no tools.")
        return Verdict(comparison=comparison, objections=objections, remarks=_remarks(settings))
    remarks = [] if objections else ["Every floor is met."]
    return Verdict(comparison=None, objections=objections, remarks=remarks)


def _accepted(settings: Settings, trials: list[Trial]) -> list[Trial]:
    """The baseline's outcomes, each with its recorded reply where that can still be read."""
    recording, baseline, manifest = Recording(settings.folder), settings.baseline, settings.manifest
    own = [(problem, arm) for arm in ARMS for problem in (manifest.problems if manifest else [])]

    def recorded(problem: Problem, arm: str) -> Conversation:
        try:
            prompting = manifest.prompting if manifest else settings.prompting
            return recording.replay(prompting, problem, arm)
        except TrialError:
            return Conversation(question=str(problem), text="(its cassette cannot be read)")

    return [
        replace(grade(*key, recorded(*key), settings.tolerance), outcome=outcome)
        for key in dict.fromkeys(own + [(trial.problem, trial.arm) for trial in trials])
        if baseline and (outcome := baseline.outcome(*key))
    ]


def _remarks(settings: Settings) -> list[str]:
    if settings.manifest and (was := differences(settings.prompting, settings.manifest.prompting)):
        return [f"Unlike this run, the baseline was recorded with {' and '.join(was)}."]
    return []
