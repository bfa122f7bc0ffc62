"use strict";

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const { MemoryFS, Shell, ShellError } = require("skills-fs");
const { folder, gate, opened } = require("./fixtures.js");

test("what is interpolated stays text", async () => {
  const fs = new MemoryFS();
  const { $ } = new Shell(fs);
  const pieces = ["'", '"', "$(touch /x)", "`touch /x`", "; touch /x", "*", " ", "\n", "\\", "$HOME", "~", "{a,b}", "#", "世", ""];
  for (const value of pieces.flatMap((a) => pieces.map((b) => a + b))) {
    assert.equal(await $`printf '<%s>' ${value} "a ${value}" '${value} b'`.text(), `<${value}><a ${value}><${value} b>`);
  }
  assert.deepEqual(fs.readDirectory("/"), []);
  assert.deepEqual(await $`printf '%s\n' ${["a b", 1]} ${[]} ${2n} ${fs.path("/p q")} ${{ a: "b" }}`.lines(), ["a b", "1", "2", "/p q", '{"a":"b"}']);
  assert.equal(await $`echo ${new Date(0)}`.text(), "1970-01-01T00:00:00.000Z\n");
  assert.equal(await $`x=1; echo \${x} \`echo 2\` '\d' \\${"y"} \$x`.text(), "1 2 \\d \\y $x\n");
  assert.equal(await $`echo ${Buffer.from("bytes")} ${await $`echo output`}`.text(), "bytes output\n");
  for (const bad of [undefined, null, [undefined], Promise.resolve("a"), () => {}]) assert.throws(() => $`rm -r /${bad}`, TypeError);
  assert.throws(() => $("echo"), /template/);
});

test("output as text, JSON, lines and bytes", async () => {
  const { $ } = new Shell(new MemoryFS());
  assert.deepEqual(await $`jq -c '[.id]'`.stdin({ id: 2n ** 60n }).json(), [2n ** 60n]);
  assert.deepEqual(await $`cat`.stdin(Buffer.from([0, 255])).bytes(), Buffer.from([0, 255]));
  const lines = [];
  for await (const line of $`printf 'a\n\nb'`.lines()) lines.push(line);
  assert.deepEqual([lines, await $`true`.lines()], [["a", "", "b"], []]);
});

test("a failure is a ShellError, unless nothrow", async () => {
  const { $ } = new Shell(new MemoryFS());
  const fail = () => $`echo out; echo why >&2; exit 3`;
  const want = { exitCode: 3, stdout: Buffer.from("out\n"), stderr: Buffer.from("why\n") };
  await assert.rejects(fail(), { ...want, name: "ShellError", message: /3: why$/ });
  await assert.rejects(fail().text(), ShellError);
  assert.deepEqual({ ...(await fail().nothrow()) }, want);
  await assert.rejects($`sleep 60`.timeout(10), { exitCode: 124 });
  await assert.rejects($`sleep 60`.signal(AbortSignal.abort()), { name: "AbortError" });
});

test("folders and variables", async () => {
  const fs = new MemoryFS();
  fs.makeDirectory("/a/b", { recursive: true });
  const shell = new Shell(fs, { cwd: "/a", env: { A: "1" } });
  const { $ } = shell;
  assert.equal(await $`echo $PWD $A $B`.cwd("/a/b").env({ B: "2" }).text(), "/a/b 1 2\n");
  assert.equal(await shell.cwd(), "/a");
  await $`cd b; C=3`;
  assert.equal(await shell.run('echo "$PWD $C $1"', "*").text(), "/a/b 3 *\n");
  await assert.rejects($`touch /ran`.cwd("/missing"), /missing/);
  assert.throws(() => $`touch /ran`.cwd(undefined), TypeError);
  const started = $`true`;
  await started;
  assert.throws(() => started.cwd("/"), /already started/);
  assert.equal(fs.exists("/ran"), false);
  await shell.close();
  await assert.rejects($`true`, { code: "EBADF" });
});

test("a script acts once through an async provider, awaited or not", async (t) => {
  const fs = opened(t);
  const { $ } = new Shell(fs);
  const sent = gate();
  let count = 0;
  fs.provide("/send", { write: async ({ text }) => (sent.open(), `${++count} ${text}`) });
  const sending = $`echo ${{ text: "it's" }} > /send; cat /send`;
  await sent;
  assert.deepEqual([await sending.text(), await sending.lines()], ["1 it's", ["1 it's"]]);
});

test("the toolkit works on the current folder", async (t) => {
  const { fs } = await import("skills-fs/toolkit");
  const [before, dir] = [process.cwd(), folder(t)];
  process.chdir(dir);
  t.after(() => process.chdir(before));
  const json = { json: true };
  assert.equal((await fs.mkdir("d", json)).done, "made");
  assert.equal((await fs.write("d/a", "one\ntwo\n", json)).bytes, 8);
  assert.equal((await fs.edit({ path: "d/a", old: "two", new: "2", json: true })).replacements, 1);
  assert.equal((await fs.cp("d/a", "b", json)).done, "copied");
  assert.equal((await fs.mv("b", "c", json)).done, "moved");
  assert.equal(readFileSync(`${dir}/c`, "utf8"), "one\n2\n");
  assert.equal(await fs.read("c"), "one\n2\n");
  assert.equal((await fs.read("c", { startLine: 2, json: true })).content, "2\n");
  assert.equal((await fs.stat("c", json)).size, 6);
  assert.equal((await fs.search("one", json)).matches.length, 2);
  assert.equal((await fs.rm("d", { recursive: true, json: true })).done, "removed");
  assert.deepEqual([(await fs.ls(json)).entries.length, typeof (await fs.ls())], [1, "string"]);
  const { jobId } = await fs.shell("sleep 60", { background: true, json: true });
  assert.equal((await fs.status(jobId, json)).status, "RUNNING");
  assert.equal((await fs.abort(jobId, json)).status, "ABORTED");
  assert.equal((await fs.wait(jobId, json)).status, "ABORTED");
  await assert.rejects(fs.read("../x"), { toolCode: "PATH_OUT_OF_BOUNDS" });
  await assert.rejects(fs.read("none", json), { name: "NotFoundError", toolCode: "FILE_NOT_FOUND" });
  await assert.rejects(fs.write("c"), { toolCode: "INVALID_INPUT" });
  await assert.rejects(fs.rm(undefined, { recursive: true }), { toolCode: "INVALID_INPUT" });
  await assert.rejects(fs.read("a", "b"), TypeError);
  process.chdir(folder(t));
  assert.deepEqual((await fs.ls(json)).entries, []);
});

test("a tree's toolkit has each tool that the library has", async (t) => {
  const { tools, call, close, ...kit } = opened(t).toolkit();
  const described = await tools();
  assert.deepEqual(described.map((tool) => tool.name).sort(), Object.keys(kit).sort());
  assert.equal(described.length, 14);
  assert.equal((await call("read", '{"path": "/hello"}')).text, "world");
  assert.equal((await call("shell", { command: "false" })).failed, true);
  await close();
  await assert.rejects(kit.ls(), { code: "EBADF" });
});
