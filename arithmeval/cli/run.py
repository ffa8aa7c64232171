"""`arithmeval run`: record what is missing for each model, rank them, and write one report."""

import argparse
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from typing import Any

from arithmeval.cli import respelled, suite
from arithmeval.cli.run_suite import own_settings, run_jobs, suite_arguments
from arithmeval.cli.shipped import shipped_model, shipped_suite
from arithmeval.config.options import BY_NAME
from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import shown
from arithmeval.core.results import Results
from arithmeval.report import horizons, leaderboard, rules, scorecard, searches, setups
from arithmeval.report.document import Block, Grid, Verbatim, as_text
from arithmeval.report.output import write_report
from arithmeval.run.job import COST_ASSUMPTION, Estimate, Job, JobResult
from arithmeval.run.outcome import Status
from arithmeval.storage.history import read_history
from arithmeval.storage.log_id import FOLDERS
from arithmeval.storage.names import safe_name
from arithmeval.storage.recording import MANIFEST, Recording

_HOW_TO_MEASURE = "arithmeval run MODEL --base-url URL"
_SHIPPED = (
    "This folder has no recording, so that was the shipped one. To measure a model of your own:\n"
    f"  {_HOW_TO_MEASURE}"
)


def run(arguments: argparse.Namespace) -> int:
    """The exit status is the worst of the models'."""
    named = [*arguments.models, arguments.model]
    models = list(dict.fromkeys(model for model in named if model is not None))
    if not all(map(str.strip, models)):
        # An unset variable in a script must not pass by replaying another model.
        raise BadInput("A model's name is empty.")
    arguments.model = None
    arguments.report = arguments.report or ["report.html"]
    if not (arguments.mode or arguments.resume):
        arguments.mode = "record" if models else "replay"
    options = suite.flags(arguments).parse()
    if models and (unknown := sorted(dict(options.get("price", ())).keys() - set(models))):
        _print([f"Warning: --price names {unknown[0]}, which is not a model of this run."])
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="arithmeval-")))
        jobs = _jobs(models, arguments, options, scratch, stack)
        job_results = _run_all(jobs, options, scratch)
    runs = [each.run for each in job_results.values() if each.run and _has_replies(each.run)]
    print()
    _print(_summary(runs, job_results, verbose=arguments.verbose))
    if any(each.interrupted for each in job_results.values()) and arguments.mode == "record":
        _print(["Every finished trial is recorded. The same command goes on from there."])
    if any(job.is_shipped for job in jobs.values()) and not models:
        _print([Verbatim(_SHIPPED)])
    history = next(iter(job_results.values())).history if len(jobs) == 1 else None
    for path in options["report"] if runs else ():
        write_report(path, runs, read_history(history) if history else None)
        _print([f"Report: {shown(path)}"])
    return max(each.status for each in job_results.values())


def _jobs(
    models: list[str],
    arguments: argparse.Namespace,
    options: dict[str, Any],
    scratch: Path,
    stack: ExitStack,
) -> dict[str, Job]:
    """A job for each model. With none named, one for each recording here, or the shipped one."""
    here, own_ini = Path.cwd(), own_settings()
    cassettes = (own_ini | options).get("cassettes", here / "cassettes")
    recorded = sorted(path.parent.name for path in cassettes.glob(f"[!.]*/{MANIFEST}"))
    flags = [
        f"{BY_NAME[name].flag}={text}" if BY_NAME[name].metavar else BY_NAME[name].flag
        for name, texts in suite.flags(arguments).listed().items()
        for text in texts
    ]
    if len(models) > 1 and (for_one := sorted(options.keys() & {"name", "resume"})):
        raise BadInput(f"--{for_one[0]} is for one model, and {len(models)} are named.")
    replays = options.get("mode") == "replay"
    is_shipped = (
        replays
        and not (recorded or options.keys() & {"cassettes", "name", "accept", "base_url"})
        and models in ([], [shipped_model()])
    )
    if is_shipped:
        models, cassettes = [shipped_model()], stack.enter_context(shipped_suite()) / "cassettes"
        flags.append(f"--arith-cassettes={cassettes}")
    if models:
        folders = {model: options.get("name") or safe_name(model) for model in models}
    else:
        folders = {name: name for name in ([options["name"]] if "name" in options else recorded)}
    if not folders:
        raise BadInput(
            f"No model is named, and {shown(cassettes)} has no recording. Run:\n  {_HOW_TO_MEASURE}"
        )
    words = suite_arguments(
        scratch,
        own_conftest=(here / "conftest.py").is_file() and not is_shipped,
        own_ini=bool(own_ini) and not is_shipped,
    )
    selection = _selection(arguments)
    jobs = {}
    for label, folder in folders.items():
        target = f"--arith-model={label}" if models else f"--arith-name={label}"
        markers = _recorded_markers(cassettes / folder) if replays else "accuracy"
        jobs[label] = Job(
            arguments=[*words, *flags, target, "-m", markers, *selection],
            selection=selection,
            is_shipped=is_shipped,
            one_of_several=len(folders) > 1,
        )
        if arguments.verbose:
            jobs[label].arguments.append("-v")
    return jobs


