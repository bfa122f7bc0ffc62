"""Front ends that run in this process."""

from typing import Any

from ._handle import Awaiting, Blocking, Handle, kept


class _Server(Handle):
    url: str | None
    """Where HTTP is served, with the port that was picked."""
    mountpoint: str | None
    """The real path of the kernel mount."""

    def _adopt(self, opened: dict[str, Any], parent: Handle | None = None) -> None:
        super()._adopt(opened, parent)
        self.url, self.mountpoint = opened["url"] or None, opened["mountpoint"] or None
        kept.add(self)


class Server(_Server, Blocking):
    """Serves until it or its filesystem is closed, or the interpreter exits."""


class AsyncServer(_Server, Awaiting):
    """Server, for asyncio."""
