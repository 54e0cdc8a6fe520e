// A flame graph on a canvas, root at the top. Only the boxes in sight are laid out and drawn.

import { el } from "./dom.js";
import { labelFitter } from "./labels.js";
import { Surface } from "./surface.js";

/** @import { Branch, Explorer } from "./branches.js" */

/**
 * @typedef {object} Scene
 * @property {Explorer} explorer
 * @property {Branch} zoomed
 * @property {Uint8Array | null} matches for each routine
 * @property {number} chosen a routine
 * @property {(branch: Branch) => string} color
 *
 * @typedef {object} FlameHost
 * @property {(branch: Branch) => string} label
 * @property {(branch: Branch) => string[]} describe
 * @property {(branch: Branch) => void} zoom
 *
 * @typedef {{branch: Branch, x: number, width: number, label?: string}} Box
 */

const ROW = 19;
const NARROWEST = 1;
const ROWS_ABOVE_ZOOM = 2;
const ROWS_AHEAD = 6; // laid out below the last in sight, so that there is room to scroll

/**
 * From the root down to the branch itself.
 * @param {Branch} branch
 */
export function lineage(branch) {
  const line = [branch];
  for (let above = branch.parent; above; above = above.parent) line.push(above);
  return line.reverse();
}

export class Flame {
  /**
   * @param {FlameHost} host
   * @param {number} depth of the deepest path
   */
  constructor(host, depth) {
    this.host = host;
    this.surface = new Surface({}, () => this.draw());
    this.canvas = this.surface.canvas;
    this.fit = labelFitter(this.surface.context);
    this.spacer = el("div", {}, this.canvas);
    this.element = el("div", { id: "flame", tabindex: "0", role: "application" }, this.spacer);
    this.element.ariaLabel = "Flame graph. Arrows move, Enter zooms in and Escape zooms out.";
    this.element.style.setProperty("--whole", `${(depth + 1) * ROW}px`);
    this.tooltip = el("div", { id: "tooltip", hidden: "" });
    this.status = el("span", { id: "status", role: "status" });
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {Box[][]} */
    this.rows = [];
    /** @type {Branch | null} the zoom that the rows are for */
    this.laidOut = null;
    /** @type {Branch | null} the keyboard's place */
    this.cursor = null;

    this.canvas.addEventListener("mousemove", (event) => this.hover(event));
    this.canvas.addEventListener("mouseleave", () => (this.tooltip.hidden = true));
    this.canvas.addEventListener("click", (event) => {
      const branch = this.branchAt(event);
      this.tooltip.hidden = true;
      if (branch) host.zoom(branch);
    });
    this.element.addEventListener("keydown", (event) => this.press(event));
    this.top = 0;
    this.element.addEventListener("scroll", () => {
      if (this.element.scrollTop === this.top) return;
      this.top = this.element.scrollTop;
      this.draw();
    });
    for (const change of ["focus", "blur"])
      this.element.addEventListener(change, () => this.draw());
  }

  /** @param {Scene} scene */
  show(scene) {
    const moved = scene.zoomed !== this.scene?.zoomed;
    this.scene = scene;
    if (moved) {
      this.moveCursor(scene.zoomed);
      const depth = lineage(scene.zoomed).length - 1;
      if (depth * ROW < this.top || depth * ROW > this.top + this.surface.height / 3) {
        this.scrollTo(Math.max(0, depth - ROWS_ABOVE_ZOOM) * ROW);
      }
    }
    this.draw();
  }

  /** @param {number} top */
  scrollTo(top) {
    this.spacer.style.height = `${top + this.element.clientHeight}px`;
    this.element.scrollTop = top;
    this.top = this.element.scrollTop;
  }

  /** @param {Branch} branch */
  moveCursor(branch) {
    this.cursor = branch;
    this.status.textContent = this.host.describe(branch).join(" · ");
  }

