import re

import skills_fs

from .fixtures import REPO, Case, needs_fuse


class Manual(Case):
    def run_examples(self, page):
        text = (REPO / page).read_text()
        examples = re.findall(r"^```python\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
        self.assertTrue(examples)
        # In a namespace of their own, so that a missing import shows.
        self.run_program("exec(sys.argv[1], {})", "\n".join(examples))

    def test_readme(self):
        self.run_examples("py/README.md")

    @needs_fuse
    def test_manual(self):
        self.run_examples("docs/python.md")

    def test_each_method_is_documented(self):
        manual = (REPO / "docs/python.md").read_text()
        for name in dir(skills_fs.SkillsFs):
            if not name.startswith("_"):
                self.assertTrue(getattr(skills_fs.SkillsFs, name).__doc__, name)
                self.assertTrue(re.search(rf"[`.]{name}\b", manual), name)
