"use strict";
// The library counts time in microseconds.

/** @import { Info } from "./types.js" */

/**
 * @param {any} info as the library gives it
 * @returns {Info}
 */
function infoFrom(info) {
  for (const key of ["mtime", "atime", "ctime"]) info[key] = new Date(info[key] / 1000);
  return info;
}

/**
 * @param {Date | undefined} time
 * @returns {number | undefined}
 */
function microseconds(time) {
  if (time === undefined) return undefined;
  const micros = Math.round(Number(time) * 1000);
  if (Number.isNaN(micros)) throw new TypeError(`${time} is not a time`);
  return micros;
}

module.exports = { infoFrom, microseconds };
