"use strict";

const { FsError } = require("./errors.js");
const { call, closing, run, single } = require("./steps.js");

/** @import { Handle } from "./handle.js" */
/** @import { Steps } from "./steps.js" */

/** A handle that is opened at its first use, since opening may need the event loop. */
class Lazy {
  #open;
  /** @type {Promise<Handle> | undefined} */
  #opened;
  #closed = false;

  /** @param {() => Steps<Handle>} open */
  constructor(open) {
    this.#open = open;
  }

  /**
   * @param {string} op
   * @param {object} [options]
   * @param {Uint8Array} [data]
   */
  async call(op, options, data) {
    if (this.#closed) throw new FsError("EBADF", "", "it has been closed");
    this.#opened ??= run("async", this.#open()).then(
      (handle) => handle.collectable(),
      (error) => {
        this.#opened = undefined;
        throw error;
      },
    );
    const handle = await this.#opened;
    return run("async", single(() => call(handle, op, options, data), (reply) => reply));
  }

  async close() {
    this.#closed = true;
    // Whoever used it has had the failure to open it.
    const handle = await this.#opened?.catch(() => undefined);
    if (handle) await run("async", closing(handle));
  }
}

module.exports = { Lazy };
