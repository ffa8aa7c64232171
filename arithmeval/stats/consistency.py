"""How far the samples of a problem agree."""

from dataclasses import dataclass

from arithmeval.core.results import Results
from arithmeval.core.trial import Trial
from arithmeval.stats import summary
from arithmeval.stats.summary import Score


@dataclass(frozen=True, kw_only=True)
class Consistency:
    """Each score counts the problems of one arm that were measured all `samples` times."""

    samples: int
    always: Score
    """pass^k."""
    majority: Score
    """More than half of the samples are right, so a tie is not."""
    varied: Score
    """Answered in more than one way. All right answers are one way, and giving none is one."""
    left_out: int


def consistency(results: Results) -> dict[str, Consistency]:
    """For each arm, unless every problem was asked only once."""
    samples = 1 + max((trial.key.sample for trial in results.trials), default=0)
    if samples == 1:
        return {}
    return {arm: _of_arm(trials, samples) for arm, trials in summary.arms(results).items()}


def _of_arm(trials: list[Trial], samples: int) -> Consistency:
    problems = summary.grouped(trials, lambda trial: trial.problem).values()
    whole = [each for each in problems if len(each) == samples]
    right = [sum(trial.correct for trial in each) for each in whole]
    ways = [{"right" if trial.correct else trial.answer for trial in each} for each in whole]
    return Consistency(
        samples=samples,
        always=Score(right.count(samples), len(whole)),
        majority=Score(sum(2 * times > samples for times in right), len(whole)),
        varied=Score(sum(len(each) > 1 for each in ways), len(whole)),
        left_out=len(problems) - len(whole),
    )
