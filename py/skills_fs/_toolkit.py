"""The tools that an agent is given."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._calls import Call, block_on
from ._content import json_line
from ._handle import Awaiting, Blocking, Handle, Result, operation
from ._library import Message


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool, as a model is told of it."""

    name: str
    description: str
    input_schema: dict[str, Any]


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What a tool gave: `text` for a model, and `value` for a program."""

    text: str
    value: dict[str, Any]
    failed: bool
    """Whether it is a job that failed or timed out."""


def _tools(reply: Message) -> list[Tool]:
    return [Tool(t["name"], t["description"], t["inputSchema"]) for t in reply.value()]


class _Toolkit(Handle):
    def __init__(self, root: str | os.PathLike[str] = ".") -> None:
        """Puts the tools on a folder of the host, which no path or link leaves."""
        args = {"root": root}
        block_on(Call(0, "workspace", args, lambda reply: self._adopt(reply.value())))

    @operation
    def tools(self) -> Result[list[Tool]]:
        """Describes the tools."""
        return self._call("tools", _tools)

    @operation
    def call(
        self, name: str, arguments: Mapping[str, Any] | None = None, /, **more: Any
    ) -> Result[ToolResult]:
        """Runs a tool. The message of an OSError starts with the toolkit's code."""
        data = json_line({**(arguments or {}), **more})
        return self._call("call", lambda r: ToolResult(**r.value()), data, name=name)


class Toolkit(_Toolkit, Blocking):
    """One agent's tools, shell and jobs: on a host folder, or from SkillsFs.toolkit."""


class AsyncToolkit(_Toolkit, Awaiting):
    """Toolkit, for asyncio."""
