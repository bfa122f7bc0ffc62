"use strict";

const assert = require("node:assert/strict");
const { constants, readdirSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { MessageChannel } = require("node:worker_threads");
const SkillsFs = require("skills-fs");
const { config, folder, opened } = require("./fixtures.js");

const { MemoryFS, FsError } = SkillsFs;

test("require and import give the same things", async () => {
  const { default: main, "module.exports": same = main, ...named } = await import("skills-fs");
  assert.equal(main, SkillsFs);
  assert.equal(same, SkillsFs);
  assert.deepEqual(named, { ...SkillsFs });
  assert.equal(new SkillsFs(config).read("/hello").toString(), "world");
});

test("a configuration is an object, a path, a URL or the demo", async (t) => {
  const dir = folder(t);
  const mounts = [{ path: "/a", kind: "blob", dataFile: "a.txt" }];
  writeFileSync(join(dir, "a.txt"), "beside");
  writeFileSync(join(dir, "c.json"), `\ufeff// a comment\r\n${JSON.stringify({ mounts })}`);
  for (const given of [[join(dir, "c.json")], [pathToFileURL(join(dir, "c.json"))], [{ mounts }, { dir }]]) {
    assert.equal(opened(t, ...given).readFile("/a", "utf8"), "beside");
  }
  const demo = await SkillsFs.open();
  assert.ok(demo instanceof SkillsFs && demo.exists("/channels/general/send"));
  await demo[Symbol.asyncDispose]();
  assert.throws(() => demo.read("/AGENTS.md"), { code: "EBADF" });
  demo.close();

  assert.throws(() => new SkillsFs({ mount: [] }), { code: "EINVAL", message: /mounts/ });
  assert.throws(() => new SkillsFs(join(dir, "missing.json")), /missing\.json/);
  await assert.rejects(SkillsFs.open(config, { readOnly: true, lgLevel: 1 }), /lgLevel/);
  for (const bad of [null, "", 7]) assert.throws(() => new SkillsFs(bad), TypeError);
  assert.throws(() => opened(t, config, { readonly: true }).write("/tmp/a", "x"), { code: "EROFS" });
});

test("a configuration sees the environment as it is now", (t) => {
  process.env.SKILLS_FS_TEST_ROOT = folder(t);
  opened(t, { mounts: [{ path: "/host", kind: "hostdir", root: "$SKILLS_FS_TEST_ROOT" }] }).write("/host/a\udcffb", "x");
  assert.deepEqual(readdirSync(process.env.SKILLS_FS_TEST_ROOT, "buffer"), [Buffer.from([97, 255, 98])]);
});

test("reload replaces the tree, or changes nothing", (t) => {
  const fs = opened(t);
  fs.write("/tmp/kept", "1");
  assert.throws(() => fs.reload({ mounts: [{ path: "/x", kind: "nothing" }] }), { code: "EINVAL" });
  assert.deepEqual(fs.reload({ mounts: [config.mounts[1], { path: "/hello", kind: "blob", data: "again" }] }), []);
  assert.deepEqual([fs.read("/hello").toString(), fs.read("/tmp/kept").toString()], ["again", "1"]);
});

for (const [surface, make] of [["sync", () => new MemoryFS()], ["promises", () => new MemoryFS().promises]]) {
  test(`${surface}: every operation`, async () => {
    const fs = make();
    assert.equal(fs.exists("/") instanceof Promise, surface === "promises");
    await fs.makeDirectory("/a/b", { recursive: true, mode: 0o700 });
    await fs.writeFile("/a/f", "one\r\n", { mode: 0o600 });
    await fs.write("/a/f", new TextEncoder().encode("<two>").subarray(1, 4), { append: true });
    assert.equal(await fs.readFile("/a/f", "utf8"), "one\r\ntwo");
    assert.deepEqual([...fs.readLines("/a/f")], ["one", "two"]);
    await fs.symlink("f", "/a/l");
    await fs.link("/a/f", "/a/g");
    await fs.rename("/a/g", "/a/h");
    await fs.truncate("/a/h", 3);
    await fs.setAttributes("/a/f", { mtime: new Date(1234567) });
    const { type, size, mode, links, mtime } = await fs.stat("/a/l");
    assert.deepEqual({ type, size, mode, links, mtime }, { type: "file", size: 3, mode: 0o600, links: 2, mtime: new Date(1234567) });
    assert.deepEqual([(await fs.lstat("/a/l")).type, await fs.readLink("/a/l"), await fs.realPath("/a/l")], ["link", "f", "/a/f"]);
    assert.deepEqual((await fs.readDirectory("/a")).map((e) => `${e.name} ${e.type}`), ["b dir", "f file", "h file", "l link"]);
    assert.deepEqual((await fs.walk("/a")).map((e) => e.name), ["/a/b", "/a/f", "/a/h", "/a/l"]);
    await fs.access("/a/f", constants.R_OK | constants.W_OK);
    await assert.rejects(async () => fs.access("/a/f", constants.X_OK), { code: "EACCES" });
    const { total, free } = await fs.space("/");
    assert.ok(total === 256 << 20 && free > 0 && free < total);
    await fs.remove("/a", { recursive: true });
    await fs.remove("/a", { force: true });
    assert.equal(await fs.exists("/a"), false);
  });

  test(`${surface}: each error has its class, code and path`, async () => {
    const fs = make();
    await fs.makeDirectory("/d");
    await fs.write("/d/f", "");
    await fs.symlink("loop", "/loop");
    for (const [name, code, path, fail] of [
      ["NotFoundError", "ENOENT", "/none", fs.read],
      ["NotADirectoryError", "ENOTDIR", "/d/f", fs.readDirectory],
      ["IsADirectoryError", "EISDIR", "/d", fs.read],
      ["AlreadyExistsError", "EEXIST", "/d", fs.makeDirectory],
      ["DirectoryNotEmptyError", "ENOTEMPTY", "/d", fs.remove],
      ["InvalidOperationError", "EINVAL", "/d", fs.readLink],
      ["TooManySymbolicLinksError", "ELOOP", "/loop", fs.stat],
    ]) {
      const isIt = (error) => error instanceof SkillsFs[name] && error instanceof FsError && error.stack.startsWith(name);
      await assert.rejects(async () => fail.call(fs, path), { name, code, path });
      await assert.rejects(async () => fail.call(fs, path), isIt);
      assert.equal(new SkillsFs[name](path).code, code);
    }
  });

  test(`${surface}: an open file`, async () => {
    const file = await make().open("/f", "w+");
    await file.write("ab\ncd\nef");
    await file.write("X", { offset: 3 });
    assert.equal(await file.seek(-5, 2), 3);
    assert.equal(String(await file.readLine()), "Xd\n");
    assert.equal(String(await file.read({ size: 1, offset: 0 })), "a");
    assert.deepEqual([String(await file.read()), String(await file.read())], ["ef", ""]);
    await file.truncate(2);
    await file.sync();
    assert.equal((await file.stat()).size, 2);
    await file.close();
    await file.close();
    await assert.rejects(async () => file.read(), { code: "EBADF" });
  });

  test(`${surface}: a path is bound`, async () => {
    const dir = make().path("/d");
    await dir.makeDirectory();
    const file = dir.join("a.json");
    await file.write({ id: 2n ** 63n });
    assert.deepEqual(await file.readJson(), { id: 2n ** 63n });
    await dir.join("l").symlink("a.json");
    assert.equal(await dir.join("l").readFile("utf8"), '{"id":9223372036854775808}');
    await file.rename(dir.join("b"));
    assert.deepEqual([await file.exists(), file.name, `${file.parent}`], [false, "a.json", "/d"]);
  });
}

test("bad arguments are refused, and lose nothing", async () => {
  const fs = new MemoryFS();
  fs.write("/f", "kept");
  for (const [expected, attempt] of [
    [TypeError, (fs) => fs.write("/f")],
    [TypeError, (fs) => fs.write("/f", Promise.resolve("x"))],
    [TypeError, (fs) => fs.write("/f", { a: new Map([[1, 2]]) })],
    [TypeError, (fs) => fs.write("/f", "x", "utf8")],
    [TypeError, (fs) => fs.remove(undefined, { recursive: true })],
    [TypeError, (fs) => fs.rename("/f")],
    [TypeError, (fs) => fs.setAttributes("/f", { mtime: new Date("never") })],
    [TypeError, (fs) => fs.readFile("/f", "utf9")],
    [TypeError, (fs) => fs.makeDirectory("/d", 0o700)],
    [RangeError, (fs) => fs.truncate("/f", NaN)],
    [/flag/, (fs) => fs.write("/f", "x", { flag: "a" })],
    [{ code: "EINVAL" }, (fs) => fs.open("/f", "rw")],
    [{ code: "EINVAL" }, (fs) => fs.write("/f\0x", "x")],
    [{ code: "EINVAL" }, (fs) => fs.read("/f\0x")],
    [{ name: "AbortError" }, (fs) => fs.write("/f", "x", { signal: AbortSignal.abort() })],
  ]) {
    assert.throws(() => attempt(fs), expected, String(attempt));
    await assert.rejects(attempt(fs.promises), expected, String(attempt));
  }
  assert.equal(fs.read("/f").toString(), "kept");
});

test("bytes of every size come back exactly, and no result disturbs another", async () => {
  const fs = new MemoryFS();
  let seed = 1;
  const next = () => (seed = (seed * 48271) % 0x7fffffff);
  const sizes = [0, 1, 8191, 8192, 8193, 65535, 65536, 65537, 1 << 20, ...Array.from({ length: 200 }, () => next() % 10_000)];
  const results = [];
  for (const size of sizes) {
    const data = Buffer.alloc(size).map(next);
    fs.write("/f", data);
    fs.read("/f").fill(0);
    results.push([data, fs.read("/f"), fs.read("/f", {}), await fs.promises.read("/f")]);
  }
  const { port1 } = new MessageChannel();
  fs.write("/f", "x");
  const small = fs.read("/f");
  try {
    port1.postMessage(small, [small.buffer]);
  } catch (error) {
    assert.equal(error.name, "DataCloneError"); // Node 20 copies it instead
  }
  port1.close();
  assert.equal(small.toString(), "x");
  for (const [data, ...copies] of results) for (const copy of copies) assert.ok(copy.equals(data), `${data.length} bytes`);
});

test("a name that is not UTF-8 is not taken for another", () => {
  const fs = new MemoryFS();
  fs.write("/\ufffd", "replacement");
  fs.write("/\udcff", "byte");
  assert.equal(fs.read("/\udcff").toString(), "byte");
  assert.deepEqual(fs.readDirectory("/").map((entry) => entry.name).sort(), ["\udcff", "\ufffd"]);
});

test("lines survive the edges of reads", () => {
  const fs = new MemoryFS();
  const lines = ["a".repeat(65532), "", `${"世".repeat(50_000)}`, "last"];
  fs.write("/f", `\ufeff${lines.join("\r\n")}`);
  assert.deepEqual([...fs.readLines("/f")], lines);
});

test("a loop of promised reads lets timers run", async (t) => {
  const fs = opened(t);
  let fired = false;
  setTimeout(() => (fired = true));
  for (let i = 0; i < 1e6 && !fired; i++) await fs.promises.read("/hello");
  assert.ok(fired);
});
