"use strict";

const assert = require("node:assert/strict");
const { stat } = require("node:fs/promises");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { opened } = require("./fixtures.js");

test("leaving a loop over a stream takes no further record", async (t) => {
  const fs = opened(t);
  fs.write("/queue", "1\n2\n3\n4\n");
  const [first] = fs.readLines("/queue");
  let second;
  for await (second of fs.readLines("/queue.wait")) break;
  assert.deepEqual([first, second, fs.read("/queue").toString()], ["1", "2", "3\n4\n"]);
});

test("a thousand waits hold neither the event loop nor its pool", async (t) => {
  const fs = opened(t);
  const waits = Array.from({ length: 1000 }, async () => {
    for await (const line of fs.readLines("/queue.wait")) return Number(line);
  });
  await sleep(20);
  assert.ok((await stat(__filename)).isFile());
  await fs.promises.write("/queue", waits.map((_, i) => `${i}\n`).join(""));
  assert.deepEqual((await Promise.all(waits)).sort((a, b) => a - b), [...waits.keys()]);
});

test("an aborted read loses no record, whenever the abort comes", async (t) => {
  const fs = opened(t);
  const file = await fs.promises.open("/queue.wait");
  for (let i = 0; i < 100; i++) {
    const controller = new AbortController();
    const reading = file.read({ signal: controller.signal }).catch((error) => (error.name === "AbortError" ? file.read() : error));
    if (i % 2) fs.write("/queue", `${i}\n`);
    controller.abort();
    if (i % 2 === 0) fs.write("/queue", `${i}\n`);
    assert.equal(String(await reading), `${i}\n`);
  }
});

test("a lock excludes until it is closed", async (t) => {
  const fs = opened(t);
  const held = fs.lock("/hello");
  assert.throws(() => fs.lock("/hello", { shared: true, noWait: true }), { code: /EAGAIN|EBUSY/ });
  const controller = new AbortController();
  setTimeout(() => controller.abort(new Error("enough")), 5);
  await assert.rejects(fs.promises.lock("/hello", { signal: controller.signal }), /enough/);
  const next = fs.promises.lock("/hello");
  held[Symbol.dispose]();
  await (await next).close();
  const shared = [fs.lock("/hello", { shared: true, noWait: true }), fs.lock("/hello", { shared: true, noWait: true })];
  fs.close();
  for (const lock of shared) lock.close();
});

test("a subscription gives events until something closes it", async (t) => {
  const fs = opened(t);
  const [now, later] = [fs.subscribe("/tmp"), await fs.promises.subscribe("/tmp")];
  fs.makeDirectory("/tmp/d");
  fs.remove("/tmp/d");
  const [made, removed] = now;
  assert.deepEqual([made.path, made.kind, made.isDir, removed.kind], ["/tmp/d", "create", true, "remove"]);
  assert.deepEqual([...now], []);
  const kinds = [];
  for await (const { kind } of later) if (kinds.push(kind) === 2) setImmediate(() => later.close());
  assert.deepEqual(kinds, ["create", "remove"]);
});

test("closing the filesystem ends every wait", async (t) => {
  const fs = opened(t);
  fs.lock("/hello");
  const lock = assert.rejects(fs.promises.lock("/hello"), { name: "FsError" });
  const read = (await fs.promises.open("/queue.wait")).read();
  const events = fs.subscribe("/")[Symbol.asyncIterator]().next();
  await sleep(10);
  await fs.promises.close();
  assert.deepEqual(await Promise.all([lock, read, events]), [undefined, Buffer.alloc(0), { done: true, value: undefined }]);
});
