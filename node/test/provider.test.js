"use strict";

const assert = require("node:assert/strict");
const { once } = require("node:events");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { NotFoundError } = require("skills-fs");
const { parse, stringify } = require("../lib/json.js");
const { gate, opened } = require("./fixtures.js");

test("functions are files and folders", async (t) => {
  const fs = opened(t);
  fs.provide("/users", { list: () => ["ann"], agents: false });
  fs.provide("/users/:id/name", { read: ({ id }) => id.toUpperCase(), write: async (params, { intent }) => ({ ...params, intent }) });
  assert.deepEqual(fs.readDirectory("/users").map((entry) => entry.name), ["ann"]);
  assert.equal(fs.read("/users/ann/name").toString(), "ANN");
  assert.deepEqual(JSON.parse(await fs.promises.write("/users/ann/name", { to: "b" })), { to: "b", id: "ann", intent: "write" });
  fs.provide("/users", { list: () => ["bob"], agents: false });
  assert.throws(() => fs.provide("/users", { list: () => [], colour: 1 }), /colour/);
  assert.throws(() => fs.provide("/users", {}), TypeError);
  fs.reload({});
  assert.equal(fs.readDirectory("/users")[0].name, "bob");
  fs.unmount("/users/:id/name");
  assert.equal(fs.exists("/users/bob/name"), false);
});

test("a provider is an object, and only its own functions are actions", (t) => {
  class App {
    #greeting = "hi";
    greet() {
      return this.#greeting;
    }
  }
  const mounts = ["greet", "missing", "toString", "constructor"].map((read) => ({ path: `/${read}`, kind: "api", provider: "app", read }));
  const fs = opened(t, { mounts }, { providers: { app: new App() } });
  assert.equal(fs.read("/greet").toString(), "hi");
  for (const { path } of mounts.slice(1)) assert.throws(() => fs.read(path), { code: "EIO", message: /no function/ });
});

test("results and failures of every shape", async (t) => {
  const fs = opened(t);
  for (const [result, want] of [["é", "é"], [Buffer.from([0, 65]), "\0A"], [undefined, ""], [null, "null"], [0, "0"], [[1n], "[1]"]]) {
    fs.provide("/f", { read: () => result });
    assert.equal(fs.read("/f").toString(), want);
  }
  const cycle = {};
  cycle.cycle = cycle;
  const throws = (thrown) => () => { throw thrown; };
  for (const [read, code, reason] of [
    [throws(new NotFoundError("", "no such user")), "ENOENT", /^no such user$/],
    [throws(Object.assign(new Error("later"), { code: "EBUSY" })), "EBUSY", /^later$/],
    [throws(Object.assign(new Error("odd"), { code: 0 })), "EIO", /^odd$/],
    [throws(undefined), "EIO", /undefined/],
    [() => Promise.reject("text"), "EIO", /^text$/],
    [() => cycle, "EIO", /circular/],
    [() => new Error("returned"), "EIO", /Error/],
    [() => new Response("body"), "EIO", /Response/],
  ]) {
    fs.provide("/f", { read });
    await assert.rejects(fs.promises.read("/f"), { code, reason, path: "/f" });
  }
});

test("integers stay exact, and text that looks like one stays text", () => {
  let seed = 7;
  const pick = (choices) => choices[(seed = (seed * 48271) % 0x7fffffff) % choices.length];
  const pieces = ['"', "\\", "9007199254740993", "-", " ", "\n", "e", "世"];
  const text = () => pick(pieces) + pick(pieces) + pick(pieces);
  const value = (depth) => pick([
    text, () => pick([2n ** 53n + 1n, -(10n ** 20n) - 1n, 2 ** 53 - 1, 0.1234567890123456, -1.5e300, 1e-7, null, true]),
    ...(depth > 0 ? [() => [value(depth - 1), value(depth - 1)], () => ({ [text()]: value(depth - 1) })] : []),
  ])();
  for (let i = 0; i < 3000; i++) {
    const made = value(4);
    assert.deepEqual(parse(stringify(made)), made);
  }
  assert.throws(() => parse("{9007199254740993: 1}"), SyntaxError);
});

