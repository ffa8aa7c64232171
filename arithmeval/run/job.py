"""What `arithmeval run` asks of the process that runs pytest for one model, and what comes back.

Each model is asked in a process of its own, so that what an agent keeps cannot reach the next.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from arithmeval.config.settings import Settings
from arithmeval.core.formatting import count, dollars
from arithmeval.core.results import Results
from arithmeval.core.trial import TrialKey
from arithmeval.report.document import Block
from arithmeval.run.asker import usual_requests
from arithmeval.run.outcome import Status
from arithmeval.storage.recording import Recording

_CHARACTERS_PER_TOKEN = 4
_TOKENS_AROUND_A_REQUEST = 20
_TOKENS_PER_REPLY = 50


@dataclass(frozen=True, kw_only=True)
class Job:
    arguments: list[str]
    """The words for pytest."""
    selection: tuple[str, ...] = ()
    """The user's own choice of tests, which printed commands repeat."""
    is_shipped: bool = False
    one_of_several: bool = False
    only_estimate: bool = False
    requests_before: int | None = 0
    """What the earlier models spent of the cap on requests. None is unknown."""


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """What a run will send, if it asks every problem in every arm."""

    requests: int = 0
    cost: float | None = None
    """In dollars, where the model has a price."""
    scope: str = ""
    """What is asked, in words. Each recording keeps its own, so models may differ in it."""

    @classmethod
    def of(cls, settings: Settings) -> "Estimate":
        keys, mode = settings.scope.trial_keys(), settings.options.mode
        if mode != "live":
            recording = Recording(settings.folder)
            keys = [key for key in keys if mode == "record" and not recording.holds(key)]
        requests = sum(usual_requests(settings.arms[key.arm]) for key in keys)
        problems = count(len(set(settings.scope.problems)), "problem")
        scope = f"{problems} in {', '.join(settings.scope.arms)}"
        if not (price := dict(settings.options.price).get(settings.prompting.model)):
            return cls(requests=requests, scope=scope)
        read = sum(_tokens_sent(settings, key) for key in keys)
        cost = (read * price[0] + requests * _TOKENS_PER_REPLY * price[1]) / 1e6
        return cls(requests=requests, cost=cost, scope=scope)

    def __str__(self) -> str:
        if not self.requests:
            return "nothing to ask"
        requests = f"about {count(self.requests, 'request')}"
        return requests if self.cost is None else f"{requests}, or {dollars(self.cost)}"


COST_ASSUMPTION = (
    f"The dollars assume replies of {_TOKENS_PER_REPLY} tokens. "
    "A model that reasons writes far more."
)


@dataclass(kw_only=True)
class JobResult:
    status: Status = Status.UNMEASURED
    run: Results | None = None
    notes: list[Block] = field(default_factory=list)
    """All that there is to tell besides the scores: failures, verdicts and advice."""
    requests: int | None = 0
    """None where the process died before it could say."""
    estimate: Estimate | None = None
    history: Path | None = None
    interrupted: bool = False


def _tokens_sent(settings: Settings, key: TrialKey) -> float:
    prompting, arm = settings.prompting, settings.arms[key.arm]
    parts = (
        prompting.system_for(arm, key.problem, first=False),
        prompting.question_for(key.problem),
        json.dumps(arm.tools),
    )
    tokens = sum(map(len, parts)) / _CHARACTERS_PER_TOKEN + _TOKENS_AROUND_A_REQUEST
    return tokens * usual_requests(arm)
