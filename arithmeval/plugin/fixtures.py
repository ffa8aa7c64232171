"""The fixtures `model`, `tolerance` and `gate`."""

from collections.abc import Callable
from types import ModuleType

import pytest

from arithmeval.conversation.types import ARMS
from arithmeval.core.errors import TrialError
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Trial
from arithmeval.inputs.text import parse_problem
from arithmeval.run.run import Run
from arithmeval.stats.gate import Verdict
from generators import Problem


class Model:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._asked: list[Trial] = []
        self._counts = False
        self._before_asking: Callable[[Problem, str], None] | None = None

    def ask(self, problem: Problem | str, *, arm: str) -> Trial:
        """Put a problem to the model in the `plain` or the `tool` arm."""
        if arm not in ARMS:
            raise ValueError(f"arm={arm!r} must be 'plain' or 'tool'")
        if isinstance(problem, str):
            problem = parse_problem(problem)
        if not isinstance(problem, Problem):
            raise TypeError(f"problem={problem!r} must be a Problem, or text such as '2 + 3'")
        if self._before_asking:
            self._before_asking(problem, arm)
        trial = self._run.ask(problem, arm, counts=self._counts)
        self._asked.append(trial)
        if not trial.measured:
            raise TrialError(f"{problem} in the {arm} arm was not measured: {trial.error}")
        return trial


def watch(
    model: Model, *, counts: bool, before_asking: Callable[[Problem, str], None] | None = None
) -> list[Trial]:
    """The list to which the model adds each trial from now on. Tests have no use for this."""
    model._asked, model._counts, model._before_asking = [], counts, before_asking
    return model._asked


class Gate:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.verdict: Verdict | None = None

    def judge(self) -> Verdict:
        """Compare this run with its baseline and its floors."""
        self.verdict = self._run.gate()
        if self.verdict is None:
            pytest.skip("the gate judges live runs")
        return self.verdict


def as_fixtures(the_model: Model, the_tolerance: Tolerance, the_gate: Gate) -> ModuleType:
    """A plugin that offers these three.

    Their scope is the session, because Hypothesis refuses function-scoped fixtures. None depends
    on another, such as `pytestconfig`, which pytest would look up again for each test.
    """

    @pytest.fixture(scope="session")
    def model() -> Model:
        """The model under test: `model.ask(problem, arm="tool")`."""
        return the_model

    @pytest.fixture(scope="session")
    def tolerance() -> Tolerance:
        """The run's tolerance: `answer == tolerance.around(problem.result)`."""
        return the_tolerance

    @pytest.fixture(scope="session")
    def gate() -> Gate:
        """The regression gate: `gate.judge().passed`."""
        return the_gate

    plugin = ModuleType(__name__)
    vars(plugin).update(model=model, tolerance=tolerance, gate=gate)
    return plugin
