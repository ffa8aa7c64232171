"""The fixtures `model`, `tolerance` and `gate`."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pytest

from arithmeval.core.errors import TrialError
from arithmeval.core.results import Horizon, Verdict
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.inputs.text import parse_problem
from arithmeval.plugin.context import Context
from arithmeval.run.run import Run
from arithmeval.storage.log_id import LogId
from generators import AnyProblem
from generators.problem import OPERATORS


@dataclass(kw_only=True)
class Watch:
    """The test that is running, and what it has had from the fixtures."""

    test: str = ""
    counts: bool = False
    sample: int = 0
    may_ask_horizons: bool = False
    before_asking: Callable[[TrialKey], None] | None = None
    asked: list[Trial] = field(default_factory=list)
    horizons: list[Horizon] = field(default_factory=list)
    verdict: Verdict | None = None


CONTEXT = pytest.StashKey[Context]()
RUN = pytest.StashKey[Run]()
WATCH = pytest.StashKey[Watch]()


class Model:
    def __init__(self, stash: pytest.Stash) -> None:
        self._arms = stash[CONTEXT].arms
        self._run = stash[RUN]
        self._stash = stash

    def ask(self, problem: AnyProblem | str, *, arm: str) -> Trial:
        """Put a problem to the model in one arm."""
        self._check(arm)
        if isinstance(problem, str):
            problem = parse_problem(problem)
        if not isinstance(problem, AnyProblem):
            raise TypeError(f"problem={problem!r} must be a Problem, or text such as '2 + 3'")
        watch = self._stash[WATCH]
        key = TrialKey(arm, problem, watch.sample)
        if watch.before_asking:
            watch.before_asking(key)
        trial = self._run.ask(key, test=watch.test, counts=watch.counts)
        watch.asked.append(trial)
        if not trial.measured:
            raise TrialError(f"{problem} in the {arm} arm was not measured: {trial.error}")
        return trial

    def horizon(self, operator: str, *, arm: str) -> Horizon:
        """Find the size of operand at which the arm is right half of the time."""
        self._check(arm)
        if operator not in OPERATORS:
            raise ValueError(f"operator={operator!r} must be one of + - * /")
        watch = self._stash[WATCH]
        log_id = LogId("horizon", operator, arm)
        horizon = self._run.horizon(log_id, test=watch.test, may_ask=watch.may_ask_horizons)
        watch.horizons.append(horizon)
        if not any(trial.measured for trial in horizon.trials):
            raise TrialError(f"no trial of this horizon was measured: {horizon.trials[-1].error}")
        return horizon

    def _check(self, arm: str) -> None:
        if not isinstance(arm, str) or arm not in self._arms:
            raise ValueError(f"arm={arm!r} must be one of {', '.join(self._arms)}")


class Gate:
    def __init__(self, stash: pytest.Stash) -> None:
        self._run = stash[RUN]
        self._stash = stash

    def judge(self) -> Verdict:
        """Compare this run with its baseline and its floors."""
        verdict = self._stash[WATCH].verdict = self._run.gate()
        if verdict is None:
            pytest.skip("the gate has nothing to judge here")
        return verdict


# Their scope is the session, because Hypothesis refuses function-scoped fixtures.


@pytest.fixture(scope="session")
def model(pytestconfig: pytest.Config) -> Model:
    """The model under test: `model.ask(problem, arm="tool")`."""
    return Model(pytestconfig.stash)


@pytest.fixture(scope="session")
def tolerance(pytestconfig: pytest.Config) -> Tolerance:
    """The run's tolerance: `answer == tolerance.around(problem.result)`."""
    return pytestconfig.stash[CONTEXT].expectations.tolerance


@pytest.fixture(scope="session")
def gate(pytestconfig: pytest.Config) -> Gate:
    """The regression gate: `gate.judge().passed`."""
    return Gate(pytestconfig.stash)
