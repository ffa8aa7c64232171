"""The folder of a live run: a new one under `runs/`, or the one that is resumed."""

from dataclasses import replace
from datetime import UTC, datetime

from arithmeval.config.prompting import differences
from arithmeval.config.settings import Settings
from arithmeval.core.errors import BadInput, TrialError
from arithmeval.core.formatting import shown
from arithmeval.run import advice
from arithmeval.run.promotion import require_same_model
from arithmeval.storage.history import read_history
from arithmeval.storage.live_run import RUN
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import RESULTS, Recording
from arithmeval.storage.results_file import read_results


def open_live_run(settings: Settings) -> tuple[Recording, Manifest | None]:
    options, runs = settings.options, settings.root / "runs"
    # What would fail at the end is refused now, before the run is paid for.
    if options.history:
        read_history(options.history)
    if options.accept and settings.manifest:
        require_same_model(settings.prompting.model, settings.folder, settings.manifest)
    if (folder := options.resume) is None:
        now = datetime.now(UTC)
        stamp = f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03d}"
        return Recording(runs / f"{settings.folder.name}-{stamp}"), None
    stopped_before_any_reply = not folder.exists() and folder.resolve().parent == runs.resolve()
    if not (stopped_before_any_reply or (folder / RUN).exists()):
        raise BadInput(f"--arith-resume: {shown(folder)} is not the folder of a live run")
    manifest = Recording(folder).read_manifest()
    if manifest and settings.may_change_api:
        settings.prompting = replace(settings.prompting, api=manifest.prompting.api)
    if manifest and (made_with := differences(settings.prompting, manifest.prompting)):
        raise BadInput(f"--arith-resume: that run was made with {' and '.join(made_with)}")
    if manifest and manifest.scope != settings.scope:
        raise BadInput("--arith-resume: that run was made with other problems, arms or samples")
    return Recording(folder), manifest


def had_finished(settings: Settings, run: Recording) -> bool:
    """Whether a resumed run had got to its end. One with nothing left to ask is refused.

    Otherwise a wider selection of tests would let its old replies pass the gate again.
    """
    try:
        results = read_results(run.folder / RESULTS)
    except BadInput:
        return False
    if results.about.incomplete:
        return False
    trials = [*results.trials, *(trial for each in results.horizons for trial in each.trials)]
    if any(each.error for each in trials) or any(each.error for each in results.searches):
        return True
    try:
        for key in settings.scope.trial_keys():
            if not (results.about.tools_unsupported and settings.arms[key.arm].tools):
                run.replay(settings.prompting, settings.arms[key.arm], key)
    except TrialError:
        return True
    raise BadInput(advice.already_finished(run))
