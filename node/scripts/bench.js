"use strict";
// Prints Go benchmark lines. Contenders take turns, and each one's best turn counts.

const host = require("node:fs");
const SkillsFs = require("skills-fs");

const turns = 15;
const turnNanoseconds = 20e6;

/**
 * @param {string} row
 * @param {Record<string, () => unknown>} contenders
 */
async function measure(row, contenders) {
  const results = Object.entries(contenders).map(([name, once]) => ({ name, once, count: 1, best: Infinity }));
  for (let turn = -5; turn < turns; turn++) {
    for (const result of results) {
      const start = process.hrtime.bigint();
      for (let i = 0; i < result.count; i++) result.once();
      const each = Number(process.hrtime.bigint() - start) / result.count;
      if (turn < 0) result.count = Math.max(5, result.count, Math.ceil(turnNanoseconds / each));
      else result.best = Math.min(result.best, each);
      await new Promise(setImmediate); // lets buffers be freed
    }
  }
  for (const { name, count, best } of results) console.log(`Benchmark${row}/${name}\t${count}\t${Math.round(best)} ns/op`);
}

/** @param {string} tmpfs */
async function main(tmpfs) {
  const [small, large] = [`${tmpfs}/small`, `${tmpfs}/large`];
  const [kilobyte, bulk] = [Buffer.alloc(1 << 10, "x"), Buffer.alloc(16 << 20, "x")];
  host.writeFileSync(small, kilobyte);
  host.writeFileSync(large, bulk);
  const fs = new SkillsFs({ mounts: [{ path: "/small", kind: "blob", dataFile: small }, { path: "/large", kind: "blob", dataFile: large }] });
  if (!fs.read("/small").equals(kilobyte) || !fs.read("/large").equals(bulk)) throw new Error("a read gave the wrong bytes");

  console.log("pkg: node");
  await measure("BlobRead1KiB", { "skills-fs": () => fs.read("/small"), tmpfs: () => host.readFileSync(small) });
  await measure("BlobRead16MiB", {
    "skills-fs": () => fs.read("/large"),
    floor: () => Buffer.from(bulk), // one copy
    tmpfs: () => host.readFileSync(large),
  });
}

const tmpfs = host.mkdtempSync("/dev/shm/skills-fs-");
main(tmpfs).finally(() => host.rmSync(tmpfs, { recursive: true }));
