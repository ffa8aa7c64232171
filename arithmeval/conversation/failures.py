"""What each failure of a server means for the run: try again, lose one trial, or stop."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from arithmeval.conversation.complaint import Complaint
from arithmeval.conversation.providers import Fatal, Fault
from arithmeval.conversation.responses import INCLUDE
from arithmeval.conversation.types import Response
from arithmeval.conversation.wire import field
from arithmeval.core.arm import BUILT_BY_THE_LOOP
from arithmeval.core.errors import Stop, ToolsUnsupported, TrialError, Unmeasured
from arithmeval.core.tool import Json

LONGEST_PAUSE = 120
_ABOUT_ONE_CONVERSATION = re.compile(r"(input|messages)\b")


@dataclass(frozen=True, kw_only=True)
class Retry:
    """A failure that may pass, and what it becomes if it does not."""

    reason: str
    tries: int = 6
    after: float | None = None
    rate_limit: bool = False
    """A rate limit is outwaited by the clock, in however many tries."""
    otherwise: type[Unmeasured] = TrialError


def judge(
    complaint: Complaint, *, said: str, url: str, request: Json, wait: float | None
) -> Retry | Unmeasured:
    """Sort an error that is not the model's miss. `said` is its words, fit to be shown."""
    means = complaint.means(wait_stated=wait is not None)
    if isinstance(means, Fatal):
        other_api = "chat" if "input" in request else "responses"
        advice = means.advice.format(model=request.get("model"), url=url, other_api=other_api)
        return Stop(f"{advice} {said}")
    if means is None:
        return _refusal(complaint, said, request)
    if wait is not None and wait > LONGEST_PAUSE:
        return Stop(
            f"The server asks for a pause of {_duration(wait)}, and a run waits "
            f"{LONGEST_PAUSE} s at most. Run again later. {said}"
        )
    if means is Fault.NO_TOOLS and "tools" in request:
        tries = 6 if complaint.status >= 500 else 1
        return Retry(reason=said, tries=tries, after=wait, otherwise=ToolsUnsupported)
    return Retry(reason=said, after=wait, rate_limit=means is Fault.RATE_LIMIT)


def _refusal(complaint: Complaint, said: str, request: Json) -> Unmeasured:
    ours = BUILT_BY_THE_LOOP | {"include"}
    quoted = (key for key in request if key not in ours and re.search(_word(key), said))
    named = str(complaint.error.get("param") or next(quoted, ""))
    # What is shown must be a name, and not just anything that the server put there.
    is_name = re.fullmatch(r"[\w.\[\]]{1,80}", named) and not _ABOUT_ONE_CONVERSATION.match(named)
    if is_name and complaint.status != 200:
        return Stop(f"The server refuses the parameter {named!r}. Check --arith-param. {said}")
    return TrialError(said)


def _word(text: str) -> str:
    return rf"\b{re.escape(text)}\b"


def is_stream(response: Response) -> bool:
    return response.status == 200 and bool(re.match(r"\s*(data|event|id|):", response.text))


def has_our_include(request: Json) -> bool:
    """One that the user gave is a parameter like any other, and is never dropped."""
    return request.get("include") == INCLUDE


def refuses_include(complaint: Complaint, request: Json) -> bool:
    """OpenAI's models that do not reason may refuse to be asked for encrypted reasoning."""
    if complaint.status not in (400, 422) or not has_our_include(request):
        return False
    named = complaint.error.get("param") == "include"
    return named or bool(re.search(r"(?i)encrypted|\binclude\b", complaint.words))


def stated_wait(headers: Mapping[str, str], complaint: Complaint) -> float | None:
    """The seconds to wait, wherever the server gives them. One that is malformed is not given."""
    if (milliseconds := _number(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    details = complaint.error.get("details")
    delays = [field(each, "retryDelay") for each in details] if isinstance(details, list) else []
    waits = (
        _number(headers.get("retry-after")),
        _seconds_until(headers.get("retry-after")),
        *(_number(str(delay).removesuffix("s")) for delay in delays),
    )
    return next((wait for wait in waits if wait is not None), None)


def _number(text: str | None) -> float | None:
    return float(text) if text and re.fullmatch(r"[0-9]+(\.[0-9]+)?", text.strip()) else None


def _seconds_until(date: str | None) -> float | None:
    try:
        then = parsedate_to_datetime(date or "")
    except (ValueError, OverflowError):
        return None
    return max(0.0, (then.replace(tzinfo=then.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds <= 86_400 else "over a day"
