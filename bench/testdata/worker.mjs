// The drivers that run in Node. worker_test.go has the protocol. One caller uses the
// synchronous forms, and several use promises.
import host, { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [side, root, setupFile] = process.argv.slice(2);

const drivers = {
  async "skills-fs"() {
    const { default: SkillsFs } = await import("../../node/index.js");
    const setup = JSON.parse(readFileSync(setupFile, "utf8"));
    const answers = new Map(Object.entries(setup.answers).map(([action, text]) => [action, Buffer.from(text)]));
    let calls = 0;
    const go = (params, { action }) => {
      if (action === "tally") return `${calls} calls\n`;
      if (action === "send" && !params.whole) throw new Error("the payload is not whole");
      calls++;
      return answers.get(action);
    };
    const tree = new SkillsFs(setup.config, { providers: { go } });
    await new SkillsFs.Shell(tree).run(setup.seed);
    const kept = { tools: tree.toolkit(), lock: tree.lock(setup.held) };
    return ({ op, path, data, query, many }) => {
      const fs = many ? tree.promises : tree;
      if (op === "await") {
        const events = tree.subscribe(path)[many ? Symbol.asyncIterator : Symbol.iterator]();
        return () => events.next();
      }
      return {
        stat: () => fs.stat(path),
        list: () => fs.readDirectory(path),
        read: () => fs.read(path),
        write: () => fs.write(path, data),
        call: () => fs.write(path, data),
        lock: many ? async () => (await fs.lock(path, { noWait: true })).close() : () => fs.lock(path, { noWait: true }).close(),
        search: () => kept.tools.search({ path, query }),
      }[op];
    };
  },

  tmpfs: () => ({ op, path, data, query, many }) => {
    const at = root + path;
    const call = (name) => (many ? host.promises[name] : host[`${name}Sync`]);
    const [stat, read, write] = ["stat", "readFile", "writeFile"].map(call);
    // Promises would only slow these down.
    const each = (look) => () => host.readdirSync(at).flatMap((name) => look(name, `${at}/${name}`));
    return {
      stat: () => stat(at),
      list: each((name, file) => [name, host.statSync(file)]),
      read: () => read(at),
      write: () => write(at, data),
      search: each((name, file) => (readFileSync(file).includes(query) ? [name] : [])),
    }[op];
  },

  async "just-bash"() {
    const home = new URL("../../.ci/node_modules/just-bash/", import.meta.url);
    const { main } = JSON.parse(readFileSync(new URL("package.json", home), "utf8"));
    const { Bash } = await import(new URL(main, home));
    const names = host.readdirSync(root, { recursive: true }).filter((name) => name !== "host/huge" && host.statSync(`${root}/${name}`).isFile());
    const bash = new Bash({ files: Object.fromEntries(names.map((name) => [`/root/${name}`, readFileSync(`${root}/${name}`, "utf8")])), cwd: "/root" });
    return ({ path }) => async () => {
      const result = await bash.exec(path);
      if (result.exitCode !== 0) throw new Error(result.stderr);
      return result.stdout;
    };
  },
};

const driver = await drivers[side]();
const known = new Map();

function ready(step) {
  const key = JSON.stringify(step);
  if (!known.has(key)) known.set(key, driver({ ...step, data: step.from && readFileSync(root + step.from) }));
  return known.get(key);
}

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

const shown = (reply) => (Buffer.isBuffer(reply) || typeof reply === "string" ? String(reply) : JSON.stringify(reply));

for await (const line of createInterface({ input: process.stdin })) {
  const { jobs, n, query, verbose } = JSON.parse(line);
  try {
    const callers = jobs.map((steps) => steps.map((step) => ready({ ...step, query, many: jobs.length > 1 })));
    const [reply] = await Promise.all(callers.map((ops) => repeat(ops, n)));
    console.log(JSON.stringify({ reply: verbose ? shown(reply) : "" }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
