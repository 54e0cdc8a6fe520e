// The flags that make a command select what the page shows.

/** @import { Clock, Flag, ProfileData } from "./types.js" */
/** @import { View } from "./view.js" */

/** @param {bigint} nanoseconds */
function seconds(nanoseconds) {
  const digits = `${nanoseconds}`.padStart(10, "0");
  return `${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/0{1,6}$/, "");
}

/**
 * Within the ranges that the page was made with, which may end inside it.
 * @param {Clock} time
 * @param {[number, number]} range
 */
function timeValue({ startMs, madeWith }, range) {
  const [from, past] = range.map((time) => BigInt(startMs) * 1000000n + BigInt(time));
  const to = past - 1n;
  const parts = madeWith
    .map(({ first, last }) => [BigInt(first), BigInt(last)])
    .map(([first, last]) => [first > from ? first : from, last < to ? last : to])
    .filter(([first, last]) => first <= last);
  return (parts.length > 0 ? parts : [[from, to]]).map((ends) => ends.map(seconds)).join(" ");
}

/**
 * Those that the page was made with, and the reader's choices in place of their like.
 * @param {ProfileData} data
 * @param {View} view
 * @returns {Flag[]}
 */
export function selectingFlags({ notes, seriesFlag, series, threads, time }, view) {
  const flags = [];
  if (seriesFlag) flags.push({ name: seriesFlag, value: series[view.event].name });
  const { tid = -1, name = "" } = threads[view.thread] ?? {};
  if (tid >= 0) flags.push({ name: "--tid", value: `${tid}` });
  else if (name)
    flags.push({ name: "--comms", value: name.replace(/[*?[\\]/g, "\\$&").replace(/,/g, "?") });
  if (time && view.range) flags.push({ name: "--time", value: timeValue(time, view.range) });
  const chosen = new Set(flags.map((flag) => flag.name));
  return [...notes.flags.filter((flag) => !chosen.has(flag.name)), ...flags];
}

/**
 * To paste into a shell.
 * @param {Flag[]} flags
 */
export function flagsText(flags) {
  /** @param {string} word */
  const quoted = (word) =>
    /^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`;
  return flags.map(({ name, value }) => (value ? `${name} ${quoted(value)}` : name)).join(" ");
}
