"""Python values as the content of a file."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from typing import Any

Content = bytes | bytearray | memoryview | str | Mapping[str, Any]


def _plain(value: object) -> object:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise TypeError(f"{type(value).__name__} has no form in JSON")


_to_json = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain
).encode


def json_line(value: object) -> bytes:
    return (_to_json(value) + "\n").encode()


def bytes_of(content: Content) -> bytes:
    """Gives text as UTF-8, and a mapping as one line of JSON."""
    if isinstance(content, bytes):
        return content
    if isinstance(content, str):
        return content.encode(errors="surrogateescape")
    if isinstance(content, Mapping):
        return json_line(content)
    return memoryview(content).tobytes()
