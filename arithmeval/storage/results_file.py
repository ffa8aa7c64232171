"""The results of a run, and their file. Reports read these and nothing else."""

from dataclasses import asdict, dataclass, field, fields
from decimal import Decimal
from pathlib import Path
from typing import Any

from arithmeval.conversation.types import ARMS, Conversation, Step
from arithmeval.core.formatting import numeral
from arithmeval.core.tolerance import Tolerance
from arithmeval.grading.grade import MEASURED_OUTCOMES, Trial
from arithmeval.storage.atomic import read_versioned, typed, write_versioned
from arithmeval.tools.calculate import Call
from generators import Problem
from generators.distributions import DEFAULT_SIGMA, MAX_SIGMA

Json = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class About:
    """What was measured, and how."""

    model: str
    name: str = ""
    mode: str = ""
    recorded: str = ""
    last_recorded: str = ""
    api: str = ""
    params: Json = field(default_factory=dict)
    question: str = ""
    instruction: str = ""
    problems: str = ""
    sigma: float = DEFAULT_SIGMA
    notes: Json = field(default_factory=dict)
    price: list[float] = field(default_factory=list)
    replay_command: str = ""
    tools_unsupported: str = ""
    incomplete: str = ""
    """Why the run stopped early, if it did."""


@dataclass(frozen=True, kw_only=True)
class Search:
    """`first` and `smallest` are the trials of one failing example each, any miss leading."""

    name: str
    arm: str
    asked: int
    requests: int = 0
    first: tuple[Trial, ...] = ()
    smallest: tuple[Trial, ...] = ()
    out_of_budget: bool = False
    error: str | None = None

    @property
    def smallest_miss(self) -> str | None:
        return str(self.smallest[0].problem) if self.smallest else None


@dataclass(frozen=True, kw_only=True)
class Results:
    about: About
    tolerance: Tolerance
    trials: list[Trial]
    searches: list[Search]

    @property
    def measured(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.measured]

    @property
    def errors(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.measured]


def write_results(path: Path, results: Results) -> None:
    content = {
        **asdict(results.about),
        "tolerance": results.tolerance.to_json(),
        "trials": [_trial_to_json(trial) for trial in results.trials],
        "searches": [_search_to_json(search) for search in results.searches],
    }
    write_versioned(path, content, rows=("trials", "searches"))


def read_results(path: Path) -> Results:
    def build(content: Json) -> Results:
        blank = About(model=path.stem)
        about = {
            key: typed(content.get(key, default), type(default))
            for key, default in asdict(blank).items()
        }
        about["price"] = [float(dollars) for dollars in about["price"]]
        if len(about["price"]) not in (0, 2):
            raise ValueError("a price is two numbers")
        if not 0 < about["sigma"] <= MAX_SIGMA:
            raise ValueError("sigma is out of range")
        tolerance = content.get("tolerance")
        return Results(
            about=About(**about),
            tolerance=Tolerance.from_json(tolerance) if tolerance else Tolerance(),
            trials=[_trial_from_json(trial) for trial in typed(content["trials"], list)],
            searches=[_search_from_json(search) for search in content.get("searches", [])],
        )

    remedy = "It should be a file that --arith-results wrote."
    return read_versioned(path, build, remedy=remedy)


def _trial_to_json(trial: Trial) -> Json:
    problem, talk = trial.problem, trial.conversation
    return {
        "distribution": problem.distribution,
        "index": problem.index,
        "first": f"{problem.first:f}",
        "operator": problem.operator,
        "second": f"{problem.second:f}",
        "arm": trial.arm,
        "expected": f"{problem.result:f}",
        "reply": talk.text if trial.measured else None,
        "answer": None if trial.answer is None else numeral(trial.answer),
        "outcome": trial.outcome,
        "cause": trial.cause,
        "correct_digits": trial.correct_digits,
        "error": trial.error,
        "steps": [asdict(step) for step in talk.steps],
        **{key: getattr(talk, key) for key in _CONVERSATION_KEYS},
    }


_CONVERSATION_KEYS: dict[str, type] = {
    "question": str,
    "ending": str,
    "requests": int,
    "input_tokens": int,
    "output_tokens": int,
    "served_by": str,
}


def _trial_from_json(row: Json) -> Trial:
    problem = Problem(
        row["first"],
        row["operator"],
        row["second"],
        distribution=typed(row.get("distribution", "custom"), str),
        index=typed(row.get("index", 0), int),
    )
    if row["arm"] not in ARMS or row["outcome"] not in (*MEASURED_OUTCOMES, "error"):
        raise ValueError(f"{row['arm']!r} with {row['outcome']!r} is not an arm and an outcome")
    answer = None if row.get("answer") is None else Decimal(row["answer"])
    if answer is not None and not answer.is_finite():
        raise ValueError(f"{answer} is not an answer")
    known: Json = {"question": str(problem)}
    for key, kind in _CONVERSATION_KEYS.items():
        if row.get(key) is not None:
            known[key] = typed(row[key], kind)
    steps = tuple(_step_from_json(step) for step in row.get("steps", []))
    return Trial(
        problem=problem,
        arm=row["arm"],
        conversation=Conversation(text=typed(row.get("reply") or "", str), steps=steps, **known),
        outcome=row["outcome"],
        answer=answer,
        cause=typed(row.get("cause") or "", str) or None,
        error=typed(row.get("error") or "", str) or None,
    )


def _step_from_json(step: Json) -> Step:
    calls = (
        Call(**{each.name: typed(call[each.name], str) for each in fields(Call)})
        for call in step["calls"]
    )
    return Step(said=typed(step["said"], str), calls=tuple(calls))


def _search_to_json(search: Search) -> Json:
    def example(trials: tuple[Trial, ...]) -> Json | None:
        if not trials:
            return None
        lead, *others = map(_trial_to_json, trials)
        return {**lead, "beside": others}

    return {**vars(search), "first": example(search.first), "smallest": example(search.smallest)}


def _search_from_json(row: Json) -> Search:
    def example(lead: Json | None) -> tuple[Trial, ...]:
        if not lead:
            return ()
        missed = {"arm": row["arm"], "outcome": "wrong"}
        return tuple(_trial_from_json(missed | each) for each in (lead, *lead.get("beside", [])))

    return Search(
        name=typed(row["name"], str),
        arm=typed(row["arm"], str),
        asked=typed(row["asked"], int),
        requests=typed(row.get("requests", 0), int),
        first=example(row.get("first")),
        smallest=example(row["smallest"]),
        out_of_budget=bool(row.get("out_of_budget")),
        error=typed(row.get("error") or "", str) or None,
    )
