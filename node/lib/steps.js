"use strict";
// Each operation is written once, as a generator that yields its calls. It is run
// either at once or as a promise.

const { isStale } = require("./errors.js");
const { Handle } = require("./handle.js");
const { callNow, callLater } = require("./queue.js");

/** @import { Message } from "./native.js" */
/** @import { Call } from "./queue.js" */
/** @import { Mode, Out } from "./types.js" */

/**
 * @template T
 * @typedef {Generator<Call, T, Message>} Steps
 */

/** The target of the operations that open a filesystem. */
const library = new Handle(0);

/**
 * @param {Handle} target
 * @param {string} op
 * @param {object} [options] the operation's arguments, and perhaps a signal
 * @param {Uint8Array} [data]
 * @returns {Call}
 */
function call(target, op, options = {}, data) {
  if (typeof options !== "object") throw new TypeError(`the options of ${op} must be an object, not a ${typeof options}`);
  const { signal, ...args } = /** @type {{signal?: AbortSignal}} */ (options);
  return { target, op, args, data, signal };
}

/**
 * The steps of an operation that is one call.
 * @template [T=void]
 * @param {() => Call} make is put off, so that bad arguments reject a promise
 * @param {(reply: Message) => T} [decode]
 * @returns {Steps<T>}
 */
function* single(make, decode) {
  const reply = yield make();
  return /** @type {T} */ (decode?.(reply));
}

/** @param {Message} reply */
const dataOf = (reply) => reply.data;
/** @param {Message} reply */
const jsonOf = (reply) => reply.json;

/**
 * Runs steps until they give something other than a call.
 * @template T, R
 * @param {Generator<Call | {item: T}, R, any>} steps
 * @returns {IteratorResult<{item: T}, R>}
 */
function advanceNow(steps) {
  let step = steps.next();
  while (!step.done && "op" in step.value) {
    let reply;
    try {
      reply = callNow(step.value);
    } catch (error) {
      step = steps.throw(error);
      continue;
    }
    step = steps.next(reply);
  }
  return /** @type {any} */ (step);
}

/**
 * @template T, R
 * @param {Generator<Call | {item: T}, R, any>} steps
 * @returns {Promise<IteratorResult<{item: T}, R>>}
 */
async function advanceLater(steps) {
  let step = steps.next();
  while (!step.done && "op" in step.value) {
    step = await callLater(step.value).then((reply) => steps.next(reply), (error) => steps.throw(error));
  }
  return /** @type {any} */ (step);
}

/**
 * @template {Mode} M
 * @template T
 * @param {M} mode
 * @param {Steps<T>} steps
 * @returns {Out<M, T>}
 */
function run(mode, steps) {
  return /** @type {any} */ (mode === "sync" ? advanceNow(steps).value : advanceLater(steps).then((end) => end.value));
}

/**
 * Items that `for of` waits for synchronously, and `for await` does not.
 * @template T
 */
class Sequence {
  #begin;

  /** @param {() => Generator<Call | {item: T}, void, Message>} begin */
  constructor(begin) {
    this.#begin = begin;
  }

  /** @returns {Generator<T, void>} */
  *[Symbol.iterator]() {
    const steps = this.#begin();
    try {
      for (let step; !(step = advanceNow(steps)).done; ) yield step.value.item;
    } finally {
      steps.return();
    }
  }

  /** @returns {AsyncGenerator<T, void>} */
  async *[Symbol.asyncIterator]() {
    const steps = this.#begin();
    try {
      for (let step; !(step = await advanceLater(steps)).done; ) yield step.value.item;
    } finally {
      steps.return();
    }
  }
}

/**
 * @param {Handle} handle
 * @param {{timeoutMs?: number}} [options]
 * @param {{drains?: boolean, commits?: boolean}} [manner] commits: it fails if its filesystem closed first
 * @returns {Steps<void>}
 */
function* closing(handle, { timeoutMs } = {}, { drains, commits } = {}) {
  if (handle.closed) return;
  handle.closed = true;
  try {
    yield { ...call(handle, "close", { timeoutMs }), drains, ended: () => handle.release() };
  } catch (error) {
    if (commits || !isStale(error)) throw error;
  }
}

module.exports = { library, call, single, dataOf, jsonOf, run, closing, Sequence };
