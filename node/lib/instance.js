"use strict";

const { fileURLToPath } = require("node:url");
const { offerBackend } = require("./backend.js");
const { Handle, Offer } = require("./handle.js");
const { stringify } = require("./json.js");
const { offerProviders } = require("./provider.js");
const { queue } = require("./queue.js");
const { Server } = require("./resource.js");
const { call, jsonOf, library, run, single } = require("./steps.js");
const { Tree } = require("./tree.js");

/** @import { Call } from "./queue.js" */
/** @import { Steps } from "./steps.js" */
/** @import { Additions, Backend, Config, Mode, OpenOptions, Out, Provided, ServeOptions } from "./types.js" */

/**
 * Makes a call that hands the library providers or backends.
 * @param {(offer: Offer) => Call} make
 * @param {Handle} [fs] or else the call opens one
 * @returns {Steps<Handle>}
 */
function* offering(make, fs) {
  const offer = new Offer();
  try {
    const reply = yield make(offer);
    fs ??= new Handle(reply.json.handle).collectable();
    fs.adopt(offer.ids);
    return fs;
  } catch (error) {
    offer.withdraw();
    throw error;
  }
}

/** @param {Config} config */
function written(config) {
  if (typeof config !== "object" || config === null) throw new TypeError(`a configuration must be an object, not ${config}`);
  return Buffer.from(stringify(config));
}

/**
 * @param {Config | string | URL} [config]
 * @param {OpenOptions} [options]
 */
const openInstance = (config, options) => offering((offer) => {
  const file = config instanceof URL ? fileURLToPath(config) : config;
  // The library would take it for no file, and open the demo.
  if (file === "") throw new TypeError("the path of the configuration is empty");
  const args = { ...options, queue, providers: offerProviders(offer, options?.providers) };
  return typeof file === "string" ? call(library, "open", { ...args, file }) : call(library, "open", args, file === undefined ? file : written(file));
});

/** @param {Backend} [backend] or else memory */
const openStore = (backend) => offering((offer) => call(library, "store", { queue, backend: backend && offerBackend(offer, backend) }));

/**
 * A filesystem that a configuration describes.
 * @template {Mode} M
 * @extends {Tree<M>}
 */
class Instance extends Tree {
  #mode;
  #handle;

  /**
   * @param {M} mode
   * @param {Handle} handle
   */
  constructor(mode, handle) {
    super(mode, handle);
    this.#mode = mode;
    this.#handle = handle;
  }

  /**
   * Adds all of these or none. They outlast reloads, and replace earlier ones of the same path or id.
   * @param {Additions} additions
   * @returns {Out<M, void>}
   */
  mount(additions) {
    return run(this.#mode, this.#mount(() => additions));
  }

  /**
   * @param {() => Additions} make
   * @returns {Steps<void>}
   */
  *#mount(make) {
    const { providers, backends = {}, ...rest } = make();
    yield* offering((offer) => call(this.#handle, "mount", {
      ...rest,
      providers: offerProviders(offer, providers),
      backends: Object.fromEntries(Object.entries(backends).map(([path, backend]) => [path, offerBackend(offer, backend)])),
    }), this.#handle);
  }

  /**
   * Mounts functions as a file, or with `list` as a folder.
   * @param {string} path may have parameters, as "/users/:id"
   * @param {Provided} provided
   * @returns {Out<M, void>}
   */
  provide(path, provided) {
    return run(this.#mode, this.#mount(() => {
      const { read, write, list, ...keys } = provided;
      if (list ? read || write : !read && !write) throw new TypeError("provide needs read or write for a file, or list for a folder");
      const provider = `node:${path}`;
      const actions = list ? { kind: "dynamic_dir", read: "list" } : { kind: "api", read: read && "read", write: write && "write" };
      return { mounts: [{ ...actions, ...keys, path, provider }], providers: { [provider]: /** @type {any} */ (provided) } };
    }));
  }

  /**
   * Removes what mount or provide put at a path.
   * @param {string} path
   * @returns {Out<M, void>}
   */
  unmount(path) {
    return run(this.#mode, single(() => call(this.#handle, "unmount", { path })));
  }

  /**
   * Takes a new configuration, or reads the file again. If it fails, nothing changes.
   * @param {Config} [config]
   * @returns {Out<M, string[]>} the keys whose change needs a restart
   */
  reload(config) {
    return run(this.#mode, single(() => call(this.#handle, "reload", {}, config === undefined ? config : written(config)), jsonOf));
  }

  /**
   * Serves the tree through FUSE, HTTP or both.
   * @param {ServeOptions} options
   * @returns {Out<M, Server<M>>}
   */
  serve(options) {
    const started = (/** @type {{json: any}} */ { json }) => new Server(this.#mode, new Handle(json.handle, this.#handle), json);
    return run(this.#mode, single(() => call(this.#handle, "serve", options), started));
  }
}

module.exports = { Instance, openInstance, openStore };
