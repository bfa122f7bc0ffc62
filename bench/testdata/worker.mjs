// The drivers that run in Node. worker_test.go has the protocol.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createInterface } from "node:readline";

const [side, dir] = process.argv.slice(2);

// Each gives a function that turns a step into its operation.
const drivers = {
  async "just-bash"() {
    const home = new URL("../../.ci/node_modules/just-bash/", import.meta.url);
    const { main } = JSON.parse(readFileSync(new URL("package.json", home), "utf8"));
    const { Bash } = await import(new URL(main, home));
    const names = readdirSync(dir, { recursive: true }).filter((name) => name !== "host/huge" && statSync(`${dir}/${name}`).isFile());
    const bash = new Bash({ files: Object.fromEntries(names.map((name) => [`/root/${name}`, readFileSync(`${dir}/${name}`, "utf8")])), cwd: "/root" });
    return (step) => async () => {
      const result = await bash.exec(step.path);
      if (result.exitCode !== 0) throw new Error(result.stderr);
      return result.stdout;
    };
  },
};

async function repeat(ops, n) {
  let reply;
  for (let i = 0; i < n; i++) {
    for (const op of ops) {
      reply = op();
      if (reply instanceof Promise) reply = await reply;
    }
  }
  return reply;
}

const driver = await drivers[side]();
for await (const line of createInterface({ input: process.stdin })) {
  const { jobs, n, verbose } = JSON.parse(line);
  try {
    const [reply] = await Promise.all(jobs.map((steps) => repeat(steps.map((step) => driver(step, jobs.length > 1)), n)));
    console.log(JSON.stringify({ reply: verbose ? String(reply) : "" }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
