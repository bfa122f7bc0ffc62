"""The shell and the toolkit."""

import errno

from skills_fs import ShellError, Toolkit

from .fixtures import Case


class Shell(Case):
    def setUp(self):
        super().setUp()
        self.shell = self.keep(self.fs.shell(cwd="/tmp", env={"A": "1"}))

    def test_bytes_pass_and_arguments_stay_text(self):
        text = "* $(echo no); 'a  b' \udcff"
        done = self.shell.run("cat; echo -n $1 >&2", text, input=b"\0\xff")
        self.assertEqual(done.stdout, b"\0\xff")
        self.assertEqual(done.stderr.decode(errors="surrogateescape"), text)

    def test_state_lasts_but_that_of_one_run(self):
        self.shell.run("mkdir d; cd d; B=2")
        once = self.shell.run("echo $A$B$C; pwd", cwd="/", env={"C": "3"})
        self.assertEqual(once.stdout, b"123\n/\n")
        self.assertEqual(self.shell.run("echo $C").stdout, b"\n")
        self.assertEqual(self.shell.cwd(), "/tmp/d")

    def test_failures(self):
        with self.assertRaisesRegex(ShellError, "1: cat: /nothing") as caught:
            self.shell.run("echo before; cat /nothing")
        self.assertEqual(caught.exception.stdout, b"before\n")
        self.assertEqual(self.shell.run("exit 3", check=False).returncode, 3)
        with self.assertRaisesRegex(ShellError, "124"):
            self.shell.run("sleep 1000", timeout=0, check=False)


class Tools(Case):
    def test_on_a_tree(self):
        tools = self.keep(self.fs.toolkit())
        schemas = {tool.name: tool.input_schema for tool in tools.tools()}
        self.assertEqual(schemas["mv"]["required"], ["from", "to"])
        tools.call("write", path="/tmp/a", content="é")
        tools.call("mv", {"from": "/tmp/a"}, to="/tmp/b")
        self.assertEqual(tools.call("read", path="/tmp/b").value["content"], "é")
        self.assertFalse(tools.call("shell", command="true").failed)
        self.assertTrue(tools.call("shell", command="false").failed)
        with self.fails(errno.ENOENT, "FILE_NOT_FOUND"):
            tools.call("read", path="/tmp/a")
        with self.fails(errno.EINVAL, "INVALID_INPUT"):
            tools.call("nothing")

    def test_on_a_folder(self):
        outer = self.folder()
        (outer / "inner").mkdir()
        (outer / "private").write_text("x")
        with Toolkit(outer / "inner") as tools:
            tools.call("write", path="d/f", content="text")
            with self.fails(errno.EACCES, "PATH_OUT_OF_BOUNDS"):
                tools.call("read", path="../private")
        self.assertEqual((outer / "inner/d/f").read_text(), "text")
        with self.fails(errno.ENOENT):
            Toolkit(outer / "nothing")
