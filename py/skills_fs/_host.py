"""Runs the providers and backends that the library asks for."""

import asyncio
import concurrent.futures
import contextlib
import errno
import functools
import inspect
import itertools
import threading
import weakref
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ._errors import failure_of
from ._library import WITHDRAWN, Message, library

_MAX_THREADS = 256
_IDLE_MS = 10_000

Encode = Callable[[Any], bytes]
# It takes a request's JSON and bytes. Its result may have to be awaited first.
Perform = Callable[[dict[str, Any], bytes], tuple[object, Encode]]


@dataclass
class Home:
    """The event loop that a filesystem's coroutines run on, if it has one."""

    loop: asyncio.AbstractEventLoop | None = None


class Host:
    """A provider or a backend, which is served for as long as this lives."""

    def __init__(self, perform: Perform, home: Home) -> None:
        self.perform, self.home, self.id = perform, home, next(_ids)
        _hosts[self.id] = self
        workers.hire()


_ids = itertools.count(1)
_hosts: weakref.WeakValueDictionary[int, Host] = weakref.WeakValueDictionary()
_tasks: dict[int, concurrent.futures.Future[Any]] = {}


class _Workers:
    """Threads that take turns at one queue, so that one is nearly always waiting.

    They are daemons, which an executor's are not: a backend must still be served
    while the interpreter's exit closes its filesystem.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()  # guards the rest
        self._queue = self._idle = self._count = 0

    def queue(self) -> int:
        with self._lock:
            self._queue = self._queue or library().sfs_queue(None, None)
            return self._queue

    def hire(self) -> None:
        # Where no thread can be started, requests wait for one that is busy.
        with self._lock, contextlib.suppress(RuntimeError):
            if not self._idle and self._count < _MAX_THREADS:
                threading.Thread(
                    target=self._work, name="skills_fs provider", daemon=True
                ).start()
                self._idle += 1
                self._count += 1

    def _work(self) -> None:
        queue, message = self.queue(), Message()
        while (got := library().sfs_wait(queue, _IDLE_MS, message)) >= 0:
            with self._lock:
                self._idle -= 1
                if not got and self._idle:
                    self._count -= 1
                    return
            if got:
                self.hire()
                _serve(message)
            with self._lock:
                self._idle += 1


workers = _Workers()


def _serve(message: Message) -> None:
    if message.kind != WITHDRAWN:
        _answer(message.id, functools.partial(_begin, message))
    elif task := _tasks.get(message.id):
        with contextlib.suppress(RuntimeError):  # its loop has been closed
            task.cancel()


def _answer(request: int, outcome: Callable[[], bytes | None]) -> None:
    try:
        code, data = 0, outcome()
    except BaseException as error:  # noqa: BLE001 - even SystemExit must be answered
        code, reason = failure_of(error)
        data = reason.encode(errors="replace")
    if data is not None:
        library().sfs_answer(request, code, data, len(data))


def _begin(message: Message) -> bytes | None:
    """Gives the result, or None if a task on an event loop will answer."""
    request, host = message.id, _hosts.get(message.host)
    if host is None:
        raise OSError(errno.EHOSTDOWN, "the program no longer serves this")
    result, encode = host.perform(message.value(), message.content())
    if not inspect.isawaitable(result):
        return encode(result)
    loop = host.home.loop
    if loop is None or not loop.is_running():
        return asyncio.run(_encoded(result, encode))

    def finished(task: concurrent.futures.Future[bytes]) -> None:
        del _tasks[request]
        _answer(request, _cancelled if task.cancelled() else task.result)

    task = asyncio.run_coroutine_threadsafe(_encoded(result, encode), loop)
    _tasks[request] = task
    task.add_done_callback(finished)
    return None


async def _encoded(result: Awaitable[object], encode: Encode) -> bytes:
    return encode(await result)


def _cancelled() -> bytes:
    raise OSError(errno.EIO, "the function was cancelled, and may have had its effect")
