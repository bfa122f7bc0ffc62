"use strict";
// Answers the library's requests for storage from an FS.

const { posix } = require("node:path");
const { FsError } = require("./errors.js");
const { microseconds } = require("./info.js");

/** @import { Offer } from "./handle.js" */
/** @import { Host } from "./requests.js" */
/** @import { Backend, Stat } from "./types.js" */

/**
 * @param {Backend} backend
 * @param {keyof Backend} name
 * @param {unknown[]} args
 * @returns {[unknown, Function, ...unknown[]]}
 */
function use(backend, name, ...args) {
  const method = backend[name];
  if (!method) throw new FsError("ENOTSUP", "", `the backend has no ${name}`);
  return [backend, method, ...args];
}

/** @param {Stat & {name?: string}} stat */
const described = ({ name, type, size, mode, mtime }) => ({ name, type, size, mode, mtime: microseconds(mtime) });

/**
 * @param {Backend} backend
 * @param {string} path
 * @returns {Generator<ReturnType<typeof use>, Stat, any>}
 */
function* lstat(backend, path) {
  if (backend.lstat) return yield use(backend, "lstat", path);
  // stat may follow a link, and a recursive remove must not.
  let target;
  try {
    if (backend.readLink) target = yield use(backend, "readLink", path);
  } catch (error) {
    if (!notALink.includes(/** @type {any} */ (error)?.code)) throw error;
  }
  return typeof target === "string" ? { type: "link", size: Buffer.byteLength(target) } : yield use(backend, "stat", path);
}

const notALink = ["EINVAL", "ENOENT", "ENOTSUP", "ENOSYS", "EISDIR", "EPERM"];

/**
 * @param {Backend} backend
 * @returns {Host}
 */
const hostOf = (backend) => function* ({ message: { json: { method, path, to, target, mode }, data } }) {
  switch (method) {
    case "lstat":
      return described(yield* lstat(backend, path));
    case "list": {
      const entries = [];
      for (const entry of [...(yield use(backend, "readDirectory", path))]) {
        try {
          entries.push(typeof entry === "string" ? { ...described(yield* lstat(backend, posix.join(path, entry))), name: entry } : described(entry));
        } catch (error) {
          if (/** @type {any} */ (error)?.code !== "ENOENT") throw error; // else it was removed meanwhile
        }
      }
      return entries;
    }
    case "read": {
      const content = yield use(backend, "readFile", path);
      if (typeof content === "string" || ArrayBuffer.isView(content)) return content;
      throw new TypeError(`the backend's readFile must give text or bytes, not ${typeof content}`);
    }
    case "readlink":
      return yield use(backend, "readLink", path);
    case "write":
      return void (yield use(backend, "writeFile", path, data, { mode }));
    case "mkdir":
      return void (yield use(backend, "makeDirectory", path, { mode }));
    case "remove":
      return void (yield use(backend, "remove", path));
    case "rename":
      return void (yield use(backend, "rename", path, to));
    case "symlink":
      return void (yield use(backend, "symlink", target, path));
    default:
      throw new FsError("ENOTSUP", "", `a backend cannot ${method}`);
  }
};

/**
 * @param {Offer} offer
 * @param {Backend} backend
 * @returns {object} as the library takes it
 */
function offerBackend(offer, backend) {
  for (const name of /** @type {const} */ (["stat", "readFile", "readDirectory"])) {
    if (typeof backend?.[name] !== "function") throw new TypeError(`a backend needs the method ${name}`);
  }
  return { host: offer.add(hostOf(backend)), readonly: !backend.writeFile, symlinks: Boolean(backend.readLink) };
}

module.exports = { offerBackend };
