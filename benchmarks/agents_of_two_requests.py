"""Two arms for `benchmarks.speed`: agents on the bare SDK that call one tool and then answer."""

import json
from typing import Any

import arithmeval
from generators import restore

PARAMETERS = {"type": "object", "properties": {"formula": {"type": "string"}}}
TOOLS = [{"type": "function", "name": "spreadsheet", "parameters": PARAMETERS}]


def with_output(question: str, call: Any) -> list[Any]:
    output = f"{restore(json.loads(call.arguments)['formula']).result:f}"
    answered = {"type": "function_call_output", "call_id": call.call_id, "output": output}
    return [{"role": "user", "content": question}, call, answered]


def agent(question: str, client: Any, model: str) -> Any:
    first = client.responses.create(model=model, input=question, tools=TOOLS)
    items = with_output(question, first.output[0])
    return client.responses.create(model=model, input=items, tools=TOOLS).output_text


async def async_agent(question: str, client: Any, model: str) -> Any:
    first = await client.responses.create(model=model, input=question, tools=TOOLS)
    items = with_output(question, first.output[0])
    return (await client.responses.create(model=model, input=items, tools=TOOLS)).output_text


arithmeval.register(arithmeval.Arm("agent", agent=agent))
arithmeval.register(arithmeval.Arm("async_agent", agent=async_agent))
