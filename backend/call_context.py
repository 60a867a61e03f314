"""The context of the AWS call that is running under an account's lock. Patches read it to find the account.

The context also supplies everything that would differ if the call were made again: the time and all random values. The
journal stores those, so replaying a call produces exactly the same state.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, cast

from backend.state import State

if TYPE_CHECKING:
    from backend.account import Account

#: The revision of our patches, which the journal stores with each call. Raise it in a release that changes what a call
#: does, and give the patch the new number as `since`. A call that was refused is then refused in its replay too.
REVISION = 5


@dataclass
class LongPoll:
    """Asks the server to repeat the call when `is_ready` returns True, if that happens within `seconds`."""

    seconds: float
    is_ready: Callable[[], bool]


@dataclass
class CallContext:
    account: Account
    state: State
    now: float
    #: The generator of all of moto's ids. The operator sends the seed, so a repeated create gets the same ids.
    ids: random.Random
    #: Whether the call must be journaled. It starts as `AwsCall.is_write`, and a patch can correct it.
    wrote: bool
    is_replay: bool = False
    #: A read has changed something that a later write may depend on, such as a status that advances when it is
    #: described. The call is journaled, but does not fail if the journal cannot be written.
    read_changed_state: bool = False
    #: The results of `replayable` functions, by source: values that no seed reproduces, such as RSA keys.
    tape: dict[str, list[object]] = field(default_factory=dict)
    long_poll: LongPoll | None = None
    #: How long to delay the response after the lock is released. moto's `time.sleep` adds to this.
    pause_seconds: float = 0
    #: Throwaway states for other accounts that moto looks into. They start empty and are dropped after the call.
    other_accounts: dict[str, State] = field(default_factory=dict)
    #: How large the account is once the call is stored.
    size: int = 0
    #: In a replay, the revision under which the call was first made.
    revision: int = REVISION


_current: ContextVar[CallContext | None] = ContextVar("call_context", default=None)


def current_context() -> CallContext | None:
    return _current.get()


def require_context() -> CallContext:
    context = _current.get()
    if context is None:
        raise RuntimeError("This can be done only during a call.")
    return context


@contextmanager
def using_context(context: CallContext | None) -> Iterator[None]:
    """Sets the current context for a block. None is for work that belongs to no call, such as an import."""
    token = _current.set(context)
    try:
        yield
    finally:
        _current.reset(token)


def replayable[**P, T](source: str, make: Callable[P, T]) -> Callable[P, T]:
    """Wraps a nondeterministic function: a call records its results in `tape`, and a replay reads them from there."""

    def draw(*args: P.args, **kwargs: P.kwargs) -> T:
        context = current_context()
        if context is None:
            return make(*args, **kwargs)
        values = context.tape.setdefault(source, [])
        if context.is_replay and values:
            return cast(T, values.pop(0))
        with using_context(None):
            value = make(*args, **kwargs)
        if not context.is_replay:
            values.append(value)
        return value

    return draw
