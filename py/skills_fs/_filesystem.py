"""A filesystem: what it is made of, and where it is served."""

import asyncio
import errno
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeVar

from . import _backend, _provider
from ._backend import Backend
from ._calls import Call, block_on, to_json
from ._handle import Awaiting, Blocking, Opened, Result, nothing, opener, operation
from ._host import Home, Host, Perform, workers
from ._library import Message
from ._provider import F, Provider
from ._routes import PROVIDER_ID, Intent, Routes
from ._server import AsyncServer, Server
from ._tree import StrPath, Tree

T = TypeVar("T")


class _Filesystem(Tree):
    def __init__(
        self,
        config: Mapping[str, Any] | StrPath | None = None,
        *,
        providers: Mapping[str, Provider] | None = None,
        dir: StrPath | None = None,
        readonly: bool = False,
        profile: str | None = None,
        log_level: Literal["debug", "info", "warn", "error"] | None = None,
    ) -> None:
        """Opens a configuration, or the file that holds one, or else the demo.

        Mounts may name `providers` by their keys. Relative paths in a mapping start
        at `dir`, by default the working folder.
        """
        self._home, self._routes = Home(), Routes()
        # An open file outlives its mount, so a host is kept for as long as this is.
        self._hosts: dict[int, Host] = {}
        args: dict[str, Any] = {
            "dir": dir,
            "readonly": readonly,
            "profile": profile,
            "logLevel": log_level,
            "queue": workers.queue(),
            "providers": self._providers(providers or {}),
        }
        data = None
        if isinstance(config, Mapping):
            data = to_json(dict(config)).encode()
        elif config is not None:
            if not os.fspath(config):  # to the library that is the demo
                raise OSError(errno.ENOENT, "the configuration's path is empty")
            args["file"] = config
        block_on(Call(0, "open", args, lambda r: self._adopt(r.value()), data))

    def _host(self, served: T, performer: Callable[[T], Perform]) -> int:
        if id(served) not in self._hosts:
            self._hosts[id(served)] = Host(performer(served), self._home)
        return self._hosts[id(served)].id

    def _providers(self, providers: Mapping[str, Provider]) -> dict[str, int]:
        return {k: self._host(p, _provider.performer) for k, p in providers.items()}

    def _change(self, op: str, **args: Any) -> None:
        block_on(Call(self._handle, op, args, nothing))

    def mount(
        self,
        *mounts: Mapping[str, Any],
        providers: Mapping[str, Provider] | None = None,
    ) -> None:
        """Adds mounts, written as in a configuration: all of them, or none.

        They outlast reloads, and replace what this program mounted at the same paths.
        """
        entries = [dict(mount) for mount in mounts]
        self._change(
            "mount", mounts=entries, providers=self._providers(providers or {})
        )
        for entry in entries:
            self._routes.forget(entry["path"])

    def mount_backend(
        self, path: str, backend: Backend, *, readonly: bool = False
    ) -> None:
        """Mounts storage of your own."""
        described = {
            "readonly": readonly,
            "symlinks": type(backend).readlink is not Backend.readlink,
            "host": self._host(backend, _backend.performer),
        }
        self._change("mount", backends={path: described})
        self._routes.forget(path)

    def unmount(self, path: str) -> None:
        """Removes what this program mounted at a path."""
        self._change("unmount", path=path)
        self._routes.forget(path)

    def on_read(self, path: str, **options: Any) -> Callable[[F], F]:
        """Mounts a file whose content a function gives. It must have no effect.

        The function takes the path's parameters by name. `options` are keys of a
        mount, such as cacheTTL.
        """
        return self._route("read", path, options)

    def on_write(self, path: str, **options: Any) -> Callable[[F], F]:
        """Mounts a file that calls a function with the members of each payload.

        Its annotations become the file's inputSchema, and its docstring the description.
        """
        return self._route("write", path, options)

    def on_list(self, path: str, **options: Any) -> Callable[[F], F]:
        """Mounts a folder whose names a function gives. It must have no effect."""
        return self._route("list", path, options)

    def _route(
        self, intent: Intent, path: str, options: dict[str, Any]
    ) -> Callable[[F], F]:
        if not isinstance(path, str):
            raise TypeError(f'give the decorator a path: @fs.on_{intent}("/name")')

        def mount(entry: dict[str, Any]) -> None:
            providers = self._providers({PROVIDER_ID: self._routes})
            self._change("mount", mounts=[entry], providers=providers)

        def register(function: F) -> F:
            self._routes.add(intent, path, function, options, mount)
            return function

        return register

    @operation
    def reload(self, config: Mapping[str, Any] | None = None) -> Result[list[str]]:
        """Replaces the configuration, or reads it again, or else changes nothing.

        Returns the keys whose change takes a new filesystem.
        """
        data = None if config is None else to_json(dict(config)).encode()
        return self._call("reload", Message.value, data)

    @opener
    def serve(
        self,
        *,
        mountpoint: StrPath | None = None,
        allow_other: bool = False,
        addr: str | None = None,
        tls_cert: StrPath | None = None,
        tls_key: StrPath | None = None,
        gzip: bool = False,
        allowed_origins: Sequence[str] = (),
        cors_origins: Sequence[str] = (),
        rate_limit_rps: float | None = None,
        rate_limit_burst: int | None = None,
        max_connections: int | None = None,
        max_request_size: int | None = None,
    ) -> Opened[Server, AsyncServer]:
        """Starts FUSE at `mountpoint`, WebDAV, WebSocket and MCP at `addr`, or both.

        The rest are the flags of `skills-fs serve`.
        """
        return self._child(
            (Server, AsyncServer),
            "serve",
            mountpoint=mountpoint,
            allowOther=allow_other,
            addr=addr,
            tlsCert=tls_cert,
            tlsKey=tls_key,
            gzip=gzip,
            allowedOrigins=allowed_origins,
            corsOrigins=cors_origins,
            rateLimitRPS=rate_limit_rps,
            rateLimitBurst=rate_limit_burst,
            maxConnections=max_connections,
            maxRequestSize=max_request_size,
        )


class SkillsFs(_Filesystem, Blocking):
    """A tree of files that query and act. Any thread may use it."""


class AsyncSkillsFs(_Filesystem, Awaiting):
    """SkillsFs, for asyncio. Opening it, mounting and unmounting are not awaited."""

    async def _run(self, call: Call[T]) -> T:
        self._home.loop = asyncio.get_running_loop()
        return await super()._run(call)
