"""What a search found, from the examples that it tried."""

from collections.abc import Callable

from arithmeval.core.results import Search
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.storage.search_log import Example, SearchLog
from generators import complexity


def summarise(log: SearchLog, trial: Callable[[TrialKey], Trial], error: str | None) -> Search:
    asked = {key: trial(key) for key in log.trial_keys()}

    def trials_of(example: Example) -> tuple[Trial, ...]:
        trials = (asked[key] for key in dict.fromkeys(example.asked))
        return tuple(sorted(trials, key=lambda each: each.correct))

    failing = [trials_of(example) for example in log.examples if example.failed and example.asked]
    return Search(
        name=log.name,
        arm=" and ".join(sorted({key.arm for key in asked})),
        asked=len({key.problem for key in asked}),
        requests=sum(each.usage.requests for each in asked.values()),
        first=failing[0] if failing else (),
        smallest=min(failing, key=_size, default=()),
        out_of_budget=log.out_of_budget,
        error=error,
    )


def _size(trials: tuple[Trial, ...]) -> list[tuple[object, ...]]:
    return sorted(complexity(trial.problem) for trial in trials)
