"""Functions that are mounted by a decorator."""

import inspect
import re
import threading
from collections.abc import Callable
from typing import Any, Literal

from ._provider import Request
from ._signature import Signature

PROVIDER_ID = "python"

Intent = Literal["read", "list", "write"]

_PARAMETER = re.compile(r"(?<=/)(?::([^/]+)|\{([^/]+)\})(?=/|$)")
_PAYLOADS = {"raw": "_payload", "base64": "_payload_base64"}


class Routes:
    """The provider behind on_read, on_write and on_list, and the mounts that it has."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # held through a change
        self._mounts: dict[str, dict[Intent, dict[str, Any]]] = {}
        self._actions: dict[str, Signature] = {}

    def __call__(self, request: Request) -> object:
        action = self._actions[request.action]
        return action.call(request.params, strict=request.intent == "write")

    def add(
        self,
        intent: Intent,
        path: str,
        function: Callable[..., object],
        options: dict[str, Any],
        mount: Callable[[dict[str, Any]], None],
    ) -> None:
        """Mounts the function, beside the other one of its file, or changes nothing."""
        action, signature = f"{intent} {path}", Signature(function)
        entry = _entry(intent, path, signature, options) | options
        entry["write" if intent == "write" else "read"] = action
        if summary := (inspect.getdoc(function) or "").partition("\n\n")[0]:
            entry.setdefault("description", " ".join(summary.split()))
        with self._lock:
            earlier = self._mounts.get(path, {})
            if intent not in earlier:
                self._actions[action] = signature  # it may be used before mount returns
            parts = {i: e for i, e in earlier.items() if e["kind"] == entry["kind"]}
            parts[intent] = entry
            whole = {key: value for e in parts.values() for key, value in e.items()}
            if texts := [
                e["description"] for e in parts.values() if "description" in e
            ]:
                whole["description"] = " ".join(texts)
            mount(whole)
            self._mounts[path], self._actions[action] = parts, signature

    def forget(self, path: str) -> None:
        self._mounts.pop(path, None)


def _entry(
    intent: Intent, path: str, signature: Signature, options: dict[str, Any]
) -> dict[str, Any]:
    kind = "dynamic_dir" if intent == "list" else "api"
    entry: dict[str, Any] = {"path": path, "kind": kind, "provider": PROVIDER_ID}
    given = [colon or braced for colon, braced in _PARAMETER.findall(path)]
    payload = _PAYLOADS.get(options.get("writeParams", ""))
    if intent == "write":
        given += [payload] if payload else []
        if unwanted := [name for name in given if not signature.takes(name)]:
            raise TypeError(f"the function for {path} must take {', '.join(unwanted)}")
    if intent == "write" and not payload:
        entry["inputSchema"] = signature.schema(given)
    elif missing := signature.missing(given):
        raise TypeError(f"{path} has no parameter for {', '.join(missing)}")
    return entry
