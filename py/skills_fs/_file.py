"""Open files and streams."""

import warnings

from ._calls import Call
from ._content import Content, bytes_of
from ._handle import AwaitingItems, BlockingItems, Handle, Result, nothing, operation
from ._info import Info, info_of
from ._library import Message


class _File(Handle):
    _uncommitted = False

    @operation
    def read(
        self, size: int = -1, *, offset: int | None = None, timeout: float | None = None
    ) -> Result[bytes]:
        """Reads up to `size` bytes, or else the rest. A stream gives one record.

        With `offset`, the position is neither used nor moved.
        """
        return self._call(
            "read", Message.content, None, timeout, size=size, offset=offset
        )

    @operation
    def readline(self, *, timeout: float | None = None) -> Result[bytes]:
        """Reads a line or a record with its line end, and b"" at the end."""
        return self._call("line", Message.content, None, timeout)

    _next = readline

    @operation
    def write(
        self, data: Content, *, offset: int | None = None, timeout: float | None = None
    ) -> Result[int]:
        """Writes all of `data`, and returns its size. Nothing is buffered here."""
        content = bytes_of(data)
        self._uncommitted = True
        return self._call(
            "write", lambda _: len(content), content, timeout, offset=offset
        )

    @operation
    def seek(self, offset: int, whence: int = 0) -> Result[int]:
        """Moves the position, and returns it."""
        return self._call("seek", Message.value, offset=offset, whence=whence)

    @operation
    def tell(self) -> Result[int]:
        """Returns the position."""
        return self.seek(0, 1)

    @operation
    def truncate(self, size: int) -> Result[None]:
        """Sets the size of a stored file."""
        return self._call("truncate", nothing, size=size)

    @operation
    def stat(self) -> Result[Info]:
        """Describes the open file. A snapshot has its exact size."""
        return self._call("stat", info_of)

    @operation
    def flush(self) -> Result[None]:
        """Makes a stored file durable. It never ends a payload."""
        return self._call("sync", nothing)

    @operation
    def commit(self) -> Result[bytes]:
        """Ends the payload, as closing would, and returns the last action's result."""
        self._uncommitted = False
        return self._call("commit", Message.content)

    def abort(self) -> None:
        """Closes the file at once, and drops an unfinished payload or record."""
        self._uncommitted = False
        self._release(self._handle)

    _leave_failed = abort

    def _closing(self, timeout: float | None) -> Call[None]:
        call = super()._closing(timeout)
        # If the filesystem went first, what was written may have gone nowhere.
        call.may_be_closed, self._uncommitted = not self._uncommitted, False
        return call

    def __del__(self) -> None:
        super().__del__()
        if self._uncommitted:
            warnings.warn(
                "a skills_fs file was written and never closed, "
                "so any unfinished payload is dropped",
                RuntimeWarning,
                stacklevel=2,
            )


class File(_File, BlockingItems[bytes]):
    """An open file, in binary. Iterating gives its lines, or a stream's records.

    Closing commits what was written. A `with` block that raises aborts it instead.
    """


class AsyncFile(_File, AwaitingItems[bytes]):
    """File, for asyncio."""
