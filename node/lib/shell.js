"use strict";

const { Command, ShellOutput } = require("./command.js");
const { Handle } = require("./handle.js");
const { openStore } = require("./instance.js");
const { stringify } = require("./json.js");
const { Lazy } = require("./lazy.js");
const { call } = require("./steps.js");
const { Tree, handles } = require("./tree.js");

/** @import { Backend } from "./types.js" */

/** @typedef {string | number | bigint | boolean | object} Word */

/**
 * @param {Word} value
 * @returns {string}
 */
function wordOf(value) {
  // As text, it would make `rm -r /tmp/${missing}` name something.
  if (value === undefined || value === null) throw new TypeError(`a value in the script is ${value}`);
  if (value instanceof ShellOutput) return value.text().replace(/\n+$/, ""); // as $(...) does
  if (Buffer.isBuffer(value)) return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(value);
  if (Object(value) !== value) return String(value);
  const json = stringify(value);
  return json.startsWith('"') ? JSON.parse(json) : json; // a path, a date or a URL is bare
}

/**
 * Gives the library's own filesystem, unless a subclass has changed what a backend does.
 * @param {Backend} fs
 */
function nativeHandle(fs) {
  const names = /** @type {const} */ ([
    "stat", "lstat", "readFile", "writeFile", "readDirectory", "makeDirectory", "remove", "rename", "readLink", "symlink",
  ]);
  return names.every((name) => fs?.[name] === Tree.prototype[name]) ? handles.get(fs) : undefined;
}

/** A bash that runs in this process over a filesystem, and reaches nothing on the host. */
class Shell {
  #session;
  /** @type {Handle | undefined} What was opened to hold a custom backend. */
  #store;

  /**
   * @param {Backend} fs a SkillsFs, a MemoryFS or any FS
   * @param {{cwd?: string, env?: Record<string, string>}} [options]
   */
  constructor(fs, { cwd, ...options } = {}) {
    if (Object(fs) !== fs) throw new TypeError("a Shell needs a filesystem");
    const self = this;
    this.#session = new Lazy(function* () {
      const tree = nativeHandle(fs) ?? (self.#store ??= yield* openStore(fs));
      return new Handle((yield call(tree, "shell", { ...options, dir: cwd })).json.handle, tree);
    });
  }

  /**
   * Runs a template. What is interpolated stays text: an array is several words, and an object is JSON.
   * @type {(parts: TemplateStringsArray, ...values: Word[]) => Command}
   */
  $ = (parts, ...values) => {
    if (!parts?.raw) throw new TypeError("$ is a template tag; to run a string, use run");
    return new Command(this.#session, {
      // Backslashes are the shell's, except those that JavaScript needed.
      parts: parts.raw.map((part) => part.replace(/\\(`|\$(?=\{))|\\\\/g, (whole, escaped) => escaped ?? whole)),
      values: values.map((value) => (Array.isArray(value) ? value : [value]).map(wordOf)),
    });
  };

  /**
   * Runs a script as it is.
   * @param {string} script
   * @param {Word[]} args $1, $2 and so on
   */
  run(script, ...args) {
    if (typeof script !== "string") throw new TypeError(`a script must be a string, not ${typeof script}`);
    return new Command(this.#session, { script, args: args.map(wordOf) });
  }

  /** @returns {Promise<string>} the working directory, which lasts from one script to the next */
  async cwd() {
    return (await this.#session.call("dir")).json;
  }

  /** Stops its scripts. */
  async close() {
    await this.#session.close();
    this.#store?.release();
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

module.exports = { Shell };
