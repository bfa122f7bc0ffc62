// Drives a server with the official client, and prints what it found as JSON.
// Usage: node client.mjs ACTION_PATH PAYLOAD (URL | COMMAND [ARG...])
import { createRequire } from "node:module";

const require = createRequire(new URL("../../.ci/", import.meta.url));
const sdk = (name) => require(`@modelcontextprotocol/sdk/client/${name}.js`);

const [path, content, command, ...args] = process.argv.slice(2);
const client = new (sdk("index").Client)({ name: "check", version: "1" });
await client.connect(
  /^https?:/.test(command)
    ? new (sdk("streamableHttp").StreamableHTTPClientTransport)(new URL(command))
    : new (sdk("stdio").StdioClientTransport)({ command, args, env: process.env }),
);

async function call(name, input) {
  const result = await client.callTool({ name, arguments: input });
  if (result.isError) throw new Error(result.content[0].text);
  return result.content[0].text;
}

const { tools } = await client.listTools();
const { resources } = await client.listResources();
const skill = resources.find(({ uri }) => uri.endsWith("/SKILL.md"));
console.log(JSON.stringify({
  tools: tools.length,
  toolBytes: Buffer.byteLength(JSON.stringify(tools)),
  skill: skill && (await client.readResource({ uri: skill.uri })).contents[0].text,
  listing: await call("ls", { path: path.replace(/[^/]*$/, "") }),
  result: await call("write", { path, content }),
  readBack: await call("read", { path }),
}));
await client.close();
