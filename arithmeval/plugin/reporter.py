"""Ends the run in the controller: the files, the scorecard and the exit status."""

import shlex
from collections.abc import Generator
from typing import Any

import pytest

from arithmeval.core.errors import BadInput, Stop
from arithmeval.core.formatting import count, shown
from arithmeval.core.results import Results
from arithmeval.report import scorecard
from arithmeval.report.differences import describe_verdict
from arithmeval.report.document import Block, Verbatim, as_text
from arithmeval.run.expectations import Expectations
from arithmeval.run.run import Run
from arithmeval.storage.results_file import write_results


class Summary:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._settings = run.settings
        self._expectations = Expectations.of(run.settings)
        self._by_the_user = False
        self._results: Results | None = None
        self._written: list[str] = []

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest and xdist stop a session with subclasses of KeyboardInterrupt.
        self._by_the_user = excinfo.type is KeyboardInterrupt

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        run = self._run
        if session.config.option.collectonly:
            return
        run.close(promptly=self._by_the_user)
        self._results = results = run.results()
        try:
            self._write_files(results)
            if self._settings.accept and not self._by_the_user and not run.stopped:
                self._accept(results)
        except (BadInput, Stop) as error:
            run.stopped = run.stopped or error
        except OSError as error:
            run.stopped = run.stopped or Stop(f"Cannot write the results: {error}")
        if run.stopped:
            bad_input = isinstance(run.stopped, BadInput)
            codes = pytest.ExitCode
            session.exitstatus = codes.USAGE_ERROR if bad_input else codes.INTERRUPTED

    def _write_files(self, results: Results) -> None:
        if path := self._settings.results:
            write_results(path, results)
            self._written.append(f"Results: {shown(path)}")
        for path in self._settings.reports:
            from arithmeval.report.output import write_report

            write_report(path, [results], self._run.verdict)
            self._written.append(f"Report: {shown(path)}")

    def _accept(self, results: Results) -> None:
        if not (results.measured or results.searches):
            return
        if self._settings.mode == "live":
            from arithmeval.run.promotion import promote

            promote(self._run.source.recording.folder, self._settings.folder)
        self._written.append(f"Baseline accepted in {shown(self._settings.folder)}")

    # As the outermost wrapper, this prints last, below any long list of failures.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        yield
        results, blocks = self._results, []
        if results and (results.trials or results.searches):
            blocks += scorecard.searches(results)
            blocks += ["", *scorecard.scorecard(results)]
            blocks += self._gate_lines(results)
            blocks += self._advice(results)
        elif results and results.about.tools_unsupported and self._run.planned:
            blocks += scorecard.shortfalls(results)
        blocks += self._written
        if blocks or self._run.stopped:
            terminalreporter.section("arithmeval")
        if blocks:
            terminalreporter.write_line(as_text(blocks))
        if self._run.stopped:
            terminalreporter.write_line(as_text([Verbatim(str(self._run.stopped))]), red=True)

    def _gate_lines(self, results: Results) -> list[Block]:
        verdict = self._run.verdict
        if verdict is not None:
            passed: list[Block] = ["", "Regression gate: passed.", *describe_verdict(verdict)]
            return passed if verdict.passed else ["Regression gate: FAILED, as told above."]
        if self._expectations.gated and results.trials and not self._run.stopped:
            return ["The regression gate was not selected, so nothing judged these misses."]
        return []

    def _advice(self, results: Results) -> list[Block]:
        settings, source = self._settings, self._run.source
        blocks: list[Block] = []
        if sent := source.throttle.sent:
            retries = count(source.throttle.retries, "retry", "retries")
            blocks.append(f"Sent {count(sent, 'request')}, with {retries}.")
        if settings.accept:
            return blocks
        if settings.mode == "live" and source.fresh:
            blocks.append(f"To replay this run: {results.about.replay_command}")
            blocks.append(f"To make it the baseline: {self._promote_command()}")
        elif self._expectations.regraded and settings.baseline:
            blocks.append(
                f"Regraded: the baseline's tolerance is {settings.baseline.tolerance.describe()}, "
                "so misses count as expected."
            )
        elif not (settings.strict or self._run.stopped) and self._differs_from_baseline(results):
            accept = settings.command("--arith-accept", leaving_out=("base_url", "note"))
            blocks.append(f"To accept these outcomes as the baseline: {accept}")
        return blocks

    def _differs_from_baseline(self, results: Results) -> bool:
        rulings = [
            *map(self._expectations.for_trial, results.measured),
            *map(self._expectations.for_search, results.searches),
        ]
        return self._settings.baseline is None or any(each.status == "fail" for each in rulings)

    def _promote_command(self) -> str:
        words = ["arithmeval", "promote", shown(self._run.source.recording.folder)]
        if "cassettes" in self._settings.flags:
            words.append(f"--cassettes={shown(self._settings.folder.parent)}")
        return shlex.join(words)
