"""The tokens, money and time that one arm's trials took."""

from dataclasses import dataclass
from statistics import median, quantiles

from arithmeval.core.trial import Price, Trial


@dataclass(frozen=True, kw_only=True)
class Spending:
    """Each figure covers the trials for which it is known, and is None if there are none."""

    input_tokens: int | None
    output_tokens: int | None
    reasoning_tokens: int | None
    unknown: int
    """Trials whose server gave no count of tokens."""
    cost: float | None
    cost_per_1000_right: float | None
    """Misses are paid for too. None also where nothing was right."""
    median_seconds: float | None
    p95_seconds: float | None


def spending(trials: list[Trial], price: Price) -> Spending:
    """`price` is in dollars for a million tokens in and out."""
    used = [(trial.usage, trial.correct) for trial in trials if trial.measured]
    counted = [
        (usage.input_tokens, usage.output_tokens, correct)
        for usage, correct in used
        if usage.input_tokens is not None and usage.output_tokens is not None
    ]
    read, made, right = (sum(each[at] for each in counted) for at in range(3))
    cost = (read * price[0] + made * price[1]) / 1e6 if price and counted else None
    reasoned = [usage.reasoning_tokens for usage, _ in used if usage.reasoning_tokens is not None]
    seconds = [usage.seconds for usage, _ in used if usage.seconds is not None]
    return Spending(
        input_tokens=read if counted else None,
        output_tokens=made if counted else None,
        reasoning_tokens=sum(reasoned) if reasoned else None,
        unknown=len(used) - len(counted),
        cost=cost,
        cost_per_1000_right=1000 * cost / right if cost is not None and right else None,
        median_seconds=median(seconds) if seconds else None,
        p95_seconds=_p95(seconds) if seconds else None,
    )


def _p95(values: list[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1] if len(values) > 1 else values[0]
