"""Two runs, paired problem by problem and tested slice by slice."""

from dataclasses import dataclass
from functools import cached_property

from arithmeval.core.change import FAILING, Finding, Flip
from arithmeval.core.trial import Trial
from arithmeval.stats import summary
from arithmeval.stats.paired import Pair, Table, holm, tarone
from generators import AnyProblem

SLIGHT_LOSS = 0.05


@dataclass(frozen=True, kw_only=True)
class Slice:
    arm: str
    label: str
    pairs: dict[AnyProblem, Pair]
    table: Table
    tested: bool
    """False if it is too small ever to be significant, and so uses up none of alpha."""
    p_drop: float
    """Adjusted by Holm's method over the tested slices of every arm, as is `p_rise`."""
    p_rise: float
    lost: list[Flip]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    slices: list[Slice]
    alpha: float
    max_lost: int | None

    @cached_property
    def wholes(self) -> list[Slice]:
        return [each for each in self.slices if each.label == summary.WHOLE]

    @property
    def drops(self) -> list[Slice]:
        return [each for each in self.slices if each.p_drop <= self.alpha]

    @cached_property
    def untestable(self) -> list[Slice]:
        """The arms in which not even the loss of every right answer would be significant."""
        return [
            each
            for each in self.wholes
            if not each.tested or each.table.all_lost().p_drop > self.level
        ]

    @property
    def net_losses(self) -> list[Slice]:
        """The untestable arms that fell. A gain in one arm makes up for no loss in another."""
        if self.max_lost is not None:
            return []
        allowed = self.allowed_loss
        return [each for each in self.untestable if round(-each.table.change.value, 9) > allowed]

    @property
    def allowed_loss(self) -> float:
        """Beside arms that can be tested, one that is almost never right may waver a little."""
        return SLIGHT_LOSS if len(self.untestable) < len(self.wholes) else 0.0

    @property
    def failing(self) -> list[Slice]:
        return [each for each in self.slices if self.finding(each) in FAILING]

    @property
    def regressed(self) -> bool:
        """Whether the gate fails."""
        return bool(self.failing)

    def finding(self, each: Slice) -> Finding:
        """The first rule that fails this slice, or else what its test shows."""
        table = each.table
        if each.p_drop <= self.alpha:
            return "drop"
        if table.wiped_out:
            return "none right"
        if each.label == summary.WHOLE:
            if self.max_lost is not None and table.lost - table.gained > self.max_lost:
                return "over the limit"
            if each in self.net_losses:
                return "net loss"
        if each.p_rise <= self.alpha:
            return "rise"
        return "" if each.tested else "too few"

    @property
    def level(self) -> float:
        """The share of alpha that the smallest p-value must reach."""
        return self.alpha / max(1, sum(each.tested for each in self.slices))


def compare(
    before: list[Trial], after: list[Trial], *, alpha: float, max_lost: int | None = None
) -> Comparison:
    """Pair and test two sets of trials. A problem with only errors on a side is left out.

    `max_lost` takes the place of the rule for arms that are too small to test.
    """
    earlier = summary.by_arm(before)
    groups = [
        (arm, *group)
        for arm, trials in summary.by_arm(after).items()
        for group in _paired_slices(earlier.get(arm, []), trials)
    ]
    tables = [Table.of(pairs.values()) for _, _, pairs, _ in groups]
    tested = tarone([table.least_p for table in tables], alpha)
    drops = dict(zip(tested, holm([tables[at].p_drop for at in tested]), strict=True))
    rises = dict(zip(tested, holm([tables[at].p_rise for at in tested]), strict=True))
    return Comparison(
        slices=[
            Slice(
                arm=arm,
                label=label,
                pairs=pairs,
                table=tables[at],
                tested=at in drops,
                p_drop=drops.get(at, 1.0),
                p_rise=rises.get(at, 1.0),
                lost=lost,
            )
            for at, (arm, label, pairs, lost) in enumerate(groups)
        ],
        alpha=alpha,
        max_lost=max_lost,
    )


def losses(before: list[Trial], after: list[Trial]) -> dict[AnyProblem, Flip]:
    """The problems of one arm that are right less often, with a right trial and a missed one."""
    old, new = summary.tallies(before), summary.tallies(after)
    right = {trial.problem: trial for trial in reversed(before) if trial.correct}
    found: dict[AnyProblem, Flip] = {}
    for trial in after:
        problem = trial.problem
        if not trial.correct and problem in right and new[problem].share < old[problem].share:
            found.setdefault(problem, Flip(right[problem], trial))
    return found


def _paired_slices(
    before: list[Trial], after: list[Trial]
) -> list[tuple[str, dict[AnyProblem, Pair], list[Flip]]]:
    """Each slice of one arm, with its lost problems."""
    old, new, lost = summary.tallies(before), summary.tallies(after), losses(before, after)
    # One trial stands for each problem.
    examples = list({trial.problem: trial for trial in after if trial.problem in old}.values())
    found = []
    for label, members in summary.slices(examples) if examples else []:
        pairs = {trial.problem: (old[trial.problem], new[trial.problem]) for trial in members}
        found.append((label, pairs, [lost[problem] for problem in pairs if problem in lost]))
    return found
