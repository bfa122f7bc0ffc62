"use strict";

const { resolve } = require("node:path");
const { Handle } = require("./lib/handle.js");
const { call, library, single } = require("./lib/steps.js");
const { makeToolkit, toolsOver } = require("./lib/tools.js");

/** @typedef {import("./lib/tool-types.js").Toolkit} Toolkit */
/** @typedef {import("./lib/tool-types.js").Tools} Tools */

/**
 * Gives the tools on a folder of the host, which no path or link leaves.
 * @param {string} folder
 * @returns {Toolkit}
 */
function workspace(folder) {
  const root = resolve(folder);
  return makeToolkit(() => single(() => call(library, "workspace", { root }), (reply) => new Handle(reply.json.handle)));
}

/** @type {Map<string, Toolkit>} A folder's jobs outlast a chdir. */
const byFolder = new Map();

/** The tools on whichever folder is current. */
const fs = toolsOver((...args) => {
  const folder = process.cwd();
  const kit = byFolder.get(folder) ?? workspace(folder);
  byFolder.set(folder, kit);
  return kit.call(...args);
});

module.exports = { fs, workspace };
