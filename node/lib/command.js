"use strict";

const { parseBytes, toBytes } = require("./json.js");

/** @import { Lazy } from "./lazy.js" */
/** @import { Data } from "./types.js" */

/** What a script gave. */
class ShellOutput {
  /**
   * @param {number} exitCode
   * @param {Buffer} stdout
   * @param {Buffer} stderr
   */
  constructor(exitCode, stdout, stderr) {
    this.exitCode = exitCode;
    this.stdout = stdout;
    this.stderr = stderr;
  }

  /** @returns {Buffer} */
  bytes() {
    return this.stdout;
  }

  /** @param {BufferEncoding} [encoding] */
  text(encoding) {
    return this.stdout.toString(encoding);
  }

  /** An integer that a number cannot hold is a bigint. */
  json() {
    return parseBytes(this.stdout);
  }

  /** Gives the lines without their ends. */
  lines() {
    const lines = this.text().split(/\r?\n/);
    if (lines.at(-1) === "") lines.pop();
    return lines;
  }
}

/** A script that ended with a non-zero exit code. */
class ShellError extends Error {
  /**
   * @param {ShellOutput} output
   * @param {string} [stopped] why the shell stopped it
   */
  constructor({ exitCode, stdout, stderr }, stopped) {
    const why = stopped ?? stderr.subarray(-1000).toString().trim();
    super(`the script ended with exit code ${exitCode}${why && `: ${why}`}`);
    this.name = "ShellError";
    this.exitCode = exitCode;
    this.stdout = stdout;
    this.stderr = stderr;
  }
}

/**
 * A script that starts as soon as the code that made it gives way, awaited or not.
 * @implements {PromiseLike<ShellOutput>}
 */
class Command {
  /** @type {{dir?: string, env?: Record<string, string>, timeoutMs?: number, signal?: AbortSignal, stdin?: Uint8Array, nothrow?: boolean} | undefined} Until it starts. */
  #settings = {};
  /** @type {Promise<ShellOutput>} */
  #output;

  /**
   * @param {Lazy} session
   * @param {object} script
   */
  constructor(session, script) {
    this.#output = Promise.resolve().then(async () => {
      const settings = this.#settings;
      // Setting it up threw, and without what was asked for it must not run.
      if (!settings) return new Promise(() => {});
      this.#settings = undefined;
      const { stdin, nothrow, ...options } = settings;
      const { json, data } = await session.call("exec", { ...script, ...options }, stdin);
      const output = new ShellOutput(json.exitCode, data.subarray(0, json.stdoutSize), data.subarray(json.stdoutSize));
      if (output.exitCode !== 0 && !nothrow) throw new ShellError(output, json.stopped);
      return output;
    });
  }

  /** @param {(settings: {env?: Record<string, string>}) => object} change */
  #set(change) {
    const settings = this.#settings;
    if (!settings) throw new Error("the script has already started; set it up in the statement that makes it");
    this.#settings = undefined;
    this.#settings = { ...settings, ...change(settings) };
    return this;
  }

  /**
   * Runs it in another folder, and leaves the shell's own as it is.
   * @param {string | {path: string}} dir
   */
  cwd(dir) {
    return this.#set(() => {
      const path = typeof dir === "string" ? dir : dir?.path;
      if (!path) throw new TypeError(`cwd needs a path, not ${JSON.stringify(dir)}`);
      return { dir: path };
    });
  }

  /** @param {Record<string, string>} variables */
  env(variables) {
    return this.#set(({ env }) => ({ env: { ...env, ...variables } }));
  }

  /** @param {Data} data */
  stdin(data) {
    return this.#set(() => ({ stdin: toBytes(data) }));
  }

  /** @param {number} milliseconds after which it is stopped, with exit code 124 */
  timeout(milliseconds) {
    return this.#set(() => ({ timeoutMs: Math.ceil(milliseconds) }));
  }

  /** @param {AbortSignal} signal stops it */
  signal(signal) {
    return this.#set(() => ({ signal }));
  }

  /** Takes a non-zero exit code as no error. */
  nothrow() {
    return this.#set(() => ({ nothrow: true }));
  }

  async bytes() {
    return (await this).bytes();
  }

  /** @param {BufferEncoding} [encoding] */
  async text(encoding) {
    return (await this).text(encoding);
  }

  async json() {
    return (await this).json();
  }

  /** @returns {Promise<string[]> & AsyncIterable<string>} for `await`, or for `for await` */
  lines() {
    const lines = this.then((output) => output.lines());
    return Object.assign(lines, { async *[Symbol.asyncIterator]() { yield* await lines; } });
  }

  /** @type {Promise<ShellOutput>["then"]} */
  then = (fulfilled, rejected) => this.#output.then(fulfilled, rejected);
  /** @type {Promise<ShellOutput>["catch"]} */
  catch = (rejected) => this.#output.catch(rejected);
  /** @type {Promise<ShellOutput>["finally"]} */
  finally = (settled) => this.#output.finally(settled);
}

module.exports = { Command, ShellError, ShellOutput };
