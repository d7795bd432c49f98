"""What can go wrong on a connection, and how long to wait afterwards."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime

from newsroom.sources.models import SourceProblem

# These seldom clear by themselves, so the source shows as stopped. It is still retried slowly.
PERSISTENT = {
    SourceProblem.REFUSED,
    SourceProblem.UNPAID,
    SourceProblem.REJECTED,
    SourceProblem.WRONG_ADDRESS,
    SourceProblem.NO_RULES,
    SourceProblem.FEED_DISABLED,
    SourceProblem.USAGE_CAPPED,
    SourceProblem.PRIVATE,
}
PERSISTENT_SECONDS = 320
MAX_WAIT_SECONDS = 3_600  # whatever a header asks for

_BY_STATUS = {
    400: SourceProblem.REJECTED,
    401: SourceProblem.REFUSED,
    402: SourceProblem.UNPAID,
    403: SourceProblem.REFUSED,
    408: SourceProblem.STALLED,
    409: SourceProblem.SERVER_ERROR,  # X, while it provisions a stream
    422: SourceProblem.REJECTED,
    429: SourceProblem.RATE_LIMITED,
}


class SourceError(Exception):
    status = 0  # of the HTTP reply, if there was one

    def __init__(self, problem: SourceProblem, detail: str = "", retry_after: float = 0) -> None:
        super().__init__(problem, detail)
        self.problem, self.detail, self.retry_after = problem, detail, retry_after

    @classmethod
    def from_reply(cls, status: int, headers: Mapping[str, str], explanation: str) -> "SourceError":
        other = SourceProblem.SERVER_ERROR if status >= 500 else SourceProblem.WRONG_ADDRESS
        wait = seconds_to_reset(headers) if status == 429 or "retry-after" in headers else 0
        error = cls(_BY_STATUS.get(status, other), f"HTTP {status} {explanation}".strip(), wait)
        error.status = status
        return error

    @property
    def persistent(self) -> bool:
        return self.problem in PERSISTENT

    @property
    def explanation(self) -> str:
        return f"{self.problem.label} ({self.detail})" if self.detail else str(self.problem.label)


def seconds_to_reset(headers: Mapping[str, str]) -> float:
    """Each service says in its own way when its rate limit ends. 0 if it does not say."""
    now = time.time()
    for name, moment in (
        ("retry-after", lambda value: now + int(value)),
        ("retry-after", lambda value: parsedate_to_datetime(value).timestamp()),
        ("x-rate-limit-reset", int),
        ("x-ratelimit-reset", lambda value: datetime.fromisoformat(value).timestamp()),
    ):
        with suppress(KeyError, ValueError, OverflowError):
            return max(0, min(moment(headers[name]) - now, MAX_WAIT_SECONDS))
    return 0


@dataclass(frozen=True, slots=True)
class BackoffSteps:
    first: float
    longest: float
    doubles: bool = True  # or else grows by `first`

    def step(self, number: int) -> float:
        factor = 2 ** min(number, 16) if self.doubles else number + 1
        return min(self.first * factor, self.longest)


@dataclass(frozen=True, slots=True)
class BackoffPolicy:
    network: BackoffSteps = BackoffSteps(1, 60)
    http: BackoffSteps = BackoffSteps(5, 320)
    rate_limit: BackoffSteps = BackoffSteps(60, 960)


class Backoff:
    """Counts failures in a row, separately for each kind."""

    def __init__(self, policy: BackoffPolicy) -> None:
        self._policy = policy
        self._failures: Counter[BackoffSteps] = Counter()

    def delay_after(self, error: SourceError) -> float:
        if error.persistent:
            return PERSISTENT_SECONDS
        match error.problem:
            case SourceProblem.RATE_LIMITED if error.retry_after:
                return error.retry_after + 1  # our clock may be a little ahead
            case SourceProblem.RATE_LIMITED | SourceProblem.IN_USE:
                steps = self._policy.rate_limit
            case SourceProblem.UNREACHABLE | SourceProblem.DROPPED | SourceProblem.STALLED:
                steps = self._policy.network
            case _:
                steps = self._policy.http
        self._failures[steps] += 1
        return max(steps.step(self._failures[steps] - 1), error.retry_after)


async def wait(seconds: float) -> None:
    """Every deliberate pause of a reader goes through here, so that tests can shorten it."""
    await asyncio.sleep(seconds)
