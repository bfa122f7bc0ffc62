"use strict";

const { ShellError } = require("./lib/command.js");
const {
  FsError, NotFoundError, NotADirectoryError, IsADirectoryError, AlreadyExistsError,
  DirectoryNotEmptyError, InvalidOperationError, TooManySymbolicLinksError,
} = require("./lib/errors.js");
const { Handle } = require("./lib/handle.js");
const { Instance, openInstance } = require("./lib/instance.js");
const { MemoryFS } = require("./lib/memory.js");
const { Shell } = require("./lib/shell.js");
const { run } = require("./lib/steps.js");

/** @typedef {import("./lib/types.js").Action} Action */
/** @typedef {import("./lib/types.js").Backend} Backend */
/** @typedef {import("./lib/types.js").Config} Config */
/** @typedef {import("./lib/types.js").Context} Context */
/** @typedef {import("./lib/types.js").FS} FS */
/** @typedef {import("./lib/types.js").FsEvent} FsEvent */
/** @typedef {import("./lib/types.js").Info} Info */
/** @typedef {import("./lib/types.js").OpenOptions} OpenOptions */
/** @typedef {import("./lib/types.js").Provider} Provider */
/** @typedef {import("./lib/types.js").Stat} Stat */
/** @typedef {import("./lib/tool-types.js").Toolkit} Toolkit */

/**
 * An application's capabilities as files.
 * @extends {Instance<"sync">}
 */
class SkillsFs extends Instance {
  /**
   * @param {Config | string | URL} [config] an object or a file; with none, the demo
   * @param {OpenOptions} [options]
   */
  constructor(config, options) {
    const handle = config instanceof Handle ? config : run("sync", openInstance(config, options));
    super("sync", handle);
    /** @readonly The same filesystem, with methods that give promises. */
    this.promises = new Instance("async", handle);
  }

  /**
   * Is the constructor, without blocking while providers start.
   * @param {Config | string | URL} [config]
   * @param {OpenOptions} [options]
   * @returns {Promise<SkillsFs>}
   */
  static async open(config, options) {
    return new this(/** @type {any} */ (await run("async", openInstance(config, options))));
  }
}

// In this form both Node and TypeScript see the names, so this file serves `import` too.
module.exports = SkillsFs;
module.exports.SkillsFs = SkillsFs;
module.exports.MemoryFS = MemoryFS;
module.exports.Shell = Shell;
module.exports.ShellError = ShellError;
module.exports.FsError = FsError;
module.exports.NotFoundError = NotFoundError;
module.exports.NotADirectoryError = NotADirectoryError;
module.exports.IsADirectoryError = IsADirectoryError;
module.exports.AlreadyExistsError = AlreadyExistsError;
module.exports.DirectoryNotEmptyError = DirectoryNotEmptyError;
module.exports.InvalidOperationError = InvalidOperationError;
module.exports.TooManySymbolicLinksError = TooManySymbolicLinksError;
