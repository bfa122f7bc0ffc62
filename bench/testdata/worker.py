"""The drivers that run in Python. worker_test.go has the protocol."""

import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

Op = Callable[[], object]
Driver = Callable[..., Op]

side, root = sys.argv[1:3]


def skills_fs() -> Driver:
    from skills_fs import Request, SkillsFs

    setup = json.loads(Path(sys.argv[3]).read_text())
    answers = {action: text.encode() for action, text in setup["answers"].items()}
    calls = 0

    def provider(request: Request) -> bytes:
        nonlocal calls
        if request.action == "tally":
            return b"%d calls\n" % calls
        if request.action == "send" and not request.params["whole"]:
            raise ValueError("the payload is not whole")
        calls += 1
        return answers[request.action]

    fs = SkillsFs(setup["config"], providers={"go": provider})
    fs.shell().run(setup["seed"])
    kept = {"tools": fs.toolkit(), "lock": fs.lock(setup["held"])}

    def driver(op: str, path: str, data: bytes, query: str) -> Op:
        if op == "await":
            return fs.subscribe(path).next
        return {
            "stat": lambda: fs.stat(path),
            "list": lambda: fs.scandir(path),
            "read": lambda: fs.read(path),
            "write": lambda: fs.write(path, data),
            "call": lambda: fs.write(path, data),
            "lock": lambda: fs.lock(path, wait=False).close(),
            "search": lambda: kept["tools"].call("search", path=path, query=query).text,
        }[op]

    return driver


def tmpfs() -> Driver:
    def read(path: str) -> bytes:
        with open(path, "rb") as file:
            return file.read()

    def write(path: str, data: bytes) -> None:
        with open(path, "wb") as file:
            file.write(data)

    def driver(op: str, path: str, data: bytes, query: str) -> Op:
        path, wanted = root + path, query.encode()
        return {
            "stat": lambda: os.stat(path),
            "list": lambda: [(entry.name, entry.stat()) for entry in os.scandir(path)],
            "read": lambda: read(path),
            "write": lambda: write(path, data),
            "search": lambda: [
                e.name for e in os.scandir(path) if wanted in read(e.path)
            ],
        }[op]

    return driver


driver = {"skills-fs": skills_fs, "tmpfs": tmpfs}[side]()


@cache
def ready(op: str, path: str, source: str, query: str) -> Op:
    return driver(op, path, Path(root + source).read_bytes() if source else b"", query)


def repeat(ops: list[Op], n: int) -> object:
    for _ in range(n):
        for op in ops:
            reply = op()
    return reply


def perform(pool: ThreadPoolExecutor, order: dict[str, Any]) -> str:
    first, *others = [
        [ready(s["op"], s["path"], s["from"], order["query"]) for s in steps]
        for steps in order["jobs"]
    ]
    running = [pool.submit(repeat, ops, order["n"]) for ops in others]
    reply = repeat(first, order["n"])
    for other in running:
        other.result()
    return str(reply) if order["verbose"] else ""


with ThreadPoolExecutor(32) as threads:
    for line in sys.stdin:
        try:
            answer = {"reply": perform(threads, json.loads(line))}
        except OSError as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), flush=True)
