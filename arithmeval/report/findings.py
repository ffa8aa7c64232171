"""A run's findings in plain sentences. Where the data cannot tell, they say so."""

from arithmeval.core.formatting import count, numeral, p_value, percent
from arithmeval.core.results import Results
from arithmeval.core.trial import Trial
from arithmeval.report import scorecard, story
from arithmeval.stats import summary
from arithmeval.stats.intervals import independent_difference
from arithmeval.stats.paired import SIGNIFICANT
from generators.problem import complexity

_SETTING = {"plain": "without the calculator", "tool": "with the calculator"}


def findings(results: Results) -> list[str]:
    arms = summary.by_arm(results.trials)
    sentences = [_tool_effect(results.measured)] if arms else []
    for tell in (_spread, _weakest_operator, _commonest_cause):
        told = ((arm, tell(trials)) for arm, trials in arms.items())
        if joined := " ".join(f"{_SETTING[arm].capitalize()}, {it}" for arm, it in told if it):
            sentences.append(joined)
    return sentences + _smallest_misses(results)


def _tool_effect(trials: list[Trial]) -> str:
    scores = {arm: summary.score(members) for arm, members in summary.by_arm(trials).items()}
    told = " and ".join(
        f"{percent(score.accuracy.value)} ({score.right:,} of {score.total:,}) {_SETTING[arm]}"
        for arm, score in scores.items()
    )
    if (effect := summary.tool_effect(trials)) is None:
        return (
            f"The model scores {told}. No problem has both arms, so the tool's effect is unknown."
        )
    if effect.p_two_sided >= SIGNIFICANT:
        verdict = "These data cannot tell whether the calculator helps."
    else:
        verdict = (
            "The calculator helps." if effect.gained > effect.lost else "The calculator hurts."
        )
    return (
        f"{verdict} The model scores {told}: a paired difference of "
        f"{scorecard.change(effect.change)} on {count(effect.total, 'problem')}, "
        f"{p_value(effect.p_two_sided)}."
    )


def _spread(trials: list[Trial]) -> str:
    sources = summary.by_distribution(trials)
    if not sources.keys() >= {"linear", "gaussian"}:
        return ""
    linear, gaussian = (summary.score(sources[name]).accuracy for name in ("linear", "gaussian"))
    gap = independent_difference(gaussian, linear)
    verdict = "the data cannot tell the two spreads apart"
    if gap.excludes_zero:
        verdict = f"{'linear' if gap.value > 0 else 'gaussian'} operands are harder"
    return (
        f"{verdict}: gaussian {percent(gaussian.value)}, linear {percent(linear.value)}, "
        f"a difference of {scorecard.change(gap)}."
    )


def _weakest_operator(trials: list[Trial]) -> str:
    scores = {
        name: summary.score(each).accuracy for name, each in summary.by_operator(trials).items()
    }
    if len(scores) < 2:
        return ""
    weakest, *others = sorted(scores, key=lambda name: scores[name].value)
    lowest = scores[weakest]
    near = [
        name for name in others if not independent_difference(scores[name], lowest).excludes_zero
    ]
    if near == others:
        return f"no operator is measurably weakest; {weakest} scores {percent(lowest.value)}."
    doubt = f", though the data cannot tell it from {' or '.join(near)}" if near else ""
    return f"the weakest operator is {weakest}, at {percent(lowest.value)}{doubt}."


def _commonest_cause(trials: list[Trial]) -> str:
    if not (causes := summary.causes(trials)):
        return "nothing was missed." if all(trial.correct for trial in trials) else ""
    most, misses = causes[0][1], sum(number for _, number in causes)
    tied = [story.CAUSES.get(cause, cause) for cause, number in causes if number == most]
    named = " and ".join(f"“{words}”" for words in tied)
    subject = "cause is" if len(tied) == 1 else "causes are"
    each = " each" * (len(tied) > 1)
    return (
        f"the commonest {subject} {named}, in {most:,} of {count(misses, 'miss', 'misses')}{each}."
    )


def _smallest_misses(results: Results) -> list[str]:
    searched = [trial for search in results.searches for trial in search.smallest]
    missed = summary.by_arm(trial for trial in (*searched, *results.trials) if not trial.correct)
    told = []
    for arm, trials in missed.items():
        least = min(trials, key=lambda trial: complexity(trial.problem))
        gave = (
            "gave no answer" if least.answer is None else f"answered {numeral(least.answer)[:40]}"
        )
        told.append(
            f"The smallest problem missed {_SETTING[arm]} is {least.problem}: the model {gave}."
        )
    return [" ".join(told)] if told else []
