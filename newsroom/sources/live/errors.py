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

# These seldom mend themselves, so people are told at once. They are still tried now and then.
LASTING = {
    SourceProblem.REFUSED,
    SourceProblem.UNPAID,
    SourceProblem.REJECTED,
    SourceProblem.WRONG_ADDRESS,
    SourceProblem.NO_RULES,
}
LASTING_SECONDS = 320
LONGEST_WAIT = 3_600  # whatever a header asks for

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
    def __init__(self, problem: SourceProblem, detail: str = "", retry_after: float = 0) -> None:
        super().__init__(problem, detail)
        self.problem, self.detail, self.retry_after = problem, detail, retry_after

    @classmethod
    def of_reply(cls, status: int, headers: Mapping[str, str], explanation: str) -> "SourceError":
        other = SourceProblem.SERVER_ERROR if status >= 500 else SourceProblem.WRONG_ADDRESS
        wait = seconds_to_reset(headers) if status == 429 or "retry-after" in headers else 0
        return cls(_BY_STATUS.get(status, other), f"HTTP {status} {explanation}".strip(), wait)

    @property
    def lasting(self) -> bool:
        return self.problem in LASTING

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
            return max(0, min(moment(headers[name]) - now, LONGEST_WAIT))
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
class Policy:
    network: BackoffSteps = BackoffSteps(1, 60)
    http: BackoffSteps = BackoffSteps(5, 320)
    rate_limit: BackoffSteps = BackoffSteps(60, 960)


class Backoff:
    """Counts failures in a row, each kind on its own ladder."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._failures: Counter[BackoffSteps] = Counter()

    def after(self, trouble: SourceError) -> float:
        if trouble.lasting:
            return LASTING_SECONDS
        match trouble.problem:
            case SourceProblem.RATE_LIMITED if trouble.retry_after:
                return trouble.retry_after + 1  # our clock may be a little ahead
            case SourceProblem.RATE_LIMITED | SourceProblem.IN_USE:
                ladder = self._policy.rate_limit
            case SourceProblem.UNREACHABLE | SourceProblem.DROPPED | SourceProblem.STALLED:
                ladder = self._policy.network
            case _:
                ladder = self._policy.http
        self._failures[ladder] += 1
        return max(ladder.step(self._failures[ladder] - 1), trouble.retry_after)


async def wait(seconds: float) -> None:
    """Every deliberate pause of a reader goes through here."""
    await asyncio.sleep(seconds)
