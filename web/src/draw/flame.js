// A flame graph on a canvas, root at the top. Only the boxes in sight are laid out and drawn.

import { Rest } from "../state/branches.js";
import { FlameLayout } from "../state/flame_layout.js";
import { el } from "./dom.js";
import { labelFitter } from "./labels.js";
import { homeOf, nameElement } from "./name.js";
import { Surface } from "./surface.js";
import { Tooltip } from "./tooltip.js";

/** @import { Branch, Explorer } from "../state/branches.js" */
/** @import { Box } from "../state/flame_layout.js" */
/** @import { Named } from "../state/types.js" */

/**
 * @typedef {object} Scene
 * @property {Explorer} explorer
 * @property {Branch} zoomed
 * @property {Uint8Array | null} matches for each routine
 * @property {boolean} outlinesMatches and leaves them their colours
 * @property {number} chosen a routine, or 0
 * @property {(branch: Branch) => string} color
 * @property {string} emptiness why there is nothing to draw, if so
 *
 * @typedef {object} FlameHost
 * @property {(branch: Branch) => Named} name
 * @property {(branch: Branch) => string[]} figures
 * @property {(branch: Branch) => void} zoom
 */

const ROW = 19;
const ROWS_ABOVE_ZOOM = 2;
const ROWS_AHEAD = 6; // laid out below the last in sight, so that there is room to scroll
// Each row of a reversed graph takes a pass over all stacks.
const ROWS_TO_SEARCH = { callees: 1000, callers: 8 };

