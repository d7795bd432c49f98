"""The Django project: one app per job."""

import gc
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")

# Imports, pages and batches make many objects and few cycles. The default collects every 700.
# Here, because the web server's child process does not run `__main__`.
gc.set_threshold(20_000)


def call_with_stack_space(function: Callable[..., Result], *arguments: Any) -> Result:
    """For the outermost call of a request, a job or a command.

    CPython keeps frames in 16 kB blocks, and maps and unmaps one for every call that crosses a
    block's end. A loop at that depth makes a page take twice as long. This function's frame is so
    large that it gets a 512 kB block, and the rest of that holds all the frames below it.
    """
    return function(*arguments)


call_with_stack_space.__code__ = call_with_stack_space.__code__.replace(co_stacksize=2**15)
