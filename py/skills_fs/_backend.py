"""Storage that Python keeps."""

import abc
import errno
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass
from typing import Any

from ._calls import to_json
from ._content import bytes_of
from ._host import Encode, Perform
from ._info import FileType, microseconds


@dataclass(frozen=True, slots=True)
class Entry:
    """What a backend knows of a name. A file's size must be exact."""

    name: str
    type: FileType
    size: int = 0
    mode: int | None = None
    mtime: float | None = None


class Backend(abc.ABC):
    """A tree of files in storage of your own. Any method may be `async def`.

    Paths are clean and start with "/", at the backend's root. The filesystem follows
    links and checks types and permissions before it calls. Calls come concurrently.
    """

    @abc.abstractmethod
    def lstat(self, path: str) -> Entry | Awaitable[Entry]:
        """Describes a name, "/" included, or raises FileNotFoundError."""

    @abc.abstractmethod
    def list(self, path: str) -> Iterable[Entry] | Awaitable[Iterable[Entry]]:
        """Describes the names in a folder, in any order."""

    @abc.abstractmethod
    def read(self, path: str) -> bytes | Awaitable[bytes]:
        """Returns the content of a file."""

    def write(self, path: str, data: bytes, mode: int) -> Awaitable[None] | None:
        """Creates a file with `mode`, or replaces the content of one, atomically."""
        raise NotImplementedError("the backend cannot write files")

    def mkdir(self, path: str, mode: int) -> Awaitable[None] | None:
        """Makes a folder, or raises FileExistsError."""
        raise NotImplementedError("the backend cannot make folders")

    def remove(self, path: str) -> Awaitable[None] | None:
        """Removes a file, a link or an empty folder; else the errno is ENOTEMPTY."""
        raise NotImplementedError("the backend cannot remove")

    def rename(self, path: str, to: str) -> Awaitable[None] | None:
        """Moves a name with all below it, over a file or an empty folder."""
        raise NotImplementedError("the backend cannot rename")

    def symlink(self, path: str, target: str) -> Awaitable[None] | None:
        """Makes a symbolic link at `path`, or raises FileExistsError."""
        raise NotImplementedError("the backend has no links")

    def readlink(self, path: str) -> str | Awaitable[str]:
        """Returns the target of a symbolic link."""
        raise NotImplementedError("the backend has no links")


def _fields(entry: Entry) -> dict[str, Any]:
    if not isinstance(entry, Entry):
        raise OSError(errno.EIO, f"the backend gave {entry!r} in place of an Entry")
    return {
        "name": entry.name,
        "type": entry.type,
        "size": entry.size,
        "mode": entry.mode,
        "mtime": microseconds(entry.mtime),
    }


_RESULTS: dict[str, Encode] = {
    "lstat": lambda entry: to_json(_fields(entry)).encode(),
    "list": lambda entries: to_json([_fields(entry) for entry in entries]).encode(),
    "read": bytes_of,
    "readlink": bytes_of,
}


def performer(backend: Backend) -> Perform:
    def perform(about: dict[str, Any], data: bytes) -> tuple[object, Encode]:
        method = about["method"]
        args = [about["path"], data] if method == "write" else [about["path"]]
        args += [about[key] for key in ("mode", "to", "target") if key in about]
        return getattr(backend, method)(*args), _RESULTS.get(method, lambda _: b"")

    return perform
