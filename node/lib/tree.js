"use strict";

const { File } = require("./file.js");
const { Handle } = require("./handle.js");
const { infoFrom, microseconds } = require("./info.js");
const { parseBytes, toBytes } = require("./json.js");
const { Place } = require("./path.js");
const { lines, readAtHand } = require("./read.js");
const { Resource, Subscription, draining } = require("./resource.js");
const { call, closing, dataOf, jsonOf, run, single, Sequence } = require("./steps.js");
const { makeToolkit } = require("./tools.js");

/** @import { Message } from "./native.js" */
/** @import { Path } from "./path.js" */
/** @import { Toolkit } from "./tool-types.js" */
/** @import { Abortable, Attributes, Data, Info, Mode, Out, WriteOptions } from "./types.js" */

/** @type {WeakMap<object, Handle>} */
const handles = new WeakMap();

// A loop that awaited only settled promises would starve the event loop.
const readsInOneTurn = 256;
let promisedReads = 0;

/**
 * The operations of every filesystem.
 * @template {Mode} M
 * @extends {Resource<M>}
 */
class Tree extends Resource {
  #mode;
  #handle;

  /**
   * @param {M} mode
   * @param {Handle} handle
   */
  constructor(mode, handle) {
    super(mode, (options) => draining(handle, options));
    this.#mode = mode;
    this.#handle = handle;
    handles.set(this, handle);
  }

  /**
   * @param {string} op
   * @param {Record<string, unknown>} paths
   * @param {object} [options]
   * @param {Uint8Array} [data]
   */
  #on(op, paths, options, data) {
    const made = call(this.#handle, op, options, data);
    for (const [key, path] of Object.entries(paths)) {
      // The library would take a missing path for the root.
      if (typeof path !== "string" && !(path instanceof Place)) throw new TypeError(`a path must be a string, not ${typeof path}`);
      made.args[key] = String(path);
    }
    return made;
  }

  /**
   * @template [T=void]
   * @param {string} op
   * @param {Record<string, unknown>} paths
   * @param {object} [options]
   * @param {(reply: Message) => T} [decode]
   * @returns {Out<M, T>}
   */
  #call(op, paths, options, decode) {
    return run(this.#mode, single(() => this.#on(op, paths, options), decode));
  }

  /** @param {Message} reply */
  #child(reply) {
    return new Handle(reply.json.handle, this.#handle);
  }

  /**
   * @template T
   * @param {string} path
   * @param {Abortable | undefined} options
   * @param {(data: Buffer) => T} decode
   * @returns {Out<M, T>}
   */
  #read(path, options, decode) {
    const sync = this.#mode === "sync";
    const data = options === undefined && (sync || ++promisedReads % readsInOneTurn > 0) && readAtHand(this.#handle, path);
    if (data) return /** @type {Out<M, T>} */ (sync ? decode(data) : Promise.resolve(data).then(decode));
    return this.#call("read", { path }, options, (reply) => decode(reply.data));
  }

  /**
   * Reads a whole file.
   * @param {string} path
   * @param {Abortable} [options]
   * @returns {Out<M, Buffer>}
   */
  read(path, options) {
    return this.#read(path, options, (data) => data);
  }

  /**
   * Is read, with an encoding if text is wanted.
   * @template {BufferEncoding | undefined} [E=undefined]
   * @param {string} path
   * @param {E} [encoding]
   * @returns {Out<M, E extends string ? string : Buffer>}
   */
  readFile(path, encoding) {
    return this.#read(path, undefined, (data) => /** @type {any} */ (encoding ? data.toString(encoding) : data));
  }

  /**
   * Reads JSON. An integer that a number cannot hold is a bigint.
   * @param {string} path
   * @param {Abortable} [options]
   * @returns {Out<M, any>}
   */
  readJson(path, options) {
    return this.#read(path, options, parseBytes);
  }

