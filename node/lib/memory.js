"use strict";

const { openStore } = require("./instance.js");
const { run } = require("./steps.js");
const { Tree } = require("./tree.js");

/**
 * An empty, writable tree in memory.
 * @extends {Tree<"sync">}
 */
class MemoryFS extends Tree {
  constructor() {
    const handle = run("sync", openStore());
    super("sync", handle);
    /** @readonly The same tree, with methods that give promises. */
    this.promises = new Tree("async", handle);
  }
}

module.exports = { MemoryFS };
