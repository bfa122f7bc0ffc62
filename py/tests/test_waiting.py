"""Streams, locks and subscriptions, and each way that a wait ends."""

import errno
import signal
from concurrent.futures import ThreadPoolExecutor

from skills_fs import Event

from .fixtures import PATIENCE, Case, finish, start


class Waiting(Case):
    def setUp(self):
        self.threads = self.keep(ThreadPoolExecutor(4))
        super().setUp()

    def test_a_stream_gives_whole_records_and_takes_no_more(self):
        long = b"x" * 200_000 + b"\n"
        self.fs.write("/jobs", b"a\n" + long + b"c\nd\n")
        with self.fs.open("/jobs") as jobs:
            self.assertEqual([next(jobs), jobs.read()], [b"a\n", long])
        self.assertEqual(list(self.fs.open("/jobs")), [b"c\n", b"d\n"])

    def test_each_record_goes_to_one_reader_however_often_they_give_up(self):
        def take():
            taken = []
            with self.fs.open("/jobs.wait") as jobs:
                while taken[-1:] != [b"end\n"]:
                    try:
                        taken.append(jobs.readline(timeout=0))
                    except TimeoutError:
                        continue
            return taken[:-1]

        readers = [self.threads.submit(take) for _ in range(3)]
        records = [b"%03d\n" % n for n in range(200)]
        for record in [*records, b"end\n" * 3]:
            self.fs.write("/jobs", record)
        taken = [record for reader in readers for record in reader.result(PATIENCE)]
        self.assertEqual(sorted(taken), records)

    def test_a_timeout_leaves_nothing_behind(self):
        self.fs.mount({"path": "/tiny", "kind": "stream", "capacity": 2})
        self.fs.write("/tiny", "a\n")
        events = self.fs.subscribe("/tmp")
        with self.fs.lock("/hello"):
            for wait in (
                lambda: self.fs.read("/jobs.wait", timeout=0.02),
                lambda: self.fs.write("/tiny", "b\n", timeout=0.02),
                lambda: self.fs.lock("/hello", timeout=0.02),
                lambda: events.next(timeout=0.02),
            ):
                with self.assertRaisesRegex(TimeoutError, "0.02 s"):
                    wait()
        self.fs.write("/jobs", "later")
        self.assertEqual(self.fs.read("/jobs"), b"later\n")
        self.assertEqual(self.fs.read("/tiny"), b"a\n")
        self.fs.lock("/hello", timeout=PATIENCE).close()

    def test_locks(self):
        with self.fs.lock("/hello", shared=True), self.fs.lock("/hello", shared=True):
            with self.assertRaises(BlockingIOError):
                self.fs.lock("/hello", wait=False)
            waiter = self.threads.submit(self.fs.lock, "/hello")
        with waiter.result(PATIENCE), self.fails(errno.EAGAIN):
            self.fs.lock("/hello", shared=True, wait=False)

    def test_events(self):
        events = self.fs.subscribe("/tmp", buffer=2)
        self.fs.write("/jobs", "elsewhere")
        for name in "abcd":
            self.fs.mkdir(f"/tmp/{name}")
        self.assertEqual(next(events), Event("/tmp/a", "create", True, ""))
        self.assertEqual([next(events).kind for _ in "ab"], ["create", "overflow"])

    def test_closing_ends_a_wait_in_another_thread(self):
        events, jobs = self.fs.subscribe(), self.fs.open("/jobs.wait")
        heard, taken = (self.threads.submit(list, items) for items in (events, jobs))
        events.close()
        jobs.close()
        self.assertEqual(heard.result(PATIENCE), [])
        with self.fails(errno.EBADF):
            taken.result(PATIENCE)

    def test_ctrl_c_ends_each_wait(self):
        process = start("""
            import signal, threading
            signal.signal(signal.SIGINT, signal.default_int_handler)
            fs = SkillsFs(CONFIG)
            held, never = fs.lock("/hello"), threading.Event()
            fs.on_read("/slow")(lambda: never.wait())
            for wait in (
                lambda: fs.read("/jobs.wait"),
                lambda: list(fs.open("/jobs.follow")),
                lambda: fs.lock("/hello"),
                lambda: list(fs.subscribe()),
                lambda: fs.read("/slow"),
                lambda: fs.shell().run("sleep 1000"),
            ):
                try:
                    threading.Timer(0.05, print, ["waiting"]).start()
                    wait()
                except KeyboardInterrupt:
                    print("interrupted")
            fs.write("/jobs", "still there")
            print(fs.read("/jobs"))
        """)
        self.addCleanup(process.kill)
        for _ in range(6):
            self.assertEqual(process.stdout.readline(), "waiting\n")
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.stdout.readline(), "interrupted\n")
        self.assertEqual(process.stdout.readline(), "b'still there\\n'\n")
        self.assertEqual(finish(process), ("", "", 0))
