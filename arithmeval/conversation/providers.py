"""What is known of providers: whose fault each of their failures is, and what follows from it.

To teach arithmeval a new failure, add a row to `RULES`, and a case to
tests/integration/test_server_failures.py or test_server_replies.py.
"""

import re
from collections.abc import Container
from dataclasses import dataclass
from enum import Enum, auto

from arithmeval.core.trial import Ending


@dataclass(frozen=True)
class Miss:
    """The model's own doing. It is recorded and scored, and never asked again."""

    ending: Ending


@dataclass(frozen=True)
class Fatal:
    """The run stops with this advice, which may hold {model}, {url} and {other_api}."""

    advice: str


class Fault(Enum):
    PASSING = auto()
    """Tried again a few times, and then the trial is an error."""
    RATE_LIMIT = auto()
    """The whole run waits."""
    NO_TOOLS = auto()
    """Arms with tools are unsupported, unless a request with tools has worked."""


@dataclass(frozen=True)
class Rule:
    """`says` is searched for, in any case, in "type=… code=… param=… message details"."""

    seen_on: str
    statuses: Container[int]
    says: str
    means: Miss | Fatal | Fault

    def fits(self, status: int, text: str) -> bool:
        return status in self.statuses and bool(re.search(self.says, text, re.IGNORECASE))


_4XX, _5XX, _ANY = range(400, 500), range(500, 600), range(400, 600)
_REFUSED = (400, 422)

_BAD_CALL, _TRUNCATED, _FILTERED = Miss("rejected_call"), Miss("truncated"), Miss("refused")
_NO_QUOTA = Fatal("The account is out of quota. Check its plan and billing.")
_BAD_KEY = Fatal("{url} refused the key. Check OPENAI_API_KEY.")
_NO_MODEL = Fatal("The server has no model {model!r}. Check --arith-model.")
_NO_PATH = Fatal(
    "Nothing answers at {url}. Try --arith-api {other_api}, "
    "and check that --arith-base-url ends in /v1."
)
_NO_SYSTEM = Fatal(
    "The server refuses a system message. Pass --arith-instruction='' and no --arith-system, "
    "put the instruction in --arith-question, and leave out any arm that has its own."
)
_SIGNED = Fatal(
    "The server ties the model's reasoning to the system prompt, which changes after a call. "
    "Pass --arith-instruction='' and put the instruction in --arith-system."
)

# The first row that fits decides. An error that fits none stops the run if it names a
# parameter, and else costs one trial. A 429 or 5xx inside a 200 counts under its own code.
RULES = (
    # The model's misses that arrive as errors.
    Rule("Groq", [400], "code=tool_use_failed", _BAD_CALL),
    Rule("Ollama", [500], "error parsing tool call", _BAD_CALL),
    Rule("Ollama", [500], "token repeat limit reached", _TRUNCATED),
    Rule("OpenAI", [400], r"(max_tokens|output limit) (was|has been) reached", _TRUNCATED),
    Rule("Azure", [400], "code=content_filter", _FILTERED),
    Rule("OpenRouter", [403], "input was flagged", _FILTERED),
    # The account and the set-up.
    Rule("OpenAI", _4XX, "(type|code)=insufficient_quota", _NO_QUOTA),
    Rule("Anthropic", [400], "credit balance is too low", _NO_QUOTA),
    Rule("Gemini", [429], "^(?!.*PerMinute).*quotaId[^,]*PerDay", _NO_QUOTA),
    Rule("OpenAI", _4XX, "code=model_not_found|param=model ", _NO_MODEL),
    Rule("any", [401, 403], "", _BAD_KEY),
    Rule("Gemini", [400], "api[ _]key", _BAD_KEY),
    Rule("OpenAI", _REFUSED, r"param=messages\[0]\.role", _NO_SYSTEM),
    Rule("vLLM, llama.cpp", _ANY, "roles must alternate|system role (is )?not supp", _NO_SYSTEM),
    Rule("Gemini", _REFUSED, "developer instruction is not enabled", _NO_SYSTEM),
    Rule("Anthropic", _REFUSED, "invalid .?signature|signature is (not valid|invalid)", _SIGNED),
    # Tools.
    Rule("Ollama", _ANY, r"not support (tools?\b|function)", Fault.NO_TOOLS),
    Rule("OpenRouter", _ANY, "that support tool", Fault.NO_TOOLS),
    Rule("vLLM, llama.cpp", _ANY, "requires --(jinja|enable-auto-tool-choice)", Fault.NO_TOOLS),
    Rule(
        "Groq, Gemini",
        _ANY,
        r"(tools|tool use|(tool|function) call\w*)\W+(is |are )?not (supported|enabled)",
        Fault.NO_TOOLS,
    ),
    # Faults that may pass.
    Rule("any", [429], "", Fault.RATE_LIMIT),
    Rule("any", [501], "", _NO_PATH),
    Rule("any", [408, 409, *_5XX], "", Fault.PASSING),
    Rule("OpenRouter", [402], "retry-after=", Fault.PASSING),
    Rule("OpenRouter, DeepSeek", [402], "", _NO_QUOTA),
    # What is not there. These words are loose, so they come last.
    Rule("Ollama, Azure", _4XX, r"(model|deployment)\b.{0,200}not (found|exist)", _NO_MODEL),
    Rule("OpenRouter, Mistral", _4XX, "(unknown|valid|no such) model", _NO_MODEL),
    Rule("Anthropic", [404], "not_found_error.* model: ", _NO_MODEL),
    Rule("any", [404, 405], "", _NO_PATH),
)

STATUS_OF_CODE = {"server_error": 500, "rate_limit_exceeded": 429}
"""OpenAI's codes for the error of a failed response, which comes inside a 200."""

ENDING_OF_FINISH: dict[str, Ending] = {
    "length": "truncated",
    "model_length": "truncated",  # Mistral
    "content_filter": "refused",
    "function_call_filter": "rejected_call",  # Gemini
    "malformed_function_call": "rejected_call",  # Gemini
}
"""By Chat's `finish_reason`, up to any colon: Gemini sends "content_filter: RECITATION"."""

FAILED_FINISHES = ("error", "abort", "insufficient_system_resource")
"""With these OpenRouter, vLLM and DeepSeek say that they broke off, not the model."""

REASONING_FIELDS = (
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "thought_signature",
    "extra_content",
)
"""A provider that sends one of these on Chat answers 400 unless it comes back unchanged."""
