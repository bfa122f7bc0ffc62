"""Descriptions of files."""

from dataclasses import dataclass
from typing import Any, Literal

from ._library import Message

FileType = Literal["file", "dir", "link"]


@dataclass(frozen=True, slots=True)
class Info:
    """What stat tells. Times are seconds since 1970, and mode is the permission bits.

    A file that is made when it is opened has a nominal size until then.
    """

    name: str
    type: FileType
    mode: int
    size: int
    mtime: float
    atime: float
    ctime: float
    uid: int
    gid: int
    links: int
    kind: str
    """The kind of its mount, such as "api"."""
    action: bool
    """Whether writing it calls a provider."""


def _info(fields: dict[str, Any]) -> Info:
    for time in ("mtime", "atime", "ctime"):
        fields[time] /= 1e6
    return Info(**fields)


def info_of(reply: Message) -> Info:
    return _info(reply.value())


def infos_of(reply: Message) -> list[Info]:
    return [_info(fields) for fields in reply.value()]


def microseconds(seconds: float | None) -> int | None:
    return None if seconds is None else round(seconds * 1e6)
