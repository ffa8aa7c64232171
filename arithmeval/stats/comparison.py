"""Two runs, paired problem by problem and tested slice by slice."""

from dataclasses import dataclass

from arithmeval.core.trial import Trial
from arithmeval.stats import summary
from arithmeval.stats.paired import Table, detectable_drop, holm


@dataclass(frozen=True, kw_only=True)
class Slice:
    arm: str
    label: str
    table: Table
    p_drop: float
    """Adjusted by Holm's method over every slice of both arms, as is `p_rise`."""
    p_rise: float
    lost: list[tuple[Trial, Trial]]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    slices: list[Slice]
    alpha: float
    errors: list[Trial]
    only_before: int
    only_after: int
    served_before: list[str]
    served_after: list[str]

    @property
    def drops(self) -> list[Slice]:
        return [each for each in self.slices if each.p_drop <= self.alpha]

    @property
    def regressed(self) -> bool:
        """Whether the gate fails."""
        return bool(self.drops)

    def detectable(self) -> dict[str, float | None]:
        """For each arm, the drop over all its problems that would probably have been caught."""
        return {
            each.arm: detectable_drop(each.table, self.alpha / len(self.slices))
            for each in self.slices
            if each.label == "all"
        }


def compare(before: list[Trial], after: list[Trial], *, alpha: float) -> Comparison:
    """A trial that is an error on either side is left out of the pairs."""
    earlier = {(trial.problem, trial.arm): trial for trial in before}
    later = {(trial.problem, trial.arm): trial for trial in after}
    paired = [trial for key, trial in later.items() if key in earlier and earlier[key].measured]
    groups: list[tuple[str, str, list[tuple[Trial, Trial]]]] = []
    for arm, trials in summary.by_arm(paired).items():
        for label, members in summary.slices(trials):
            # A slice that is the whole arm again would only cost power.
            if members is trials or len(members) < len(trials):
                groups.append((arm, label, [(earlier[t.problem, arm], t) for t in members]))
    tables = [Table.of((old.correct, new.correct) for old, new in pairs) for _, _, pairs in groups]
    drops = holm([table.p_drop for table in tables])
    rises = holm([table.p_rise for table in tables])
    return Comparison(
        slices=[
            Slice(
                arm=arm,
                label=label,
                table=table,
                p_drop=p_drop,
                p_rise=p_rise,
                lost=[(old, new) for old, new in pairs if old.correct and not new.correct],
            )
            for (arm, label, pairs), table, p_drop, p_rise in zip(
                groups, tables, drops, rises, strict=True
            )
        ],
        alpha=alpha,
        errors=[trial for trial in (*earlier.values(), *later.values()) if not trial.measured],
        only_before=len(earlier.keys() - later.keys()),
        only_after=len(later.keys() - earlier.keys()),
        served_before=summary.served_by(before),
        served_after=summary.served_by(after),
    )
