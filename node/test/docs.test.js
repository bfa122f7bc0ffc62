"use strict";

const assert = require("node:assert/strict");
const { mkdirSync, symlinkSync } = require("node:fs");
const { resolve } = require("node:path");
const { test } = require("node:test");
const { exec, folder } = require("./fixtures.js");

const root = resolve(__dirname, "..");
const quiet = { status: 0, stdout: "", stderr: "" };

for (const page of ["README.md", "../docs/node.md"]) {
  test(`the examples of ${page}`, async (t) => {
    const cwd = folder(t);
    mkdirSync(`${cwd}/node_modules`);
    symlinkSync(root, `${cwd}/node_modules/skills-fs`);
    assert.deepEqual(await exec(process.execPath, [`${__dirname}/examples.js`, resolve(root, page)], { cwd }), quiet);
  });
}

test("the types serve both kinds of module", async () => {
  assert.deepEqual(await exec(`${root}/node_modules/.bin/tsc`, ["--project", `${__dirname}/types`]), quiet);
});
