// A client with nothing but the WebSocket that Node and browsers have built in.
import assert from "node:assert/strict";
import process from "node:process";

const socket = new WebSocket(process.argv[2]);
socket.binaryType = "arraybuffer";

/** @type {Map<number | string, (message: any) => void>} who waits for each id or sub_id */
const waiting = new Map();
let lastID = 0;
let announced;

socket.onmessage = ({ data }) => {
  if (typeof data !== "string") {
    waiting.get(announced.id)({ ...announced, data: new Uint8Array(data) });
    return;
  }
  const message = JSON.parse(data);
  if (message.op === "read-binary" && !message.error) {
    announced = message;
  } else {
    waiting.get(message.id ?? message.sub_id)(message);
  }
};

/** @param {number | string} key @returns {Promise<any>} */
const next = (key) => new Promise((resolve) => waiting.set(key, resolve));

/** @param {object} request @param {Uint8Array} [payload] @returns {Promise<any>} */
function ask(request, payload) {
  socket.send(JSON.stringify({ ...request, id: ++lastID }));
  if (payload) socket.send(payload);
  return next(lastID);
}

await new Promise((resolve, reject) => Object.assign(socket, { onopen: resolve, onerror: reject }));

const listing = await ask({ op: "list", path: "/chat" });
assert.ok(listing.data.some(({ name, action }) => name === "send" && action));
assert.equal((await ask({ op: "read", path: "/hello" })).data, "world");
assert.equal((await ask({ op: "read", path: "/nope" })).errno, "ENOENT");

await ask({ op: "subscribe", prefix: "/chat", sub_id: "chat" });
const event = next("chat");
assert.equal((await ask({ op: "write", path: "/chat/send", data: { text: "你好" } })).data, '{"text":"你好"}');
assert.deepEqual((await event).event, { path: "/chat/send", kind: "write" });

await ask({ op: "follow", path: "/jobs", sub_id: "jobs" });
const record = next("jobs");
const taken = ask({ op: "read", path: "/jobs.wait" });
await ask({ op: "write", path: "/jobs", data: "build" });
assert.equal((await record).data, "build\n");
assert.equal((await taken).data, "build\n");

const bytes = Uint8Array.from({ length: 700_000 }, (_, i) => i % 256);
assert.equal((await ask({ op: "write-binary", path: "/tmp/bytes" }, bytes)).code, 200);
assert.deepEqual((await ask({ op: "read-binary", path: "/tmp/bytes" })).data, bytes);

socket.close();
await new Promise((resolve) => (socket.onclose = resolve));
console.log("done");
