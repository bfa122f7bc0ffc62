"use strict";

const { constants } = require("node:os");
const { getSystemErrorMap, inspect } = require("node:util");

// Each of Node's two tables lacks codes that the other has.
const errnos = new Map(Object.entries(constants.errno));
/** @type {Map<string, string>} */
const usualReasons = new Map();
for (const [negative, [code, reason]] of getSystemErrorMap()) {
  errnos.set(code, -negative);
  usualReasons.set(code, reason);
}

/** A failure of a filesystem. Providers and backends throw it to choose their errno. */
class FsError extends Error {
  /**
   * @param {string} code an errno's name, such as "ENOENT"
   * @param {string} [path]
   * @param {string} [reason]
   */
  constructor(code, path = "", reason = usualReasons.get(code) ?? "it failed") {
    super([code, path, reason].filter(Boolean).join(": "));
    Object.defineProperty(this, "name", { value: new.target.name, writable: true, configurable: true });
    this.code = code;
    this.path = path;
    this.reason = reason;
    /** @type {string | undefined} The operation that failed. */
    this.op;
    /** @type {string | undefined} The toolkit's own code, such as "PATH_OUT_OF_BOUNDS". */
    this.toolCode;
  }
}

/** @type {Map<string, new (path?: string, reason?: string) => FsError>} */
const classes = new Map();

/**
 * @param {string[]} codes the first is that of one made by hand
 * @returns {new (path?: string, reason?: string) => FsError}
 */
function coded(...codes) {
  return class extends FsError {
    static codes = codes;
    constructor(/** @type {string=} */ path, /** @type {string=} */ reason, code = codes[0]) {
      super(code, path, reason);
    }
  };
}

class NotFoundError extends coded("ENOENT") {}
class NotADirectoryError extends coded("ENOTDIR") {}
class IsADirectoryError extends coded("EISDIR") {}
class AlreadyExistsError extends coded("EEXIST") {}
class DirectoryNotEmptyError extends coded("ENOTEMPTY") {}
class InvalidOperationError extends coded("EINVAL", "EPERM", "ENOTSUP", "EXDEV") {}
class TooManySymbolicLinksError extends coded("ELOOP") {}

for (const kind of [
  NotFoundError, NotADirectoryError, IsADirectoryError, AlreadyExistsError,
  DirectoryNotEmptyError, InvalidOperationError, TooManySymbolicLinksError,
]) {
  for (const code of Reflect.get(kind, "codes")) classes.set(code, kind);
}

/**
 * Makes the error that the library describes.
 * @param {{code: string, path: string, message: string, op: string, toolCode?: string}} described
 * @returns {FsError}
 */
function errorFrom({ code, path, message, ...details }) {
  const kind = classes.get(code);
  return Object.assign(kind ? Reflect.construct(kind, [path, message, code]) : new FsError(code, path, message), details);
}

/**
 * Gives the errno and the reason to tell the library of whatever was thrown.
 * @param {any} thrown
 * @returns {[number, string]}
 */
function failureOf(thrown) {
  const errno = errnos.get(thrown?.code) ?? constants.errno.EIO;
  const reason = thrown instanceof FsError ? thrown.reason : (thrown?.message ?? thrown);
  return [errno, typeof reason === "string" ? reason : inspect(reason)];
}

/**
 * @param {unknown} error
 * @returns {boolean} whether it says that a handle has been closed
 */
const isStale = (error) => error instanceof FsError && error.code === "EBADF";

module.exports = {
  FsError, NotFoundError, NotADirectoryError, IsADirectoryError, AlreadyExistsError,
  DirectoryNotEmptyError, InvalidOperationError, TooManySymbolicLinksError,
  errorFrom, failureOf, isStale,
};
