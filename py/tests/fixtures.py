"""A tree to test on, and programs that run in a process of their own."""

import contextlib
import errno
import gc
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

from skills_fs import SkillsFs
from skills_fs._library import library

PACKAGE = Path(__file__).resolve().parent.parent
REPO = PACKAGE.parent

# A bound on what would otherwise hang, never a measurement.
PATIENCE = 120

CONFIG = {
    "mounts": [
        {"path": "/hello", "kind": "blob", "data": "world"},
        {"path": "/tmp", "kind": "memory"},
        {"path": "/jobs", "kind": "stream"},
    ]
}


def live_handles():
    gc.collect()
    return library().sfs_handles()


def start(program, *args):
    prelude = f"import sys\nfrom skills_fs import *\nCONFIG = {CONFIG!r}\n"
    return subprocess.Popen(
        [sys.executable, "-u", "-c", prelude + textwrap.dedent(program), *args],
        env=os.environ | {"PYTHONPATH": str(PACKAGE)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    with process:
        try:
            return (*process.communicate(timeout=PATIENCE), process.returncode)
        finally:
            process.kill()


needs_fuse = unittest.skipUnless(
    os.environ.get("CI") == "true"
    or (os.access("/dev/fuse", os.W_OK) and shutil.which("fusermount3")),
    "there is no FUSE",
)


class Case(unittest.TestCase):
    def setUp(self):
        self.fs = self.keep(SkillsFs(CONFIG))

    def keep(self, manager):
        self.addCleanup(manager.__exit__, None, None, None)
        return manager.__enter__()

    def folder(self):
        return Path(self.keep(tempfile.TemporaryDirectory())).resolve()

    @contextlib.contextmanager
    def fails(self, code, saying=""):
        with self.assertRaises(OSError) as caught:
            yield
        error = caught.exception
        self.assertEqual(errno.errorcode[error.errno], errno.errorcode[code], error)
        self.assertIn(saying, error.strerror)

    def run_program(self, program, *args):
        out, err, code = finish(start(program, *args))
        self.assertEqual((code, err), (0, ""), out)
        return out
