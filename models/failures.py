"""What went wrong with a call, whichever provider's error it came as."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal, NamedTuple

from langchain_core import exceptions

from .targets import Target

Cause = Literal[
    "key",
    "forbidden",
    "quota",
    "unknown_model",
    "unreachable",
    "timeout",
    "rate_limit",
    "server",
    "filtered",
    "too_long",
    "needs_responses",
    "effort",
    "schema",
    "rejected",
    "failed",
]

_DETAIL_LENGTH = 200
_NO_MESSAGE = "the reply held no message"
_STATUSES = {
    exceptions.ModelAuthenticationError: 401,
    exceptions.ModelPermissionDeniedError: 403,
    exceptions.ModelNotFoundError: 404,
    exceptions.ModelRateLimitError: 429,
    exceptions.ModelInvalidRequestError: 400,
    exceptions.ModelAPIError: 500,
}
_TOO_LONG = re.compile(
    r"context[ _](length|window|size)|maximum context|(prompt|input) is too long|request too large|max_model_len"
    r"|maximum model length|input tokens? (count )?.{0,20}exceed|too many (input )?tokens(?!,| per)|tokens to keep"
)
_LIMIT = re.compile(
    r"(?:context length (?:is|of)(?: only)?|limit(?: of)?|n_ctx\W*|context size \(|model length of|tokens >|allowed \()"
    r" ?([0-9][0-9,]{3,})"
)
_QUOTA = re.compile(r"insufficient[ _](quota|credits|balance)|credit balance|billing_hard_limit")
_BAD_KEY = re.compile(r"invalid[ _]api[ _]key|api key not valid|incorrect api key")
_NO_MODEL = re.compile(r"model_not_found|not a valid model|(invalid|unknown) model|model .{0,200}(not found|not exist)")
_FILTERED = re.compile(r"content_filter|content_policy|content management policy|invalid_prompt")
_EFFORT = re.compile(r"reasoning[_. ]?effort|does not support thinking|['\"`]reasoning['\"`]")
_SCHEMA = re.compile(r"response_format|schema|grammar|structured output|text\.format|guided|tool_choice|support tools")
_SECRET = re.compile(r"\b(sk|gsk|xai|pplx)[-_][\w*-]{6,}|(?<=Bearer )\S+|(?<=://)[^/\s@]+(?=@)|(?<=key=)[^\s&'\"]+")


class Failure(NamedTuple):
    cause: Cause
    detail: str  # one line with no key in it
    limit: int | None = None  # the tokens that the server says it takes
    retry_after: float | None = None


def diagnose(error: Exception, target: Target) -> Failure:
    response = getattr(error, "response", None)
    body = _error_body(response)
    status = _status(error, response, body)
    said = f"{body or ''} {error}"[:5000].lower()
    if target.url and isinstance(error, IndexError):  # how LangChain meets an empty list of choices
        return Failure("server", _NO_MESSAGE)
    cause = _cause(error, status, said)
    limit = _LIMIT.search(said) if cause == "too_long" else None
    message = body.get("message", body) if isinstance(body, dict) else body
    detail = f"HTTP {status}: {message or error}" if status else f"{type(_root(error)).__name__}: {_root(error)}"
    return Failure(cause, one_line(detail, target), limit and int(limit[1].replace(",", "")), _retry_after(response))


def one_line(text: str, target: Target) -> str:
    if target.key:
        text = text.replace(target.key, "***")
    text = "".join(char if char.isprintable() else " " for char in _SECRET.sub("***", text[:5000]))
    return " ".join(text.split())[:_DETAIL_LENGTH].rstrip(".: ")


def _cause(error: Exception, status: int | None, said: str) -> Cause:
    if status == 401 or _BAD_KEY.search(said):
        return "key"
    if status == 402 or _QUOTA.search(said):
        return "quota"
    if status == 413 or isinstance(error, exceptions.ContextOverflowError) or _TOO_LONG.search(said):
        return "too_long"
    if status is None:
        return _cause_without_status(error)
    if status == 429:
        return "rate_limit"
    if status in (400, 404) and "v1/responses" in said:
        return "needs_responses"
    if status < 500 and _FILTERED.search(said):
        return "filtered"
    if status < 500 and _NO_MODEL.search(said):
        return "unknown_model"
    if status in (400, 404, 422, 500, 501):
        if _EFFORT.search(said):
            return "effort"
        if _SCHEMA.search(said):
            return "schema"
    if status == 404:
        return "unknown_model"
    if status == 403:
        return "forbidden"
    return "rejected" if 400 <= status < 500 and status not in (408, 409) else "server"


def _cause_without_status(error: Exception) -> Cause:
    # By name, since each provider's SDK brings an HTTP library of its own.
    kinds = " ".join(kind.__name__ for link in _chain(error) for kind in type(link).__mro__)
    if re.search(r"\bConnect(Error|Timeout)|ConnectionRefused|gaierror", kinds):
        return "unreachable"
    if "Timeout" in kinds:
        return "timeout"
    return "server" if re.search(r"Connection|TransportError", kinds) else "failed"


def _status(error: Exception, response: Any, body: Any) -> int | None:
    status = getattr(error, "status_code", None) or getattr(response, "status_code", None)
    if status == 200 and isinstance(body, dict) and str(body.get("code")).isdecimal():
        return int(body["code"])  # a gateway passes on the error that it met
    if isinstance(status, int):
        return status
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), None)


def _error_body(response: Any) -> Any:
    with suppress(Exception):  # there may be no response, or one that was never read
        try:
            body = response.json()
        except ValueError:
            return response.text[:5000]
        return body.get("error") or (_NO_MESSAGE if response.status_code == 200 else body)
    return None


def _retry_after(response: Any) -> float | None:
    headers = getattr(response, "headers", None) or {}
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _root(error: BaseException) -> BaseException:
    return [error, *(link for link in _chain(error) if str(link))][-1]
