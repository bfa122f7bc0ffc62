"use strict";

const assert = require("node:assert/strict");
const host = require("node:fs/promises");
const { test } = require("node:test");
const { MemoryFS, NotFoundError, Shell } = require("skills-fs");
const { folder, opened } = require("./fixtures.js");

// Its stat follows links, and its listing is bare names.
const onDisk = (root) => ({
  async stat(path) {
    const stat = await host.stat(root + path);
    return { type: stat.isDirectory() ? "dir" : "file", size: stat.size, mode: stat.mode, mtime: stat.mtime };
  },
  readFile: (path) => host.readFile(root + path),
  writeFile: (path, data, options) => host.writeFile(root + path, data, options),
  readDirectory: (path) => host.readdir(root + path),
  makeDirectory: (path, options) => host.mkdir(root + path, options),
  remove: async (path) => ((await host.lstat(root + path)).isDirectory() ? host.rmdir(root + path) : host.unlink(root + path)),
  rename: (from, to) => host.rename(root + from, root + to),
  readLink: (path) => host.readlink(root + path),
  symlink: (target, path) => host.symlink(target, root + path),
});

const script = `
  mkdir -p keep d/e; printf 'a\\0b' > keep/f; echo c >> keep/f; ln -s ../keep d/l; cp d/l/f d/g; mv d/g d/h
  find . | sort; readlink d/l; base64 d/h; wc -c keep/f
  rmdir d 2> /dev/null || echo not empty; mkdir keep 2> /dev/null || echo exists; cat none 2> /dev/null || echo missing
  rm -r d; find . | sort`;

test("a backend behaves as memory does", async (t) => {
  const want = await new Shell(new MemoryFS()).run(script).text();
  assert.match(want, /missing\n\.\n\.\/keep\n\.\/keep\/f\n$/);
  assert.equal(await new Shell(onDisk(folder(t))).run(script).text(), want);
  for (const backend of [onDisk(folder(t)), new MemoryFS(), new MemoryFS().promises]) {
    const fs = opened(t);
    await fs.promises.mount({ backends: { "/b": backend } });
    assert.equal(await new Shell(fs, { cwd: "/b" }).run(script).text(), want);
    assert.equal((await backend.stat("/keep/f")).size, 5);
  }
});

test("synchronous calls reach a synchronous backend, and refuse any other", async (t) => {
  const fs = opened(t);
  const memory = new MemoryFS();
  await fs.promises.mount({ backends: { "/sync": memory, "/async": onDisk(folder(t)) } });
  fs.write("/sync/a", "1");
  const file = fs.open("/sync/a", "a");
  file.write("2");
  file.close();
  assert.equal(memory.read("/a").toString(), "12");
  assert.throws(() => fs.write("/async/a", "1"), { code: "EDEADLK" });
  assert.throws(() => fs.exists("/async/a"), { code: "EDEADLK" });
  assert.deepEqual(await fs.promises.readDirectory("/async").then((all) => all.map((entry) => entry.name)), []);
});

test("a backend needs three methods, and its mistakes are errors", (t) => {
  const fs = opened(t);
  const stats = { "/": { type: "dir" }, "/a": { type: "file", size: 1 }, "/forgot": { type: "file" }, "/odd": { type: "folder" } };
  const least = {
    stat(path) {
      if (!stats[path]) throw new NotFoundError(path);
      return stats[path];
    },
    readFile: (path) => ({ "/a": "x" })[path],
    readDirectory: () => ["a", "gone"],
  };
  fs.mount({ backends: { "/least": least } });
  assert.deepEqual([fs.readDirectory("/least").map((entry) => entry.name), String(fs.read("/least/a"))], [["a"], "x"]);
  assert.throws(() => fs.write("/least/a", "y"), { code: "EROFS" });
  assert.throws(() => fs.read("/least/none"), { name: "NotFoundError", path: "/least/none" });
  assert.throws(() => fs.read("/least/forgot"), { code: "EIO", message: /text or bytes/ });
  assert.throws(() => fs.stat("/least/odd"), { code: "EIO", message: /folder/ });
  assert.throws(() => fs.mount({ backends: { "/none": {} } }), /needs the method stat/);
});

test("a shell heeds a subclass of MemoryFS", async () => {
  class Guarded extends MemoryFS {
    remove() {
      throw new Error("nothing is removed here");
    }
  }
  const fs = new Guarded();
  await assert.rejects(new Shell(fs).$`echo 1 > /a; rm /a`, /nothing is removed here/);
  assert.equal(fs.readFile("/a", "utf8"), "1\n");
});
