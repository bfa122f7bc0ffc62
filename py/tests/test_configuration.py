import copy
import errno
import json
import os
from unittest import mock

from skills_fs import SkillsFs

from .fixtures import Case


def blob(path, data):
    return {"path": path, "kind": "blob", "data": data}


class Configuration(Case):
    def test_nothing_is_the_demo_and_an_empty_mapping_is_not(self):
        self.assertIn("general", SkillsFs().listdir("/channels"))
        self.assertEqual(SkillsFs({}).listdir(), ["sys"])

    def test_a_file_is_read_as_saved_and_read_again(self):
        file = self.folder() / "é.json"
        (file.parent / "data").write_text("beside")
        mount = '{"path": "/a", "kind": "blob", "dataFile": "data"}'
        file.write_bytes(f'\ufeff// mine\r\n{{"mounts": [{mount},],}}'.encode())
        for name in (file, str(file)):
            fs = SkillsFs(name)
            self.assertEqual(fs.read("/a"), b"beside")
        file.write_text(
            json.dumps({"mounts": [blob("/a", "new")], "maxOpenHandles": 5})
        )
        self.assertEqual(fs.reload(), ["maxOpenHandles"])
        self.assertEqual(fs.read("/a"), b"new")

    def test_paths_in_a_mapping(self):
        folder = self.folder()
        (folder / "f").write_text("x")
        mounts = [
            {"path": "/relative", "kind": "hostdir", "root": "."},
            {"path": "/absolute", "kind": "hostdir", "root": folder},
        ]
        fs = SkillsFs({"mounts": mounts}, dir=folder)
        self.assertEqual([fs.read("/relative/f"), fs.read("/absolute/f")], [b"x", b"x"])

    def test_variables_are_those_of_now(self):
        config = {"mounts": [{"path": "/d", "kind": "hostdir", "root": "$SFS_ROOT"}]}
        with mock.patch.dict(os.environ, SFS_ROOT=str(self.folder())):
            self.assertEqual(SkillsFs(config).listdir("/d"), [])
        with self.fails(errno.EINVAL, "SFS_ROOT"):
            SkillsFs(config)

    def test_what_is_wrong_is_named(self):
        with self.fails(errno.EINVAL, '"mounts"'):
            SkillsFs({"mount": []})
        with self.assertRaisesRegex(FileNotFoundError, "nothing.json"):
            SkillsFs(self.folder() / "nothing.json")
        with self.fails(errno.ENOENT, "empty"):
            SkillsFs("")
        with self.fails(errno.EINVAL, "nobody"):
            SkillsFs({}, profile="nobody")
        with self.assertRaisesRegex(TypeError, "bytes"):
            SkillsFs({"mounts": [blob("/a", b"\xff")]})

    def test_readonly_and_profile(self):
        with self.fails(errno.EROFS):
            SkillsFs(readonly=True).write("/scratch/f", "x")
        config = {
            "mounts": [blob("/a", "1"), blob("/b", "2")],
            "profiles": {"few": {"read": ["/a"]}},
        }
        fs = SkillsFs(config, profile="few")
        self.assertEqual(fs.read("/a"), b"1")
        with self.fails(errno.ENOENT):
            fs.read("/b")

    def test_own_mounts_outlast_a_reload_and_a_failure_changes_nothing(self):
        self.fs.mount(blob("/mine", "1"))
        self.fs.reload({"mounts": [blob("/other", "2")]})
        with self.fails(errno.EINVAL):
            self.fs.mount(blob("/good", "3"), {"path": "/bad", "kind": "nothing"})
        with self.fails(errno.EINVAL):
            self.fs.reload({"mounts": 1})
        self.assertEqual(self.fs.listdir(), ["mine", "other", "sys"])
        self.fs.unmount("/mine")
        with self.fails(errno.ENOENT):
            self.fs.unmount("/other")
        self.assertEqual(self.fs.listdir(), ["other", "sys"])

    def test_a_closed_filesystem_says_so(self):
        file = self.fs.open("/hello")
        self.fs.close()
        self.fs.close()
        for use in (lambda: self.fs.read("/hello"), self.fs.listdir, file.read):
            with self.fails(errno.EBADF, "closed"):
                use()
        file.close()

    def test_a_copy_cannot_close_the_original(self):
        with self.assertRaises(TypeError):
            copy.copy(self.fs)
