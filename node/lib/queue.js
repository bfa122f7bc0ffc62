"use strict";
// Runs calls. All their replies come through this thread's one queue, which the event
// loop drains, or else a synchronous call while it waits.

const { FsError, errorFrom } = require("./errors.js");
const { native } = require("./native.js");
const { Request, unanswered, deadlock } = require("./requests.js");

/** @import { Message } from "./native.js" */
/** @import { Host } from "./requests.js" */

/**
 * @typedef {object} Call
 * @property {{id: number, root: number}} target
 * @property {string} op
 * @property {Record<string, unknown>} args
 * @property {Uint8Array} [data]
 * @property {AbortSignal} [signal]
 * @property {() => void} [ended] is called at the reply, even if nobody waits for it any more
 * @property {boolean} [drains] It waits for the other callers of its filesystem, and cannot be taken back.
 */

/** @typedef {{call: Call, blocking: boolean, settle: (reply: Message) => void}} Pending */

const [REPLY, REQUEST] = [1, 2];
// A synchronous call looks up this often, which also lets a worker be terminated.
const patience = 50;
// Other callers' requests could keep coming, and timers must have their turn.
const batch = 256;

/** @type {Map<number, Pending>} */
const pending = new Map();
/** @type {Map<number, {root: number, serve: Host}>} */
const hosts = new Map();
/** @type {Request[]} Those that wait for the event loop. */
const backlog = [];
let holds = 0;
let scheduled = false;
let exiting = false;

const queue = native.listen(drain);

/** @param {1 | -1} change to the number of reasons to keep the thread running */
function hold(change) {
  holds += change;
  native.keepAlive(holds > 0);
}

/** @type {(kind: number, code: number, id: number, cause: number, host: number, json?: string, data?: Buffer) => Message} */
const build = (kind, code, id, cause, host, json, data = Buffer.alloc(0)) =>
  ({ kind, code, id, cause, host, json: json && JSON.parse(json), data });

/**
 * @param {number} timeout
 * @returns {boolean} whether there was a message
 */
function receive(timeout) {
  const message = native.take(timeout, build);
  if (!message) return false;
  if (message.kind === REPLY) {
    const waiter = pending.get(message.id);
    waiter?.call.ended?.();
    waiter?.settle(message);
  } else if (message.kind === REQUEST) {
    const request = new Request(message, hosts.get(message.host)?.serve);
    if (exiting || pending.get(message.cause)?.blocking) {
      request.serve(true);
    } else {
      backlog.push(request);
    }
  } else {
    unanswered.get(message.id)?.abort(new FsError("ETIMEDOUT", "", "nobody waits for the answer any more"));
  }
  return true;
}

function drainSoon() {
  if (scheduled) return;
  scheduled = true;
  setImmediate(() => {
    scheduled = false;
    drain();
  });
}

function drain() {
  let count = 0;
  while (count < batch && receive(0)) count++;
  for (const request of backlog.splice(0)) if (!request.started) request.serve(false);
  if (count === batch) drainSoon();
}

/**
 * Serves the other callers of a call's filesystem, since it may be waiting behind them.
 * @param {Call} call
 * @returns {boolean} whether it waits behind one that needs the event loop
 */
function clearWay(call) {
  const others = () => [...unanswered.values()].filter((r) => hosts.get(r.message.host)?.root === call.target.root);
  const waiting = others().filter((request) => !request.started);
  for (const request of waiting) if (!request.started) request.serve(false);
  return waiting.length === 0 && others().some(({ message }) => {
    const ahead = pending.get(message.cause)?.call;
    return call.drains || (ahead?.op === call.op && ahead.args.path !== undefined && ahead.args.path === call.args.path);
  });
}

/**
 * JSON would make null of NaN, and the library 0 of that: a size, an offset or a mode.
 * @param {string} key
 * @param {unknown} value
 */
function finite(key, value) {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`${key} cannot be ${value}`);
  return value;
}

/** @param {Call} call */
function start({ target, op, args, data, signal }) {
  signal?.throwIfAborted();
  return native.start(target.id, op, JSON.stringify(args, finite), data);
}

/**
 * @param {Call} call
 * @returns {Message} its reply
 */
function callNow(call) {
  const id = start(call);
  /** @type {Message | undefined} */
  let reply;
  // What a drain causes is served as usual, so that it can finish later if it must.
  pending.set(id, { call, blocking: !call.drains, settle: (message) => void (reply = message) });
  try {
    while (!reply) {
      if (receive(patience) || !clearWay(call)) continue;
      const reason = call.drains ? `${deadlock}. Closing goes on in the background` : deadlock;
      throw new FsError("EDEADLK", String(call.args.path ?? ""), reason);
    }
  } finally {
    pending.delete(id);
    if (backlog.length > 0) drainSoon();
    if (!reply && call.drains) awaitReply(id, call).catch(process.emitWarning);
    else if (!reply) native.cancel(id);
  }
  if (reply.code) throw errorFrom(reply.json);
  return reply;
}

/**
 * @param {Call} call
 * @returns {Promise<Message>} its reply
 */
const callLater = (call) => awaitReply(start(call), call);

/**
 * @param {number} id
 * @param {Call} call
 */
async function awaitReply(id, call) {
  const { signal } = call;
  /** @type {Message | undefined} */
  const reply = await new Promise((resolve) => {
    const settle = (/** @type {Message | undefined} */ message) => {
      pending.delete(id);
      signal?.removeEventListener("abort", cancel);
      hold(-1);
      resolve(message);
    };
    const cancel = () => {
      native.cancel(id);
      settle(undefined);
    };
    pending.set(id, { call, blocking: false, settle });
    hold(1);
    signal?.addEventListener("abort", cancel);
  });
  if (!reply) throw signal?.reason;
  if (reply.code) throw errorFrom(reply.json);
  return reply;
}

/** Says that the event loop will not turn again, so nothing may wait for it. */
function beginExit() {
  exiting = true;
  for (const request of [...unanswered.values()]) {
    if (request.started) request.abort(new FsError("EHOSTDOWN", "", "the program is exiting"));
    else request.serve(true);
  }
}

module.exports = { queue, hosts, hold, callNow, callLater, beginExit };
