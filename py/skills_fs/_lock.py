"""Advisory locks."""

from ._handle import Awaiting, Blocking


class Lock(Blocking):
    """A lock that is held until this is closed or collected."""


class AsyncLock(Awaiting):
    """Lock, for asyncio."""
