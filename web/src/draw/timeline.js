// Weight over time. Dragging, or typing in its two fields, selects a range.

import { roundStep } from "../state/format.js";
import { button, el, setIdle } from "./dom.js";
import { Surface } from "./surface.js";

/** @import { Range } from "../state/view.js" */

export class Timeline {
  /**
   * @param {import("../state/types.js").Clock} time
   * @param {(range: Range, series?: string) => void} select
   */
  constructor(time, select) {
    this.time = time;
    this.select = select;
    /** @type {Float64Array} */
    this.activity = new Float64Array(time.ticks);
    /** @type {Range} */
    this.range = null;
    const attributes = { id: "timeline", role: "img", "aria-label": "Weight over time" };
    this.surface = new Surface(attributes, () => this.draw());
    this.canvas = this.surface.canvas;
    const limits = { min: "0", max: `${this.seconds(time.ticks)}`, step: `${this.seconds(1)}` };
    this.fields = ["From", "To"].map((name) =>
      el("input", { type: "number", "aria-label": `${name}, in seconds`, ...limits }),
    );
    this.clear = button({}, () => this.choose(null), "All");
    this.advice = el("small", { id: "time-advice", role: "status" });
    const controls = el("div", {}, this.fields[0], "–", this.fields[1], "s", this.clear);
    this.element = el("div", { id: "time" }, this.canvas, el("div", {}, controls, this.advice));

    for (const field of this.fields) field.addEventListener("change", () => this.readFields());
    this.canvas.addEventListener("pointerdown", (down) => {
      if (down.button === 0 && !down.ctrlKey) this.drag(down);
    });
  }

  /** A range that is half typed may end before it starts. It then waits for the other field. */
  readFields() {
    const { ticks, stepMs } = this.time;
    const [from, to] = this.fields.map(({ value }, side) =>
      value === "" ? side * ticks : (Number(value) * 1000) / stepMs,
    );
    if (from >= Math.min(to, ticks) || to <= 0) {
      this.advice.textContent =
        from >= ticks ? `It ends at ${this.seconds(ticks)} s` : "The end must be after the start";
      this.advice.className = "warning";
      return;
    }
    const first = Math.max(0, Math.min(ticks - 1, Math.round(from)));
    this.choose(this.between(first, Math.max(to, first + 1)), "typed range");
  }

  /** @param {PointerEvent} down */
  drag(down) {
    const { canvas, range } = this;
    const anchor = this.tickAt(down);
    const release = () =>
      (canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null);
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = (move) =>
      this.show(this.activity, this.between(anchor, this.tickAt(move)));
    canvas.onpointerup = (up) => {
      release();
      this.choose(this.between(anchor, this.tickAt(up)));
    };
    canvas.onpointercancel = () => {
      release();
      this.show(this.activity, range);
    };
  }

  /**
   * @param {Range} range
   * @param {string} [series]
   */
  choose(range, series) {
    this.show(this.activity, range);
    this.select(range, series);
  }

  /** @param {number} ticks */
  seconds(ticks) {
    return (ticks * this.time.stepMs) / 1000;
  }

  /** @param {PointerEvent} event */
  tickAt(event) {
    return (event.offsetX / this.canvas.clientWidth) * this.time.ticks;
  }

  /**
   * @param {number} one
   * @param {number} other
   * @returns {Range}
   */
  between(one, other) {
    const from = Math.max(0, Math.round(Math.min(one, other)));
    const to = Math.min(this.time.ticks, Math.round(Math.max(one, other)));
    return from < to && to - from < this.time.ticks ? [from, to] : null;
  }

  /**
   * @param {Float64Array} activity
   * @param {Range} range
   */
  show(activity, range) {
    this.activity = activity;
    this.range = range;
    (range ?? [0, this.time.ticks]).forEach((tick, side) => {
      // Setting a value, even the same, would drop the selection that Tab has just made in a field.
      const text = `${this.seconds(tick)}`;
      if (this.fields[side].value !== text) this.fields[side].value = text;
    });
    setIdle(this.clear, !range);
    this.advice.textContent = `Drag or type a range, in steps of ${this.seconds(1)} s`;
    this.advice.className = "";
    this.draw();
  }

  draw() {
    const { width, height: clientHeight } = this.surface;
    if (width === 0) return;
    const context = this.surface.blank(10);
    const theme = this.surface.theme();
    const height = clientHeight - 15;
    const step = width / this.time.ticks;
    const peak = Math.max(1, ...this.activity);
    const [from, to] = this.range ?? [0, this.time.ticks];
    if (this.range) {
      context.fillStyle = theme.chosen;
      context.fillRect(from * step, 0, (to - from) * step, clientHeight);
    }

    this.activity.forEach((weight, tick) => {
      const [left, right] = [tick, tick + 1].map((edge) => Math.round(edge * step));
      context.fillStyle = tick >= from && tick < to ? theme.accent : theme.rest;
      context.fillRect(left, height, Math.max(1, right - left), (-(height - 3) * weight) / peak);
    });

    context.fillStyle = theme.faint;

    const duration = this.seconds(this.time.ticks);
    const gap = roundStep((duration * 100) / width);
    for (let mark = 0; mark * gap < duration; mark++) {
      const x = Math.round(((mark * gap) / duration) * width);
      context.fillRect(x, height, 1, 12);
      context.fillText(`${Number((mark * gap).toPrecision(6))} s`, x + 4, height + 8);
    }
  }
}
