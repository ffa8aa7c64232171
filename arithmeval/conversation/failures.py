"""What each failure of a server means for the run: try again, lose one trial, or stop."""

import re
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from time import time

from arithmeval.conversation.types import Response
from arithmeval.conversation.wire import error_of
from arithmeval.core.errors import Stop, ToolsUnsupported, TrialError, Unmeasured
from arithmeval.core.tool import Json

_NO_TOOLS = re.compile(
    r"not support (tool|function)|(tools|tool use|(tool|function) call\w*) (is |are )?not "
    r"(supported|enabled)|that support tool|requires --(jinja|enable-auto-tool-choice)",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(
    r"(model|deployment)\b.{0,200}(not found|not exist)|(unknown|invalid|valid|no such) model",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"api[ _]key", re.IGNORECASE)
_ABOUT_ONE_CONVERSATION = re.compile(r"(input|messages)\b")


@dataclass(frozen=True, kw_only=True)
class Retry:
    """A failure that may pass. If it does not, a `fatal` one stops the run."""

    reason: str
    tries: int = 6
    after: float | None = None
    fatal: bool = False


def judge(
    response: Response, request: Json, params: Json, retry_after: float | None
) -> Retry | Unmeasured:
    """Sort a response whose status is not 200."""
    error = error_of(response)
    status, words = response.status, error["message"][:300]
    said = f"HTTP {status}: {words}".rstrip(": ")
    labels = (error.get("type"), error.get("code"))
    if "insufficient_quota" in labels or status == 402:
        return Stop(f"The account is out of quota. Check its plan and billing. {said}")
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(words)):
        return Stop(f"{response.url} refused the key. Check OPENAI_API_KEY. {said}")
    if "tools" in request and _NO_TOOLS.search(words):
        return ToolsUnsupported(words)
    if status == 429:
        return Retry(reason=said, tries=8, after=retry_after)
    if status == 408 or (status >= 500 and status != 501):
        return Retry(reason=said, after=retry_after)
    if "model_not_found" in labels or error.get("param") == "model" or _NO_MODEL.search(words):
        return Stop(f"The server has no model {request['model']!r}. Check --arith-model. {said}")
    if status in (404, 405, 501):
        other = "chat" if "input" in request else "responses"
        return Stop(
            f"Nothing answers at {response.url}. Try --arith-api {other}, "
            f"and check that --arith-base-url ends in /v1. {said}"
        )
    return _refusal(error, said, params)


def _refusal(error: Json, said: str, params: Json) -> Unmeasured:
    named = str(error.get("param") or next((key for key in params if key in said), ""))
    if named == "messages[0].role":
        return Stop(
            f"The server refuses a system message ({named}). "
            f"Pass --arith-instruction='' and put the instruction in --arith-question. {said}"
        )
    if named and not _ABOUT_ONE_CONVERSATION.match(named):
        return Stop(f"The server refuses the parameter {named!r}. Check --arith-param. {said}")
    return TrialError(said)


def refuses_include(response: Response) -> bool:
    """OpenAI's models that do not reason may refuse to be asked for encrypted reasoning."""
    error = error_of(response)
    named = error.get("param") == "include" or re.search(r"(?i)encrypted|\binclude\b", str(error))
    return response.status in (400, 422) and bool(named)


def seconds_to_wait(retry_after: str | None) -> float | None:
    """`Retry-After` is a number of seconds or a date."""
    if retry_after is None:
        return None
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after.strip()):
        return float(retry_after)
    try:
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time())
    except ValueError:
        return None
