"""The file that `--arith-results` writes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer

from arithmeval.core.arm import ArmSpec
from arithmeval.core.formatting import numeral
from arithmeval.core.results import DEFAULT_ALPHA, About, Horizon, Results, Search, Verdict
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.tool import Json
from arithmeval.core.trial import Conversation, Ending, Outcome, Step, Trial, TrialKey, Usage
from arithmeval.storage import format1
from arithmeval.storage.versioned import FileKind
from generators import Problem, restore
from generators.distributions import DEFAULT_SIGMA, MAX_SIGMA


@dataclass(kw_only=True)
class TrialRow:
    """One trial, flat. Numbers of the experiment are text, so that no digit is lost."""

    problem: str | None = None
    distribution: str = "custom"
    index: int = 0
    tag: str | None = None
    first: str | None = None
    operator: str | None = None
    second: str | None = None
    terms: int | None = 2
    arm: str
    sample: int = 0
    expected: str | None = None
    reply: str | None = None
    answer: Annotated[Decimal, PlainSerializer(numeral)] | None = None
    outcome: Outcome
    cause: str | None = None
    correct_digits: int | None = None
    error: str | None = None
    steps: tuple[Step, ...] = ()
    question: str | None = None
    ending: Ending = "finished"
    requests: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    seconds: float | None = None
    served_by: str | None = None

    def __post_init__(self) -> None:
        self.key()

    @classmethod
    def of(cls, trial: Trial, **more: Any) -> Self:
        problem, talk = trial.problem, trial.conversation
        return cls(
            problem=str(problem),
            distribution=problem.distribution,
            index=problem.index,
            tag=problem.tag,
            first=None if problem.first is None else f"{problem.first:f}",
            operator=problem.operator,
            second=None if problem.second is None else f"{problem.second:f}",
            terms=problem.terms,
            arm=trial.arm,
            sample=trial.key.sample,
            expected=f"{problem.result:f}",
            reply=talk.text if trial.measured else None,
            answer=trial.answer,
            outcome=trial.outcome,
            cause=trial.cause,
            correct_digits=trial.correct_digits,
            error=trial.error,
            steps=talk.steps,
            question=talk.question,
            ending=talk.ending,
            served_by=talk.served_by,
            **asdict(talk.usage),
            **more,
        )

    def key(self) -> TrialKey:
        text = self.problem or str(Problem(self.first, self.operator, self.second))  # type: ignore[arg-type]
        answer = self.expected if self.terms is None else None
        problem = restore(
            text, answer, distribution=self.distribution, index=self.index, tag=self.tag
        )
        return TrialKey(self.arm, problem, self.sample)

    def trial(self) -> Trial:
        key = self.key()
        talk = Conversation(
            question=self.question or str(key.problem),
            steps=self.steps,
            text=self.reply or "",
            ending=self.ending,
            usage=Usage(**{each.name: getattr(self, each.name) for each in fields(Usage)}),
            served_by=self.served_by,
        )
        return Trial(
            key=key,
            conversation=talk,
            outcome=self.outcome,
            answer=self.answer,
            cause=self.cause,
            error=self.error,
        )


@dataclass(kw_only=True)
class _Example(TrialRow):
    """The missed trial of a search's example, and the others that the example asked."""

    beside: list[TrialRow] = field(default_factory=list)


@dataclass(kw_only=True)
class _SearchRow:
    name: str
    arm: str
    asked: int
    requests: int = 0
    first: _Example | None = None
    smallest: _Example | None
    out_of_budget: bool = False
    error: str | None = None


@dataclass(kw_only=True)
class _HorizonRow:
    arm: str
    operator: Literal["+", "-", "*", "/"]
    asked: int
    digits: float | None
    low: float | None = None
    high: float | None = None
    digits_90: float | None = None
    beyond: Literal["above", "below"] | None = None
    fits: bool = True
    trials: list[TrialRow] = field(default_factory=list)


@dataclass(kw_only=True)
class _VerdictRow:
    status: int
    reasons: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    alpha: float = DEFAULT_ALPHA


@dataclass(frozen=True, kw_only=True)
class _File(About):
    model: str = ""
    sigma: Annotated[float, Field(gt=0, le=MAX_SIGMA)] = DEFAULT_SIGMA
    tolerance: Tolerance
    arms: tuple[ArmSpec, ...] = ()
    verdict: _VerdictRow | None = None
    trials: list[TrialRow]
    searches: list[_SearchRow] = field(default_factory=list)
    horizons: list[_HorizonRow] = field(default_factory=list)
    baseline: list[TrialRow] = field(default_factory=list)


def _from_format_1(content: Json) -> Json:
    for search in content.get("searches", []):
        for example in filter(None, (search.get("first"), search["smallest"])):
            example.setdefault("arm", search["arm"])
            example.setdefault("outcome", "wrong")
    tolerance = format1.tolerance(content.get("tolerance"))
    return content | {"tolerance": tolerance, "arms": format1.arms()}


RESULTS = FileKind(
    shape=_File,
    remedy="It should be a file that --arith-results wrote.",
    migrations={1: _from_format_1},
    rows=("arms", "trials", "searches", "horizons", "baseline"),
)


def write_results(path: Path, results: Results) -> None:
    RESULTS.write(path, _as_file(results))


def trial_rows(results: Results) -> list[Json]:
    """Each trial as the file has it."""
    return list(RESULTS.dump(_as_file(results))["trials"])


def read_results(path: Path) -> Results:
    content = RESULTS.read(path)
    about = {each.name: getattr(content, each.name) for each in fields(About)}
    # Format 1 has a row for each time that a problem was listed, though it was asked once.
    trials: dict[TrialKey, Trial] = {}
    for trial in _trials(content.trials):
        trials.setdefault(trial.key, trial)
    verdict = content.verdict and Verdict(
        **vars(content.verdict), baseline=_trials(content.baseline)
    )
    return Results(
        about=About(**about | {"model": content.model or path.stem}),
        tolerance=content.tolerance,
        arms=content.arms,
        trials=list(trials.values()),
        searches=[
            Search(**vars(row) | {"first": _beside(row.first), "smallest": _beside(row.smallest)})
            for row in content.searches
        ],
        horizons=[
            Horizon(**vars(row) | {"trials": _trials(row.trials)}) for row in content.horizons
        ],
        verdict=verdict,
    )


def _as_file(results: Results) -> _File:
    verdict = results.verdict
    return _File(
        **vars(results.about),
        tolerance=results.tolerance,
        arms=results.arms,
        verdict=verdict
        and _VerdictRow(**{f.name: getattr(verdict, f.name) for f in fields(_VerdictRow)}),
        trials=_rows(results.trials),
        searches=[
            _SearchRow(
                **vars(each) | {"first": _example(each.first), "smallest": _example(each.smallest)}
            )
            for each in results.searches
        ],
        horizons=[
            _HorizonRow(**vars(each) | {"trials": _rows(each.trials)}) for each in results.horizons
        ],
        baseline=_rows(verdict.baseline if verdict else ()),
    )


def _rows(trials: Sequence[Trial]) -> list[TrialRow]:
    return [TrialRow.of(trial) for trial in trials]


def _trials(rows: Sequence[TrialRow]) -> tuple[Trial, ...]:
    return tuple(row.trial() for row in rows)


def _example(trials: tuple[Trial, ...]) -> _Example | None:
    return _Example.of(trials[0], beside=_rows(trials[1:])) if trials else None


def _beside(example: _Example | None) -> tuple[Trial, ...]:
    return _trials([example, *example.beside] if example else [])
