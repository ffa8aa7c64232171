"""Ends the run in the controller: the files, the scorecard and the exit status."""

import os
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import pytest

from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import count, shown
from arithmeval.report import scorecard
from arithmeval.report.differences import describe_verdict
from arithmeval.report.document import Block, Verbatim, as_text
from arithmeval.run.advice import advice
from arithmeval.run.conclusion import Ended, conclude, failed_by
from arithmeval.run.run import Run
from arithmeval.run.verdict import Session
from arithmeval.storage.results_file import write_results


class Reporter:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._interrupted = False
        self._ended: Ended | None = None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            self._run.plan.finish(report.nodeid)

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest and xdist stop a session with subclasses, and xdist does so for a worker's Ctrl-C.
        if excinfo.type is KeyboardInterrupt or "keyboard-interrupt" in str(excinfo.value):
            self._interrupted = True
            self._run.stop_asking(at_once=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        run = self._run
        try:
            run.stop_asking(at_once=self._interrupted)
        except KeyboardInterrupt:
            self._interrupted = True
            run.stop_asking(at_once=True)
        if not (run.plan.tests or run.ledger.is_in_use()):
            return
        if session.config.getoption("lf", False):
            # The failures that --lf goes by have just changed.
            root = os.path.relpath(session.config.rootpath, session.config.invocation_params.dir)
            prefix = "" if root == "." else f"{root}/"
            run.source.select([prefix + test for test in sorted(run.plan.tests)])
        ended = conclude(
            run, Session(int(session.exitstatus), session.testsfailed, self._interrupted)
        )
        try:
            self._write_files(ended)
        except (BadInput, OSError) as error:
            ended = ended._replace(verdict=failed_by(error, ended.verdict), stopped=True)
        self._ended = ended
        session.exitstatus = pytest.ExitCode(ended.verdict.status)

    def _write_files(self, ended: Ended) -> None:
        options, written = self._run.settings.options, []
        if options.results:
            write_results(options.results, ended.results)
            written.append(f"Results: {shown(options.results)}")
        for path in options.report:
            from arithmeval.report.output import write_report
            from arithmeval.storage.history import read_history

            write_report(
                path, [ended.results], read_history(options.history) if options.history else None
            )
            written.append(f"Report: {shown(path)}")
        ended.lines[:0] = written

    # As the outermost wrapper, this prints last, below any long list of failures.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        yield
        if (ended := self._ended) is None:
            return
        verbose = terminalreporter.verbosity > 0
        results, gate = ended.results, ended.gate
        details = describe_verdict(replace(results, verdict=gate), verbose=verbose)
        if gate and (verbose or not gate.passed):
            terminalreporter.section("regression gate")
            terminalreporter.write_line(as_text(details))
        blocks: list[Block] = []
        if gate and gate.passed:
            blocks += [
                "Regression gate: passed.",
                *(each for each in details if isinstance(each, str) and not verbose),
            ]
        elif gate:
            blocks.append("Regression gate: FAILED, as told above.")
        if (spent := self._run.source.spent).requests:
            retries = count(spent.retries, "retry", "retries")
            blocks.append(f"Sent {count(spent.requests, 'request')}, with {retries}.")
        blocks += map(Verbatim, advice(self._run, ended, verbose=verbose))
        if results.trials or results.searches or results.horizons:
            blocks[:0] = scorecard.terminal(results, verbose=verbose, lines_below=len(blocks))
        elif results.about.tools_unsupported:
            blocks[:0] = scorecard.shortfalls(results)
        terminalreporter.section("arithmeval")
        if blocks:
            terminalreporter.write_line(as_text(blocks))
        if ended.stopped:
            terminalreporter.write_line(as_text(map(Verbatim, ended.verdict.reasons)), red=True)
