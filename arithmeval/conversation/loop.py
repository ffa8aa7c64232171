"""The tool loop: ask, run each call, return its output, and take the final text."""

from collections.abc import Callable
from dataclasses import replace

from arithmeval.conversation.reply import APIS, read_reply
from arithmeval.conversation.types import RequestedCall, Send
from arithmeval.core.arm import ArmSpec
from arithmeval.core.prompting import Prompting
from arithmeval.core.tool import Call, Json
from arithmeval.core.trial import Conversation, Ending, Step, Usage
from generators import AnyProblem

__all__ = ["APIS", "Answer", "converse", "params_for"]

Answer = Callable[[list[RequestedCall]], list[str]]
"""Gives the outputs of one reply's calls. The tools and a cassette both fit."""


_ONLY_WITH_TOOLS = ("tool_choice", "parallel_tool_calls")


def converse(
    prompting: Prompting, arm: ArmSpec, problem: AnyProblem, send: Send, answer: Answer
) -> Conversation:
    api, params = APIS[prompting.api], params_for(prompting, arm)
    question = prompting.question_for(problem)
    history: list[Json] = [{"role": "user", "content": question}]
    steps: list[Step] = []
    spent: list[Usage] = []
    served_by = None
    while True:
        system = prompting.system_for(arm, problem, first=not steps)
        request = {"model": prompting.model, **api.request(history, system, arm.tools), **params}
        response = send(api.ENDPOINT, request)
        turn = read_reply(api.ENDPOINT, request, response, len(steps))
        served_by = turn.served_by or served_by
        spent.append(replace(turn.usage, requests=1, seconds=response.seconds))
        if not (turn.calls and arm.tools) or len(steps) == prompting.rounds_for(problem):
            break
        outputs = answer(turn.calls)
        calls = (
            Call(name=call.name, arguments=call.arguments, output=output)
            for call, output in zip(turn.calls, outputs, strict=True)
        )
        steps.append(Step(said=turn.text, calls=tuple(calls)))
        history += turn.echo
        history += map(api.tool_output, turn.calls, outputs)
        if params.get("tool_choice") not in (None, "auto", "none"):
            # Forcing a call on every turn would never let the model answer.
            params = {**params, "tool_choice": "auto"}
    ending: Ending = "too_many_calls" if turn.calls else turn.ending
    return Conversation(
        question=question,
        steps=tuple(steps),
        text=turn.text,
        ending=ending,
        usage=Usage.total(spent),
        served_by=served_by,
    )


def params_for(prompting: Prompting, arm: ArmSpec) -> Json:
    """An arm's parameter replaces the run's, and one that is None takes it out."""
    return {
        key: value
        for key, value in (prompting.params | arm.params).items()
        if value is not None and (arm.tools or key not in _ONLY_WITH_TOOLS)
    }
