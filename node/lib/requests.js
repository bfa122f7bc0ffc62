"use strict";
// Serves the library's requests with the providers and backends of this thread.

const { isAsyncFunction } = require("node:util").types;
const { FsError, failureOf } = require("./errors.js");
const { toBytes } = require("./json.js");
const { native } = require("./native.js");

/** @import { Message } from "./native.js" */

/**
 * A host serves one request. It yields each use of the program's own code, as
 * [object, function, ...arguments], and gets back the result, awaited if need be.
 * @typedef {(request: Request) => Generator<[unknown, Function, ...unknown[]], unknown, any>} Host
 */

const deadlock = "a synchronous call cannot wait for asynchronous JavaScript; use the promises form";

/** @type {Map<number, Request>} */
const unanswered = new Map();

class Request {
  /** @type {AbortController | undefined} */
  #controller;
  started = false;

  /**
   * @param {Message} message
   * @param {Host | undefined} host
   */
  constructor(message, host) {
    this.message = message;
    this.host = host;
    unanswered.set(message.id, this);
  }

  /** @returns {AbortSignal} */
  get signal() {
    return (this.#controller ??= new AbortController()).signal;
  }

  /** @param {boolean} blocked whether the event loop is waiting for the answer */
  serve(blocked) {
    this.started = true;
    if (this.host) this.#advance(this.host(this), blocked, (steps) => steps.next());
    else this.abort(new FsError("EHOSTDOWN", "", "the program no longer serves this"));
  }

  /**
   * @param {ReturnType<Host>} steps
   * @param {boolean} blocked
   * @param {(steps: ReturnType<Host>) => ReturnType<ReturnType<Host>["next"]>} resume
   */
  #advance(steps, blocked, resume) {
    try {
      while (unanswered.has(this.message.id)) {
        const step = resume(steps);
        if (step.done) return this.#answer(0, step.value === undefined ? "" : step.value);
        const [self, code, ...args] = step.value;
        // What is known to be asynchronous is not started, so that a retry acts once.
        if (blocked && isAsyncFunction(code)) throw new FsError("EDEADLK", "", deadlock);
        /** @type {any} */
        let result;
        try {
          result = code.apply(self, args);
        } catch (error) {
          resume = () => steps.throw(error);
          continue;
        }
        resume = () => steps.next(result);
        if (typeof result?.then !== "function") continue;
        Promise.resolve(result).then(
          (value) => this.#advance(steps, false, () => steps.next(value)),
          (error) => this.#advance(steps, false, () => steps.throw(error)),
        );
        if (blocked) throw new FsError("EDEADLK", "", `${deadlock}. The function was called, and may still act`);
        return;
      }
    } catch (error) {
      this.abort(error);
    }
  }

  /** @param {unknown} error fails the request, and tells its function to stop */
  abort(error) {
    this.#answer(...failureOf(error));
    (this.#controller ??= new AbortController()).abort(error);
  }

  /**
   * @param {number} errno
   * @param {unknown} result
   */
  #answer(errno, result) {
    native.answer(this.message.id, errno, toBytes(result));
    unanswered.delete(this.message.id);
  }
}

module.exports = { Request, unanswered, deadlock };
