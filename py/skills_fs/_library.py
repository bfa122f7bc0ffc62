"""libgobridge, as gobridge.h declares it."""

import ctypes
import functools
import json
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

WITHDRAWN = 3


class Message(ctypes.Structure):
    """An sfs_message. What it points to lasts until its id is ended."""

    _fields_ = (
        ("kind", c_int32),
        ("code", c_int32),
        ("id", c_size_t),
        ("cause", c_size_t),
        ("host", c_uint64),
        ("json", c_void_p),
        ("json_size", c_size_t),
        ("data", c_void_p),
        ("data_size", c_size_t),
    )

    def value(self) -> Any:
        if not self.json_size:
            return None
        return json.loads(_bytes_from(self.json, self.json_size).decode())

    def content(self) -> bytes:
        return _bytes_from(self.data, self.data_size)


_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "sfs_read": (c_int64, c_size_t, c_char_p, c_size_t, c_char_p, c_size_t),
    "sfs_start": (c_size_t, c_size_t, c_size_t, c_char_p, c_char_p, c_char_p, c_size_t),
    "sfs_wait": (c_int, c_size_t, c_int, ctypes.POINTER(Message)),
    "sfs_queue": (c_size_t, c_void_p, c_void_p),
    "sfs_answer": (c_int, c_size_t, c_int, c_char_p, c_size_t),
    "sfs_cancel": (c_int, c_size_t),
    "sfs_release": (c_int, c_size_t),
    "sfs_handles": (c_size_t,),
}

# ctypes.string_at stops at 2 GiB. With no address this leaves the bytes unwritten.
_bytes_from: Callable[[int | None, int], bytes] = ctypes.PYFUNCTYPE(
    ctypes.py_object, c_void_p, ctypes.c_ssize_t
)(("PyBytes_FromStringAndSize", ctypes.pythonapi))


@functools.cache
def library() -> ctypes.CDLL:
    """Loads it on first use, so that a process may import, fork, and then open."""
    path = str(Path(__file__).with_name("libgobridge.so"))
    loaded = ctypes.CDLL(path)
    # This one never waits, and reads the environment, which the GIL keeps still.
    loaded.sfs_start = ctypes.PyDLL(path).sfs_start  # type: ignore[attr-defined]
    for name, (result, *parameters) in _SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, parameters
    return loaded


_FIRST_GUESS = 4096


def read_at_hand(filesystem: int, path: bytes) -> bytes | None:
    """Reads a file that needs no waiting, straight into the object that is returned."""
    read, buffer = library().sfs_read, bytes(_FIRST_GUESS)
    while (size := read(filesystem, path, len(path), buffer, len(buffer))) >= 0:
        if size <= len(buffer):
            return buffer[:size]  # the same object, if it is full
        buffer = _bytes_from(None, size)
    return None
