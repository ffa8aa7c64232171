"""Ends the run in the controller: its exit status, and its summary in the terminal."""

import os
from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Any

import pytest

from arithmeval.core.formatting import count
from arithmeval.core.results import Results
from arithmeval.report import scorecard
from arithmeval.report.change import headline
from arithmeval.report.document import Block, Verbatim, as_text
from arithmeval.report.verdict import changes, describe_verdict, every_slice
from arithmeval.run.ending import Finished
from arithmeval.run.outcome import Facts
from arithmeval.run.run import Run


class Reporter:
    def __init__(
        self, run: Run, on_finish: Callable[[Results, list[Block], int], None] | None
    ) -> None:
        """`on_finish` gives `arithmeval run` the results, the notes and the requests sent."""
        self._run = run
        self._on_finish = on_finish
        self._interrupted = False
        self._finished: Finished | None = None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            self._run.test_finished(report.nodeid)

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest and xdist stop a session with subclasses, and xdist does so for a worker's Ctrl-C.
        if excinfo.type is KeyboardInterrupt or "keyboard-interrupt" in str(excinfo.value):
            self._interrupted = True
            self._run.close(at_once=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        config = session.config
        if config.getoption("lf", False):
            # The failures that --lf goes by have just changed.
            root = os.path.relpath(config.rootpath, config.invocation_params.dir)
            self._run.name_tests_in_commands("" if root == "." else f"{root}/")
        facts = Facts(
            pytest_status=int(session.exitstatus),
            tests_failed=session.testsfailed,
            interrupted=self._interrupted,
        )
        verbose = config.getoption("verbose", 0) > 0
        if (finished := self._run.finish(facts, verbose=verbose)) is None:
            return
        self._finished = finished
        session.exitstatus = pytest.ExitCode(finished.outcome.status)
        if self._on_finish:
            notes = [*_gate(finished, verbose), *self._notes(finished), *_reasons(finished)]
            self._on_finish(finished.results, notes, self._run.spent.requests)

    # As the outermost wrapper, this prints last, below any long list of failures.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(
        self, terminalreporter: Any, exitstatus: int, config: pytest.Config
    ) -> Generator[None, None, None]:
        yield
        if (finished := self._finished) is None:
            has_suite = config.inipath or "deselected" in terminalreporter.stats
            if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and not has_suite:
                terminalreporter.write_line(as_text([Verbatim(self._how_to_start())]))
            return
        verbose, results = terminalreporter.verbosity > 0, finished.results
        if details := _gate(finished, verbose):
            terminalreporter.section("regression gate")
            terminalreporter.write_line(as_text(details))
        blocks = [*_gate_in_brief(finished), *self._notes(finished)]
        if results.trials or results.searches or results.horizons:
            blocks[:0] = scorecard.terminal(results, verbose=verbose, lines_below=len(blocks))
        elif results.about.tools_unsupported:
            blocks[:0] = scorecard.shortfalls(results)
        terminalreporter.section("arithmeval")
        if blocks:
            terminalreporter.write_line(as_text(blocks))
        if reasons := _reasons(finished):
            terminalreporter.write_line(as_text(reasons), red=True)

    def _notes(self, finished: Finished) -> list[Block]:
        notes: list[Block] = []
        if (spent := self._run.spent).requests:
            retries = count(spent.retries, "retry", "retries")
            notes.append(f"Sent {count(spent.requests, 'request')}, with {retries}.")
        return [*notes, *map(Verbatim, finished.lines)]

    def _how_to_start(self) -> str:
        return (
            "No tests of a model are here. To measure one from any folder:\n"
            f"  {self._run.settings.commands.for_run().record()}\n"
            "To write the pytest suite into this folder: arithmeval init ."
        )


def _gate(finished: Finished, verbose: bool) -> list[Block]:
    """Why the gate failed, and how the run compares with its baseline or base."""
    judged = replace(finished.results, verdict=finished.gate)
    blocks = describe_verdict(judged, verbose=verbose)
    return [*blocks, *every_slice(judged)] if verbose else blocks


def _gate_in_brief(finished: Finished) -> list[Block]:
    if (gate := finished.gate) is None:
        return []
    line = f"Regression gate: {'passed' if gate.passed else 'FAILED, as told above'}."
    compared = changes(replace(finished.results, verdict=gate))
    return [f"{line} {headline(compared[0])}" if compared else line]


def _reasons(finished: Finished) -> list[Block]:
    """Why the run failed, apart from what the gate has told."""
    told = finished.gate.reasons if finished.gate else ()
    return [Verbatim(reason) for reason in finished.outcome.reasons if reason not in told]
