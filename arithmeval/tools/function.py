"""A user's function as a tool. Its schema comes from its signature and its docstring."""

import inspect
import json
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from arithmeval.core.tool import Tool
from arithmeval.tools.calls import parse_arguments
from arithmeval.tools.user_code import Raised

Caller = Callable[[Callable[[], Any]], Any]
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class _WithoutTitles(GenerateJsonSchema):
    """A title only repeats a parameter's name, at a cost in tokens."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def as_tool(function: Tool | Callable[..., Any], call: Caller = operator.call) -> Tool:
    """A ValueError says why the function cannot be a tool."""
    if isinstance(function, Tool):
        return function
    name = getattr(function, "__name__", "")
    if not callable(function) or not _NAME.fullmatch(name):
        raise ValueError(f"the tool {function!r} must be a function with a name")
    try:
        model = _arguments_model(function)
        parameters = model.model_json_schema(schema_generator=_WithoutTitles)
    except (TypeError, NameError, ValueError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        raise ValueError(f"the signature of the tool {name} gives no schema: {reason}") from None
    del parameters["title"]
    schema = {
        "name": name,
        "description": inspect.getdoc(function) or "",
        # The Responses API is strict unless told otherwise, and would refuse a default value.
        "strict": False,
        "parameters": parameters,
    }
    return Tool(schema=schema, run=partial(_run, function, model, call))


def _arguments_model(function: Callable[..., Any]) -> type[BaseModel]:
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    for place, (name, each) in enumerate(inspect.signature(function).parameters.items()):
        if each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            raise TypeError(f"a model cannot pass {each} by name")
        default = ... if each.default is each.empty else each.default
        # An alias lets a parameter have a name that pydantic keeps for itself, such as `json`.
        fields[f"field{place}"] = hints.get(name, Any), Field(default, alias=name)
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    return create_model("Arguments", __config__=config, **fields)


def _keeps_digits(annotation: object) -> bool:
    def has_decimal(part: object) -> bool:
        return part is Decimal or any(map(has_decimal, get_args(part)))

    return annotation in (str, str | None) or has_decimal(annotation)


def _run(function: Callable[..., Any], model: type[BaseModel], call: Caller, arguments: str) -> str:
    if (given := parse_arguments(arguments or "{}")) is None:
        raise ValueError("the arguments must be a JSON object")
    # Only a parameter that asks for a Decimal or for text gets more digits than a float has.
    plain = json.loads(arguments or "{}")
    exact = {f.alias for f in model.model_fields.values() if _keeps_digits(f.annotation)}
    try:
        checked = model.model_validate({k: given[k] if k in exact else v for k, v in plain.items()})
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise ValueError("; ".join(faults)) from None
    values = {str(f.alias): getattr(checked, name) for name, f in model.model_fields.items()}
    try:
        output = call(partial(function, **values))
    except Raised as error:
        raise ValueError(str(error)) from None
    if isinstance(output, dict | list | tuple):
        return json.dumps(output, default=str)
    return f"{output:f}" if isinstance(output, Decimal) else str(output)
