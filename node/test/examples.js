"use strict";
// Runs each js block of a page in a process of its own, in a new folder below the current
// one. The comments that follow its console.log lines are what it must print.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { mkdtempSync, readFileSync, rmSync } = require("node:fs");

const page = process.argv[2];
const blocks = [...readFileSync(page, "utf8").matchAll(/^```js\n(.*?)^```/gms)].map((match) => match[1]);
assert.notEqual(blocks.length, 0, `${page} has no example`);
for (const code of blocks) {
  const cwd = mkdtempSync("example-");
  try {
    const type = `--input-type=${/^import /m.test(code) ? "module" : "commonjs"}`;
    const printed = execFileSync(process.execPath, [type], { cwd, input: code, encoding: "utf8", timeout: 60_000 });
    const promised = [...code.matchAll(/console\.log.*; \/\/ (.*\n)/g)].map((match) => match[1]);
    assert.notEqual(promised.length, 0, code);
    assert.equal(printed, promised.join(""), code);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
