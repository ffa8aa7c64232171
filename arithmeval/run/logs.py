"""Searches and horizons. Each chooses its trials as it goes, and a log keeps them for replay."""

from collections.abc import Callable
from dataclasses import replace

from arithmeval.config.settings import Settings
from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import shown
from arithmeval.core.results import Horizon, Search
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.run.asker import usual_requests
from arithmeval.run.source import Source
from arithmeval.storage.ladder_log import LadderLog
from arithmeval.storage.log_id import LogId
from arithmeval.storage.search_log import Example, SearchLog
from generators import AnyProblem, Problem, complexity
from generators.distributions import MAX_INTEGER_DIGITS
from generators.whole import draw_whole

AskAll = Callable[[list[TrialKey]], list[Trial]]
_AT_A_TIME = 4
_TRIES_AT_ONE_SIZE = 50
_RECORDED_ERROR = "it failed when it was recorded. --arith-mode record -m horizon asks again."


def requests_to_record(source: Source, log_id: LogId) -> int:
    """What recording would spend on a log: about this for a horizon, at most this for a search."""
    settings, log = source.settings, source.readable_log(log_id)
    if log_id.kind == "search":
        return 0 if log else settings.search_budget
    ladder = log if isinstance(log, LadderLog) else None
    budget = horizon_budget(settings, ladder)
    recorded = sum(map(source.recording.holds, ladder.trial_keys()[:budget])) if ladder else 0
    return (budget - recorded) * usual_requests(settings.arms[str(log_id.arm)])


def summarise_search(log: SearchLog, trials: list[Trial], error: str | None) -> Search:
    """What a search found, given the trials of its log."""
    asked = {trial.key: trial for trial in trials}

    def trials_of(example: Example) -> tuple[Trial, ...]:
        trials = (asked[key] for key in dict.fromkeys(example.asked))
        return tuple(sorted(trials, key=lambda each: each.correct))

    def size(trials: tuple[Trial, ...]) -> list[tuple[object, ...]]:
        return sorted(complexity(trial.problem) for trial in trials)

    failing = [trials_of(example) for example in log.examples if example.failed and example.asked]
    return Search(
        name=log.name,
        arm=" and ".join(sorted({key.arm for key in asked})),
        asked=len({key.problem for key in asked}),
        requests=sum(each.usage.requests for each in trials),
        first=failing[0] if failing else (),
        smallest=min(failing, key=size, default=()),
        out_of_budget=log.out_of_budget,
        error=error,
    )


def horizon_budget(settings: Settings, log: LadderLog | None) -> int:
    """The trials of one horizon. An option beats the recording's own, which beats the default."""
    return log.budget if log and not settings.options.horizon_budget else settings.horizon_budget


def require_own_seed(source: Source, log: LadderLog) -> None:
    """Refuse to record over a horizon with another seed, which would replace all of its trials."""
    if source.recorder and not log.suits(source.settings.options.seed):
        raise BadInput(
            f"--arith-seed: {shown(source.recording.log_path(log.id))} was recorded with seed "
            f"{log.seed}. Use that seed, give another --arith-name, or delete that file."
        )


def find_horizon(source: Source, log_id: LogId, ask: AskAll) -> Horizon:
    """Replay the recorded trials. With a recorder, go on until the budget is spent."""
    # numpy is slow to import, and a run without horizons does without it.
    from arithmeval.stats.horizon import horizon_of

    settings, arm, operator = source.settings, str(log_id.arm), log_id.name
    log = source.log(log_id)
    if not isinstance(log, LadderLog):
        seed, budget = settings.scope.selection.seed, settings.horizon_budget
        log = LadderLog(arm=arm, operator=operator, seed=seed, budget=budget, problems=[])
    require_own_seed(source, log)
    log = replace(log, budget=horizon_budget(settings, log))
    trials = ask(log.trial_keys()[: log.budget])
    if source.recorder and len(trials) < log.budget:
        trials = climb(log, trials, ask)
        # An error has no cassette. Recording again asks other problems in its place.
        errors = [trial.problem for trial in trials if not trial.measured]
        if problems := [trial.problem for trial in trials if trial.measured]:
            source.recorder.save_log(replace(log, problems=problems, errors=errors))
    else:
        errors = log.errors[: log.budget - len(trials)]
        trials += (Trial.errored(TrialKey(arm, each), _RECORDED_ERROR) for each in errors)
    return replace(horizon_of(arm, operator, trials), recorded_by=log.recorded_by)


def climb(log: LadderLog, trials: list[Trial], ask: AskAll) -> list[Trial]:
    """Add trials up to the budget, choosing each size of operand from the answers so far."""
    from arithmeval.stats.horizon import next_sizes, observations

    trials = list(trials)
    asked = {trial.problem for trial in trials}
    while (left := log.budget - len(trials)) > 0:
        keys = []
        for digits in next_sizes(observations(trials), min(_AT_A_TIME, left)):
            problem = _unasked(log, digits, asked)
            asked.add(problem)
            keys.append(TrialKey(log.arm, problem))
        trials += ask(keys)
    return trials


def _unasked(log: LadderLog, digits: int, asked: set[AnyProblem]) -> Problem:
    """A new problem of this size, or of the next size where small problems have run out."""
    for size in range(digits, MAX_INTEGER_DIGITS + 1):
        start = sum(each.distribution == f"integer{size}" for each in asked)
        for index in range(start, start + _TRIES_AT_ONE_SIZE):
            if (problem := draw_whole(log.operator, size, seed=log.seed, index=index)) not in asked:
                return problem
    raise AssertionError("problems of 50 digits cannot run out")
