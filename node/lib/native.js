"use strict";

/**
 * @typedef {object} Message
 * @property {number} kind
 * @property {number} code
 * @property {number} id
 * @property {number} cause
 * @property {number} host
 * @property {any} json
 * @property {Buffer} data
 */

/**
 * src/addon.cc. Unless it says otherwise, each is the sfs_ function of that name.
 * @typedef {object} Native
 * @property {(listener: () => void) => number} listen Makes this thread's queue.
 * @property {(alive: boolean) => void} keepAlive Whether the queue keeps the thread running.
 * @property {(handle: number) => void} disown Takes a filesystem off those to close if the thread is terminated.
 * @property {(fs: number, path: string, into: Uint8Array, offset: number) => number} read
 * @property {(target: number, op: string, args: string, data?: Uint8Array) => number} start
 * @property {(timeout: number, build: (...fields: any[]) => Message) => Message | undefined} take Copies a message out of the queue, and releases it if it is a reply.
 * @property {(request: number, errno: number, data: Uint8Array) => void} answer
 * @property {(call: number) => void} cancel
 * @property {(handle: number) => void} release
 * @property {() => number} handles
 * @property {() => void} protectGoStacks See src/signals.h.
 */

// require would share one instance with every copy of this module, as when a test
// runner resets its modules, and each copy needs a queue of its own.
const addon = { exports: {} };
process.dlopen(addon, `${__dirname}/../build/native/skills-fs.node`);
const native = /** @type {Native} */ (addon.exports);

native.protectGoStacks();
// Node's own listener, which installs the handler, has run by then.
process.on("newListener", (event) => {
  if (typeof event === "string" && event.startsWith("SIG")) native.protectGoStacks();
});

module.exports = { native };
