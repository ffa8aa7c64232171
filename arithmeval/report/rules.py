"""A rule of failure as one line, with its figures."""

from arithmeval.core.formatting import percent
from arithmeval.core.results import Results
from arithmeval.core.rule import Rule
from arithmeval.core.trial import Trial
from arithmeval.stats import summary

NO_RULE = "No rule of failure was found."


def describe(rule: Rule, results: Results) -> str:
    """The rule, how often its trials and the others are missed, and the commonest cause.

    An arm's later rule is compared with the trials that no rule up to it covers.
    """
    of_arm = [each for each in results.rules if each.arm == rule.arm]
    earlier = of_arm[: of_arm.index(rule)]
    covered = set(rule.problems)
    explained = covered.union(*(each.problems for each in earlier))
    trials = [trial for trial in results.measured if trial.arm == rule.arm]
    inside = [trial for trial in trials if str(trial.problem) in covered]
    outside = [trial for trial in trials if str(trial.problem) not in explained]
    verb, where = ("also", "outside these rules") if earlier else ("often", "elsewhere")
    rates = f"{_rate(inside)}, against {_rate(outside)} {where}"
    line = f"{rule.arm} {verb} misses {rule.rule}: {rates}"
    if causes := summary.causes(inside):
        line += f"; commonest cause {causes[0][0]}"
    return line


def _rate(trials: list[Trial]) -> str:
    missed = sum(not trial.correct for trial in trials)
    return f"{missed:,} of {len(trials):,} ({percent(missed / max(len(trials), 1))})"
