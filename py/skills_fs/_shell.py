"""The shell that runs over a tree."""

import os
import subprocess
from collections.abc import Mapping

from ._content import Content, bytes_of
from ._handle import Awaiting, Blocking, Handle, Result, milliseconds, operation
from ._library import Message


class ShellError(subprocess.CalledProcessError):
    """A script that exited with a code other than 0, or that a limit stopped."""

    def __str__(self) -> str:
        reason = self.stderr[-1024:].decode(errors="replace").strip()
        return f"the script exited with {self.returncode}: {reason}".removesuffix(": ")


class _Shell(Handle):
    @operation
    def run(
        self,
        script: str,
        *args: str | os.PathLike[str],
        input: Content | None = None,
        cwd: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        check: bool = True,
    ) -> Result[subprocess.CompletedProcess[bytes]]:
        """Runs a script. `args` are $1, $2 and so on, and are never split or globbed.

        `cwd` and `env` apply to this script alone. An exit code other than 0 raises
        ShellError if `check` is true, and passing a limit or `timeout` always does.
        """

        def completed(reply: Message) -> subprocess.CompletedProcess[bytes]:
            outcome, output = reply.value(), reply.content()
            code, split = outcome["exitCode"], outcome["stdoutSize"]
            stdout, stderr = output[:split], output[split:]
            if "stopped" in outcome or (check and code):
                raise ShellError(code, script, stdout, stderr)
            return subprocess.CompletedProcess(script, code, stdout, stderr)

        return self._call(
            "exec",
            completed,
            None if input is None else bytes_of(input),
            script=script,
            args=args,
            dir=cwd,
            env=dict(env or {}),
            timeoutMs=milliseconds(timeout),
        )

    @operation
    def cwd(self) -> Result[str]:
        """Returns the working directory."""
        return self._call("dir", Message.value)


class Shell(_Shell, Blocking):
    """A bash over the tree. Its directory and variables last from script to script."""


class AsyncShell(_Shell, Awaiting):
    """Shell, for asyncio."""