  /**
   * Gives the lines of a file or the records of a stream, without their ends. The
   * file is opened when the loop starts, and closed when it is left.
   * @param {string} path
   * @param {Abortable} [options]
   * @returns {Iterable<string> & AsyncIterable<string>}
   */
  readLines(path, options) {
    return new Sequence(() => lines(this.#handle, () => this.#on("open", { path }, { ...options, flags: "r" })));
  }

  /**
   * Replaces a stored file, adds to a stream, or performs an action.
   * @param {string} path
   * @param {Data} data
   * @param {WriteOptions} [options]
   * @returns {Out<M, Buffer>} the action's result
   */
  write(path, data, options) {
    return run(this.#mode, single(() => this.#on("write", { path }, options, toBytes(data)), dataOf));
  }

  /**
   * Is write.
   * @param {string} path
   * @param {Data} data
   * @param {WriteOptions} [options]
   * @returns {Out<M, Buffer>}
   */
  writeFile(path, data, options) {
    return this.write(path, data, options);
  }

  /**
   * @param {string} path
   * @param {Abortable} [options]
   * @returns {Out<M, Info>}
   */
  stat(path, options) {
    return this.#call("stat", { path }, options, (reply) => infoFrom(reply.json));
  }

  /**
   * Is stat, but of a link itself.
   * @param {string} path
   * @param {Abortable} [options]
   * @returns {Out<M, Info>}
   */
  lstat(path, options) {
    return this.#call("lstat", { path }, options, (reply) => infoFrom(reply.json));
  }

  /**
   * Fails if it cannot tell.
   * @param {string} path
   * @param {Abortable} [options]
   * @returns {Out<M, boolean>}
   */
  exists(path, options) {
    return this.#call("exists", { path }, options, jsonOf);
  }

  /**
   * @param {string} path
   * @param {Abortable} [options]
   * @returns {Out<M, Info[]>}
   */
  readDirectory(path, options) {
    return this.#call("list", { path }, options, (reply) => reply.json.map(infoFrom));
  }

  /**
   * Lists all that is below a folder, without following links. Each name is a whole path.
   * @param {string} path
   * @param {Abortable} [options]
   * @returns {Out<M, Info[]>}
   */
  walk(path, options) {
    return this.#call("walk", { path }, options, (reply) => reply.json.map(infoFrom));
  }

  /**
   * Fails unless the path may be used so.
   * @param {string} path
   * @param {number} [mode] R_OK, W_OK and X_OK of node:fs
   * @returns {Out<M, void>}
   */
  access(path, mode) {
    return this.#call("access", { path }, { mode });
  }

  /**
   * Gives the bytes of the storage that holds a path.
   * @param {string} path
   * @returns {Out<M, {total: number, free: number}>}
   */
  space(path) {
    return this.#call("space", { path }, {}, ({ json: [total, free] }) => ({ total, free }));
  }

  /**
   * @param {string} path
   * @param {{recursive?: boolean, mode?: number} & Abortable} [options]
   * @returns {Out<M, void>}
   */
  makeDirectory(path, options) {
    return run(this.#mode, single(() => {
      const { args: { recursive, ...args }, ...rest } = this.#on("mkdir", { path }, options);
      return { ...rest, args: { ...args, parents: recursive } };
    }));
  }

  /**
   * @param {string} path
   * @param {{recursive?: boolean, force?: boolean} & Abortable} [options] force: a missing path is no error
   * @returns {Out<M, void>}
   */
  remove(path, options) {
    return this.#call("remove", { path }, options);
  }

  /**
   * @param {string} path
   * @param {string} to
   * @param {{noReplace?: boolean} & Abortable} [options]
   * @returns {Out<M, void>}
   */
  rename(path, to, options) {
    return this.#call("rename", { path, to }, options);
  }

  /**
   * Gives a file a further name.
   * @param {string} path
   * @param {string} to
   * @returns {Out<M, void>}
   */
  link(path, to) {
    return this.#call("link", { path, to });
  }

  /**
   * Makes path a link to target.
   * @param {string} target
   * @param {string} path
   * @returns {Out<M, void>}
   */
  symlink(target, path) {
    return this.#call("symlink", { path, target });
  }

  /**
   * @param {string} path
   * @returns {Out<M, string>}
   */
  readLink(path) {
    return this.#call("readlink", { path }, {}, jsonOf);
  }

  /**
   * @param {string} path
   * @returns {Out<M, string>}
   */
  realPath(path) {
    return this.#call("realpath", { path }, {}, jsonOf);
  }

  /**
   * @param {string} path
   * @returns {Out<M, void>}
   */
  truncate(path, size = 0) {
    return this.#call("truncate", { path }, { size });
  }

  /**
   * Changes a link itself, not what it leads to.
   * @param {string} path
   * @param {Attributes} attributes
   * @returns {Out<M, void>}
   */
  setAttributes(path, attributes) {
    const args = () => ({ ...attributes, atime: microseconds(attributes.atime), mtime: microseconds(attributes.mtime) });
    return run(this.#mode, single(() => this.#on("setattr", { path }, args())));
  }

  /**
   * @param {string} path
   * @param {`${"r" | "w" | "a" | "x"}${"" | "+"}`} [flags]
   * @param {{mode?: number} & Abortable} [options]
   * @returns {Out<M, File<M>>}
   */
  open(path, flags = "r", options) {
    const wrap = (/** @type {Message} */ reply) => new File(this.#mode, this.#child(reply).collectable(), flags !== "r");
    return this.#call("open", { path }, { ...options, flags }, wrap);
  }

  /**
   * Takes an advisory lock, which lasts until it or the filesystem is closed.
   * @param {string} path
   * @param {{shared?: boolean, noWait?: boolean} & Abortable} [options]
   * @returns {Out<M, Resource<M>>}
   */
  lock(path, options) {
    return this.#call("lock", { path }, options, (reply) => {
      const handle = this.#child(reply);
      return new Resource(this.#mode, () => closing(handle));
    });
  }

  /**
   * @param {string} path
   * @param {{buffer?: number} & Abortable} [options] buffer: the events kept before an "overflow"
   * @returns {Out<M, Subscription<M>>}
   */
  subscribe(path, options) {
    return this.#call("subscribe", { path }, options, (reply) => new Subscription(this.#mode, this.#child(reply).collectable(), options));
  }

  /**
   * @param {string} path
   * @returns {Path<M>}
   */
  path(path) {
    return /** @type {Path<M>} */ (new Place(this, path));
  }

  /** @returns {Toolkit} an agent's 14 tools on this tree */
  toolkit() {
    return makeToolkit(() => single(() => call(this.#handle, "toolkit"), (reply) => this.#child(reply)));
  }
}

module.exports = { Tree, handles };
