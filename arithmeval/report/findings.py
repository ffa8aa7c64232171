"""A run's findings in plain sentences. Where the data cannot tell, they say so."""

from arithmeval.core.formatting import count, numeral, p_value, percent
from arithmeval.core.results import Results
from arithmeval.core.trial import Trial
from arithmeval.report import horizons, story
from arithmeval.report.cells import change, clipped, listed, one_line
from arithmeval.report.rules import NO_RULE, describe
from arithmeval.stats import summary, tool_use
from arithmeval.stats.effects import Effect, effects
from arithmeval.stats.intervals import independent_difference
from generators import complexity

_WEAKEST_NAMED = 3


def findings(results: Results) -> list[str]:
    return [*comparisons(results), *rules(results), *details(results)]


def comparisons(results: Results) -> list[str]:
    """Whether each arm helps against the first, starting with the one that gains most."""
    arms = _arms(results)
    found, by_operator = effects(results), effects(results, by_operator=True)
    sentences = [
        _effect(each, arms, len(found)) + _operators(each, by_operator)
        for each in sorted(found, key=lambda each: -each.table.change.value)
    ]
    paired = {arm for each in found for arm in (each.arm, each.against)}
    if alone := [f"{_scored(arms[arm])} in the {arm} arm" for arm in arms if arm not in paired]:
        sentence = f"The model scores {listed(alone)}."
        if len(arms) > 1:
            sentence += " No problem is shared with the first arm, so no effect is known."
        sentences.append(sentence)
    return sentences


def rules(results: Results) -> list[str]:
    """A line for each rule of failure. A run with no misses needs no word that it has none."""
    if results.rules:
        return [describe(rule, results) for rule in results.rules]
    return [NO_RULE] if any(trial.cause for trial in results.trials) else []


def details(results: Results) -> list[str]:
    """A paragraph on where each arm is weak, and then the horizons."""
    arms, smallest = _arms(results), _smallest_misses(results)
    paragraphs = []
    for arm in arms | smallest:
        writers = (_spread, _weakest_operator, _weakest_tags, _commonest_cause)
        clauses = [write(arms[arm]) for write in writers] if arm in arms else []
        if clauses := [each for each in (*clauses, smallest.get(arm, "")) if each]:
            later = (each[0].upper() + each[1:] for each in clauses[1:])
            paragraphs.append(" ".join([f"In the {arm} arm, {clauses[0]}", *later]))
    return [*paragraphs, *horizons.findings(results)]


def why_the_test_decides(comparisons: int) -> str:
    """Why a test outranks an interval that seems to contradict it."""
    if comparisons == 1:
        return "The test decides, because it is exact and the interval is approximate."
    return f"The test decides, because it is exact and allows for making {comparisons} comparisons."


def _arms(results: Results) -> dict[str, list[Trial]]:
    """The arms whose scores measure the model."""
    unparsed = tool_use.unparsed_arms(results)
    return {arm: each for arm, each in summary.arms(results).items() if arm not in unparsed}


def _scored(trials: list[Trial]) -> str:
    score = summary.score(trials)
    return f"{percent(score.accuracy.value)} ({score.right:,} of {score.total:,})"


def _effect(effect: Effect, arms: dict[str, list[Trial]], comparisons: int) -> str:
    verdict = f"These data cannot tell whether the {effect.arm} arm helps."
    if effect.helps or effect.hurts:
        verdict = f"The {effect.arm} arm {'helps' if effect.helps else 'hurts'}."
    text = (
        f"{verdict} The model scores {_scored(arms[effect.arm])} there, against "
        f"{_scored(arms[effect.against])} in the {effect.against} arm: a paired difference of "
        f"{change(effect.table.change)} on {count(effect.table.total, 'problem')}, "
        f"{p_value(effect.p)}."
    )
    if effect.interval_disagrees:
        zero = "excludes" if effect.table.change.excludes_zero else "includes"
        text += f" The interval {zero} zero, unlike the test. {why_the_test_decides(comparisons)}"
    return text


def _operators(effect: Effect, by_operator: list[Effect]) -> str:
    own = [each for each in by_operator if each.arm == effect.arm]
    if len(own) < 2:
        return ""
    groups = {
        "it helps with": [each.label for each in own if each.helps],
        "it hurts with": [each.label for each in own if each.hurts],
        "the data cannot tell for": [each.label for each in own if not (each.helps or each.hurts)],
    }
    clauses = (f"{words} {listed(labels)}" for words, labels in groups.items() if labels)
    return f" By operator, {'; '.join(clauses)}."


def _spread(trials: list[Trial]) -> str:
    sources = summary.by_distribution(trials)
    if not sources.keys() >= {"linear", "gaussian"}:
        return ""
    linear, gaussian = (summary.score(sources[name]).accuracy for name in ("linear", "gaussian"))
    gap = independent_difference(gaussian, linear)
    verdict = "the data cannot tell the two distributions apart"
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


def _weakest_tags(trials: list[Trial]) -> str:
    groups = summary.weakest_first(summary.by_tag(trials))
    scores = {tag: summary.score(each) for tag, each in groups.items()}
    highest = max((score.accuracy.value for score in scores.values()), default=0)
    named = [
        f"“{one_line(tag, 60)}” ({score.right:,} of {score.total:,} right)"
        for tag, score in list(scores.items())[:_WEAKEST_NAMED]
        if score.accuracy.value < highest
    ]
    if not named:
        return ""
    noun = "template" if summary.has_templates(trials) else "tag"
    subject = f"{noun}s are" if len(named) > 1 else f"{noun} is"
    return f"the lowest-scoring {subject} {listed(named)}."


def _commonest_cause(trials: list[Trial]) -> str:
    if not (causes := summary.causes(trials)):
        return "nothing was missed." if all(trial.correct for trial in trials) else ""
    most, misses = causes[0][1], sum(number for _, number in causes)
    tied = [story.CAUSES.get(cause, cause) for cause, number in causes if number == most]
    named = " and ".join(f"“{words}”" for words in tied)
    subject = "cause is" if len(tied) == 1 else "causes are"
    each = " each" if len(tied) > 1 else ""
    return (
        f"the commonest {subject} {named}, in {most:,} of {count(misses, 'miss', 'misses')}{each}."
    )


def _smallest_misses(results: Results) -> dict[str, str]:
    """For each arm, its smallest miss in arithmetic, or else a question that a search shrank."""
    unparsed = tool_use.unparsed_arms(results)
    searched = [trial for search in results.searches for trial in search.smallest]
    candidates = [*(trial for trial in results.trials if trial.problem.terms), *searched]
    missed = summary.by_arm(t for t in candidates if not t.correct and t.arm not in unparsed)
    clauses = {}
    for arm, trials in missed.items():
        least = min(trials, key=lambda trial: complexity(trial.problem))
        clause = f"the smallest problem missed is {clipped(str(least.problem), 120)}"
        if not least.problem.terms:
            clause = f"the simplest miss of a search is “{one_line(str(least.problem), 240)}”"
        gave = (
            "gave no answer" if least.answer is None else f"answered {numeral(least.answer)[:40]}"
        )
        clauses[arm] = f"{clause}: the model {gave}."
    return clauses
