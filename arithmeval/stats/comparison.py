"""Two runs, paired problem by problem and tested slice by slice."""

from dataclasses import dataclass

from arithmeval.core.trial import Trial
from arithmeval.stats import summary
from arithmeval.stats.paired import Table, detectable_drop, holm, tarone

_SLIGHT_LOSS = 0.05


@dataclass(frozen=True, kw_only=True)
class Slice:
    arm: str
    label: str
    table: Table
    tested: bool
    """False if it is too small ever to be significant, and so uses up none of alpha."""
    p_drop: float
    """Adjusted by Holm's method over the tested slices of every arm, as is `p_rise`."""
    p_rise: float
    lost: list[tuple[Trial, Trial]]
    """For each problem that fell, a right trial from before and a missed one from after."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    slices: list[Slice]
    alpha: float
    errors: list[Trial]
    only_before: int
    """Problems that the other side did not ask in that arm, however many samples each has."""
    only_after: int
    served_before: list[str]
    served_after: list[str]

    @property
    def wholes(self) -> list[Slice]:
        return [each for each in self.slices if each.label == summary.WHOLE]

    @property
    def drops(self) -> list[Slice]:
        return [each for each in self.slices if each.p_drop <= self.alpha]

    @property
    def untestable(self) -> list[Slice]:
        """The arms in which not even the loss of every right answer would be significant."""
        return [
            each
            for each in self.wholes
            if not each.tested or each.table.all_lost().p_drop > self._level
        ]

    @property
    def net_losses(self) -> list[Slice]:
        """The untestable arms that fell. A gain in one arm makes up for no loss in another."""
        allowed = self.allowed_loss
        return [each for each in self.untestable if round(-each.table.change.value, 9) > allowed]

    @property
    def allowed_loss(self) -> float:
        """Beside arms that can be tested, one that is almost never right may waver a little."""
        return _SLIGHT_LOSS if len(self.untestable) < len(self.wholes) else 0.0

    @property
    def regressed(self) -> bool:
        """Whether the gate fails."""
        return bool(self.drops or self.net_losses)

    def detectable(self) -> dict[str, float | None]:
        """For each arm, the drop over all its problems that would probably have been caught."""
        return {
            each.arm: detectable_drop(each.table, self._level) if each.tested else None
            for each in self.wholes
        }

    @property
    def _level(self) -> float:
        return self.alpha / max(1, sum(each.tested for each in self.slices))


def compare(before: list[Trial], after: list[Trial], *, alpha: float) -> Comparison:
    """A problem with only errors on either side is left out of the pairs."""
    earlier = summary.by_arm(before)
    groups = [
        (arm, *group)
        for arm, trials in summary.by_arm(after).items()
        for group in _paired_slices(earlier.get(arm, []), trials)
    ]
    tables = [table for _, _, table, _ in groups]
    tested = tarone([table.least_p for table in tables], alpha)
    drops = dict(zip(tested, holm([tables[at].p_drop for at in tested]), strict=True))
    rises = dict(zip(tested, holm([tables[at].p_rise for at in tested]), strict=True))
    asked_before, asked_after = ({trial.key[:2] for trial in side} for side in (before, after))
    return Comparison(
        slices=[
            Slice(
                arm=arm,
                label=label,
                table=table,
                tested=at in drops,
                p_drop=drops.get(at, 1.0),
                p_rise=rises.get(at, 1.0),
                lost=lost,
            )
            for at, (arm, label, table, lost) in enumerate(groups)
        ],
        alpha=alpha,
        errors=[trial for trial in (*before, *after) if not trial.measured],
        only_before=len(asked_before - asked_after),
        only_after=len(asked_after - asked_before),
        served_before=summary.served_by(before),
        served_after=summary.served_by(after),
    )


def _paired_slices(
    before: list[Trial], after: list[Trial]
) -> list[tuple[str, Table, list[tuple[Trial, Trial]]]]:
    """Each slice of one arm, with its lost problems."""
    old, new = summary.tallies(before), summary.tallies(after)
    was_right = {trial.problem: trial for trial in reversed(before) if trial.correct}
    # One trial stands for each problem: a missed one, if there is any.
    examples = {trial.problem: trial for trial in after if trial.problem in old}
    examples |= {t.problem: t for t in reversed(after) if not t.correct and t.problem in old}
    found = []
    for label, members in summary.slices(list(examples.values())) if examples else []:
        pairs = [(old[trial.problem], new[trial.problem]) for trial in members]
        lost = [
            (was_right[trial.problem], trial)
            for trial, (then, now) in zip(members, pairs, strict=True)
            if now.share < then.share
        ]
        found.append((label, Table.of(pairs), lost))
    return found
