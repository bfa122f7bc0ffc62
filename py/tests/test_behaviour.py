"""The suite that every front end passes, through both forms of the package."""

import asyncio
import errno
import inspect
import json
import unittest

from skills_fs import AsyncSkillsFs, SkillsFs

from .fixtures import REPO

SUITE = json.loads((REPO / "cli/behaviour/testdata/suite.json").read_bytes())

OPERATIONS = {
    "read": (lambda fs, s: fs.read(s["path"]), bytes.decode),
    "write": (lambda fs, s: fs.write(s["path"], s["data"]), bytes.decode),
    "list": (lambda fs, s: fs.listdir(s["path"]), "\n".join),
    "stat": (
        lambda fs, s: fs.stat(s["path"]),
        lambda info: "folder" if info.type == "dir" else info.type,
    ),
    "mkdir": (lambda fs, s: fs.mkdir(s["path"]), str),
    "remove": (lambda fs, s: fs.remove(s["path"]), str),
    "rename": (lambda fs, s: fs.rename(s["path"], s["to"]), str),
}


class Ledger:
    def __init__(self):
        self.calls = []

    def __call__(self, request):
        params = json.dumps(request.params, ensure_ascii=False, separators=(",", ":"))
        self.calls.append(f"{request.action} {params}")
        answer = SUITE["answers"].get(request.action, {"text": params})
        if "errno" in answer:
            raise OSError(getattr(errno, answer["errno"]), answer["reason"])
        return answer["text"]


async def settled(result):
    return await result if inspect.isawaitable(result) else result


class Behaviour(unittest.TestCase):
    async def perform(self, form, case):
        app = Ledger()
        fs = form(SUITE["config"], providers={"app": app}, log_level="error")
        for step in case["steps"]:
            do, as_text = OPERATIONS[step["op"]]
            try:
                out, code = as_text(await settled(do(fs, step))), None
            except OSError as error:
                out, code = error.strerror, errno.errorcode[error.errno]
            self.assertEqual(code, step.get("errno"), (step, out))
            self.assertIn(step.get("contains", ""), out, step)
            if "want" in step:
                self.assertEqual(out, step["want"], step)
        await settled(fs.close())
        self.assertEqual(app.calls, case["calls"])

    def test_every_case(self):
        self.assertTrue(SUITE["cases"])
        for form in (SkillsFs, AsyncSkillsFs):
            for case in SUITE["cases"]:
                with self.subTest(form=form.__name__, case=case["name"]):
                    asyncio.run(self.perform(form, case))
