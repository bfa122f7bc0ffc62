"""What every object of the library shares, in its blocking and its asyncio form.

Each operation is written once, on a subclass of Handle, and returns whatever _run
does. Blocking and Awaiting supply _run. @operation tells a type checker the same, as
@opener does for a method that opens something.
"""

from __future__ import annotations

import atexit
import functools
import inspect
import weakref
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Iterator
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    ParamSpec,
    TypeVar,
    cast,
    overload,
)

from ._calls import Call, block_on, wait_for
from ._errors import log
from ._library import Message, library

if TYPE_CHECKING:
    from typing_extensions import Self

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")
B = TypeVar("B", bound="Blocking")
A = TypeVar("A", bound="Awaiting")


class Either(Generic[T, U]):
    """To a type checker: T from a blocking object, and U from an asyncio one."""


class Opening(Coroutine[Any, Any, A]):
    """A coroutine that opens something, and that `async with` takes as it is."""

    def __init__(self, opens: Coroutine[Any, Any, A]) -> None:
        self._opens = opens

    def __await__(self) -> Generator[Any, None, A]:
        return self._opens.__await__()

    def send(self, value: Any) -> Any:
        return self._opens.send(value)

    def throw(self, *error: Any) -> Any:
        return self._opens.throw(*error)

    def close(self) -> None:
        self._opens.close()

    async def __aenter__(self) -> A:
        self._opened = await self._opens
        return self._opened

    async def __aexit__(self, *failure: object) -> None:
        await self._opened.__aexit__(*failure)


Result = Either[T, Coroutine[Any, Any, T]]
Opened = Either[B, Opening[A]]


class Operation(Generic[P, T, U]):
    """To a type checker: a method whose result depends on the form of its object."""

    @overload
    def __get__(self, of: Blocking, kind: object) -> Callable[P, T]: ...
    @overload
    def __get__(self, of: Awaiting, kind: object) -> Callable[P, U]: ...
    @overload
    def __get__(self, of: Handle, kind: object) -> Callable[P, Either[T, U]]: ...
    def __get__(self, of: object, kind: object) -> object:
        raise NotImplementedError


def opener(method: Callable[Concatenate[Any, P], Either[T, U]]) -> Operation[P, T, U]:
    return cast("Operation[P, T, U]", method)


_operations: set[object] = set()


def operation(
    method: Callable[Concatenate[Any, P], Either[T, U]],
) -> Operation[P, T, U]:
    _operations.add(method)
    return opener(method)


def _as_coroutine(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    async def awaited(*args: Any, **options: Any) -> Any:
        return await method(*args, **options)

    return awaited


def nothing(_: Message) -> None:
    return None


def milliseconds(seconds: float | None) -> int | None:
    return None if seconds is None else max(1, round(seconds * 1000))


# What is closed when the interpreter exits, and what is not collected until closed.
_roots: weakref.WeakSet[Handle] = weakref.WeakSet()
kept: set[Handle] = set()


class Handle:
    """Something that is open in the library."""

    _handle = 0

    def _adopt(self, opened: dict[str, Any], parent: Handle | None = None) -> None:
        # The parent's end would be this one's too.
        self._parent, self._release = parent, library().sfs_release
        self._handle = opened["handle"]
        if parent is None:
            _roots.add(self)

    def __del__(self) -> None:
        if self._handle:
            self._release(self._handle)

    def __reduce__(self) -> str:
        raise TypeError(f"an open {type(self).__name__} cannot be copied or pickled")

    def _run(self, call: Call[T]) -> Any:
        raise NotImplementedError

    def _ready(self, result: T) -> Any:
        raise NotImplementedError

    def _call(
        self,
        op: str,
        decode: Callable[[Message], T],
        data: bytes | None = None,
        timeout: float | None = None,
        /,
        **args: Any,
    ) -> Result[T]:
        call = Call(self._handle, op, args, decode, data, timeout)
        result: Result[T] = self._run(call)
        return result

    def _child(
        self,
        forms: tuple[type[B], type[A]],
        op: str,
        timeout: float | None = None,
        /,
        **args: Any,
    ) -> Opened[B, A]:
        waits = isinstance(self, Awaiting)

        def adopt(reply: Message) -> Handle:
            child = object.__new__(forms[1] if waits else forms[0])
            child._adopt(reply.value(), self)
            return child

        opens = self._run(Call(self._handle, op, args, adopt, None, timeout))
        return cast("Opened[B, A]", Opening(opens) if waits else opens)

    def _closing(self, timeout: float | None) -> Call[None]:
        # The call holds these to its end, or their finalizers would get there first.
        ending = [h for h in list(kept) if self in (h, h._parent)]
        kept.difference_update(ending)
        args = {"timeoutMs": milliseconds(timeout)}
        return Call(
            self._handle, "close", args, lambda _: ending.clear(), may_be_closed=True
        )

    def _leave_failed(self) -> None:
        """Runs before the close of a `with` block that has raised."""

    @operation
    def close(self, *, timeout: float | None = None) -> Result[None]:
        """Closes it, and all that was opened on it. Closing again does nothing.

        Actions and requests under way get `timeout` seconds to finish, by default 30.
        """
        closed: Result[None] = self._run(self._closing(timeout))
        return closed


class Blocking(Handle):
    def _run(self, call: Call[T]) -> T:
        return block_on(call)

    def _ready(self, result: T) -> T:
        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        if failure[0]:
            self._leave_failed()
        self.close()


class Awaiting(Handle):
    def __init_subclass__(cls) -> None:
        # Frameworks and mocks ask whether a method is a coroutine function.
        super().__init_subclass__()
        for name, method in inspect.getmembers(cls, inspect.isfunction):
            if method in _operations:
                setattr(cls, name, _as_coroutine(method))

    async def _run(self, call: Call[T]) -> T:
        return await wait_for(call)

    async def _ready(self, result: T) -> T:
        return result

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        if failure[0]:
            self._leave_failed()
        await self.close()


class BlockingItems(Blocking, Generic[T]):
    _next: Callable[..., Any]

    def __iter__(self) -> Iterator[T]:
        return self

    def __next__(self) -> T:
        item: T | None = self._next()
        if not item:
            raise StopIteration
        return item


class AwaitingItems(Awaiting, Generic[T]):
    _next: Callable[..., Any]

    def __aiter__(self) -> AsyncIterator[T]:
        return self

    async def __anext__(self) -> T:
        item: T | None = await self._next()
        if not item:
            raise StopAsyncIteration
        return item


@atexit.register
def _close_all() -> None:
    """Lets started actions finish, and leaves no dead mount behind."""
    if not library.cache_info().currsize:
        return
    # The last waits for those that were collected, which close in the background.
    calls = [root._closing(None) for root in list(_roots)]
    for call in [*calls, Call(0, "settle", {}, nothing)]:
        try:
            block_on(call)
        except OSError as error:
            log.warning("a filesystem did not close cleanly: %s", error)
        except RuntimeError:
            return  # a forked child, which has nothing of its own to close
