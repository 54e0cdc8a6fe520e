// Spans of the time axis, in nanoseconds from the start of the page's clock.

import { formatWeight, roundStep } from "./format.js";

/** @import { Clock } from "./types.js" */
/** @typedef {[number, number]} Span without the second */

const SHORTEST_WINDOW = 10_000;
const FEWEST_GRAINS = 10;
const PIXELS_A_MARK = 100;

/**
 * @param {Clock} clock
 * @returns {Span}
 */
export function wholeSpan({ ticks, stepMs }) {
  return [0, ticks * stepMs * 1e6];
}

/**
 * Widened to whole grains, since only those have exact weights.
 * @param {Clock} clock
 * @param {Span} span
 * @returns {Span}
 */
export function inGrains(clock, [from, to]) {
  const { grain } = clock;
  return [
    Math.max(0, Math.floor(from / grain) * grain),
    Math.min(wholeSpan(clock)[1], Math.ceil(to / grain) * grain),
  ];
}

/**
 * The range between two times, rounded to a step; null if that is nothing or all.
 * @param {Clock} clock
 * @param {number[]} times
 * @param {number} step
 */
export function rangeBetween(clock, times, step) {
  const ends = times.map((time) => Math.round(time / step) * step);
  if (ends[0] === ends[1]) return null;
  const range = inGrains(clock, [Math.min(...ends), Math.max(...ends)]);
  return range[0] < range[1] && range[1] - range[0] < wholeSpan(clock)[1] ? range : null;
}

/**
 * As near to a span as the axis allows; null for the whole axis.
 * @param {Clock} clock
 * @param {Span} span
 * @returns {Span | null}
 */
export function windowOn(clock, [from, to]) {
  const whole = wholeSpan(clock)[1];
  const length = Math.round(Math.max(to - from, SHORTEST_WINDOW, FEWEST_GRAINS * clock.grain));
  if (length >= whole) return null;
  const start = Math.max(0, Math.min(whole - length, Math.round((from + to - length) / 2)));
  return [start, start + length];
}

/**
 * @param {Span} span
 * @param {number} factor of its length
 * @param {number} pivot the share of it that stays in place
 * @returns {Span}
 */
export function scaled([from, to], factor, pivot = 0.5) {
  const still = from + (to - from) * pivot;
  return [still - (still - from) * factor, still + (to - still) * factor];
}

/**
 * @param {Span} span
 * @param {number} share of its length
 * @returns {Span}
 */
export function shifted([from, to], share) {
  return [from + (to - from) * share, to + (to - from) * share];
}

/**
 * Where a time lies in a span, from 0 to 1.
 * @param {Span} span
 * @param {number} time
 */
export function shareOf([from, to], time) {
  return (time - from) / (to - from);
}

/**
 * @param {Span} span
 * @param {number} share
 */
export function timeAt([from, to], share) {
  return from + (to - from) * share;
}

/** @param {number} time */
export function timeText(time) {
  return `${Number((time / 1e9).toFixed(6))} s`;
}

/** @param {number} length */
export function durationText(length) {
  return formatWeight(length, { dimension: "time", factor: 1 });
}

/**
 * The round times in a span.
 * @param {Span} span
 * @param {number} pixels
 */
export function scaleMarks([from, to], pixels) {
  const gap = Math.max(1000, roundStep(((to - from) * PIXELS_A_MARK) / pixels));
  const marks = [];
  for (let mark = Math.ceil(from / gap); mark * gap < to; mark++) marks.push(mark * gap);
  return marks;
}
