"use strict";

const { markAsUntransferable } = require("node:worker_threads");
const { Handle } = require("./handle.js");
const { native } = require("./native.js");
const { call } = require("./steps.js");

/** @import { Message } from "./native.js" */
/** @import { Call } from "./queue.js" */

// Small results share a slab, as those of Buffer.allocUnsafe do: allocating costs more than reading.
const slabSize = 64 << 10;
let slab = newSlab();
let used = 0;

function newSlab() {
  const made = Buffer.alloc(slabSize);
  markAsUntransferable(made.buffer); // or sending one result to a worker would empty the others
  return made;
}

/**
 * Reads a file whose bytes are at hand, straight into the result.
 * @param {Handle} fs
 * @param {string} path
 * @returns {Buffer | undefined} nothing for any other file, or for an error
 */
function readAtHand(fs, path) {
  // Only JSON carries a name that is not UTF-8.
  if (typeof path !== "string" || !path.isWellFormed()) return undefined;
  for (let size; (size = native.read(fs.id, path, slab, used)) >= 0; ) {
    if (size <= slab.length - used) {
      const data = slab.subarray(used, used + size);
      used += (size + 7) & ~7;
      return data;
    }
    if (size > slabSize / 8) {
      const data = Buffer.allocUnsafeSlow(size);
      return native.read(fs.id, path, data, 0) === size ? data : undefined;
    }
    [slab, used] = [newSlab(), 0];
  }
  return undefined;
}

/**
 * A stream gives one record to a read, so no record is taken before it is asked for.
 * @param {Handle} fs
 * @param {() => Call} open
 * @returns {Generator<Call | {item: string}, void, Message>}
 */
function* lines(fs, open) {
  const opening = open();
  const file = new Handle((yield opening).json.handle, fs).collectable();
  try {
    const decoder = new TextDecoder();
    let rest = "";
    for (let data; (data = (yield call(file, "read", { signal: opening.signal })).data).length > 0; ) {
      const parts = decoder.decode(data, { stream: true }).split("\n");
      parts[0] = rest + parts[0];
      rest = /** @type {string} */ (parts.pop());
      for (const line of parts) yield { item: line.endsWith("\r") ? line.slice(0, -1) : line };
    }
    if ((rest += decoder.decode())) yield { item: rest };
  } finally {
    file.release();
  }
}

module.exports = { readAtHand, lines };
