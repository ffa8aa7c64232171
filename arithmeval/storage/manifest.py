"""`recording.json`: what a recording was made with. It never holds a server's address."""

from dataclasses import asdict, dataclass, field
from typing import Any

from arithmeval.conversation.loop import APIS
from arithmeval.core.prompting import Prompting
from arithmeval.core.selection import Selection
from arithmeval.core.tolerance import Tolerance
from arithmeval.storage.atomic import typed
from generators import Problem


@dataclass(frozen=True, kw_only=True)
class Manifest:
    prompting: Prompting
    selection: Selection
    problems: list[Problem]
    tolerance: Tolerance
    recorded: str
    """When the first reply was recorded, in ISO 8601."""
    last_recorded: str
    """The day on which the last one was."""
    notes: dict[str, str] = field(default_factory=dict)
    tools_unsupported: bool = False
    compared_with: str | None = None
    """For a live run, the recording that it would replace."""

    def to_json(self) -> dict[str, Any]:
        return {
            **asdict(self.prompting),
            "recorded": self.recorded,
            "last_recorded": self.last_recorded,
            "notes": self.notes,
            "tools_unsupported": self.tools_unsupported,
            "compared_with": self.compared_with,
            "tolerance": self.tolerance.to_json(),
            "selection": asdict(self.selection),
            "problems": [[each.distribution, each.index, str(each)] for each in self.problems],
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Manifest":
        return cls(
            prompting=_prompting(fields),
            selection=_selection(fields["selection"]),
            problems=[
                Problem.from_str(text, distribution=typed(source, str), index=typed(index, int))
                for source, index, text in fields["problems"]
            ],
            tolerance=Tolerance.from_json(fields["tolerance"]),
            recorded=typed(fields["recorded"], str),
            last_recorded=typed(fields["last_recorded"], str),
            notes=typed(fields["notes"], dict),
            tools_unsupported=typed(fields["tools_unsupported"], bool),
            compared_with=fields["compared_with"] and typed(fields["compared_with"], str),
        )


def _prompting(fields: dict[str, Any]) -> Prompting:
    if fields["api"] not in APIS:
        raise ValueError(f"{fields['api']!r} is not an API")
    prompting = Prompting(
        model=typed(fields["model"], str),
        api=fields["api"],
        params=typed(fields["params"], dict),
        question=typed(fields["question"], str),
        instruction=typed(fields["instruction"], str),
        tool=typed(fields["tool"], dict),
        max_rounds=typed(fields["max_rounds"], int),
    )
    prompting.question_for(Problem.from_str("1 + 1"))
    return prompting


def _selection(fields: dict[str, Any]) -> Selection:
    return Selection(
        seed=typed(fields["seed"], int),
        cases=typed(fields["cases"], int),
        digits=typed(fields["digits"], int),
        sigma=float(fields["sigma"]),
        distributions=tuple(typed(name, str) for name in typed(fields["distributions"], list)),
        file=fields["file"] and typed(fields["file"], str),
    )
