"""The tokens, money and time that one arm's trials took."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median, quantiles

from arithmeval.core.trial import Price, Trial


@dataclass(frozen=True, kw_only=True)
class Spending:
    """Each figure covers the trials for which it is known, and is None if there are none."""

    input_tokens: int | None
    output_tokens: int | None
    reasoning_tokens: int | None
    cached_tokens: int | None
    """Those of the input tokens that the server had in its cache."""
    unknown: int
    """Trials whose server gave no count of tokens."""
    cost: float | None
    """In dollars: the server's own figure for each trial that has one, and else from the price."""
    unpriced: int
    """Trials that `cost` leaves out."""
    cost_per_1000_right: float | None
    """Misses are paid for too. None also where nothing was right."""
    median_seconds: float | None
    p95_seconds: float | None


def spending(trials: list[Trial], price: Price) -> Spending:
    """Add up what the measured trials took."""
    measured = [trial for trial in trials if trial.measured]
    usages = [trial.usage for trial in measured]
    counted = [each for each in usages if None not in (each.input_tokens, each.output_tokens)]
    priced = [trial for trial in measured if trial.usage.dollars(price) is not None]
    cost = math.fsum(trial.usage.dollars(price) or 0 for trial in priced) if priced else None
    right = sum(trial.correct for trial in priced)
    seconds = [usage.seconds for usage in usages if usage.seconds is not None]
    return Spending(
        input_tokens=_sum_of_known(usage.input_tokens for usage in counted),
        output_tokens=_sum_of_known(usage.output_tokens for usage in counted),
        reasoning_tokens=_sum_of_known(usage.reasoning_tokens for usage in usages),
        cached_tokens=_sum_of_known(usage.cached_tokens for usage in counted),
        unknown=len(measured) - len(counted),
        cost=cost,
        unpriced=len(measured) - len(priced),
        cost_per_1000_right=1000 * cost / right if cost is not None and right else None,
        median_seconds=median(seconds) if seconds else None,
        p95_seconds=_p95(seconds) if seconds else None,
    )


def _sum_of_known(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _p95(values: list[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1] if len(values) > 1 else values[0]
