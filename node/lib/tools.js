"use strict";

const { toBytes } = require("./json.js");
const { Lazy } = require("./lazy.js");

/** @import { Handle } from "./handle.js" */
/** @import { Steps } from "./steps.js" */
/** @import { Toolkit, Tools } from "./tool-types.js" */

/** @type {Record<keyof Tools, string[]>} The inputs that each tool takes in order. */
const ordered = {
  read: ["path"], write: ["path", "content"], edit: ["path", "old", "new"], ls: ["path"], stat: ["path"],
  mkdir: ["path"], rm: ["path"], mv: ["from", "to"], cp: ["from", "to"], search: ["query"],
  shell: ["command"], status: ["jobId"], abort: ["jobId"], wait: ["jobId"],
};

/**
 * @param {Toolkit["call"]} call
 * @returns {Tools}
 */
function toolsOver(call) {
  const tool = (/** @type {string} */ name, /** @type {string[]} */ keys) => async (/** @type {any[]} */ ...args) => {
    while (args.length > 0 && args.at(-1) === undefined) args.pop();
    // A Buffer or a Path in the last place is an input.
    const named = Object.prototype.toString.call(args.at(-1)) === "[object Object]" && !args.at(-1).toJSON;
    const { signal, ...input } = named ? args.pop() : { signal: undefined };
    if (args.length > keys.length) throw new TypeError(`${name} takes ${keys.join(", ")} and then an object of options`);
    for (const [i, value] of args.entries()) Object.assign(input, { [keys[i]]: value });
    const reply = await call(name, input, { signal });
    return Reflect.get(input, "json") ? reply.value : reply.text;
  };
  return /** @type {any} */ (Object.fromEntries(Object.entries(ordered).map(([name, keys]) => [name, tool(name, keys)])));
}

/**
 * @param {() => Steps<Handle>} open
 * @returns {Toolkit}
 */
function makeToolkit(open) {
  const kit = new Lazy(open);
  /** @type {Toolkit["call"]} */
  const call = async (name, input = {}, options) => (await kit.call("call", { ...options, name }, toBytes(input))).json;
  const close = () => kit.close();
  return { ...toolsOver(call), tools: async () => (await kit.call("tools")).json, call, close, [Symbol.asyncDispose]: close };
}

module.exports = { makeToolkit, toolsOver };