/** @param {Branch} branch */
function depthOf(branch) {
  return branch.lineage().length - 1;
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
    this.empty = el("p", { id: "empty", role: "status" });
    const attributes = {
      id: "flame",
      tabindex: "0",
      role: "application",
      "aria-label": "Flame graph. Arrows move, Enter zooms in and Escape zooms out.",
    };
    this.element = el("div", attributes, this.spacer, this.empty);
    this.element.style.setProperty("--whole", `${(depth + 1) * ROW}px`);
    this.tooltip = new Tooltip(this.canvas, (x, y) => this.describeAt(x, y), "tooltip");
    this.status = el("div", { id: "status", role: "status" });
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {FlameLayout | null} */
    this.layout = null;
    /** @type {Branch | null} the keyboard's place */
    this.cursor = null;
    /** A routine to scroll to, once the canvas has a size. */
    this.sought = 0;
    this.top = 0;

    this.canvas.addEventListener("click", ({ offsetX, offsetY, detail }) => {
      // The second click of a double click would land on a box that the first one moved there.
      const branch = detail > 1 ? null : this.branchAt(offsetX, offsetY);
      if (branch) host.zoom(branch);
    });
    this.element.addEventListener("keydown", (event) => this.press(event));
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
    this.empty.textContent = scene.emptiness;
    if (moved) {
      this.moveCursor(scene.zoomed);
      this.bringNearTop(scene.zoomed, this.surface.height / 3);
    }
    this.draw();
  }

  /**
   * Scrolls to a box of the routine, if it has one.
   * @param {number} routine
   */
  reveal(routine) {
    this.sought = routine;
    this.draw();
  }

  /**
   * @param {Branch} branch
   * @param {number} slack the pixels from the top within which it may stay
   */
  bringNearTop(branch, slack) {
    const y = depthOf(branch) * ROW;
    if (y < this.top || y > this.top + slack) this.scrollTo(Math.max(0, y - ROWS_ABOVE_ZOOM * ROW));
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
    const figures = el("span", { class: "figures" }, this.host.figures(branch).join(" · "));
    this.status.replaceChildren(nameElement(this.host.name(branch)), figures);
  }

  draw() {
    const { scene, surface } = this;
    if (!scene || surface.width === 0) return;
    if (this.layout?.zoomed !== scene.zoomed || this.layout.width !== surface.width) {
      this.layout = new FlameLayout(scene.explorer, scene.zoomed, surface.width);
    }
    const layout = this.layout;
    const found = this.sought && layout.find(this.sought, ROWS_TO_SEARCH[scene.explorer.toward]);
    this.sought = 0;
    if (found) {
      this.moveCursor(found);
      this.bringNearTop(found, surface.height - 2 * ROW);
    }
    const first = Math.floor(this.top / ROW);
    const end = first + Math.ceil(surface.height / ROW) + 1;
    layout.row(end + ROWS_AHEAD);
    const height = Math.max(layout.rows.length * ROW, this.top > 0 ? this.top + surface.height : 0);
    this.spacer.style.height = `${height}px`;

    surface.blank(12);
    const cursor = this.element.matches(":focus-visible") ? this.cursor : null;
    for (let depth = first; depth < end && !scene.emptiness; depth++) {
      const y = Math.round(depth * ROW - this.top);
      for (const box of layout.rows[depth] ?? []) {
        this.drawBox(scene, box, y, depth < layout.above, box.branch === cursor);
      }
    }
    this.tooltip.refresh();
  }

  /**
   * @param {Scene} scene
   * @param {Box} box
   * @param {number} y
   * @param {boolean} isAbove the zoom
   * @param {boolean} hasCursor
   */
  drawBox(scene, box, y, isAbove, hasCursor) {
    const { branch, width } = box;
    const { context } = this.surface;
    const theme = this.surface.theme();
    // Whole pixels are sharper, and faster to fill.
    const x = Math.round(box.x);
    const inner = Math.round(box.x + width) - x - Number(width > 3);
    /** @type {(color: string, edge: number) => void} */
    const outline = (color, edge) => {
      Object.assign(context, { strokeStyle: color, lineWidth: edge });
      context.strokeRect(x + edge / 2, y + edge / 2, inner - edge, ROW - 1 - edge);
    };
    const isRest = branch instanceof Rest;
    const isMatch = scene.matches?.[branch.routine] === 1;
    const isFaded = scene.matches ? !isMatch : isAbove;
    const isFilled = isMatch && (!scene.outlinesMatches || width < 6);
    context.globalAlpha = isFaded ? 0.25 : isMatch ? 1 : Number(theme.opacity);
    context.fillStyle = isFilled ? theme.found : isRest ? theme.rest : scene.color(branch);
    context.fillRect(x, y, inner, ROW - 1);
    context.globalAlpha = 1;
    if (isMatch && !isFilled) outline(theme.found, 3);
    if (hasCursor) outline(theme.ink, 3);
    else if (scene.chosen > 0 && branch.routine === scene.chosen && width > 5)
      outline(theme.ink, 1);
    if (width < 28) return;
    context.fillStyle = isFaded || isRest ? theme.ink : "#111";
    box.label ??= this.fit(this.host.name(branch), inner - 6);
    context.fillText(box.label, x + 4, y + ROW / 2);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  branchAt(x, y) {
    const row = this.layout?.rows[Math.floor((y + this.top) / ROW)];
    return row?.find((box) => x >= box.x && x < box.x + box.width)?.branch;
  }

  /**
   * The figures come before the whole name, which may be longer than the screen.
   * @param {number} x
   * @param {number} y
   */
  describeAt(x, y) {
    const branch = this.branchAt(x, y);
    if (!branch) return [];
    const named = this.host.name(branch);
    const isShortened = named.label.length > 0 && named.label.join("") !== named.name;
    const asides = [homeOf(named), isShortened ? named.name : ""].filter(Boolean);
    return [
      el("div", {}, nameElement(named)),
      ...this.host.figures(branch).map((line) => el("div", {}, line)),
      ...asides.map((line) => el("div", { class: "aside" }, line)),
    ];
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { cursor, scene, layout } = this;
    if (!cursor || !scene || !layout || event.altKey) return;
    const depth = depthOf(cursor);
    const row = layout.row(depth).map((box) => box.branch);
    /** @type {Record<string, Branch | null | undefined>} */
    const moves = {
      ArrowUp: cursor.parent,
      ArrowDown: row.includes(cursor)
        ? layout.row(depth + 1).find((box) => box.branch.parent === cursor)?.branch
        : row[0],
      ArrowLeft: row[row.indexOf(cursor) - 1],
      ArrowRight: row[row.indexOf(cursor) + 1],
    };
    if (event.key === "Enter") this.host.zoom(cursor);
    if (event.key === "Backspace") this.host.zoom(scene.zoomed.parent ?? scene.zoomed);
    if (!(event.key in moves)) return;
    event.preventDefault();
    const target = moves[event.key] ?? cursor;
    this.moveCursor(target);
    const y = depthOf(target) * ROW;
    this.scrollTo(Math.min(y, Math.max(this.top, y + ROW - this.surface.height)));
    this.draw();
  }
}
