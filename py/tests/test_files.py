import errno
import json
import os
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath

from skills_fs import SkillsFs

from .fixtures import CONFIG, Case, live_handles


class Paths(Case):
    def test_any_bytes_under_any_name(self):
        chance = random.Random(1)
        for size in (0, 1, 4095, 4096, 4097, 70_000, *chance.choices(range(300), k=40)):
            raw = bytes(chance.choice(range(48, 256)) for _ in range(8))
            name = raw.decode(errors="surrogateescape") + '"\n😀'
            data = chance.randbytes(size)
            self.fs.write(f"/tmp/{name}", data)
            self.assertEqual(self.fs.listdir("/tmp"), [name])
            self.assertEqual(self.fs.read(f"/tmp/{name}"), data)
            self.assertEqual(self.fs.open(f"/tmp/{name}").read(), data)
            self.fs.remove(f"/tmp/{name}")

    def test_forms_of_content_and_of_a_path(self):
        path = PurePosixPath("/tmp/f")
        for given, stored in [
            ("é", "é".encode()),
            (bytearray(b"a"), b"a"),
            (memoryview(b"abcd")[::2], b"ac"),
            ({"n": 2**70, "s": "é"}, f'{{"n":{2**70},"s":"é"}}\n'.encode()),
        ]:
            self.fs.write(path, given)
            self.assertEqual(self.fs.read(path), stored)
        for bad in (5, None, [1]):
            with self.assertRaises(TypeError):
                self.fs.write(path, bad)
        self.assertEqual(self.fs.read(path), stored)

    def test_a_bad_path_is_no_other_path(self):
        for use in (self.fs.read, self.fs.stat, self.fs.listdir, self.fs.remove):
            for bad in (None, 5, b"/hello"):
                with self.subTest(use=use, bad=bad), self.assertRaises(TypeError):
                    use(bad)
            with self.fails(errno.EINVAL):
                use("/hello\0")

    def test_errors_are_the_usual_classes(self):
        self.fs.mkdir("/tmp/d")
        for kind, use, path in [
            (FileNotFoundError, self.fs.read, "/nothing"),
            (IsADirectoryError, self.fs.read, "/tmp"),
            (NotADirectoryError, self.fs.listdir, "/hello"),
            (FileExistsError, self.fs.mkdir, "/tmp/d"),
            (PermissionError, self.fs.remove, "/hello"),
        ]:
            with self.assertRaises(kind) as caught:
                use(path)
            self.assertEqual(caught.exception.filename, path)

    def test_names(self):
        fs = self.fs
        fs.mkdir("/tmp/a/b", 0o750, parents=True)
        fs.write("/tmp/a/f", "one", mode=0o600)
        fs.write("/tmp/a/f", "two", append=True)
        fs.link("/tmp/a/f", "/tmp/a/hard")
        fs.symlink("f", "/tmp/a/soft")
        self.assertEqual(
            [(i.name, i.type, i.mode) for i in fs.walk("/tmp/a")],
            [
                ("/tmp/a/b", "dir", 0o750),
                ("/tmp/a/f", "file", 0o600),
                ("/tmp/a/hard", "file", 0o600),
                ("/tmp/a/soft", "link", 0o777),
            ],
        )
        self.assertEqual(fs.scandir("/tmp/a")[-1], fs.lstat("/tmp/a/soft"))
        self.assertEqual(fs.readlink("/tmp/a/soft"), "f")
        self.assertEqual(fs.realpath("/tmp/a/b/../soft"), "/tmp/a/f")
        fs.truncate("/tmp/a/hard", 4)
        self.assertEqual(fs.read("/tmp/a/soft"), b"onet")
        with self.fails(errno.EEXIST):
            fs.write("/tmp/a/f", "", exclusive=True)
        with self.fails(errno.EEXIST):
            fs.rename("/tmp/a/f", "/tmp/a/soft", replace=False)
        fs.rename("/tmp/a", "/tmp/z")
        with self.fails(errno.ENOTEMPTY):
            fs.remove("/tmp/z")
        fs.remove("/tmp/z", recursive=True)
        fs.remove("/tmp/z", missing_ok=True)
        self.assertEqual([fs.exists("/tmp/z"), fs.exists("/tmp")], [False, True])

    def test_attributes(self):
        self.fs.write("/tmp/f", "abc")
        self.fs.setattr("/tmp/f", mode=0o640, atime=0, mtime=1.5e9 + 0.25)
        info = self.fs.stat("/tmp/f")
        self.assertEqual(
            (info.size, info.mode, info.atime, info.mtime, info.uid, info.kind),
            (3, 0o640, 0, 1.5e9 + 0.25, os.getuid(), "memory"),
        )
        self.fs.access("/tmp/f", os.R_OK | os.W_OK)
        with self.fails(errno.EACCES):
            self.fs.access("/hello", os.W_OK)
        total, free = self.fs.space("/tmp")
        self.assertTrue(0 < free < total == 256 << 20)

    def test_a_large_read_is_held_once(self):
        file, data = self.folder() / "large", os.urandom(16 << 20)
        file.write_bytes(data)
        self.fs.mount({"path": "/large", "kind": "blob", "dataFile": file})
        self.fs.symlink("../large", "/tmp/roundabout")
        for path in ("/large", "/tmp/roundabout"):
            tracemalloc.start()
            read = self.fs.read(path)
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            self.assertTrue(read == data)
            self.assertLess(peak, 1.01 * len(data))

    def test_a_reader_sees_one_whole_write_or_another(self):
        versions = [bytes([n]) * (3000 * n) for n in range(1, 5)]
        self.fs.write("/tmp/f", versions[0])

        def use(n):
            self.fs.write("/tmp/f", versions[n % 4])
            return all(self.fs.read("/tmp/f") in versions for _ in range(20))

        with ThreadPoolExecutor(8) as threads:
            self.assertTrue(all(threads.map(use, range(200))))


