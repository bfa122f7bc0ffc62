"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { FsError } = require("skills-fs");
const suite = require("../../cli/behaviour/testdata/suite.json");
const { opened } = require("./fixtures.js");

const operations = {
  read: async (fs, { path }) => (await fs.read(path)).toString(),
  write: async (fs, { path, data = "" }) => void (await fs.write(path, data)),
  list: async (fs, { path }) => (await fs.readDirectory(path)).map((entry) => entry.name).sort().join("\n"),
  stat: async (fs, { path }) => ((await fs.stat(path)).type === "dir" ? "folder" : "file"),
  mkdir: (fs, { path }) => fs.makeDirectory(path),
  remove: (fs, { path }) => fs.remove(path),
  rename: (fs, { path, to }) => fs.rename(path, to),
};

assert.notEqual(suite.cases.length, 0);

for (const surface of ["sync", "promises"]) {
  for (const { name, steps, calls } of suite.cases) {
    test(`${surface}: ${name}`, async (t) => {
      const ledger = [];
      const answer = (params, { action, json }) => {
        ledger.push(`${action} ${json}`);
        const { text = params, errno, reason } = suite.answers[action] ?? {};
        if (errno) throw new FsError(errno, "", reason);
        return text;
      };
      const app = surface === "sync" ? answer : async (...args) => answer(...(await new Promise((go) => setImmediate(go, args))));
      const fs = opened(t, suite.config, { providers: { app } });
      for (const step of steps) {
        let out, errno;
        try {
          out = (await operations[step.op](surface === "sync" ? fs : fs.promises, step)) ?? "";
        } catch (error) {
          if (!(error instanceof FsError)) throw error;
          [out, errno] = [error.message, error.code];
        }
        const where = `${step.op} ${step.path}: ${out}`;
        assert.equal(errno, step.errno, where);
        assert.ok(out.includes(step.contains ?? ""), where);
        if ("want" in step) assert.equal(out, step.want, where);
      }
      assert.deepEqual(ledger, calls);
    });
  }
}
