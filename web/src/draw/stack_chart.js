// One thread's stacks in order of time, on the axis of the lanes, with the root at the top.

import { chartRows } from "../state/chart_layout.js";
import { derived } from "../state/derived.js";
import { routineColor } from "./colors.js";
import { el } from "./dom.js";
import { labelFitter } from "./labels.js";
import { paintRange } from "./lane_paint.js";
import { nameElement } from "./name.js";
import { Surface } from "./surface.js";
import { momentLines, onOwnKeys, onTimeGestures, windowKeys } from "./time_gestures.js";
import { Tooltip } from "./tooltip.js";

/** @import { Range, Update } from "../state/view.js" */

const ROW = 19;
const KEYS = "Stack chart. Plus and minus zoom, Left and Right pan.";

export class StackChart {
  /**
   * @param {import("../state/lanes.js").Lanes} lanes
   * @param {Update} update
   */
  constructor(lanes, update) {
    this.lanes = lanes;
    this.surface = new Surface({}, () => this.draw());
    this.fit = labelFitter(this.surface.context);
    this.subject = el("p", { class: "gutter" });
    const sheet = el("div", { class: "sheet" }, this.subject, this.surface.canvas);
    const attributes = { id: "chart", tabindex: "0", role: "application", "aria-label": KEYS };
    this.element = el("div", attributes, el("div", {}, sheet));
    this.tooltip = new Tooltip(
      this.surface.canvas,
      (x, y) => this.describeAt(x, y),
      "chart-tooltip",
    );
    this.top = 0;
    /** @type {Range} while it is dragged */
    this.dragged = null;
    this.rows = derived(
      () => [lanes.tracks(), lanes.charted(), `${lanes.window()}`, this.surface.width],
      () => chartRows(lanes, Math.round(this.surface.width)),
    );

    this.element.addEventListener("scroll", () => {
      this.top = Math.round(this.element.scrollTop);
      this.draw();
    });
    onOwnKeys(this.element, windowKeys(lanes, update));
    onTimeGestures(this.surface, lanes, update, {
      click: (x, y) => {
        const box = this.boxAt(x, y);
        if (box) update({ routine: box.routine, host: 0 });
      },
      preview: (range) => {
        this.dragged = range;
        this.draw();
      },
    });
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  boxAt(x, y) {
    const row = this.rows()[Math.floor((y + this.top) / ROW)];
    return row?.find((box) => x >= box.x && x < box.x + box.width);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  describeAt(x, y) {
    const { lanes } = this;
    const box = this.boxAt(x, y);
    if (!box) return [];
    const moment = lanes.momentAt(lanes.charted(), x, Math.round(this.surface.width));
    const name = nameElement(lanes.model.data.routines[box.routine]);
    return [el("div", {}, name), ...momentLines(lanes, moment)];
  }

  draw() {
    const { lanes, surface } = this;
    const { data, view } = lanes.model;
    this.element.hidden = !view.chart;
    if (!view.chart || surface.width === 0) return;
    const label = data.threads[lanes.charted()]?.label ?? "no thread";
    const advice = view.thread < 0 && data.threads.length > 1 ? " Click a lane for another." : "";
    this.subject.textContent = `Stacks of ${label}.${advice}`;
    const rows = this.rows();
    this.element.style.setProperty("--whole", `${rows.length * ROW}px`);
    surface.blank(12);
    for (let depth = Math.floor(this.top / ROW); depth * ROW < this.top + surface.height; depth++) {
      for (const box of rows[depth] ?? []) this.drawBox(box, depth * ROW - this.top);
    }
    paintRange(surface, lanes.window(), this.dragged ?? view.range);
    this.tooltip.refresh();
  }

  /**
   * @param {import("../state/chart_layout.js").ChartBox} box
   * @param {number} y
   */
  drawBox({ routine, x, width }, y) {
    const { model } = this.lanes;
    const { context } = this.surface;
    const theme = this.surface.theme();
    const isMatch = model.matches()?.[routine] === 1;
    const isFaded = model.matches() !== null && !isMatch;
    const inner = width - Number(width > 3);
    context.globalAlpha = isFaded ? 0.25 : isMatch ? 1 : Number(theme.opacity);
    context.fillStyle = isMatch ? theme.found : routineColor(model, routine);
    context.fillRect(x, y, inner, ROW - 1);
    context.globalAlpha = 1;
    if (routine === model.chosen() && width > 5) {
      context.strokeStyle = theme.ink;
      context.strokeRect(x + 0.5, y + 0.5, inner - 1, ROW - 2);
    }
    if (width < 28) return;
    context.fillStyle = isFaded ? theme.ink : "#111";
    context.fillText(this.fit(model.data.routines[routine], inner - 6), x + 4, y + ROW / 2);
  }
}
