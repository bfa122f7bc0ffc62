"""Errors of the library as exceptions, and exceptions as its errors."""

import errno
import logging

from ._library import Message

log = logging.getLogger("skills_fs")

# For an exception that is raised with no errno, as FileNotFoundError("no such user") is.
_CODES = {
    FileNotFoundError: errno.ENOENT,
    FileExistsError: errno.EEXIST,
    PermissionError: errno.EACCES,
    NotADirectoryError: errno.ENOTDIR,
    IsADirectoryError: errno.EISDIR,
    TimeoutError: errno.ETIMEDOUT,
    ConnectionError: errno.EHOSTDOWN,
    NotImplementedError: errno.ENOTSUP,
    ValueError: errno.EINVAL,
}


def exception_of(reply: Message) -> OSError:
    about = reply.value()
    message = about["message"]
    if "toolCode" in about:
        message = f"{about['toolCode']}: {message}"
    return OSError(reply.code, message, about["path"] or None)


def failure_of(error: BaseException) -> tuple[int, str]:
    """Gives the errno and the reason that a caller gets for a function's exception."""
    code = next((c for kind, c in _CODES.items() if isinstance(error, kind)), 0)
    if isinstance(error, OSError) and error.errno and error.errno in errno.errorcode:
        down = isinstance(error, ConnectionError)
        return code if down else error.errno, str(error.strerror)
    if code:
        return code, str(error)
    log.error("a provider or a backend failed", exc_info=error)
    return errno.EIO, f"{type(error).__name__}: {error}".removesuffix(": ")
