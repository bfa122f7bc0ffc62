"use strict";

const { posix } = require("node:path");

/** @import { Tree } from "./tree.js" */
/** @import { Bound, Mode, Out } from "./types.js" */

/** The methods of a tree whose first argument is a path. */
const bound = /** @type {const} */ ([
  "read", "readJson", "readLines", "write", "writeFile", "stat", "lstat", "exists", "readDirectory", "makeDirectory",
  "remove", "rename", "link", "readLink", "realPath", "truncate", "setAttributes", "open", "lock", "subscribe",
  "walk", "access", "space",
]);

/**
 * One path of a tree, with the tree's methods.
 * @template {Mode} M
 * @typedef {Place<M> & Bound<Tree<M>, (typeof bound)[number]>} Path
 */

/** @template {Mode} M */
class Place {
  #tree;

  static {
    for (const name of bound) {
      const method = /** @this {Place<Mode>} */ function (/** @type {unknown[]} */ ...args) {
        return Reflect.apply(this.#tree[name], this.#tree, [this.path, ...args]);
      };
      Object.defineProperty(this.prototype, name, { value: method, writable: true, configurable: true });
    }
  }

  /**
   * @param {Tree<M>} tree
   * @param {string} path
   */
  constructor(tree, path) {
    this.#tree = tree;
    /** @readonly */
    this.path = path;
  }

  get name() {
    return posix.basename(this.path);
  }

  /** @returns {Path<M>} */
  get parent() {
    return this.#tree.path(posix.dirname(this.path));
  }

  /**
   * @param {string[]} names
   * @returns {Path<M>}
   */
  join(...names) {
    return this.#tree.path(posix.join(this.path, ...names));
  }

  /**
   * @template {BufferEncoding | undefined} [E=undefined]
   * @param {E} [encoding]
   * @returns {Out<M, E extends string ? string : Buffer>}
   */
  readFile(encoding) {
    return this.#tree.readFile(this.path, encoding);
  }

  /**
   * Makes this path a link to target.
   * @param {string} target
   * @returns {Out<M, void>}
   */
  symlink(target) {
    return this.#tree.symlink(target, this.path);
  }

  toString() {
    return this.path;
  }

  toJSON() {
    return this.path;
  }
}

module.exports = { Place };
