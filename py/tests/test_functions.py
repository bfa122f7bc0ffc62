import asyncio
import dataclasses
import errno
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal

from skills_fs import Functions, Request, SkillsFs

from .fixtures import PATIENCE, Case


@dataclasses.dataclass
class Point:
    x: int


class Decorators(Case):
    def test_results(self):
        for result, content in [
            (b"\0\xff", b"\0\xff"),
            ("é", "é".encode()),
            (None, b""),
            (0, b"0\n"),
            ([Point(1), {"é": True}], '[{"x":1},{"é":true}]\n'.encode()),
            ((n for n in range(2)), b"[0,1]\n"),
        ]:
            self.fs.on_read("/f")(lambda result=result: result)
            self.assertEqual(self.fs.read("/f"), content)

    def test_a_result_that_cannot_be_sent_says_that_the_function_ran(self):
        for result in (object(), float("nan"), [b"x"]):
            self.fs.on_write("/f")(lambda result=result: result)
            with self.fails(errno.EIO, "the function ran"):
                self.fs.write("/f", {})

    def raising(self, error):
        @self.fs.on_write("/f")
        def fail():
            raise error

        self.fs.write("/f", {})

    def test_exceptions_keep_their_meaning(self):
        for error, code in [
            (FileNotFoundError("why"), errno.ENOENT),
            (OSError(errno.EBUSY, "why"), errno.EBUSY),
            (ValueError("why"), errno.EINVAL),
            (TimeoutError("why"), errno.ETIMEDOUT),
            (ConnectionRefusedError(errno.ECONNREFUSED, "why"), errno.EHOSTDOWN),
            (InterruptedError(errno.EINTR, "why"), errno.EIO),
        ]:
            with self.subTest(error=error), self.fails(code, "why"):
                self.raising(error)
            self.assertIn(b"why", self.fs.read("/sys/error"))

    def test_a_bug_is_a_failure_with_a_logged_traceback(self):
        for error in (KeyError("why"), SystemExit(0), OSError(0, "why")):
            with (
                self.assertLogs("skills_fs") as logged,
                self.fails(errno.EIO, type(error).__name__),
            ):
                self.raising(error)
            self.assertIn("in fail", logged.output[0])

    def test_annotations_are_enforced_and_shown(self):
        calls = []

        @self.fs.on_write("/rooms/:room/send")
        def send(
            room: int,
            text: Annotated[str, "What to say."],
            to: "list[str] | None" = None,
            tone: Literal["calm", "loud"] = "calm",
            times: int = 1,
            extra: "Unknown" = None,  # noqa: F821
        ):
            """Say something
            in a room.

            Not for agents.
            """
            calls.append((room, text, to, tone, repr(times)))

        for room, payload, saying in [
            ("1", {}, "text"),
            ("1", {"text": 1}, "text"),
            ("1", {"text": "", "to": [1]}, "to"),
            ("1", {"text": "", "tone": "x"}, "tone"),
            ("1", {"text": "", "times": "2"}, "times"),
            ("1", {"text": "", "txet": 1}, "txet"),
            ("one", {"text": ""}, "room"),
            ("true", {"text": ""}, "room"),
            ("1.5", {"text": ""}, "room"),
        ]:
            with self.subTest(payload=payload), self.fails(errno.EINVAL, saying):
                self.fs.write(f"/rooms/{room}/send", payload)
        self.fs.write("/rooms/7/send", {"text": "5", "to": ["a"], "times": 2.0})
        self.assertEqual(calls, [(7, "5", ["a"], "calm", "2")])
        guide = self.fs.read("/rooms/7/send.help").decode()
        self.assertIn("Say something in a room.", guide)
        self.assertIn("What to say.", guide)
        self.assertNotIn("Not for agents", guide)

    def test_an_integer_in_a_path_is_exact(self):
        self.fs.on_read("/n/{n}")(self.echo_integer)
        self.assertEqual(self.fs.read(f"/n/{2**70 + 1}"), b"%d\n" % (2**70 + 1))

    def echo_integer(self, n: int):
        return n

    def test_a_mistake_shows_at_the_decorator_and_changes_nothing(self):
        self.fs.on_read("/f")(lambda: "first")
        with self.assertRaisesRegex(TypeError, "no parameter for id"):
            self.fs.on_read("/f")(lambda id: "")
        with self.assertRaisesRegex(TypeError, "must take id"):
            self.fs.on_write("/g/{id}")(lambda: "")
        with self.assertRaisesRegex(TypeError, "a path"):
            self.fs.on_read(lambda: "")
        with self.fails(errno.EINVAL, "cacheTTL"):
            self.fs.on_read("/f", cacheTtl_="1s")(lambda: "second")
        with self.assertRaises(OSError):
            self.fs.on_read("/hello")(lambda: "second")
        self.assertEqual(
            [self.fs.read("/f"), self.fs.read("/hello")], [b"first", b"world"]
        )

    def test_one_file_reads_and_writes(self):
        state = {"topic": "none"}
        self.fs.on_write("/topic")(lambda topic: state.update(topic=topic))
        self.fs.on_read("/topic", cacheTTL="1h")(lambda: state["topic"])
        self.assertEqual(self.fs.read("/topic"), b"none")
        self.fs.write("/topic", {"topic": "tea"})
        self.assertEqual(self.fs.read("/topic"), b"tea")
        self.fs.unmount("/topic")
        self.fs.on_read("/topic")(lambda: "")
        with self.fails(errno.EACCES):
            self.fs.write("/topic", {"topic": "coffee"})

    def test_looking_never_acts(self):
        acted = []
        self.fs.on_list("/users")(lambda: {"ada", "bob"})
        self.fs.on_read("/users/{name}/bio")(lambda name: f"{name} likes tea\n")
        self.fs.on_write("/users/{name}/ban")(lambda name: acted.append(name))
        found = self.fs.shell().run("grep -rh 'likes tea' /users").stdout
        self.assertEqual((found, acted), (b"ada likes tea\nbob likes tea\n", []))

    def test_functions_run_at_once_and_may_use_the_filesystem(self):
        together = threading.Barrier(40)

        @self.fs.on_read("/depth/{n}")
        def depth(n: int):
            if n:
                return self.fs.read(f"/depth/{n - 1}")
            return together.wait(PATIENCE)

        with ThreadPoolExecutor(40) as threads:
            places = threads.map(self.fs.read, ["/depth/2"] * 40)
            self.assertEqual(sorted(map(int, places)), list(range(40)))

    def test_a_function_past_its_deadline_fails_its_caller(self):
        go = threading.Event()
        self.addCleanup(go.set)
        self.fs.on_read("/slow", timeout="20ms")(lambda: go.wait())
        with self.assertRaises(TimeoutError):
            self.fs.read("/slow")

    def test_a_coroutine_needs_no_loop(self):
        @self.fs.on_read("/f")
        async def later():
            await asyncio.sleep(0)
            return "done"

        self.assertEqual(self.fs.read("/f"), b"done")


