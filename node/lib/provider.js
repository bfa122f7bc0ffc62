"use strict";

const { FsError } = require("./errors.js");
const { parse } = require("./json.js");

/** @import { Offer } from "./handle.js" */
/** @import { Host } from "./requests.js" */
/** @import { Context, Provider } from "./types.js" */

/**
 * @param {Provider} provider
 * @returns {Host}
 */
const hostOf = (provider) => function* (request) {
  const { action, intent } = request.message.json;
  const code = typeof provider === "function" ? provider : provider[action];
  if (typeof code !== "function" || (code !== provider && action in Object.prototype && !Object.hasOwn(provider, action))) {
    throw new FsError("EIO", "", `the provider has no function for the action "${action}"`);
  }
  const json = request.message.data.toString();
  /** @type {Context} */
  const context = { action, intent, json, get signal() { return request.signal; } };
  return yield [provider, code, parse(json), context];
};

/**
 * @param {Offer} offer
 * @param {Record<string, Provider>} [providers]
 * @returns {Record<string, number>} as the library takes them
 */
function offerProviders(offer, providers = {}) {
  return Object.fromEntries(Object.entries(providers).map(([id, provider]) => {
    if (Object(provider) !== provider) throw new TypeError(`the provider "${id}" must be a function, or an object of functions`);
    return [id, offer.add(hostOf(provider))];
  }));
}

module.exports = { offerProviders };
