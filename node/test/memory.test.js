"use strict";

const assert = require("node:assert/strict");
const { writeFileSync } = require("node:fs");
const { test } = require("node:test");
const { folder, inProcess } = require("./fixtures.js");

const MiB = 1 << 20;

/** Runs a round once to warm up, and gives what ten more leave behind. */
async function growth(t, prepare) {
  const { status, stdout, stderr } = await inProcess(async (SkillsFs, config, source) => {
    const { native } = require("../lib/native.js");
    const round = eval(source)(SkillsFs, config);
    const marks = [];
    for (let i = 0; i <= 10; i++) {
      await round();
      for (let pass = 0; pass < 3; pass++) await new Promise((resolve) => setTimeout(resolve, 5, globalThis.gc()));
      const { rss, heapUsed, external } = process.memoryUsage();
      marks.push({ rss, heap: heapUsed + external, handles: native.handles() });
    }
    console.log(JSON.stringify(Object.fromEntries(Object.keys(marks[0]).map((key) => [key, marks[10][key] - marks[0][key]]))));
  }, String(prepare));
  assert.deepEqual([status, stderr], [0, ""]);
  t.diagnostic(stdout.trim());
  return JSON.parse(stdout);
}

function assertFlat({ rss, heap, handles }) {
  assert.equal(handles, 0);
  assert.ok(heap < MiB, `the heap grew by ${heap}`);
  assert.ok(rss < 24 * MiB, `the process grew by ${rss}`);
}

test("a million calls leave memory flat", async (t) => {
  assertFlat(await growth(t, (SkillsFs, config) => {
    const fs = new SkillsFs(config);
    const kilobyte = "x".repeat(1024);
    fs.provide("/p", { read: () => kilobyte });
    fs.mount({ mounts: [{ path: "/blob", kind: "blob", data: kilobyte }] });
    return async () => {
      for (let i = 0; i < 97_000; i++) fs.read("/blob");
      for (let i = 0; i < 500; i++) fs.write("/tmp/f", kilobyte);
      for (let i = 0; i < 50; i++) {
        await Promise.allSettled(Array.from({ length: 50 }, (_, n) => fs.promises.read(["/p", "/none", "/blob"][n % 3], {})));
      }
    };
  }));
});

test("10,000 opened and closed filesystems leave memory flat", async (t) => {
  assertFlat(await growth(t, (SkillsFs, config) => async () => {
    const options = (ballast = Buffer.alloc(2048)) => ({ providers: { app: () => ballast } });
    for (let i = 0; i < 50; i++) {
      const all = await Promise.all(Array.from({ length: 19 }, () => SkillsFs.open(config, options())));
      for (const fs of all) fs.read("/hello");
      await Promise.all(all.map((fs) => fs.promises.close()));
      new SkillsFs(config, options()).close();
    }
  }));
});

test("what is dropped without closing is collected", async (t) => {
  assertFlat(await growth(t, (SkillsFs, config) => {
    const kept = new SkillsFs(config);
    return async () => {
      for (let i = 0; i < 10; i++) {
        new SkillsFs(config).lock("/hello");
        kept.open("/hello");
        kept.subscribe("/");
        await kept.toolkit().ls();
        await new SkillsFs.Shell(new SkillsFs.MemoryFS()).$`true`;
      }
      kept.exists("/");
    };
  }));
});

test("a 16 MiB read is copied once", async (t) => {
  const dataFile = `${folder(t)}/big`;
  writeFileSync(dataFile, Buffer.alloc(16 * MiB, 1));
  for (const surface of ["sync", "promises"]) {
    const { stdout, stderr } = await inProcess(async (SkillsFs, _, dataFile, surface) => {
      const fs = new SkillsFs({ mounts: [{ path: "/big", kind: "blob", dataFile }] });
      const before = process.memoryUsage.rss();
      // The results are all kept, so any second copy shows in the peak. Options make a read go through the queue.
      const reads = Array.from({ length: 8 }, () => (surface === "sync" ? fs.read("/big") : fs.promises.read("/big", {})));
      const size = (await Promise.all(reads)).reduce((sum, data) => sum + data.length, 0);
      console.log((process.resourceUsage().maxRSS * 1024 - before) / size);
    }, dataFile, surface);
    t.diagnostic(`${surface}: ${stdout.trim()} copies`);
    assert.ok(Math.abs(stdout - 1) < 0.1, stdout + stderr);
  }
});
