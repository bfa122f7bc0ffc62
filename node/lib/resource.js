"use strict";

const { isStale } = require("./errors.js");
const { hold } = require("./queue.js");
const { call, closing, run, Sequence } = require("./steps.js");

/** @import { Handle } from "./handle.js" */
/** @import { Steps } from "./steps.js" */
/** @import { Abortable, FsEvent, Mode, Out } from "./types.js" */

/**
 * Something to close, by hand or with `using`.
 * @template {Mode} M
 */
class Resource {
  #mode;
  #end;

  /**
   * @param {M} mode
   * @param {(options?: {timeoutMs?: number}) => Steps<void>} end
   */
  constructor(mode, end) {
    this.#mode = mode;
    this.#end = end;
  }

  /**
   * Closing again does nothing.
   * @param {{timeoutMs?: number}} [options] how long a filesystem or a server lets started work finish
   * @returns {Out<M, void>}
   */
  close(options) {
    return run(this.#mode, this.#end(options));
  }

  /** @returns {void} */
  [Symbol.dispose]() {
    run("sync", this.#end());
  }

  /** @returns {Promise<void>} */
  [Symbol.asyncDispose]() {
    return run("async", this.#end());
  }
}

/**
 * The changes below a path. Iteration ends when it is closed, and leaving the loop closes it.
 * @template {Mode} M
 * @extends {Resource<M>}
 */
class Subscription extends Resource {
  /** @type {Sequence<FsEvent>} */
  #events;

  /**
   * @param {M} mode
   * @param {Handle} handle
   * @param {Abortable} [options]
   */
  constructor(mode, handle, { signal } = {}) {
    super(mode, () => closing(handle));
    this.#events = new Sequence(function* () {
      try {
        for (;;) yield { item: (yield call(handle, "next", { signal })).json };
      } catch (error) {
        if (!isStale(error)) throw error;
      } finally {
        handle.release();
      }
    });
  }

  [Symbol.iterator]() {
    return this.#events[Symbol.iterator]();
  }

  [Symbol.asyncIterator]() {
    return this.#events[Symbol.asyncIterator]();
  }
}

/** @type {Set<Handle>} The servers that run. They keep their filesystems from being collected. */
const serving = new Set();

/** @param {Handle} handle a server, or a filesystem for all of its servers */
function stoppedServing(handle) {
  for (const server of serving) if ((server === handle || server.parent === handle) && serving.delete(server)) hold(-1);
}

/**
 * Keeps the process running until it, or its filesystem, is closed.
 * @template {Mode} M
 * @extends {Resource<M>}
 */
class Server extends Resource {
  /**
   * @param {M} mode
   * @param {Handle} handle
   * @param {{mountpoint: string, url: string}} where each is empty if it was not asked for
   */
  constructor(mode, handle, { mountpoint, url }) {
    super(mode, (options) => draining(handle, options));
    this.mountpoint = mountpoint;
    this.url = url;
    serving.add(handle);
    hold(1);
  }
}

/**
 * Closes a filesystem or a server.
 * @param {Handle} handle
 * @param {{timeoutMs?: number}} [options]
 * @returns {Steps<void>}
 */
function* draining(handle, options) {
  stoppedServing(handle);
  yield* closing(handle, options, { drains: true });
}

module.exports = { Resource, Subscription, Server, draining };