class OpenFiles(Case):
    def setUp(self):
        super().setUp()
        self.notes = []

        @self.fs.on_write("/note", writeParams="raw")
        def note(_payload):
            self.notes.append(_payload)
            if _payload == "bad":
                raise PermissionError("not that")
            return len(self.notes)

    def test_it_does_what_a_real_file_does(self):
        chance = random.Random(2)
        for flags in ("w+b", "r+b"):
            real = self.keep(open(self.folder() / "f", "w+b", buffering=0))  # noqa: SIM115
            self.fs.write("/tmp/f", "")
            ours = self.keep(self.fs.open("/tmp/f", flags))
            for _ in range(200):
                n = chance.randrange(40)
                method, *args = chance.choice(
                    [
                        ("write", bytes(chance.choices(b"ab\n\0", k=n))),
                        ("read", n),
                        ("read",),
                        ("readline",),
                        ("seek", n),
                        ("seek", 0, os.SEEK_END),
                        ("seek", n, os.SEEK_CUR),
                        ("tell",),
                    ]
                )
                got, want = (getattr(f, method)(*args) for f in (ours, real))
                self.assertEqual(got, want, (method, args))

    def test_offsets_and_sizes(self):
        with self.fs.open("/tmp/f", "x+", mode=0o600) as file:
            file.write("0123456789")
            file.write("ab", offset=2)
            file.truncate(6)
            file.flush()
            self.assertEqual(file.read(3, offset=1), b"1ab")
            self.assertEqual((file.tell(), file.stat().size), (10, 6))
        with self.fails(errno.EINVAL, "r, w, a or x"):
            self.fs.open("/tmp/f", "rw")

    def test_the_standard_library_takes_it(self):
        self.fs.write("/tmp/f", {"a": "x" * 100_000})
        self.assertEqual(json.load(self.fs.open("/tmp/f")), {"a": "x" * 100_000})

    def test_a_payload_is_one_action_at_its_end(self):
        with self.fs.open("/note", "w") as file:
            file.write("one ")
            file.flush()
            file.write("two")
            self.assertEqual(self.notes, [])
            self.assertEqual(file.commit(), b"1\n")
            file.write("three")
        self.assertEqual(self.notes, ["one two", "three"])

    def test_a_failure_at_close_is_raised(self):
        with self.fails(errno.EACCES, "not that"), self.fs.open("/note", "w") as file:
            file.write("bad")

    def test_a_writer_that_fails_or_vanishes_sends_nothing(self):
        with self.assertRaises(KeyError), self.fs.open("/note", "w") as file:
            file.write("half")
            raise KeyError
        with self.assertWarnsRegex(RuntimeWarning, "never closed"):
            self.fs.open("/note", "w").write("half")
        file = self.fs.open("/note", "w")
        file.write("too late")
        self.fs.close()
        with self.fails(errno.EBADF):
            file.close()
        self.assertEqual(self.notes, [])

    def test_a_file_keeps_its_filesystem_and_both_are_collected(self):
        before = live_handles()
        file = SkillsFs(CONFIG).open("/hello")
        self.assertEqual(live_handles(), before + 2)
        self.assertEqual(file.read(), b"world")
        del file
        self.assertEqual(live_handles(), before)
