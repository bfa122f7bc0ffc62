"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { folder, inProcess, isMounted, needsFuse } = require("./fixtures.js");

const printed = (stdout, status = 0) => ({ status, stdout, stderr: "" });

test("the process exits by itself with everything left open, once nothing is awaited", async () => {
  const result = await inProcess(async (SkillsFs, config) => {
    const fs = new SkillsFs(config);
    fs.provide("/p", { read: async () => "provided" });
    globalThis.kept = [fs.lock("/hello"), fs.subscribe("/"), fs.open("/queue.wait"), await fs.toolkit().ls()];
    fs.serve({ addr: "127.0.0.1:0" }).close();
    new SkillsFs(config).serve({ addr: "127.0.0.1:0" }).close();
    await require("skills-fs/toolkit").fs.ls();
    process.on("exit", () => console.log(`${fs.read("/hello")}`));
    console.log(await new SkillsFs.Shell(fs).$`sleep 0.05; cat /p`.text());
  });
  assert.deepEqual(result, printed("provided\nworld\n"));
});

test("a server keeps the process running and its filesystem from being collected", async () => {
  const result = await inProcess((SkillsFs, config) => {
    const { url } = new SkillsFs(config).serve({ addr: "127.0.0.1:0" });
    setTimeout(() => globalThis.gc(), 10).unref();
    setTimeout(async () => {
      console.log(await (await fetch(new URL("/hello", url))).text());
      process.exit(0);
    }, 100).unref();
  });
  assert.deepEqual(result, printed("world\n"));
});

test("exit sends what a log holds, and does not wait for what cannot finish", async () => {
  const result = await inProcess((SkillsFs, config) => {
    const fs = new SkillsFs(config);
    fs.provide("/log", { writeParams: "raw", flush: { delay: "1h" }, write: ({ _payload }) => console.log(_payload) });
    fs.provide("/stuck", { write: () => new Promise(() => setTimeout(process.exit, 10, 7)) });
    (globalThis.log = fs.open("/log", "w")).write("last words");
    fs.promises.read("/queue.wait");
    fs.promises.write("/stuck", {});
  });
  assert.deepEqual(result, printed("last words\n", 7));
});

test("a provider may end the process from inside a call", async () => {
  assert.deepEqual(await inProcess((SkillsFs, config) => {
    const fs = new SkillsFs(config);
    fs.provide("/quit", { write: () => process.exit(4) });
    fs.write("/quit", {});
  }), printed("", 4));
});

for (const ending of ["exit", "throw", "terminate", "exit with a worker"]) {
  test(`no kernel mount is left after ${ending}`, needsFuse, async (t) => {
    const mountpoint = folder(t);
    const { status, stderr } = await inProcess((SkillsFs, config, mountpoint, ending) => {
      if (ending === "exit" || ending === "throw") {
        new SkillsFs(config).serve({ mountpoint });
        if (ending === "exit") process.exit(1);
        throw new Error("meant");
      }
      const script = `new (require("skills-fs"))().serve(${JSON.stringify({ mountpoint })}); require("worker_threads").parentPort.postMessage(0)`;
      const worker = new (require("node:worker_threads").Worker)(script, { eval: true });
      process.exitCode = 1;
      worker.on("message", () => (ending === "terminate" ? worker.terminate() : process.exit()));
    }, mountpoint, ending);
    assert.deepEqual([status, isMounted(mountpoint)], [1, false]);
    assert.match(stderr, ending === "throw" ? /Error: meant/ : /^$/);
  });
}

test("workers come and go in any state, and leave no handle", async () => {
  const result = await inProcess(async (SkillsFs, config) => {
    const { once } = require("node:events");
    const { Worker } = require("node:worker_threads");
    const { native } = require("../lib/native.js");
    const before = native.handles();
    async function work() {
      const { parentPort, workerData: [state, config] } = require("node:worker_threads");
      const fs = new (require("skills-fs"))(config);
      fs.provide("/p", { read: () => "p", write: async () => new Promise(() => {}) });
      parentPort.postMessage(String(await fs.promises.read("/p")));
      if (state === "blocked") fs.read("/queue.wait");
      if (state === "acting") await fs.promises.write("/p", {});
      while (state === "spinning") fs.read("/p");
      while (state === "opening") await Promise.all(Array.from({ length: 20 }, () => fs.constructor.open({})));
      while (state === "awaiting") await Promise.all([fs.promises.read("/p"), fs.promises.stat("/p")]);
    }
    const states = ["done", "blocked", "acting", "spinning", "opening", "awaiting"];
    const answers = await Promise.all([...states, ...states].map(async (state) => {
      const worker = new Worker(`(${work})()`, { eval: true, workerData: [state, config] });
      const exited = once(worker, "exit");
      const [answer] = await once(worker, "message");
      if (state !== "done") setTimeout(() => worker.terminate(), 30);
      await exited;
      return answer;
    }));
    console.log(answers.join(""), native.handles() - before, `${new SkillsFs(config).read("/hello")}`);
  });
  assert.deepEqual(result, printed("pppppppppppp 0 world\n"));
});

test("two copies of the package work side by side", async () => {
  const result = await inProcess(async (First, config) => {
    for (const name of Object.keys(require.cache)) delete require.cache[name];
    const both = [new First(config), new (require("skills-fs"))(config)];
    for (const [i, fs] of both.entries()) fs.provide("/p", { read: async () => i });
    console.log((await Promise.all(both.map((fs) => fs.promises.read("/p")))).join());
  });
  assert.deepEqual(result, printed("0,1\n"));
});

test("Node's signal handlers are safe while Go runs, and WebAssembly still traps", async () => {
  const result = await inProcess(async (SkillsFs, config) => {
    const { spawn } = require("node:child_process");
    const fs = new SkillsFs(config);
    let seen = 0;
    process.on("SIGWINCH", () => seen++);
    // A signal sent to a thread's id goes to that thread.
    const threads = require("node:fs").readdirSync("/proc/self/task").join(" ");
    const storm = spawn("bash", ["-c", `for i in {1..4000}; do kill -WINCH ${threads}; kill -CHLD ${threads}; done`], { stdio: "ignore" });
    while (storm.exitCode === null) {
      await Promise.all(Array.from({ length: 200 }, () => fs.promises.readDirectory("/")));
    }
    // A module that loads from a memory of no pages.
    const module = Buffer.from("0061736d010000000105016000017f030201000503010000070501016600000a0901070041002802000b", "hex");
    await WebAssembly.instantiate(module).then(({ instance }) => instance.exports.f()).catch((error) => console.log(seen > 0, error.name));
  });
  assert.deepEqual(result, printed("true RuntimeError\n"));
});
