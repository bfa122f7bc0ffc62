// The peer of bench_test.go: loads a folder into just-bash, and for each number
// that it reads runs a script that often, saves the output and prints a line.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const home = new URL("../../.ci/node_modules/just-bash/", import.meta.url);
const { main } = JSON.parse(readFileSync(new URL("package.json", home), "utf8"));
const { Bash } = await import(new URL(main, home));

const [dir, script] = process.argv.slice(2);
const files = {};
for (const name of readdirSync(dir, { recursive: true })) {
  if (statSync(`${dir}/${name}`).isFile()) files[`/work/${name}`] = readFileSync(`${dir}/${name}`, "utf8");
}
const bash = new Bash({ files, cwd: "/work" });

for await (const line of createInterface({ input: process.stdin })) {
  let result;
  for (let n = Number(line); n > 0; n--) result = await bash.exec(script);
  writeFileSync(`${dir}/out`, result.stdout + result.stderr);
  console.log();
}
