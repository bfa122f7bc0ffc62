"""An application's capabilities as files, for AI agents.

>>> fs = SkillsFs({"mounts": [{"path": "/hello", "kind": "blob", "data": "world"}]})
>>> fs.read("/hello")
b'world'
"""

from ._backend import Backend, Entry
from ._file import AsyncFile, File
from ._filesystem import AsyncSkillsFs, SkillsFs
from ._info import Info
from ._lock import AsyncLock, Lock
from ._provider import Functions, Provider, Request
from ._server import AsyncServer, Server
from ._shell import AsyncShell, Shell, ShellError
from ._subscription import AsyncSubscription, Event, Subscription
from ._toolkit import AsyncToolkit, Tool, Toolkit, ToolResult

__all__ = [
    "AsyncFile",
    "AsyncLock",
    "AsyncServer",
    "AsyncShell",
    "AsyncSkillsFs",
    "AsyncSubscription",
    "AsyncToolkit",
    "Backend",
    "Entry",
    "Event",
    "File",
    "Functions",
    "Info",
    "Lock",
    "Provider",
    "Request",
    "Server",
    "Shell",
    "ShellError",
    "SkillsFs",
    "Subscription",
    "Tool",
    "ToolResult",
    "Toolkit",
]
