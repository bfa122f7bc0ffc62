"use strict";

const { infoFrom } = require("./info.js");
const { toBytes } = require("./json.js");
const { Resource } = require("./resource.js");
const { call, closing, dataOf, jsonOf, run, single } = require("./steps.js");

/** @import { Handle } from "./handle.js" */
/** @import { Message } from "./native.js" */
/** @import { Abortable, Data, Info, Mode, Out } from "./types.js" */

/**
 * An open file. Closing it commits what was written; one that is only dropped commits nothing.
 * @template {Mode} M
 * @extends {Resource<M>}
 */
class File extends Resource {
  #mode;
  #handle;

  /**
   * @param {M} mode
   * @param {Handle} handle
   * @param {boolean} writable
   */
  constructor(mode, handle, writable) {
    super(mode, () => closing(handle, {}, { commits: writable }));
    this.#mode = mode;
    this.#handle = handle;
  }

  /**
   * @template [T=void]
   * @param {string} op
   * @param {object} [args]
   * @param {(reply: Message) => T} [decode]
   * @returns {Out<M, T>}
   */
  #call(op, args, decode) {
    return run(this.#mode, single(() => call(this.#handle, op, args), decode));
  }

  /**
   * Gives up to size bytes (64 KiB), at most one record of a stream, and nothing at the end.
   * A size of -1 is all the rest, or a whole record.
   * @param {{size?: number, offset?: number} & Abortable} [options] an offset leaves the position alone
   * @returns {Out<M, Buffer>}
   */
  read(options) {
    return this.#call("read", options, dataOf);
  }

  /**
   * Gives one line with its end, and nothing at the end.
   * @param {Abortable} [options]
   * @returns {Out<M, Buffer>}
   */
  readLine(options) {
    return this.#call("line", options, dataOf);
  }

  /**
   * @param {Data} data
   * @param {{offset?: number} & Abortable} [options] an offset leaves the position alone
   * @returns {Out<M, void>}
   */
  write(data, options) {
    return run(this.#mode, single(() => call(this.#handle, "write", options, toBytes(data))));
  }

  /**
   * @param {number} offset
   * @param {0 | 1 | 2} [whence] from the start, the position or the end
   * @returns {Out<M, number>} the new position
   */
  seek(offset, whence) {
    return this.#call("seek", { offset, whence }, jsonOf);
  }

  /** @returns {Out<M, void>} */
  truncate(size = 0) {
    return this.#call("truncate", { size });
  }

  /** @returns {Out<M, Info>} */
  stat() {
    return this.#call("stat", {}, (reply) => infoFrom(reply.json));
  }

  /** @returns {Out<M, void>} */
  sync() {
    return this.#call("sync");
  }

  /**
   * Sends the payload as closing would, and gives the result of the last action.
   * @param {Abortable} [options]
   * @returns {Out<M, Buffer>}
   */
  commit(options) {
    return this.#call("commit", options, dataOf);
  }
}

module.exports = { File };
