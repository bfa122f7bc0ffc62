"use strict";
// JSON in which integers stay exact, since a rounded id names something else. Node 20
// cannot see or write a number's source text, so such integers cross as marked strings.

const { randomUUID } = require("node:crypto");
const { types } = require("node:util");

const mark = randomUUID();
const marked = new RegExp(`"${mark}(-?\\d+)"`, "g");

/**
 * Is JSON.parse, but gives a bigint for an integer that a number cannot hold.
 * @param {string} text
 * @returns {any}
 */
function parse(text) {
  const rounded = JSON.parse(text);
  if (!/\d{16}/.test(text)) return rounded;
  let quoted = false;
  const kept = text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') quoted = !quoted;
    return quoted || !/^-?\d+$/.test(token) || Number.isSafeInteger(Number(token)) ? token : `"${mark}${token}"`;
  });
  return JSON.parse(kept, (_, value) =>
    typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

/** @param {Uint8Array} data may start with a byte-order mark */
const parseBytes = (data) => parse(new TextDecoder().decode(data));

/**
 * Is JSON.stringify, but writes a bigint as an integer, and refuses what would come
 * out as an empty object: a promise that was not awaited, a Map, an Error, a stream.
 * @param {unknown} value
 * @returns {string}
 */
function stringify(value) {
  const text = JSON.stringify(value, (key, member) => {
    if (typeof member === "bigint") return mark + member;
    if (typeof member !== "object" || member === null || Array.isArray(member)) return member;
    if (Object.prototype.toString.call(member) !== "[object Object]" || typeof member.then === "function" || Symbol.asyncIterator in member) {
      throw new TypeError(`a ${member.constructor?.name}${key && ` in "${key}"`} cannot be written as JSON`);
    }
    return member;
  });
  if (text === undefined) throw new TypeError(`expected text, bytes or a value for JSON, not ${typeof value}`);
  return text.replace(marked, "$1");
}

/**
 * @param {unknown} data text, bytes, or else a value to write as JSON
 * @returns {Uint8Array}
 */
function toBytes(data) {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (types.isAnyArrayBuffer(data)) return new Uint8Array(data);
  return Buffer.from(typeof data === "string" ? data : stringify(data));
}

module.exports = { parse, parseBytes, stringify, toBytes };
