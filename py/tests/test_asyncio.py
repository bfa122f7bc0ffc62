import asyncio
import errno
import threading
import unittest

from skills_fs import AsyncSkillsFs

from .fixtures import CONFIG, PATIENCE, live_handles


class Asyncio(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)
        self.fs = AsyncSkillsFs(CONFIG)
        self.addAsyncCleanup(self.fs.close)

    async def test_each_kind_of_object(self):
        fs = self.fs
        async with fs.subscribe("/tmp") as events, fs.lock("/hello"):
            async with fs.open("/tmp/f", "w") as file:
                await file.write("a\nb")
            self.assertEqual((await anext(events)).path, "/tmp/f")
            with self.assertRaises(BlockingIOError):
                await asyncio.create_task(fs.lock("/hello", wait=False))
        self.assertEqual([event async for event in events], [])
        self.assertEqual(
            [line async for line in await fs.open("/tmp/f")], [b"a\n", b"b"]
        )
        async with fs.shell() as shell, fs.toolkit() as tools:
            self.assertEqual((await shell.run("cat hello")).stdout, b"world")
            self.assertEqual((await tools.call("read", path="hello")).text, "world")

    async def test_a_block_that_raises_sends_nothing(self):
        with self.assertRaises(KeyError):
            async with self.fs.open("/jobs", "w") as file:
                await file.write("half")
                raise KeyError
        self.assertEqual(await self.fs.read("/jobs"), b"")

    async def test_waits_hold_no_thread(self):
        files = [await self.fs.open("/jobs.wait") for _ in range(300)]
        threads = threading.active_count()
        waits = asyncio.gather(*(file.readline() for file in files))
        await asyncio.sleep(0)
        self.assertLessEqual(threading.active_count(), threads)
        await self.fs.write("/jobs", "".join(f"{n}\n" for n in range(300)))
        self.assertEqual(sorted(map(int, await waits)), list(range(300)))

    async def test_cancelling_after_the_reply_loses_nothing(self):
        jobs = await self.fs.open("/jobs.wait")
        before = live_handles()
        for n in range(60):
            await self.fs.write("/jobs", f"{n}")
            calls = [jobs.readline(), self.fs.lock("/hello")]
            tasks = [asyncio.create_task(call) for call in calls]
            await asyncio.sleep(0)
            # Holding up the loop lets the library finish unseen, in most rounds.
            threading.Event().wait(n % 3 / 1000)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            self.assertEqual(await jobs.readline(timeout=PATIENCE), b"%d\n" % n)
            await (await self.fs.lock("/hello", timeout=PATIENCE)).close()
        self.assertEqual(live_handles(), before)

    async def test_a_whole_read_that_is_cancelled_loses_nothing(self):
        for view in ("/jobs", "/jobs.wait", "/jobs.peek") * 10:
            await self.fs.write("/jobs", "a\nb\n")
            task = asyncio.create_task(self.fs.read(view))
            await asyncio.sleep(0)
            threading.Event().wait(0.001)
            task.cancel()
            await asyncio.wait([task])
            back = b""
            while len(back) < 4:
                back += await self.fs.read("/jobs.wait", timeout=PATIENCE)
            self.assertEqual(back, b"a\nb\n")

    async def test_timeout(self):
        with self.assertRaises(TimeoutError):
            await self.fs.read("/jobs.wait", timeout=0.01)

    async def test_coroutines_run_on_this_loop_and_may_use_the_filesystem(self):
        loop = asyncio.get_running_loop()

        @self.fs.on_write("/shout")
        async def shout(path: str):
            self.assertIs(asyncio.get_running_loop(), loop)
            return (await self.fs.read(path)).upper()

        self.assertEqual(await self.fs.write("/shout", {"path": "/hello"}), b"WORLD")
        with self.assertRaises(FileNotFoundError):
            await self.fs.write("/shout", {"path": "/nothing"})

    async def test_a_read_is_cancelled_with_its_caller_and_an_action_is_not(self):
        steps, go = asyncio.Queue(), asyncio.Event()

        @self.fs.on_read("/slow")
        @self.fs.on_write("/slow")
        async def slow():
            steps.put_nowait("started")
            try:
                await go.wait()
                steps.put_nowait("finished")
            except asyncio.CancelledError:
                steps.put_nowait("cancelled")
                raise

        async def give_up(call):
            caller = asyncio.create_task(call)
            self.assertEqual(await steps.get(), "started")
            caller.cancel()
            await asyncio.wait([caller])

        await give_up(self.fs.read("/slow"))
        self.assertEqual(await steps.get(), "cancelled")
        await give_up(self.fs.write("/slow", {}))
        go.set()
        self.assertEqual(await steps.get(), "finished")

    async def test_a_function_that_is_cancelled_has_failed(self):
        @self.fs.on_write("/f")
        async def cancelled():
            raise asyncio.CancelledError

        with self.assertRaises(OSError) as caught:
            await self.fs.write("/f", {})
        self.assertEqual(caught.exception.errno, errno.EIO)

    async def test_other_loops_share_it(self):
        reads = [asyncio.to_thread(asyncio.run, self.fs.listdir("/tmp")) for _ in "abc"]
        self.assertEqual(await asyncio.gather(*reads), [[], [], []])
