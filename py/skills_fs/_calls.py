"""One operation of the library, and the two ways to wait for it."""

import asyncio
import contextlib
import errno
import json
import math
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ._errors import exception_of
from ._library import Message, library

T = TypeVar("T")


def _path_text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise TypeError(
        f"expected text, a path or a JSON value, not {type(value).__name__}"
    )


to_json = json.JSONEncoder(default=_path_text, allow_nan=False).encode

# Python runs a signal's handler only between calls into C.
_SIGNAL_CHECK_MS = 50


@dataclass(slots=True)
class Call(Generic[T]):
    target: int
    op: str
    args: dict[str, Any]
    decode: Callable[[Message], T]
    data: bytes | None = None
    timeout: float | None = None
    # A target that has been closed then gives an empty reply.
    may_be_closed: bool = False

    def start(self, queue: int) -> int:
        if "path" in self.args:
            os.fspath(self.args["path"])  # None would be the root
        args, size = to_json(self.args).encode(), len(self.data or b"")
        started: int = library().sfs_start(
            queue, self.target, self.op.encode(), args, self.data, size
        )
        if not started:
            raise RuntimeError(
                "skills_fs cannot be used in a process that was forked after using it; "
                "open the first filesystem after the fork, or use the start method 'spawn'"
            )
        return started

    def outcome(self, reply: Message) -> T:
        if reply.code == errno.EBADF and self.may_be_closed:
            return self.decode(Message())
        if reply.code:
            raise exception_of(reply)
        return self.decode(reply)

    def overdue(self) -> OSError:
        reason = f"gave up after {self.timeout:g} s"
        if self.op == "write":
            reason += "; an action that has started still runs to its end"
        return OSError(errno.ETIMEDOUT, reason, self.args.get("path"))


# The least wait, so that timeout=0 still gets what is there.
_LEAST_TIMEOUT = 0.01


def block_on(call: Call[T]) -> T:
    lib, reply = library(), Message()
    left = math.inf if call.timeout is None else max(call.timeout, _LEAST_TIMEOUT)
    deadline = time.monotonic() + left
    started = call.start(0)
    try:
        while not lib.sfs_wait(
            started, math.ceil(min(left * 1000, _SIGNAL_CHECK_MS)), reply
        ):
            if (left := deadline - time.monotonic()) <= 0:
                raise call.overdue()
        result = call.outcome(reply)
    except BaseException:
        lib.sfs_cancel(started)
        raise
    lib.sfs_release(started)
    return result


class _Replies:
    """Wakes the tasks of every event loop, from one thread."""

    def __init__(self) -> None:
        self.lock = threading.Lock()  # keeps a reply from overtaking its entry
        self.waiting: dict[int, asyncio.Future[Message | None]] = {}
        self.queue = 0

    def start(self, call: Call[T], reply: "asyncio.Future[Message | None]") -> int:
        with self.lock:
            if not self.queue:
                self.queue = library().sfs_queue(None, None)
                threading.Thread(
                    target=self.deliver, name="skills_fs replies", daemon=True
                ).start()
            started = call.start(self.queue)
            self.waiting[started] = reply
        return started

    def deliver(self) -> None:
        # Only the task reads a reply's memory, since only it knows when that ends.
        while library().sfs_wait(self.queue, -1, message := Message()) > 0:
            with self.lock:
                reply = self.waiting.pop(message.id, None)
            if reply is not None:
                with contextlib.suppress(RuntimeError):  # its loop has been closed
                    reply.get_loop().call_soon_threadsafe(_settle, reply, message)


def _settle(reply: "asyncio.Future[Message | None]", message: Message | None) -> None:
    if not reply.done():
        reply.set_result(message)


_replies = _Replies()


async def wait_for(call: Call[T]) -> T:
    loop = asyncio.get_running_loop()
    pending: asyncio.Future[Message | None] = loop.create_future()
    timer = None
    started = _replies.start(call, pending)
    try:
        if call.timeout is not None:
            delay = max(call.timeout, _LEAST_TIMEOUT)
            timer = loop.call_later(delay, _settle, pending, None)
        if (reply := await pending) is None:
            raise call.overdue()
        result = call.outcome(reply)
    except BaseException:
        _replies.waiting.pop(started, None)
        library().sfs_cancel(started)
        raise
    finally:
        if timer:
            timer.cancel()
    library().sfs_release(started)
    return result
