"""Python callables as providers."""

import errno
import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from ._content import bytes_of, json_line
from ._host import Encode, Perform
from ._signature import Signature

F = TypeVar("F", bound=Callable[..., object])


@dataclass(frozen=True, slots=True)
class Request:
    """One call of a provider. Only a "write" may have an effect."""

    action: str
    params: dict[str, Any]
    """The members of the payload and, as strings, the parameters of the path."""
    intent: Literal["read", "list", "write"]


Provider = Callable[[Request], object]


def _result(value: object) -> bytes:
    if value is None:
        return b""
    try:
        if isinstance(value, bytes | bytearray | memoryview | str):
            return bytes_of(value)
        return json_line(value)
    except (TypeError, ValueError) as error:
        # EINVAL would tell the caller that nothing happened.
        reason = f"the function ran, but its result cannot be sent: {error}"
        raise OSError(errno.EIO, reason) from error


def performer(provider: Provider) -> Perform:
    if not callable(provider):
        raise TypeError(f"a provider is a callable, not {type(provider).__name__}")

    def perform(about: dict[str, Any], params: bytes) -> tuple[object, Encode]:
        request = Request(about["action"], json.loads(params), about["intent"])
        return provider(request), _result

    return perform


class Functions:
    """A provider whose actions are functions, which take the params by name."""

    def __init__(self) -> None:
        self._actions: dict[str, Signature] = {}

    def action(self, name: str | None = None) -> Callable[[F], F]:
        """Makes a function the action of this name, or else of its own."""
        if inspect.isroutine(name):
            raise TypeError("write @functions.action(), with the parentheses")

        def register(function: F) -> F:
            self._actions[name or function.__name__] = Signature(function)
            return function

        return register

    def __call__(self, request: Request) -> object:
        if (action := self._actions.get(request.action)) is None:
            raise NotImplementedError(f"there is no action {request.action!r}")
        return action.call(request.params, strict=request.intent == "write")
