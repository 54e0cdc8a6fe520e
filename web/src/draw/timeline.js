// Weight over the whole time. Dragging, or typing in its two fields, selects a range.

import { rangeBetween, scaleMarks, timeText, wholeSpan } from "../state/time_axis.js";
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
    this.step = time.stepMs * 1e6;
    this.whole = wholeSpan(time);
    /** @type {Range} that of the lanes */
    this.window = null;
    /** @type {Float64Array} */
    this.activity = new Float64Array(time.ticks);
    /** @type {Range} */
    this.range = null;
    const attributes = { id: "timeline", role: "img", "aria-label": "Weight over time" };
    this.surface = new Surface(attributes, () => this.draw());
    this.canvas = this.surface.canvas;
    const limits = { min: "0", max: `${this.whole[1] / 1e9}`, step: `${this.step / 1e9}` };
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
    const { grain } = this.time;
    const end = this.whole[1];
    const [from, to] = this.fields.map(({ value }, side) =>
      value === "" ? side * end : Number(value) * 1e9,
    );
    if (from >= Math.min(to, end) || to <= 0) {
      this.advice.textContent =
        from >= end ? `It ends at ${timeText(end)}` : "The end must be after the start";
      this.advice.className = "warning";
      return;
    }
    const first = Math.max(0, Math.min(end - grain, from));
    const last = Math.min(end, Math.max(to, first + grain));
    this.choose(rangeBetween(this.time, [first, last], grain), "typed range");
  }

  /** @param {PointerEvent} down */
  drag(down) {
    const { canvas, range } = this;
    const anchor = this.timeAt(down);
    /** @param {PointerEvent} event */
    const reached = (event) => rangeBetween(this.time, [anchor, this.timeAt(event)], this.step);
    const release = () =>
      (canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null);
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = (move) => this.show(this.activity, reached(move));
    canvas.onpointerup = (up) => {
      release();
      this.choose(reached(up));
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

  /** @param {PointerEvent} event */
  timeAt(event) {
    return (event.offsetX / this.canvas.clientWidth) * this.whole[1];
  }

  /**
   * @param {Float64Array} activity
   * @param {Range} range
   */
  show(activity, range) {
    this.activity = activity;
    this.range = range;
    (range ?? this.whole).forEach((time, side) => {
      // Setting a value, even the same, would drop the selection that Tab has just made in a field.
      const text = `${time / 1e9}`;
      if (this.fields[side].value !== text) this.fields[side].value = text;
    });
    setIdle(this.clear, !range);
    const { grain } = this.time;
    this.advice.textContent = `Drag or type a range${grain > 1 ? `, in steps of ${timeText(grain)}` : ""}`;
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
    const [from, to] = (this.range ?? this.whole).map((time) => time / this.step);
    if (this.range) {
      context.fillStyle = theme.chosen;
      context.fillRect(from * step, 0, (to - from) * step, clientHeight);
    }

    this.activity.forEach((weight, tick) => {
      const [left, right] = [tick, tick + 1].map((edge) => Math.round(edge * step));
      context.fillStyle = tick + 1 > from && tick < to ? theme.accent : theme.rest;
      context.fillRect(left, height, Math.max(1, right - left), (-(height - 3) * weight) / peak);
    });

    context.fillStyle = theme.faint;
    for (const time of scaleMarks(this.whole, width)) {
      const x = Math.round((time / this.step) * step);
      context.fillRect(x, height, 1, 12);
      context.fillText(timeText(time), x + 4, height + 8);
    }
    if (this.window) {
      const [left, right] = this.window.map((time) => Math.round((time / this.step) * step));
      context.strokeStyle = theme.ink;
      context.strokeRect(left + 0.5, 0.5, Math.max(1, right - left - 1), height);
    }
  }
}
