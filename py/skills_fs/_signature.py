"""What a function takes: as a JSON Schema, and from the params of a request."""

import inspect
import json
import types
import typing
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Annotated, Any, Literal, Union, get_args, get_origin

_TYPES: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    types.NoneType: "null",
    list: "array",
    Sequence: "array",
    dict: "object",
    Mapping: "object",
}


def _schema(hint: object) -> dict[str, Any]:
    """Allows anything for a type that JSON does not have."""
    origin, args = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        note = " ".join(arg for arg in args[1:] if isinstance(arg, str))
        return _schema(args[0]) | ({"description": note} if note else {})
    if origin is Literal:
        return {"enum": list(args)}
    if origin in (Union, types.UnionType):
        return {"anyOf": [_schema(arg) for arg in args]}
    schema: dict[str, Any] = {"type": _TYPES[origin]} if origin in _TYPES else {}
    if args and schema:
        inner = "items" if schema["type"] == "array" else "additionalProperties"
        schema[inner] = _schema(args[-1])
    return schema


def _hint(parameter: inspect.Parameter, function: Callable[..., object]) -> object:
    """Resolves one annotation, so that a name only a checker knows spoils no other."""
    holder = types.SimpleNamespace(__annotations__={"it": parameter.annotation})
    names = getattr(inspect.unwrap(function), "__globals__", {})
    try:
        return typing.get_type_hints(holder, names, include_extras=True)["it"]
    except NameError:
        return Any


_SCALARS = {"integer": (int,), "number": (int, float), "boolean": (bool,)}


def _converted(name: str, value: object, kind: str) -> object:
    """A path has only strings, and JSON counts 1.0 as an integer."""
    if kind not in _SCALARS:
        return value
    if isinstance(value, str):
        try:
            value = json.loads(value, parse_constant=str)
        except ValueError:
            pass
    if kind == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if type(value) not in _SCALARS[kind]:
        raise ValueError(f"{name} must be of type {kind}")
    return value


class Signature:
    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function
        self._schemas: dict[str, dict[str, Any]] = {}
        self._required: list[str] = []
        self._takes_any = False
        for name, p in inspect.signature(function).parameters.items():
            if p.kind is p.VAR_KEYWORD:
                self._takes_any = True
            elif p.kind is p.POSITIONAL_ONLY:
                raise TypeError(f"{name} is positional-only, but params come by name")
            elif p.kind is not p.VAR_POSITIONAL:
                self._schemas[name] = _schema(_hint(p, function))
                if p.default is p.empty:
                    self._required.append(name)

    def takes(self, name: str) -> bool:
        return self._takes_any or name in self._schemas

    def missing(self, given: Collection[str]) -> list[str]:
        return [name for name in self._required if name not in given]

    def schema(self, given: Collection[str]) -> dict[str, Any]:
        """Describes a payload that holds all but the given parameters."""
        members = {k: v for k, v in self._schemas.items() if k not in given}
        required = self.missing(given)
        return {"type": "object", "properties": members, "required": required}

    def call(self, params: dict[str, Any], *, strict: bool) -> object:
        """A param that the function does not take is dropped, unless strict."""
        if missing := self.missing(params):
            raise ValueError(f"{', '.join(missing)} must be given")
        arguments = {}
        for name, value in params.items():
            if self.takes(name):
                kind = self._schemas.get(name, {}).get("type", "")
                arguments[name] = _converted(name, value, kind)
            elif strict:
                known = ", ".join(self._schemas) or "none"
                raise ValueError(f"{name!r} is no member; the members are: {known}")
        return self._function(**arguments)
