// What the lanes and the stack chart show, each part computed when it is first asked for.

import { derived } from "./derived.js";
import { episodesOf } from "./episodes.js";
import { formatWeight } from "./format.js";
import { laneRows, runningWeights } from "./lane_rows.js";
import { RUNNING } from "./samples.js";
import { durationText, timeText, wholeSpan } from "./time_axis.js";
import { blankLayers, Tracks } from "./tracks.js";

/** @import { Model } from "./model.js" */
/** @import { Clock } from "./types.js" */
/** @typedef {{tracks: Tracks, index: number, thread: number}} Moment a sample or a wait */

const LANES_TO_REMEMBER = 100;

export class Lanes {
  /**
   * @param {Model} model
   * @param {Clock} clock
   */
  constructor(model, clock) {
    const { data, tree } = model;
    this.model = model;
    this.clock = clock;
    this.episodes = episodesOf(data);
    const series = () => [model.view.event];
    this.tracks = derived(series, () => {
      const { event } = model.view;
      return new Tracks(tree.samples[event], data.series[event].unit, clock, data.waitReasons);
    });
    /** Those that no series has. */
    this.waits = new Tracks(tree.waits, { dimension: "time", factor: 1 }, clock, data.waitReasons);
    this.hasWaits = [tree.waits, tree.samples[0]].some(({ state }) =>
      data.waitReasons.some((_, reason) => reason > 0 && state.includes(RUNNING + reason)),
    );
    this.running = derived(series, () =>
      runningWeights(tree.samples[model.view.event], data.threads.length),
    );
    this.rows = derived(
      () => [this.running(), model.view.laneOrder, `${model.view.hidden}`],
      () => laneRows(data.threads, this.running(), model.view),
    );
    /** The weight in each tick. With their waits, threads would be a flat bar. */
    this.activity = derived(
      () => [model.view.event, model.view.thread],
      () => {
        const running = tree.samples[model.view.event].activity(clock, model.view.thread, false);
        return running.some((weight) => weight > 0) ? running : model.activity();
      },
    );
    /** @type {() => Map<string, import("./tracks.js").Layers>} by thread and width */
    this.filled = derived(
      () => [this.tracks(), `${this.window()}`],
      () => new Map(),
    );
    this.chosen = derived(
      () => [model.view.routine],
      () => (model.view.routine > 0 ? tree.tipsOf(model.view.routine) : null),
    );
  }

  window() {
    return this.model.view.window ?? wholeSpan(this.clock);
  }

  /** That of the stack chart: the one that is picked, or else the busiest. */
  charted() {
    const running = this.running();
    const { thread } = this.model.view;
    if (thread >= 0) return thread;
    return running.reduce((best, weight, id) => (weight > running[best] ? id : best), 0);
  }

  /**
   * In the selected range.
   * @param {import("./lane_rows.js").LaneRow} row
   */
  weightOf({ threads }) {
    const { byThread } = this.model.weights();
    return threads.reduce((sum, thread) => sum + (byThread[thread] ?? 0), 0);
  }

  /**
   * @param {number} thread
   * @param {number} width
   */
  pixels(thread, width) {
    const [filled, key] = [this.filled(), `${thread} ${width}`];
    let layers = filled.get(key);
    if (!layers) {
      if (filled.size >= LANES_TO_REMEMBER) filled.clear();
      filled.set(key, (layers = blankLayers(width)));
      for (const tracks of [this.tracks(), this.waits]) tracks.fill(layers, thread, this.window());
    }
    const [found, chosen] = [this.model.matchedTips(), this.chosen()].map(
      (tips) => tips && this.tracks().marked(tips, thread, this.window(), width),
    );
    return { ...layers, found, chosen };
  }

  /**
   * What a thread did in a pixel. Samples come first, since only they have stacks.
   * @param {number} thread
   * @param {number} x
   * @param {number} width
   * @returns {Moment | null}
   */
  momentAt(thread, x, width) {
    for (const tracks of [this.tracks(), this.waits]) {
      const index = tracks.leaders(thread, this.window(), width)[Math.floor(x)];
      if (index >= 0) return { tracks, index, thread };
    }
    return null;
  }

  /**
   * In words, and its stack from the innermost function.
   * @param {Moment} moment
   */
  describe({ tracks, index, thread }) {
    const { data, tree } = this.model;
    const { time, weight, state, tip } = tracks.samples;
    const what =
      state[index] > RUNNING
        ? `waiting (${data.waitReasons[state[index] - 1]}) for ${durationText(weight[index])}`
        : `running, weight ${formatWeight(weight[index], tracks.unit)}`;
    const hint = tracks === this.waits ? ". A page made with --wall has its stack" : "";
    return {
      text: `${data.threads[thread].label} at ${timeText(time[index])}: ${what}${hint}`,
      stack: tree.stackOf(tip[index]).map((routine) => data.routines[routine]),
    };
  }
}
