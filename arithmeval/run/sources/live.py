"""Live: everything is asked afresh, into a new recording under `runs/`."""

from dataclasses import replace

from arithmeval.config.prompting import differences
from arithmeval.config.settings import Settings
from arithmeval.core.errors import BadInput, Stop
from arithmeval.core.formatting import shown
from arithmeval.core.night import Night
from arithmeval.run.promotion import promote, require_no_loss, require_same_model
from arithmeval.run.sources.record import RecordSource
from arithmeval.run.sources.replay import NOT_ACCEPTED, Conclusion
from arithmeval.storage.atomic import write_atomically
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.history import add_night, read_history
from arithmeval.storage.live_run import RUN, RUN_FILE, LiveRun
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import RESULTS, Recording
from arithmeval.storage.results_file import write_results


class LiveSource(RecordSource):
    is_fresh = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.manifest = self.recording.read_manifest()
        if self.manifest and (
            made_with := differences(settings.prompting, self.manifest.prompting)
        ):
            raise BadInput(f"--arith-resume: that run was made with {' and '.join(made_with)}")
        if self.manifest and self.manifest.scope != settings.scope:
            raise BadInput("--arith-resume: that run was made with other problems, arms or samples")
        if settings.options.history:
            # A history that cannot be read is refused before the night is paid for.
            read_history(settings.options.history)
        if settings.options.accept and settings.manifest:
            require_same_model(settings.prompting.model, settings.folder, settings.manifest)

    def _open(self) -> Recording:
        runs, resumed = self.settings.root / "runs", self.settings.options.resume
        if resumed is None:
            stamp = f"{self._started:%Y%m%d-%H%M%S}-{self._started.microsecond // 1000:03d}"
            return Recording(runs / f"{self.settings.folder.name}-{stamp}")
        # A run that was stopped before its first reply has left no folder.
        unborn = not resumed.exists() and resumed.resolve().parent == runs.resolve()
        if not (unborn or (resumed / RUN).exists()):
            raise BadInput(f"--arith-resume: {shown(resumed)} is not the folder of a live run")
        return Recording(resumed)

    def replay_command(self) -> str:
        return self.commands.into(self.recording.folder).replay()

    def opening_lines(self) -> list[str]:
        return [
            f"If it is stopped, to finish this run: {self.commands.resume(self.recording.folder)}"
        ]

    def conclude(self, end: Conclusion) -> list[str]:
        options, results, folder = self.settings.options, end.results, self.recording.folder
        if options.history:
            add_night(options.history, Night.of(results))
        if not self._update_manifest(measured=False):
            return []
        # A live run is a whole recording, and its baseline is its own outcomes.
        outcomes = Baseline.of(results.tolerance, results.trials, results.searches)
        self.recording.write_baseline(outcomes.over(self.recording.read_baseline()))
        write_results(folder / RESULTS, results)
        if options.accept and end.acceptable:
            return [self._accept(has_errors=bool(results.errors))]
        return [*[NOT_ACCEPTED] * options.accept, *self._next_steps(end)]

    def _accept(self, *, has_errors: bool) -> str:
        try:
            promote(self.recording.folder, self.settings.folder)
        except BadInput as refusal:
            # Trials that the server failed are no fault of the user's options.
            raise Stop(str(refusal)) if has_errors else refusal from None
        return f"Baseline accepted in {shown(self.settings.folder)}"

    def _next_steps(self, end: Conclusion) -> list[str]:
        commands, folder = self.commands, self.recording.folder
        if end.results.about.incomplete:
            return [f"To finish this run: {commands.resume(folder)}"]
        steps = [f"To replay this run: {commands.into(folder).replay(*end.without_errors)}"]
        if end.results.errors:
            steps.append(f"To ask the errors again: {commands.resume(folder)}")
        elif self._can_replace():
            steps.append(
                f"To make it the baseline: {commands.promote(folder, self.settings.folder)}"
            )
        return steps

    def _can_replace(self) -> bool:
        try:
            require_no_loss(self.recording.folder, self.settings.folder)
        except BadInput:
            return False
        return True

    def _new_manifest(self) -> Manifest:
        folder = self.recording.folder
        everything = replace(self.commands, flags=self.commands.flags | {"accept": []})
        marker = LiveRun(complete_command=everything.for_marker("accuracy").resume(folder))
        RUN_FILE.write(folder / RUN, marker)
        write_atomically(folder.parent / ".gitignore", "*\n")
        return replace(super()._new_manifest(), compared_with=self.settings.folder.name)
