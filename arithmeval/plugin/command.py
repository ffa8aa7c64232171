"""The process in which `arithmeval run` runs pytest: for one model, or to estimate all.

It is started as `python -m arithmeval.plugin.command JOBS RESULTS`, which are two pickle files.
"""

import os
import pickle
import signal
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import pytest

from arithmeval.config.settings import Settings
from arithmeval.core.formatting import count
from arithmeval.core.results import Results
from arithmeval.report import scorecard
from arithmeval.report.document import Block, Verbatim, visible
from arithmeval.run.job import COST_ASSUMPTION, Estimate, Job, JobResult
from arithmeval.run.outcome import Status

_FAILURES_SHOWN = 3
_LINES_SHOWN = 20


class Command:
    """Adjusts a run for `arithmeval run`, and collects its result. The wiring finds it by name."""

    __name__ = "arithmeval-command"

    def __init__(self, job: Job, terminal: TextIO) -> None:
        self._job = job
        self._terminal = terminal
        self._failures: list[str] = []
        self.result = JobResult()
        self.has_settings = False

    def adjust_settings(self, settings: Settings) -> Settings:
        """The settings under `arithmeval run`. A job that only estimates ends here."""
        job, options = self._job, settings.options
        self.has_settings = True
        if job.only_estimate:
            self.result.estimate = Estimate.of(settings)
            pytest.exit("estimated", returncode=0)
        alone = not (job.one_of_several or job.selection or options.resume)
        if alone and options.price and (estimate := Estimate.of(settings)).cost:
            self.say(f"Estimated total: {estimate}. {COST_ASSUMPTION}")
        self.result.history = options.history
        results = options.results
        if results and job.one_of_several:
            results = results.with_name(f"{results.stem}-{settings.folder.name}{results.suffix}")
        if (cap := options.max_requests) is not None:
            cap = 0 if job.requests_before is None else max(0, cap - job.requests_before)
        flags = dict(settings.commands.flags)
        if job.is_shipped:
            del flags["cassettes"]
        return replace(
            settings,
            root=Path.cwd(),
            # One report is written for all the models, once they have run.
            options=replace(options, report=(), results=results, max_requests=cap),
            commands=replace(settings.commands.for_run(), flags=flags, tests=job.selection),
            accept_new=options.mode == "record",
        )

    def say(self, line: str) -> None:
        # A closed terminal must not cost the replies that are paid for.
        with suppress(OSError):
            print(visible(line), file=self._terminal, flush=True)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._failures.append(_last_lines(report.longreprtext))

    def finish(self, results: Results, notes: list[Block], requests: int) -> None:
        failures: list[Block] = []
        if self._failures and not results.about.incomplete:
            shown = list(dict.fromkeys(self._failures))[:_FAILURES_SHOWN]
            tests = count(len(self._failures), "test")
            lead = ":" if len(shown) == len(self._failures) else ", such as:"
            failures = [f"{tests} failed{lead}", *map(Verbatim, shown)]
        if results.about.tools_unsupported and not results.trials:
            notes = [*scorecard.shortfalls(results), *notes]
        self.result.run = results
        self.result.notes = [*failures, *notes]
        self.result.requests = requests


def run_pytest(job: Job, terminal: TextIO) -> JobResult:
    """Run the job, with pytest's own output set aside unless nothing else explains a failure."""
    command = Command(job, terminal)
    with tempfile.TemporaryFile() as log:
        for stream in 1, 2:
            os.dup2(log.fileno(), stream)
        try:
            status = int(pytest.main(job.arguments, plugins=[command]))
        except KeyboardInterrupt:
            status = pytest.ExitCode.INTERRUPTED
        except (Exception, SystemExit) as error:  # noqa: BLE001
            _print_error_in_own_code(error)
            status = pytest.ExitCode.USAGE_ERROR
        sys.stdout.flush()
        log.seek(0)
        printed = log.read().decode(errors="replace")
    result = command.result
    if result.run or result.estimate:
        is_ours = status in (Status.PASSED, Status.FAILED, Status.BAD_INPUT)
        result.status = Status(status) if is_ours else Status.UNMEASURED
    elif status == pytest.ExitCode.NO_TESTS_COLLECTED or not status:
        result.notes = ["Nothing was measured: no test was selected."]
    else:
        is_bad_input = status == pytest.ExitCode.USAGE_ERROR or not command.has_settings
        result.status = Status.BAD_INPUT if is_bad_input else Status.UNMEASURED
        result.notes = [Verbatim(_last_lines(printed).removeprefix("ERROR: "))]
    return result


def _print_error_in_own_code(error: BaseException) -> None:
    """Print what loading the folder's conftest.py raised, without the frames of libraries."""
    error = error.__cause__ or error
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent == Path.cwd()]
    lines = [*traceback.format_list(own), *traceback.format_exception_only(error)]
    print("The suite could not be loaded:\n" + "".join(lines))


def _last_lines(text: str) -> str:
    return "\n".join(text.strip().splitlines()[-_LINES_SHOWN:])


def _interrupt_once() -> None:
    """Stop as for Ctrl-C when the parent closes our input, which it also does by dying.

    A terminal sends its Ctrl-C to both processes, and the second must not break off the ending.
    """

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        raise KeyboardInterrupt

    def watch(pipe: int) -> None:
        os.read(pipe, 1)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, interrupt)
    threading.Thread(target=watch, args=[os.dup(0)], daemon=True).start()


def main(jobs_file: str, results_file: str) -> None:
    jobs = pickle.loads(Path(jobs_file).read_bytes())
    # The folder's modules can be imported, as in a ready suite, but leave no __pycache__.
    sys.path.insert(0, str(Path.cwd()))
    if Path("conftest.py").exists():
        sys.dont_write_bytecode = True
    _interrupt_once()
    with suppress(BrokenPipeError), open(os.dup(1), "w", errors="backslashreplace") as terminal:
        results = [run_pytest(job, terminal) for job in jobs]
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Path(results_file).write_bytes(pickle.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
