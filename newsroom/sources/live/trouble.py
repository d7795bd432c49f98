"""What can go wrong on a connection, and how long to wait afterwards."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime

from newsroom.sources.models import Problem

# These seldom mend themselves, so people are told at once. They are still tried now and then.
LASTING = {
    Problem.REFUSED,
    Problem.UNPAID,
    Problem.REJECTED,
    Problem.WRONG_ADDRESS,
    Problem.NO_RULES,
}
LASTING_SECONDS = 320
LONGEST_WAIT = 3_600  # whatever a header asks for

_BY_STATUS = {
    400: Problem.REJECTED,
    401: Problem.REFUSED,
    402: Problem.UNPAID,
    403: Problem.REFUSED,
    408: Problem.STALLED,
    409: Problem.SERVER_ERROR,  # X, while it provisions a stream
    422: Problem.REJECTED,
    429: Problem.RATE_LIMITED,
}


class Trouble(Exception):
    def __init__(self, problem: Problem, detail: str = "", retry_after: float = 0) -> None:
        super().__init__(problem, detail)
        self.problem, self.detail, self.retry_after = problem, detail, retry_after

    @classmethod
    def of_reply(cls, status: int, headers: Mapping[str, str], explanation: str) -> "Trouble":
        other = Problem.SERVER_ERROR if status >= 500 else Problem.WRONG_ADDRESS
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
class Ladder:
    first: float
    longest: float
    doubles: bool = True  # or else grows by `first`

    def step(self, number: int) -> float:
        factor = 2 ** min(number, 16) if self.doubles else number + 1
        return min(self.first * factor, self.longest)


@dataclass(frozen=True, slots=True)
class Policy:
    network: Ladder = Ladder(1, 60)
    http: Ladder = Ladder(5, 320)
    rate_limit: Ladder = Ladder(60, 960)


class Backoff:
    """Counts failures in a row, each kind on its own ladder."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._failures: Counter[Ladder] = Counter()

    def after(self, trouble: Trouble) -> float:
        if trouble.lasting:
            return LASTING_SECONDS
        match trouble.problem:
            case Problem.RATE_LIMITED if trouble.retry_after:
                return trouble.retry_after + 1  # our clock may be a little ahead
            case Problem.RATE_LIMITED | Problem.IN_USE:
                ladder = self._policy.rate_limit
            case Problem.UNREACHABLE | Problem.DROPPED | Problem.STALLED:
                ladder = self._policy.network
            case _:
                ladder = self._policy.http
        self._failures[ladder] += 1
        return max(ladder.step(self._failures[ladder] - 1), trouble.retry_after)


async def wait(seconds: float) -> None:
    """Every deliberate pause of a reader goes through here."""
    await asyncio.sleep(seconds)
