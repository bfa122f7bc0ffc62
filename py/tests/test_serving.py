import errno
import gc
import os
import subprocess
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from .fixtures import PATIENCE, Case, needs_fuse


class Serving(Case):
    def setUp(self):
        super().setUp()

        @self.fs.on_write("/double")
        def double(n: int):
            if n < 0:
                raise PermissionError("too small")
            return 2 * n

    def test_http(self):
        with self.fs.serve(addr="127.0.0.1:0") as server:
            self.assertIsNone(server.mountpoint)
            with urlopen(f"{server.url}/double", b'{"n": 2}') as reply:
                self.assertEqual(reply.read(), b"4\n")
            with self.assertRaises(HTTPError) as caught:
                urlopen(f"{server.url}/double", b'{"n": -1}')
            with caught.exception as reply:
                self.assertEqual(reply.code, 403)
            with self.fails(errno.EADDRINUSE):
                self.fs.serve(addr=server.url.removeprefix("http://"))
        with self.assertRaises(URLError):
            urlopen(server.url)
        with self.fails(errno.EINVAL, "mountpoint"):
            self.fs.serve()

    def test_a_server_that_nobody_holds_lasts_as_long_as_its_filesystem(self):
        url = self.fs.serve(addr="127.0.0.1:0").url
        gc.collect()
        with urlopen(f"{url}/hello") as reply:
            self.assertEqual(reply.read(), b"world")
        self.fs.close()
        with self.assertRaises(URLError):
            urlopen(url)

    @needs_fuse
    def test_fuse(self):
        folder = self.folder()
        for _ in range(2):
            with self.fs.serve(mountpoint=folder) as server:
                self.assertEqual((server.mountpoint, server.url), (str(folder), None))
                self.fs.on_read("/late")(lambda: "added")
                script = """cd "$0" && echo '{"n": 21}' > double && cat double late"""
                out = subprocess.check_output(
                    ["sh", "-c", script, folder], timeout=PATIENCE
                )
                self.assertEqual(out, b"42\nadded")
                with self.fails(errno.EBUSY):
                    self.fs.serve(mountpoint=self.folder())
            self.assertEqual(os.listdir(folder), [])