test("a synchronous call on an async provider throws, and does not act", async (t) => {
  const fs = opened(t);
  let acted = 0;
  fs.provide("/async", { write: async () => ++acted });
  fs.provide("/promise", { read: () => sleep(1).then(() => Promise.reject(new Error("unseen"))) });
  assert.throws(() => fs.write("/async", {}), { code: "EDEADLK", message: /promises/ });
  assert.throws(() => fs.read("/promise"), { code: "EDEADLK", message: /may still act/ });
  await sleep(10);
  assert.equal(String(await fs.promises.write("/async", {})), "1");
});

test("a synchronous call does not hang behind a promised one", async (t) => {
  const fs = opened(t);
  const [started, slow] = [gate(), gate()];
  fs.provide("/sync", { write: ({ n }) => n, serial: true });
  fs.provide("/async", { read: async () => (started.open(), slow), cacheTTL: "1h" });
  const [first, second] = [fs.promises.write("/sync", { n: 1 }), fs.promises.read("/async")];
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20); // lets the first get ahead
  assert.equal(String(fs.write("/sync", { n: 2 })), "2");
  await started;
  assert.throws(() => fs.read("/async"), { code: "EDEADLK" });
  slow.open("done");
  assert.deepEqual([String(await first), String(await second)], ["1", "done"]);
});

test("a provider may use the filesystem", async (t) => {
  const fs = opened(t);
  fs.provide("/count/:n", { read: ({ n }) => (n > 0 ? `${n} ${fs.read(`/count/${n - 1}`)}` : "go") });
  assert.equal(String(fs.read("/count/3")), "3 2 1 go");
  assert.equal(String(await fs.promises.read("/count/2")), "2 1 go");
});

test("calls run side by side, and each gets its own result", async (t) => {
  const fs = opened(t);
  const all = gate();
  let arrived = 0;
  fs.provide("/echo", { write: async ({ n }) => (++arrived === 600 && all.open(), await all, n) });
  const results = await Promise.all(Array.from({ length: 600 }, (_, n) => fs.promises.write("/echo", { n })));
  assert.deepEqual(results.map(Number), [...results.keys()]);
});

test("the deadline aborts the provider's signal", async (t) => {
  const fs = opened(t);
  const told = gate();
  fs.provide("/slow", { timeout: "300ms", read: (_, { signal }) => once(signal, "abort").then(told.open) });
  await assert.rejects(fs.promises.read("/slow"), { code: "ETIMEDOUT" });
  await told;
});

test("an action whose deadline passed while the loop was busy is not started", async (t) => {
  const fs = opened(t);
  let acted = false;
  fs.provide("/act", { timeout: "1ms", write: () => (acted = true) });
  const writing = fs.promises.write("/act", {});
  while (fs.read("/sys/error").length === 0 && !acted);
  const actedInTime = acted;
  await writing.catch(() => {});
  await sleep(10);
  assert.equal(acted, actedInTime);
});

test("a payload commits at close, and fails if the filesystem closed first", (t) => {
  const fs = opened(t);
  const notes = [];
  fs.provide("/note", { writeParams: "raw", write: ({ _payload }) => notes.push(_payload) });
  const [whole, cut] = [fs.open("/note", "w"), fs.open("/note", "w")];
  whole.write("a");
  whole.write("b");
  assert.equal(String(whole.commit()), "1");
  whole.close();
  cut.write("lost");
  fs.close();
  assert.throws(() => cut.close(), { code: "EBADF" });
  assert.deepEqual(notes, ["ab"]);
});

test("a synchronous close that cannot wait for an action says so, and lets it finish", async (t) => {
  const fs = opened(t);
  const [started, finish] = [gate(), gate()];
  fs.provide("/act", { write: async () => (started.open(), finish) });
  const writing = fs.promises.write("/act", {});
  await started;
  assert.throws(() => fs.close(), { code: "EDEADLK" });
  finish.open("done");
  assert.equal(String(await writing), "done");
});
