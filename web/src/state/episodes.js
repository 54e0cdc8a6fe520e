// The episodes of `timeline`, on the page's axis.

import { formatPercent } from "./format.js";
import { labelOf } from "./names.js";
import { durationText, inGrains } from "./time_axis.js";

/** @import { EpisodeRow, ProfileData } from "./types.js" */
/** @typedef {{row: EpisodeRow, range: import("./time_axis.js").Span}} Episode */

/**
 * @param {ProfileData} data
 * @returns {Episode[]}
 */
export function episodesOf({ episodes, time }) {
  if (!time) return [];
  return episodes.map((row) => {
    const [first, last] = row.time
      .split(",")
      .map((text) => Number(BigInt(text.replace(".", "")) - BigInt(time.startMs) * 1000000n));
    return { row, range: inGrains(time, [first, last + 1]) };
  });
}

/**
 * The change of view that selects it, and chooses its function.
 * @param {Episode} episode
 * @param {ProfileData} data
 * @returns {Partial<import("./view.js").View>}
 */
export function selecting({ row, range }, { routines }) {
  const routine = routines.findIndex(({ name }, id) => id > 0 && name === row.function.name);
  return { range, routine: Math.max(0, routine), host: 0 };
}

/** @param {Episode} episode */
export function episodeTitle({ row }) {
  const [start, end] = [row.start, row.end].map((time) => (time / 1e9).toFixed(3));
  const wait = row.state === "running" ? "" : ` waits (${row.state})`;
  return `${labelOf(row.function)}${wait}, ${start} to ${end} s`;
}

/** @param {Episode} episode */
export function episodeLines(episode) {
  const { row } = episode;
  const whole = row.state === "running" ? "the samples" : "the threads' time";
  const period = row.period === null ? "" : `, every ${durationText(row.period)}`;
  return [
    episodeTitle(episode),
    `${durationText(row.end - row.start)}${period}, in ${row.threads}`,
    `${formatPercent(row.percent_inside)} of ${whole} inside, ${formatPercent(row.percent_outside)} outside`,
    row.stalled_function
      ? `Meanwhile others waited in ${labelOf(row.stalled_function)} (${row.stalled_reason})`
      : "",
  ].filter(Boolean);
}
