"""The verdict on each arm of a run, against a base."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from arithmeval.core.change import (
    ArmChange,
    ArmVerdict,
    Change,
    Expense,
    Flip,
    HorizonChange,
    NewMiss,
    SliceChange,
)
from arithmeval.core.results import Horizon, Results
from arithmeval.core.trial import Price, Trial
from arithmeval.stats import summary
from arithmeval.stats.attribution import main_falls
from arithmeval.stats.comparison import Comparison, Slice, compare, losses
from arithmeval.stats.edits import by_text, edits, graded_by
from arithmeval.stats.paired import detectable_drop, problems_needed
from arithmeval.stats.spending import spending
from generators import AnyProblem

NO_SHARED_PROBLEM = "it now has only other problems"


def change_from(
    base: Results,
    run: Results,
    *,
    name: str,
    alpha: float,
    max_lost: int | None = None,
    suite: Iterable[AnyProblem] = (),
    dropped: Mapping[str, str] | None = None,
) -> Change:
    """Compare a run with a base, both graded by the run's tolerance and answers.

    Only the caller can tell what a suite has lost from what a run did not select. So `suite` lists
    the problems that the run could have asked, and `dropped` says why it could not ask an arm.
    """
    problems = by_text([*suite, *(trial.problem for trial in run.trials)])
    before, after = graded_by(base, run.tolerance, problems), run.measured
    old, new = summary.by_arm(before), summary.by_arm(after)
    horizons, share_for_trials = _horizons(base, run, alpha)
    tests = compare(before, after, alpha=share_for_trials, max_lost=max_lost)
    in_base, in_run = arms_used(base), arms_used(run)
    arms, not_compared = [], []
    for arm in dict.fromkeys(in_run + in_base):
        then, now = old.get(arm, []), new.get(arm, [])
        slices = [each for each in tests.slices if each.arm == arm]
        found = ArmChange(
            arm=arm,
            verdict="same",
            horizons=tuple(horizons.get(arm, ())),
            # One search is one draw of luck, so where trials are paired their test decides.
            new_misses=_new_misses(base, run, arm, fails=not slices),
        )
        if slices:
            found = _with_trials(found, slices, tests)
            found = _with_expenses(found, then, now, base=base, run=run)
            asked = {trial.problem for trial in then if str(trial.problem) in problems}
            found = replace(found, left_out=len(asked) - slices[0].table.total)
        elif arm not in in_run and dropped and arm in dropped:
            found = replace(found, verdict="missing", score=_score(then), why_missing=dropped[arm])
        elif then and now and not any(str(trial.problem) in problems for trial in then):
            found = replace(
                found, verdict="missing", score=_score(then), why_missing=NO_SHARED_PROBLEM
            )
        elif not (found.horizons or _shares_a_search(base, run, arm)):
            if arm in in_base and (then or not now):
                not_compared.append(arm)
                continue
            found = replace(found, verdict="new", score=_score(now))
        arms.append(replace(found, verdict=_verdict(found)))
    return Change(
        base=name,
        alpha=alpha,
        max_lost=max_lost,
        arms=tuple(arms),
        not_compared=tuple(not_compared),
        edits=edits(base, run, problems),
        lost=_lost(tests),
        gained=tuple(
            Flip(before=missed, after=right)
            for arm, now in new.items()
            for right, missed in losses(now, old.get(arm, [])).values()
        ),
    )


def arms_used(run: Results) -> list[str]:
    """The arms that have a measured trial, a search or a horizon."""
    others = [*(each.arm for each in run.horizons), *(each.arm for each in run.searches)]
    return [arm for arm in dict.fromkeys([*summary.arms(run), *others]) if arm]


def _verdict(arm: ArmChange) -> ArmVerdict:
    if arm.verdict != "same":
        return arm.verdict
    fell = any(each.fell for each in arm.slices) or any(each.fell for each in arm.horizons)
    if fell or any(each.fails for each in arm.new_misses):
        return "worse"
    return "better" if arm.whole and arm.whole.finding == "rise" else "same"


def _score(trials: list[Trial]) -> float | None:
    return summary.score(trials).accuracy.value if trials else None


def _with_trials(arm: ArmChange, slices: list[Slice], tests: Comparison) -> ArmChange:
    whole = slices[0]
    fallen = [each for each in slices if tests.finding(each) in ("drop", "none right")]
    explained = {each.label for each in fallen} - {each.label for each in main_falls(whole, fallen)}
    changes = tuple(
        SliceChange(
            label=each.label,
            pairs=each.table.total,
            gained=each.table.gained,
            lost=each.table.lost,
            before=each.table.before,
            after=each.table.after,
            low=each.table.change.low,
            high=each.table.change.high,
            p=each.p_drop,
            finding=tests.finding(each),
            explained=each.label in explained,
        )
        for each in slices
    )
    in_doubt = changes[0].change < 0 and changes[0].finding != "drop"
    return replace(
        arm,
        slices=changes,
        testable=whole not in tests.untestable,
        detectable=detectable_drop(whole.table, tests.level) if whole.tested else None,
        needed=problems_needed(whole.table, tests.level) if in_doubt else None,
    )


def _with_expenses(
    arm: ArmChange, before: list[Trial], after: list[Trial], *, base: Results, run: Results
) -> ArmChange:
    """One model has one price on both sides, so that a change in cost is a change in use."""
    paired = {trial.problem for trial in before} & {trial.problem for trial in after}
    same_model = base.about.model == run.about.model
    base_price = run.about.price if same_model else base.about.price
    return replace(
        arm,
        expense_before=_expense([each for each in before if each.problem in paired], base_price),
        expense_after=_expense([each for each in after if each.problem in paired], run.about.price),
    )


def _expense(trials: list[Trial], price: Price) -> Expense:
    spent = spending(trials, price)
    priced, counted = len(trials) - spent.unpriced, len(trials) - spent.unknown
    tokens = (spent.input_tokens or 0) + (spent.output_tokens or 0)
    return Expense(
        dollars=None if spent.cost is None else spent.cost / priced,
        tokens=tokens / counted if counted else None,
        seconds=spent.median_seconds,
    )


def _lost(tests: Comparison) -> tuple[Flip, ...]:
    fell = sorted(tests.failing, key=lambda each: each.table.change.value)
    flips = (flip for each in fell + tests.wholes for flip in each.lost)
    return tuple({flip.after.key: flip for flip in flips}.values())


def _horizons(
    base: Results, run: Results, alpha: float
) -> tuple[dict[str, list[HorizonChange]], float]:
    """The changes in each arm's horizons, and the share of alpha that they leave for trials."""
    earlier: dict[tuple[str, str], Horizon] = {
        (each.arm, each.operator): each for each in base.horizons
    }
    pairs = [(old, new) for new in run.horizons if (old := earlier.get((new.arm, new.operator)))]
    if not pairs:
        return {}, alpha
    # Most runs have no horizon, and need not load the curves.
    from arithmeval.stats.horizon_change import can_have_fallen, horizon_changes

    if run.trials and any(can_have_fallen(*pair) for pair in pairs):
        alpha /= 2
    found: dict[str, list[HorizonChange]] = {}
    for (_, new), change in zip(pairs, horizon_changes(pairs, alpha), strict=True):
        found.setdefault(new.arm, []).append(change)
    return found, alpha


def _shares_a_search(base: Results, run: Results, arm: str) -> bool:
    names = {search.name for search in base.searches if not search.error}
    return any(each.arm == arm and each.name in names for each in run.searches)


def _new_misses(base: Results, run: Results, arm: str, *, fails: bool) -> tuple[NewMiss, ...]:
    clean = {search.name for search in base.searches if not (search.error or search.smallest)}
    return tuple(
        NewMiss(search=search.name, problem=search.smallest_miss, fails=fails)
        for search in run.searches
        if search.arm == arm and search.name in clean and search.smallest_miss
    )
