"""Memory, exit and fork, each in a process of its own."""

import json
import os

from .fixtures import Case, needs_fuse

MEASURE = """
    import gc, json, resource
    from skills_fs._library import library

    def measure():
        gc.collect()
        pages = int(open("/proc/self/statm").read().split()[1])
        print(json.dumps({
            "resident": pages * resource.getpagesize(),
            "blocks": sys.getallocatedblocks(),
            "handles": library().sfs_handles(),
        }))
"""


class Memory(Case):
    def assert_flat(self, program):
        warm, end = map(json.loads, self.run_program(MEASURE + program).splitlines())
        self.assertEqual(end["handles"], warm["handles"])
        self.assertLess(end["blocks"] - warm["blocks"], 500)
        self.assertLess(end["resident"] - warm["resident"], 8 << 20)

    def test_a_million_calls(self):
        self.assert_flat("""
    fs = SkillsFs(CONFIG)
    fs.on_write("/echo")(lambda text: text)
    text = "x" * 20_000

    def calls(thousands):
        for _ in range(thousands):
            fs.write("/echo", {"text": text})
            fs.write("/tmp/f", text)
            with fs.open("/tmp/f") as file:
                file.read()
            try:
                fs.stat("/nothing")
            except FileNotFoundError:
                pass
            for _ in range(994):
                fs.read("/hello")

    calls(100)
    measure()
    calls(900)
    measure()
""")

    def test_ten_thousand_filesystems(self):
        self.assert_flat("""
    def filesystems(count):
        for _ in range(count):
            with SkillsFs(CONFIG, providers={"app": lambda request: None}) as fs:
                fs.read("/hello")

    filesystems(1_000)
    measure()
    filesystems(9_000)
    measure()
""")


class Exit(Case):
    def test_nothing_that_is_left_open_keeps_the_process(self):
        out = self.run_program("""
            import asyncio, threading
            fs = SkillsFs(CONFIG)
            fs.on_read("/f")(lambda: "read")
            left = fs.serve(addr="127.0.0.1:0"), fs.lock("/f"), fs.shell(), fs.toolkit()
            threading.Thread(target=list, args=[fs.subscribe()], daemon=True).start()
            print(fs.read("/f"), asyncio.run(AsyncSkillsFs({}).listdir()))
        """)
        self.assertEqual(out, "b'read' ['sys']\n")

    def test_a_started_action_finishes_even_if_its_filesystem_was_dropped(self):
        for drop in ("", "del fs"):
            out = self.run_program(f"""
                import threading, time
                fs, started = SkillsFs({{}}), threading.Event()

                @fs.on_write("/f")
                def slow():
                    started.set()
                    time.sleep(0.4)
                    print("finished")

                while not started.is_set():
                    try:
                        fs.write("/f", {{}}, timeout=0.1)
                    except TimeoutError:
                        started.wait(10)
                {drop}
            """)
            self.assertEqual(out, "finished\n")

    def test_a_backend_gets_what_is_open_at_exit(self):
        folder = self.folder()
        self.run_program(
            """
            import pathlib, warnings
            from tests.test_backend import Folder
            warnings.simplefilter("ignore", RuntimeWarning)
            fs = SkillsFs({})
            fs.mount_backend("/b", Folder(pathlib.Path(sys.argv[1])))
            file = fs.open("/b/f", "w")
            file.write("kept")
            """,
            folder,
        )
        self.assertEqual((folder / "f").read_text(), "kept")

    @needs_fuse
    def test_no_mount_is_left(self):
        folder = self.folder()
        out = self.run_program(
            """
            import subprocess
            SkillsFs(CONFIG).serve(mountpoint=sys.argv[1])
            subprocess.run(["cat", sys.argv[1] + "/hello"])
            """,
            folder,
        )
        self.assertEqual((out, os.listdir(folder)), ("world", []))

    def test_a_broken_pipe_is_still_an_exception(self):
        out = self.run_program("""
            import os
            SkillsFs(CONFIG)
            reader, writer = os.pipe()
            os.close(reader)
            try:
                os.write(writer, b"x")
            except BrokenPipeError:
                print("raised")
        """)
        self.assertEqual(out, "raised\n")

    def test_a_fork_works_before_the_first_use_and_is_refused_after(self):
        out = self.run_program("""
            import os, warnings
            warnings.simplefilter("ignore", DeprecationWarning)

            def in_child(use):
                if not os.fork():
                    try:
                        print(use())
                    except RuntimeError as error:
                        print("spawn" in str(error))
                    sys.exit()
                os.wait()

            in_child(lambda: SkillsFs(CONFIG).read("/hello"))
            fs = SkillsFs(CONFIG)
            in_child(lambda: fs.read("/hello"))
            in_child(SkillsFs)
            print(fs.read("/hello"))
        """)
        self.assertEqual(out, "b'world'\nTrue\nTrue\nb'world'\n")