  /**
   * @param {Scene} scene
   * @param {number} depth
   */
  layOut({ explorer, zoomed }, depth) {
    const width = this.surface.width;
    const scale = width / zoomed.weight;
    if (this.laidOut !== zoomed || this.rows[0][0].width !== width) {
      this.rows = lineage(zoomed).map((branch) => [{ branch, x: 0, width }]);
      this.laidOut = zoomed;
    }
    while (this.rows.length < depth) {
      /** @type {Box[]} */
      const row = [];
      for (const box of this.rows[this.rows.length - 1]) {
        let x = box.x;
        for (const branch of explorer.children(box.branch)) {
          if (branch.weight * scale < NARROWEST) break;
          row.push({ branch, x, width: branch.weight * scale });
          x += branch.weight * scale;
        }
      }
      if (row.length === 0) break;
      this.rows.push(row);
    }
  }

  draw() {
    const scene = this.scene;
    const { top, surface } = this;
    if (!scene || surface.width === 0) return;
    const first = Math.floor(top / ROW);
    const count = Math.ceil(surface.height / ROW) + 1;
    this.layOut(scene, first + count + ROWS_AHEAD);
    const height = Math.max(this.rows.length * ROW, top > 0 ? top + surface.height : 0);
    this.spacer.style.height = `${height}px`;

    const context = surface.blank(12);
    const { ink, opacity } = surface.theme();
    const above = lineage(scene.zoomed).length - 1;
    const cursor = this.element.matches(":focus-visible") ? this.cursor : null;
    context.strokeStyle = ink;
    this.rows.slice(first, first + count).forEach((row, index) => {
      const y = Math.round((first + index) * ROW - top);
      for (const box of row) {
        const { branch, x: left, width } = box;
        const faded = scene.matches ? !scene.matches[branch.routine] : first + index < above;
        // Whole pixels are sharper, and faster to fill.
        const x = Math.round(left);
        const inner = Math.round(left + width) - x - Number(width > 3);
        context.globalAlpha = faded ? 0.25 : Number(opacity);
        context.fillStyle = scene.color(branch);
        context.fillRect(x, y, inner, ROW - 1);
        context.globalAlpha = 1;
        if (branch === cursor || (branch.routine === scene.chosen && width > 5)) {
          const edge = branch === cursor ? 3 : 1;
          context.lineWidth = edge;
          context.strokeRect(x + edge / 2, y + edge / 2, inner - edge, ROW - 1 - edge);
        }
        if (width < 28) continue;
        context.fillStyle = faded ? ink : "#111";
        box.label ??= this.fit(this.host.label(branch), inner - 6);
        context.fillText(box.label, x + 4, y + ROW / 2);
      }
    });
  }

  /** @param {MouseEvent} event */
  branchAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.top) / ROW)];
    return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.branch;
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const branch = this.branchAt(event);
    const tooltip = this.tooltip;
    tooltip.hidden = !branch;
    this.canvas.style.cursor = branch ? "pointer" : "";
    if (!branch) return;
    tooltip.replaceChildren(...this.host.describe(branch).map((line) => el("div", {}, line)));
    const left = Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 8);
    const top = Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight - 8);
    tooltip.style.translate = `${left}px ${top}px`;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { cursor, scene } = this;
    if (!cursor || !scene || event.altKey) return;
    const depth = lineage(cursor).length - 1;
    const row = this.rows[depth]?.map((box) => box.branch) ?? [];
    /** @type {Record<string, Branch | null | undefined>} */
    const moves = {
      ArrowUp: cursor.parent,
      ArrowDown: this.rows[depth + 1]?.find((box) => box.branch.parent === cursor)?.branch,
      ArrowLeft: row[row.indexOf(cursor) - 1],
      ArrowRight: row[row.indexOf(cursor) + 1],
    };
    if (event.key === "Enter") this.host.zoom(cursor);
    if (event.key === "Backspace") this.host.zoom(scene.zoomed.parent ?? scene.zoomed);
    if (!(event.key in moves)) return;
    event.preventDefault();
    const target = moves[event.key] ?? cursor;
    this.moveCursor(target);
    const y = (lineage(target).length - 1) * ROW;
    this.scrollTo(Math.min(y, Math.max(this.top, y + ROW - this.surface.height)));
    this.draw();
  }
}
