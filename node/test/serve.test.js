"use strict";

const assert = require("node:assert/strict");
const { readFile } = require("node:fs/promises");
const { test } = require("node:test");
const { exec, folder, isMounted, needsFuse, opened } = require("./fixtures.js");

test("HTTP clients reach this process's providers", async (t) => {
  const fs = opened(t);
  fs.provide("/double", { write: async ({ n }) => n * 2 });
  const server = await fs.promises.serve({ addr: "127.0.0.1:0" });
  assert.equal(await (await fetch(new URL("/double", server.url), { method: "POST", body: '{"n": 21}' })).text(), "42");
  assert.throws(() => fs.serve({ addr: new URL(server.url).host }), { code: "EADDRINUSE" });
  await server.close();
  await assert.rejects(fetch(server.url));
});

test("programs reach them through a kernel mount", needsFuse, async (t) => {
  const fs = opened(t);
  const mountpoint = folder(t);
  fs.provide("/double", { write: async ({ n }) => n * 2 });
  fs.provide("/now", { read: async () => "now" });
  assert.equal(fs.serve({ mountpoint }).mountpoint, mountpoint);
  const script = 'cd "$0" && echo \'{"n": 4}\' > double && cat double hello';
  assert.deepEqual(await exec("bash", ["-c", script, mountpoint]), { status: 0, stdout: "8world", stderr: "" });
  assert.equal(await readFile(`${mountpoint}/now`, "utf8"), "now");
  await fs.promises.close();
  assert.equal(isMounted(mountpoint), false);
});
