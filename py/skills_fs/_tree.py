"""The operations on paths."""

import os
from collections.abc import Mapping
from typing import Literal

from ._content import Content, bytes_of
from ._file import AsyncFile, File
from ._handle import Handle, Opened, Result, nothing, opener, operation
from ._info import Info, info_of, infos_of, microseconds
from ._library import Message, read_at_hand
from ._lock import AsyncLock, Lock
from ._shell import AsyncShell, Shell
from ._subscription import AsyncSubscription, Subscription
from ._toolkit import AsyncToolkit, Toolkit

StrPath = str | os.PathLike[str]

Flags = Literal[
    "r", "w", "a", "x", "r+", "w+", "a+", "x+",
    "rb", "wb", "ab", "xb", "r+b", "w+b", "a+b", "x+b",
]  # fmt: skip


class Tree(Handle):
    @operation
    def read(self, path: StrPath, *, timeout: float | None = None) -> Result[bytes]:
        """Returns a file's content. A stream that waits returns once it has a record."""
        name = str.encode(os.fspath(path), "utf-8", "surrogateescape")
        if (data := read_at_hand(self._handle, name)) is None:
            return self._call("read", Message.content, None, timeout, path=path)
        result: Result[bytes] = self._ready(data)
        return result

    @operation
    def write(
        self,
        path: StrPath,
        data: Content,
        *,
        append: bool = False,
        exclusive: bool = False,
        mode: int | None = None,
        timeout: float | None = None,
    ) -> Result[bytes]:
        """Replaces a stored file atomically, or performs an action and gives its result.

        Text is written as UTF-8, and a mapping as a line of JSON.
        """
        return self._call(
            "write",
            Message.content,
            bytes_of(data),
            timeout,
            path=path,
            append=append,
            exclusive=exclusive,
            mode=mode,
        )

    @opener
    def open(
        self, path: StrPath, flags: Flags = "r", *, mode: int | None = None
    ) -> Opened[File, AsyncFile]:
        """Opens a file, always in binary. `mode` is that of a new one."""
        letters = flags.replace("b", "", 1)
        return self._child(
            (File, AsyncFile), "open", path=path, flags=letters, mode=mode
        )

    @operation
    def stat(self, path: StrPath) -> Result[Info]:
        """Describes a path, following links. It never reads the file."""
        return self._call("stat", info_of, path=path)

    @operation
    def lstat(self, path: StrPath) -> Result[Info]:
        """Is like stat, but describes a link itself."""
        return self._call("lstat", info_of, path=path)

    @operation
    def exists(self, path: StrPath) -> Result[bool]:
        """Tells whether a path leads to something. Failing to find out raises."""
        return self._call("exists", Message.value, path=path)

    @operation
    def access(self, path: StrPath, mode: int) -> Result[None]:
        """Raises why a path cannot be used as `mode` says, such as os.R_OK | os.W_OK."""
        return self._call("access", nothing, path=path, mode=mode)

    @operation
    def listdir(self, path: StrPath = "/") -> Result[list[str]]:
        """Returns the names in a folder, sorted."""
        return self._call("list", lambda r: [e["name"] for e in r.value()], path=path)

    @operation
    def scandir(self, path: StrPath = "/") -> Result[list[Info]]:
        """Describes each name in a folder, as lstat would."""
        return self._call("list", infos_of, path=path)

    @operation
    def walk(self, path: StrPath = "/") -> Result[list[Info]]:
        """Describes all below a folder, following no link. Each name is a real path."""
        return self._call("walk", infos_of, path=path)

    @operation
    def space(self, path: StrPath) -> Result[tuple[int, int]]:
        """Returns the total and the free bytes of the storage at a path."""
        return self._call("space", lambda r: tuple(r.value()), path=path)

    @operation
    def readlink(self, path: StrPath) -> Result[str]:
        """Returns the target of a symbolic link."""
        return self._call("readlink", Message.value, path=path)

    @operation
    def realpath(self, path: StrPath) -> Result[str]:
        """Returns a path with every link and ".." resolved."""
        return self._call("realpath", Message.value, path=path)

    @operation
    def mkdir(
        self, path: StrPath, mode: int | None = None, *, parents: bool = False
    ) -> Result[None]:
        """Makes a folder. `parents` also makes those above, and lets it exist."""
        return self._call("mkdir", nothing, path=path, mode=mode, parents=parents)

    @operation
    def remove(
        self, path: StrPath, *, recursive: bool = False, missing_ok: bool = False
    ) -> Result[None]:
        """Removes a file, a link or a folder, which is empty unless `recursive`."""
        return self._call(
            "remove", nothing, path=path, recursive=recursive, force=missing_ok
        )

    @operation
    def rename(
        self, path: StrPath, to: StrPath, *, replace: bool = True
    ) -> Result[None]:
        """Moves an entry within its mount."""
        return self._call("rename", nothing, path=path, to=to, noReplace=not replace)

    @operation
    def link(self, existing: StrPath, path: StrPath) -> Result[None]:
        """Gives a file the further name `path`."""
        return self._call("link", nothing, path=existing, to=path)

    @operation
    def symlink(self, target: StrPath, path: StrPath) -> Result[None]:
        """Makes a symbolic link at `path`."""
        return self._call("symlink", nothing, path=path, target=target)

    @operation
    def truncate(self, path: StrPath, size: int) -> Result[None]:
        """Sets the size of a stored file."""
        return self._call("truncate", nothing, path=path, size=size)

    @operation
    def setattr(
        self,
        path: StrPath,
        *,
        mode: int | None = None,
        uid: int | None = None,
        gid: int | None = None,
        atime: float | None = None,
        mtime: float | None = None,
    ) -> Result[None]:
        """Changes a mode, an owner or times. A link at `path` is not followed."""
        times = {"atime": microseconds(atime), "mtime": microseconds(mtime)}
        return self._call(
            "setattr", nothing, path=path, mode=mode, uid=uid, gid=gid, **times
        )

    @opener
    def lock(
        self,
        path: StrPath,
        *,
        shared: bool = False,
        wait: bool = True,
        timeout: float | None = None,
    ) -> Opened[Lock, AsyncLock]:
        """Takes an advisory lock. With wait=False a held one is BlockingIOError."""
        return self._child(
            (Lock, AsyncLock),
            "lock",
            timeout,
            path=path,
            shared=shared,
            noWait=not wait,
        )

    @opener
    def subscribe(
        self, path: StrPath = "/", *, buffer: int | None = None
    ) -> Opened[Subscription, AsyncSubscription]:
        """Collects the events at a path and below. `buffer` of them (1024) can wait."""
        forms = (Subscription, AsyncSubscription)
        return self._child(forms, "subscribe", path=path, buffer=buffer)

    @opener
    def shell(
        self, *, cwd: StrPath | None = None, env: Mapping[str, str] | None = None
    ) -> Opened[Shell, AsyncShell]:
        """Starts a shell over the tree, which reaches nothing on the host."""
        return self._child((Shell, AsyncShell), "shell", dir=cwd, env=dict(env or {}))

    @opener
    def toolkit(self) -> Opened[Toolkit, AsyncToolkit]:
        """Puts an agent's tools on the tree."""
        return self._child((Toolkit, AsyncToolkit), "toolkit")
