"""A run's findings in plain sentences. Where the data cannot tell, they say so."""

from arithmeval.core.formatting import count, numeral, p_value, percent
from arithmeval.core.results import Results
from arithmeval.core.trial import Trial
from arithmeval.report import horizons, story
from arithmeval.report.cells import change, clipped, listed
from arithmeval.stats import summary, tool_use
from arithmeval.stats.effects import Effect, effects
from arithmeval.stats.intervals import independent_difference
from generators import complexity


def findings(results: Results) -> list[str]:
    """The answer first: what each arm scores, and whether it helps."""
    unparsed = tool_use.unparsed_arms(results)
    arms = {arm: each for arm, each in summary.arms(results).items() if arm not in unparsed}
    found, by_operator = effects(results), effects(results, by_operator=True)
    sentences = [_effect(each, arms) + _operators(each, by_operator) for each in found]
    paired = {arm for each in found for arm in (each.arm, each.against)}
    if alone := [f"{_scored(arms[arm])} in the {arm} arm" for arm in arms if arm not in paired]:
        unknown = " No problem pairs up with the first arm, so no effect is known." * (
            len(arms) > 1
        )
        sentences.append(f"The model scores {listed(alone)}.{unknown}")
    smallest = _smallest_misses(results, unparsed)
    for arm in arms | smallest:
        tellers = (_spread, _weakest_operator, _commonest_cause) if arm in arms else ()
        details = [*(tell(arms[arm]) for tell in tellers), smallest.get(arm, "")]
        sentences += _paragraph(arm, [each for each in details if each])
    return [*sentences, *horizons.findings(results)]


def _paragraph(arm: str, details: list[str]) -> list[str]:
    later = (each[0].upper() + each[1:] for each in details[1:])
    return [" ".join([f"In the {arm} arm, {details[0]}", *later])] if details else []


def _scored(trials: list[Trial]) -> str:
    score = summary.score(trials)
    return f"{percent(score.accuracy.value)} ({score.right:,} of {score.total:,})"


def _effect(effect: Effect, arms: dict[str, list[Trial]]) -> str:
    verdict = f"These data cannot tell whether the {effect.arm} arm helps."
    if effect.helps or effect.hurts:
        verdict = f"The {effect.arm} arm {'helps' if effect.helps else 'hurts'}."
    return (
        f"{verdict} The model scores {_scored(arms[effect.arm])} there, against "
        f"{_scored(arms[effect.against])} in the {effect.against} arm: a paired difference of "
        f"{change(effect.table.change)} on {count(effect.table.total, 'problem')}, "
        f"{p_value(effect.p)}."
    )


def _operators(effect: Effect, by_operator: list[Effect]) -> str:
    own = [each for each in by_operator if each.arm == effect.arm]
    if len(own) < 2:
        return ""
    groups = {
        "it helps with": [each.label for each in own if each.helps],
        "it hurts with": [each.label for each in own if each.hurts],
        "the data cannot tell for": [each.label for each in own if not (each.helps or each.hurts)],
    }
    told = (f"{words} {listed(labels)}" for words, labels in groups.items() if labels)
    return f" By operator, {'; '.join(told)}."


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
        f"a difference of {change(gap)}."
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


def _smallest_misses(results: Results, unparsed: list[str]) -> dict[str, str]:
    searched = [trial for search in results.searches for trial in search.smallest]
    # A question in words has no size.
    sized = (t for t in (*results.trials, *searched) if t.problem.terms and t.arm not in unparsed)
    missed = summary.by_arm(trial for trial in sized if not trial.correct)
    told = {}
    for arm, trials in missed.items():
        least = min(trials, key=lambda trial: complexity(trial.problem))
        gave = (
            "gave no answer" if least.answer is None else f"answered {numeral(least.answer)[:40]}"
        )
        problem = clipped(str(least.problem), 120)
        told[arm] = f"the smallest problem missed is {problem}: the model {gave}."
    return told
