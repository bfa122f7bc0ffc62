import Default, { FsError, MemoryFS, NotFoundError, Shell, ShellError, SkillsFs, type FS, type Info } from "skills-fs";
import { fs as tools } from "skills-fs/toolkit";

/** Fails for any, which would fit every other check. */
declare function is<Want>(): <Got>(value: Got & (0 extends 1 & Got ? never : Want)) => void;

const fs: SkillsFs = new Default("skills-fs.json", { providers: { app: { send: async (params, { signal }) => signal.aborted } } });
is<Buffer>()(fs.read("/a"));
is<string>()(fs.readFile("/a", "utf8"));
is<Promise<Info[]>>()(fs.promises.readDirectory("/"));
is<Promise<Buffer>>()((await fs.promises.open("/a")).read({ size: 1 }));
is<Buffer>()(fs.path("/a").join("b").write({ n: 1 }));
is<Promise<boolean>>()(fs.promises.path("/a").parent.exists());
is<string>()(fs.serve({ addr: ":0" }).url);
for await (const event of fs.subscribe("/")) is<string>()(event.path);
{
  using lock = fs.lock("/a");
  await using file = await fs.promises.open("/a", "w+");
}
// @ts-expect-error: there is no such option
fs.write("/a", "", { flag: "a" });
// @ts-expect-error: a memory tree has no configuration
new MemoryFS().reload();

const all: FS[] = [fs, fs.promises, new MemoryFS()];
const { $ } = new Shell(all[0]);
is<string>()(await $`ls ${1}`.cwd("/").nothrow().text());
is<number>()((await $`ls`).exitCode);

is<string>()(await tools.read("a"));
is<string>()((await tools.read("a", { json: true })).content);
is<number>()((await tools.edit({ path: "a", old: "b", new: "c", json: true })).replacements);
is<boolean>()((await tools.ls({ json: true })).truncated);
// @ts-expect-error: the content is missing
tools.write("a");

export function explain(error: unknown): void {
  if (error instanceof NotFoundError) is<FsError>()(error);
  if (error instanceof FsError) is<string>()(error.code);
  if (error instanceof ShellError) is<Buffer>()(error.stderr);
}