class NamedProviders(Case):
    def open(self, provider):
        mount = {"path": "/{id}/f", "kind": "api", "provider": "app"}
        config = {"mounts": [mount | {"read": "get", "write": "put"}]}
        return self.keep(SkillsFs(config, providers={"app": provider}))

    def test_a_callable_gets_the_request(self):
        requests = []
        fs = self.open(requests.append)
        fs.read("/a/f")
        fs.write("/b/f", '{"n": 9007199254740993}')
        self.assertEqual(
            requests,
            [
                Request("get", {"id": "a"}, "read"),
                Request("put", {"id": "b", "n": 9007199254740993}, "write"),
            ],
        )

    def test_functions_are_found_by_name(self):
        app = Functions()
        fs = self.open(app)
        with self.fails(errno.ENOTSUP, "'get'"):
            fs.read("/a/f")
        app.action("get")(lambda: "takes no id")

        @app.action()
        def put(text, **rest):
            return [text, rest]

        self.assertEqual(fs.read("/a/f"), b"takes no id")
        self.assertEqual(json.loads(fs.write("/a/f", {"text": 1})), [1, {"id": "a"}])
        with self.fails(errno.EINVAL, "text must be given"):
            fs.write("/a/f", {})
        with self.assertRaisesRegex(TypeError, "parentheses"):
            app.action(put)
        with self.assertRaisesRegex(TypeError, "callable"):
            self.open({"get": put})
