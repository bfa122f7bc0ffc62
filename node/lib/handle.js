"use strict";
// The life of a handle: until it is closed, collected, or the thread exits.

const { writeSync } = require("node:fs");
const { isStale } = require("./errors.js");
const { native } = require("./native.js");
const { hosts, beginExit, callNow } = require("./queue.js");

/** @import { Host } from "./requests.js" */

const exitTimeout = 5000;

/** @type {Map<number, number[]>} Each open filesystem or workspace, with its hosts. */
const roots = new Map();
let lastHost = 0;
let collected = false;

/** @param {number} id */
function forget(id) {
  for (const host of roots.get(id) ?? []) hosts.delete(host);
  if (roots.delete(id)) native.disown(id);
}

const collector = new FinalizationRegistry((/** @type {number} */ id) => {
  native.release(id);
  collected ||= roots.has(id);
  forget(id);
});

class Handle {
  closed = false;

  /**
   * @param {number} id
   * @param {Handle} [parent] is kept from being collected
   */
  constructor(id, parent) {
    this.id = id;
    this.parent = parent;
    /** @type {number} */
    this.root = parent?.root || id;
    if (id !== 0 && id === this.root) roots.set(id, []);
  }

  /** Has it released once nothing refers to it. */
  collectable() {
    collector.register(this, this.id, this);
    return this;
  }

  /** @param {number[]} ids hosts that last as long as this filesystem */
  adopt(ids) {
    for (const id of ids) {
      const host = hosts.get(id);
      if (host) host.root = this.root;
      roots.get(this.root)?.push(id);
    }
  }

  release() {
    this.closed = true;
    native.release(this.id);
    collector.unregister(this);
    forget(this.id);
  }
}

/** What is offered to the library in one call, which may yet refuse it. */
class Offer {
  /** @type {number[]} */
  ids = [];

  /** @param {Host} serve */
  add(serve) {
    hosts.set(++lastHost, { root: 0, serve });
    this.ids.push(lastHost);
    return lastHost;
  }

  withdraw() {
    for (const id of this.ids) hosts.delete(id);
  }
}

// Otherwise started actions would be cut short, and kernel mounts left dead.
function closeAll() {
  beginExit();
  for (const id of [...roots.keys()].reverse()) {
    try {
      callNow({ target: { id, root: id }, op: "close", args: { timeoutMs: exitTimeout } });
    } catch (error) {
      if (!isStale(error)) writeSync(2, `skills-fs did not close cleanly: ${error}\n`);
    }
    forget(id);
  }
  // What the collector released may still be closing.
  if (collected) callNow({ target: { id: 0, root: 0 }, op: "settle", args: {} });
}

process.on("exit", closeAll);
// The program's own exit listeners may still want its filesystems. Each copy of this
// module has a closeAll, and they must not take turns at being last.
process.on("newListener", (event, listener) => {
  if (event === "exit" && listener.name !== closeAll.name) queueMicrotask(() => process.off("exit", closeAll).on("exit", closeAll));
});

module.exports = { Handle, Offer };
