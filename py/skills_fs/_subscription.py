"""Changes of the tree."""

from dataclasses import dataclass
from typing import Literal

from ._calls import Call
from ._handle import AwaitingItems, BlockingItems, Handle, Result, operation
from ._library import Message


@dataclass(frozen=True, slots=True)
class Event:
    """A change. "overflow" stands where a slow subscriber lost some."""

    path: str
    kind: Literal["create", "write", "remove", "overflow"]
    is_dir: bool
    origin: str
    """The front end that made it, such as "fuse"."""


def _event(reply: Message) -> Event | None:
    if (e := reply.value()) is None:
        return None
    return Event(e["path"], e["kind"], e["isDir"], e["origin"])


class _Subscription(Handle):
    @operation
    def next(self, *, timeout: float | None = None) -> Result[Event | None]:
        """Waits for an event. It is None once this or the filesystem is closed."""
        call = Call(self._handle, "next", {}, _event, None, timeout, may_be_closed=True)
        event: Result[Event | None] = self._run(call)
        return event

    _next = next


class Subscription(_Subscription, BlockingItems[Event]):
    """The events at a path and below. Iterating waits for each, until it is closed."""


class AsyncSubscription(_Subscription, AwaitingItems[Event]):
    """Subscription, for asyncio."""
