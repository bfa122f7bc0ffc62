import errno
import os
import stat

from skills_fs import Backend, Entry

from .fixtures import Case


class Folder(Backend):
    """Keeps its files on the host, where a test can look at them."""

    TYPES = ((stat.S_ISDIR, "dir"), (stat.S_ISLNK, "link"), (stat.S_ISREG, "file"))

    def __init__(self, root):
        self.root = root

    def at(self, path):
        return self.root / path.lstrip("/")

    def lstat(self, path):
        info = self.at(path).lstat()
        kind = next(name for test, name in self.TYPES if test(info.st_mode))
        name = os.path.basename(path)
        return Entry(name, kind, info.st_size, info.st_mode, info.st_mtime)

    def list(self, path):
        return (self.lstat(f"{path}/{name}") for name in os.listdir(self.at(path)))

    async def read(self, path):
        return self.at(path).read_bytes()

    def write(self, path, data, mode):
        self.at(path).touch(mode)
        self.at(path).write_bytes(data)

    def mkdir(self, path, mode):
        self.at(path).mkdir(mode)

    def remove(self, path):
        (os.rmdir if self.lstat(path).type == "dir" else os.remove)(self.at(path))

    def rename(self, path, to):
        self.at(path).rename(self.at(to))

    def symlink(self, path, target):
        self.at(path).symlink_to(target)

    def readlink(self, path):
        return os.readlink(self.at(path))


class Backends(Case):
    def setUp(self):
        self.root = self.folder()
        super().setUp()
        self.backend = Folder(self.root)
        self.fs.mount_backend("/b", self.backend)

    def test_every_method(self):
        fs = self.fs
        fs.mkdir("/b/d/e", 0o700, parents=True)
        fs.write("/b/d/\udcff", b"\0\xff", mode=0o600)
        fs.symlink("\udcff", "/b/d/link")
        with fs.open("/b/d/link", "a") as file:
            file.write("more")
        fs.rename("/b/d", "/b/moved")
        self.assertEqual((self.root / "moved/link").read_bytes(), b"\0\xffmore")
        os.utime(self.root / "moved/\udcff", (0, 1e9))
        self.assertEqual(fs.listdir("/b/moved"), ["e", "link", "\udcff"])
        info = fs.stat("/b/moved/link")
        self.assertEqual((info.size, info.mode, info.mtime), (6, 0o600, 1e9))
        with self.fails(errno.ENOTEMPTY):
            fs.remove("/b/moved")
        fs.remove("/b/moved", recursive=True)
        self.assertEqual(os.listdir(self.root), [])

    def test_a_failed_store_fails_the_close(self):
        file = self.fs.open("/b/f", "w")
        file.write("x")

        def full(*_):
            raise OSError(errno.ENOSPC, "the quota is used up")

        self.backend.write = full
        with self.fails(errno.ENOSPC, "quota"):
            file.close()

    def test_an_open_file_outlasts_its_mount(self):
        with self.fs.open("/b/f", "w") as file:
            del self.backend
            self.fs.unmount("/b")
            file.write("kept")
        self.assertEqual((self.root / "f").read_text(), "kept")

    def test_a_wrong_answer_is_no_empty_file(self):
        self.fs.write("/b/f", "x")
        self.backend.read = lambda path: None
        with self.assertLogs("skills_fs"), self.fails(errno.EIO):
            self.fs.write("/b/f", "y", append=True)
        self.assertEqual((self.root / "f").read_text(), "x")
        for wrong, saying in [(None, "Entry"), (Entry("f", "folder"), '"dir"')]:
            self.backend.lstat = lambda path, wrong=wrong: wrong
            with self.fails(errno.EIO, saying):
                self.fs.stat("/b/f")

    def test_what_a_backend_lacks_is_refused(self):
        class Least(Folder):
            write, readlink = Backend.write, Backend.readlink

        self.fs.mount_backend("/least", Least(self.root))
        self.fs.mount_backend("/fixed", self.backend, readonly=True)
        with self.fails(errno.ENOTSUP, "cannot write"):
            self.fs.write("/least/f", "x")
        with self.fails(errno.ENOTSUP):
            self.fs.symlink("f", "/least/link")
        with self.fails(errno.EROFS):
            self.fs.write("/fixed/f", "x")