def _selection(arguments: argparse.Namespace) -> tuple[str, ...]:
    words: list[str] = []
    for flag, expression in ("-k", arguments.keyword), ("-m", arguments.markers):
        if expression is not None:
            words += flag, expression
    return *words, *(f"--deselect={test}" for test in arguments.deselect)


def _recorded_markers(folder: Path) -> str:
    """The expression for `-m` that replays all that a recording has, and asks for no more."""
    if not any((folder / part).is_dir() for part in FOLDERS.values()):
        return "accuracy"
    try:
        baseline = Recording(folder).read_baseline()
    except BadInput:
        # The run itself says what is wrong with the file.
        return "accuracy"
    if baseline and baseline.trials:
        return ""
    return "horizon" if (folder / FOLDERS["horizon"]).is_dir() else "search"


def _run_all(jobs: dict[str, Job], options: dict[str, Any], scratch: Path) -> dict[str, JobResult]:
    """Run the models in turn, under one cap on requests. Only Ctrl-C stops the later ones."""
    job_results: dict[str, JobResult] = {}
    asks = options.get("mode") != "replay"
    if asks and len(jobs) > 1 and not any(job.selection for job in jobs.values()):
        job_results = _announce_cost(jobs, scratch)
    sent: int | None = 0
    for label, job in jobs.items():
        if label in job_results:
            continue
        if any(each.interrupted for each in job_results.values()):
            job_results[label] = JobResult(notes=["It was not started."])
            continue
        [result] = run_jobs([replace(job, requests_before=sent)], scratch)
        job_results[label] = result
        sent = None if sent is None or result.requests is None else sent + result.requests
        if len(jobs) > 1 and result.status:
            _print([f"{label}: {_state(result)}. The reason is at the end."])
        elif len(jobs) > 1 and result.notes:
            _print(_under(label, as_text(map(_respelled, result.notes))))
    return {label: job_results[label] for label in jobs}


def _announce_cost(jobs: dict[str, Job], scratch: Path) -> dict[str, JobResult]:
    """Print what all the models will cost. Return the results of those that cannot start."""
    estimates: dict[str, Estimate] = {}
    stopped = {}
    job_results = run_jobs([replace(job, only_estimate=True) for job in jobs.values()], scratch)
    for label, result in zip(jobs, job_results, strict=True):
        if result.interrupted:
            raise KeyboardInterrupt
        if result.estimate:
            estimates[label] = result.estimate
        else:
            stopped[label] = result
    if due := [each for each in estimates.values() if each.requests]:
        costs = [each.cost for each in due if each.cost is not None]
        total = Estimate(
            requests=sum(each.requests for each in due),
            cost=sum(costs) if len(costs) == len(due) else None,
        )
        blocks: list[Block] = [f"Estimated total: {total}."]
        blocks += [f"  {label}: {each} ({each.scope})" for label, each in estimates.items()]
        _print([*blocks, COST_ASSUMPTION] if costs else blocks)
    return stopped


def _has_replies(run: Results) -> bool:
    return bool(run.measured or run.searches or run.horizons)


def _summary(
    runs: list[Results], job_results: dict[str, JobResult], *, verbose: bool
) -> list[Block]:
    """One model's scorecard, or one ranking of several. The failures come last."""
    if len(job_results) == 1:
        [result] = job_results.values()
        notes = [_respelled(note) for note in result.notes]
        if runs:
            return [*scorecard.terminal(runs[0], verbose=verbose), *notes]
        return notes
    blocks: list[Block] = []
    named = setups.named(runs) if runs else {}
    for name, results in named.items():
        if verbose:
            blocks += [f"{name}:", *scorecard.terminal(results, verbose=True), ""]
            continue
        found = [rules.describe(rule, results) for rule in results.rules]
        if told := [*searches.brief(results.searches), *found, *scorecard.shortfalls(results)]:
            blocks += _under(name, as_text(map(_respelled, told)))
    if len(named) == 1 and not verbose:
        # A ranking of one model's arms does not name the model.
        blocks.append(scorecard.headline(runs[0]))
    if named:
        blocks += [*horizons.side_by_side(named), *leaderboard.table(named)]
    # A fault in the options or the server is the same for every model, and is told once.
    labels: dict[tuple[str, str], list[str]] = {}
    for label, result in job_results.items():
        if result.status:
            text = as_text(map(_respelled, result.notes))
            labels.setdefault((_state(result), text), []).append(label)
    for (state, text), group in labels.items():
        blocks += "", *_under(f"{', '.join(group)} ({state})", text)
    return blocks


def _state(result: JobResult) -> str:
    """What became of a model whose status is not 0."""
    return "failed" if result.status == Status.FAILED else "stopped"


def _under(title: str, text: str) -> list[Block]:
    return [f"{title}:", Verbatim(indent(text, "  "))]


def _respelled(note: Any) -> Any:
    if isinstance(note, Grid):
        return note
    if isinstance(note, Verbatim):
        return Verbatim(_respelled(note.text))
    return respelled(note)


def _print(blocks: Iterable[Block]) -> None:
    if text := as_text(blocks):
        print(text, flush=True)
