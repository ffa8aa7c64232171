"""Settings, and single trials, without pytest."""

from contextlib import closing

from arithmeval.config.given import Given
from arithmeval.config.settings import resolve
from arithmeval.core.trial import TrialKey
from arithmeval.inputs.text import parse_problem
from arithmeval.run.run import Run


def settings(folder, ini=None, **flags):
    return resolve(Given(flags, folder), Given(ini or {}, folder, is_ini=True))


def ask(folder, problem="3 + 4", arm="plain", **flags):
    run = Run(settings(folder, **{"model": "scripted", "cases": "1", **flags}))
    with closing(run):
        return run.ask(TrialKey(arm, parse_problem(problem)))
