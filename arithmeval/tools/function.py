"""A user's function as a tool. pydantic builds its schema and checks its arguments."""

import inspect
import json
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from types import SimpleNamespace
from typing import Annotated, Any, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema

from arithmeval.core.tool import Json, Tool
from arithmeval.tools.calls import parse_arguments
from arithmeval.tools.user_code import Raised

Caller = Callable[[Callable[[], Any]], Any]
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class _WithoutTitles(GenerateJsonSchema):
    """A title only repeats a parameter's name, at a cost in tokens."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class FunctionTool:
    """A function, or a `functools.partial` of one, whose bound values the model never sees."""

    def __init__(self, function: Callable[..., Any]) -> None:
        """Raises a ValueError that says why the function cannot be a tool."""
        inner = function.func if isinstance(function, partial) else function
        # A partial has a name and a docstring of its own only if the user gave it them.
        self.name: str = getattr(function, "__name__", getattr(inner, "__name__", ""))
        described = inner if function.__doc__ == partial.__doc__ else function
        if not callable(function) or not _NAME.fullmatch(self.name):
            kind = self.name or f"of type {type(inner).__name__}"
            raise ValueError(f"the tool {kind} must be a function with a name")
        self._function = function
        try:
            self.parameters = _open_parameters(function)
            self._model = _arguments_model(self.parameters)
            self.schema: Json = {
                "name": self.name,
                "description": inspect.getdoc(described) or "",
                # The Responses API is strict unless told otherwise, and would refuse a default.
                "strict": False,
                "parameters": _schema_of(self._model),
            }
        except (TypeError, NameError, ValueError, RuntimeError) as error:
            reason = str(error).partition("\n")[0]
            raise ValueError(
                f"the signature of the tool {self.name} gives no schema: {reason}"
            ) from None

    def called_by(self, call: Caller) -> Tool:
        """Return the tool, which runs the function by handing it to `call`."""
        return Tool(schema=self.schema, run=partial(self._run, call))

    def _run(self, call: Caller, arguments: str) -> str:
        values = self._checked(arguments or "{}")
        try:
            output = call(partial(self._function, **values))
        except Raised as error:
            raise ValueError(str(error)) from None
        if isinstance(output, dict | list | tuple):
            return json.dumps(output, default=str)
        return f"{output:f}" if isinstance(output, Decimal) else str(output)

    def _checked(self, arguments: str) -> Json:
        if (exact := parse_arguments(arguments)) is None:
            raise ValueError("the arguments must be a JSON object")
        # Only a parameter that asks for a Decimal or for text gets more digits than a float has.
        fields = self._model.model_fields
        keeps_digits = {str(e.alias) for e in fields.values() if _keeps_digits(e.annotation)}
        given = json.loads(arguments) | {name: exact[name] for name in keeps_digits & exact.keys()}
        try:
            checked = self._model.model_validate(given)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise ValueError("; ".join(faults)) from None
        pairs = zip(self.parameters, fields, strict=True)
        return {parameter.name: getattr(checked, field) for parameter, field in pairs}


def as_tool(function: Tool | Callable[..., Any], call: Caller = operator.call) -> Tool:
    """Return the function as a tool, or raise a ValueError that says why it cannot be one."""
    return function if isinstance(function, Tool) else FunctionTool(function).called_by(call)


def schema_without_fields(function: Tool | Callable[..., Any]) -> Json:
    """Return the schema as older recordings have it, where `= Field(...)` only meant optional."""
    if isinstance(function, Tool):
        return function.schema
    tool = FunctionTool(function)
    optional = [
        each.replace(default=Field(default_factory=object))
        if isinstance(each.default, FieldInfo)
        else each
        for each in tool.parameters
    ]
    return tool.schema | {"parameters": _schema_of(_arguments_model(optional))}


def _open_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Return the parameters that a model fills, each with its annotation evaluated."""
    inner, args, keywords = function, (), {}
    if isinstance(function, partial):
        inner, args, keywords = function.func, function.args, function.keywords
    signature = inspect.signature(inner)
    bound = signature.bind_partial(*args, **keywords).arguments
    parameters = [each for name, each in signature.parameters.items() if name not in bound]
    # A bound parameter's type, such as a connection's, may be imported for type checkers only.
    annotations = {
        each.name: each.annotation for each in parameters if each.annotation is not each.empty
    }
    module = inspect.getmodule(inner)
    namespace = getattr(inspect.unwrap(inner), "__globals__", vars(module) if module else {})
    hints = get_type_hints(
        SimpleNamespace(__annotations__=annotations), namespace, include_extras=True
    )
    return [each.replace(annotation=hints.get(each.name, Any)) for each in parameters]


def _arguments_model(parameters: list[inspect.Parameter]) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for place, each in enumerate(parameters):
        if each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            bare = inspect.Parameter(each.name, each.kind)
            raise TypeError(f"a model cannot pass {bare} by name")
        # An alias lets a parameter have a name that pydantic keeps for itself, such as `json`.
        annotation = Annotated[each.annotation, Field(alias=each.name)]  # type: ignore[name-defined]
        fields[f"field{place}"] = (
            annotation,
            Field() if each.default is each.empty else each.default,
        )
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    return create_model("Arguments", __config__=config, **fields)


def _schema_of(model: type[BaseModel]) -> Json:
    schema = model.model_json_schema(schema_generator=_WithoutTitles)
    del schema["title"]
    return schema


def _keeps_digits(annotation: object) -> bool:
    def has_decimal(part: object) -> bool:
        return part is Decimal or any(map(has_decimal, get_args(part)))

    return annotation in (str, str | None) or has_decimal(annotation)
