"use strict";

const { execFile } = require("node:child_process");
const { accessSync, constants, mkdtempSync, readFileSync, realpathSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const SkillsFs = require("skills-fs");

const config = {
  mounts: [
    { path: "/hello", kind: "blob", data: "world" },
    { path: "/tmp", kind: "memory" },
    { path: "/queue", kind: "stream" },
  ],
};

function opened(t, given = config, options = {}) {
  const fs = new SkillsFs(given, { logLevel: "error", ...options });
  t.after(() => fs.promises.close());
  return fs;
}

function folder(t) {
  const made = realpathSync(mkdtempSync(join(tmpdir(), "skills-fs-")));
  t.after(() => rmSync(made, { recursive: true, force: true }));
  return made;
}

function gate() {
  let open;
  const promise = new Promise((resolve) => (open = resolve));
  return Object.assign(promise, { open });
}

function exec(program, args, options) {
  return new Promise((resolve) => {
    execFile(program, args, { timeout: 180_000, killSignal: "SIGKILL", ...options }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }));
  });
}

/** Runs a function in a process of its own, which has to end by itself. A small nursery keeps its size steady. */
function inProcess(main, ...args) {
  const script = `(${main})(require("skills-fs"), ${JSON.stringify(config)}, ...${JSON.stringify(args)})`;
  return exec(process.execPath, ["--expose-gc", "--max-semi-space-size=2", "-e", script], { cwd: __dirname });
}

function lacksFuse() {
  try {
    accessSync("/dev/fuse", constants.R_OK | constants.W_OK);
    return false;
  } catch {
    return process.env.CI !== "true" && "needs FUSE";
  }
}

const isMounted = (path) => readFileSync("/proc/self/mounts", "utf8").includes(` ${path} `);

module.exports = { config, opened, folder, gate, exec, inProcess, needsFuse: { skip: lacksFuse() }, isMounted };
