// The mouse and the keys of whatever is drawn on the lanes' axis.

import { rangeBetween, scaled, shifted, timeAt, windowOn } from "../state/time_axis.js";
import { el } from "./dom.js";
import { nameElement } from "./name.js";

/** @import { Lanes, Moment } from "../state/lanes.js" */
/** @import { Span } from "../state/time_axis.js" */
/** @import { Range, Update } from "../state/view.js" */

const CLICK_PIXELS = 4;
const WHEEL_PIXELS_TO_HALVE = 120;
const FRAMES_IN_TOOLTIP = 16;

/**
 * A run of zooms and pans is one step for Back.
 * @param {Lanes} lanes
 * @param {Update} update
 * @param {Span} span
 */
export function showSpan(lanes, update, span) {
  update({ window: windowOn(lanes.clock, span) }, "window");
}

/**
 * @param {Lanes} lanes
 * @param {Update} update
 * @returns {Record<string, () => void>}
 */
export function windowKeys(lanes, update) {
  const zoomIn = () => showSpan(lanes, update, scaled(lanes.window(), 0.5));
  return {
    "+": zoomIn,
    "=": zoomIn,
    "-": () => showSpan(lanes, update, scaled(lanes.window(), 2)),
    0: () => update({ window: null }),
    ArrowLeft: () => showSpan(lanes, update, shifted(lanes.window(), -0.25)),
    ArrowRight: () => showSpan(lanes, update, shifted(lanes.window(), 0.25)),
  };
}

/**
 * Keys that act while the focus is on an element.
 * @param {HTMLElement} element
 * @param {Record<string, () => void>} actions
 */
export function onOwnKeys(element, actions) {
  element.addEventListener("keydown", (press) => {
    if (press.ctrlKey || press.metaKey || press.altKey || !Object.hasOwn(actions, press.key))
      return;
    press.preventDefault();
    actions[press.key]();
  });
}

/**
 * A drag selects, or with Shift pans. The wheel zooms with Ctrl, and pans with Shift or sideways.
 * @param {import("./surface.js").Surface} surface
 * @param {Lanes} lanes
 * @param {Update} update
 * @param {{click: (x: number, y: number) => void, preview: (range: Range) => void}} host
 */
export function onTimeGestures(surface, lanes, update, { click, preview }) {
  const { canvas } = surface;
  /** @param {WheelEvent} wheel */
  const turn = (wheel) => {
    const { deltaX, deltaY, offsetX } = wheel;
    if (wheel.ctrlKey || wheel.metaKey) {
      const factor = 2 ** (deltaY / WHEEL_PIXELS_TO_HALVE);
      showSpan(lanes, update, scaled(lanes.window(), factor, offsetX / surface.width));
    } else if (wheel.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) {
      showSpan(lanes, update, shifted(lanes.window(), (deltaX || deltaY) / surface.width));
    } else {
      return;
    }
    wheel.preventDefault();
  };
  canvas.addEventListener("wheel", turn, { passive: false });

  canvas.addEventListener("pointerdown", (down) => {
    if (down.button !== 0 || down.ctrlKey) return;
    const span = lanes.window();
    const anchor = down.offsetX;
    const step = 10 ** Math.floor(Math.log10((span[1] - span[0]) / surface.width));
    /** @param {number} x */
    const reached = (x) => {
      const times = [anchor, x].map((each) => timeAt(span, each / surface.width));
      return rangeBetween(lanes.clock, times, step);
    };
    const release = () => {
      canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      preview(null);
    };
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = ({ offsetX }) => {
      if (down.shiftKey) showSpan(lanes, update, shifted(span, (anchor - offsetX) / surface.width));
      else if (Math.abs(offsetX - anchor) >= CLICK_PIXELS) preview(reached(offsetX));
    };
    canvas.onpointerup = ({ offsetX, offsetY }) => {
      release();
      if (down.shiftKey) return;
      if (Math.abs(offsetX - anchor) < CLICK_PIXELS) click(offsetX, offsetY);
      else update({ range: reached(offsetX), host: 0 });
    };
    canvas.onpointercancel = release;
  });
}

/**
 * The lines of a tooltip.
 * @param {Lanes} lanes
 * @param {Moment | null} moment
 */
export function momentLines(lanes, moment) {
  if (!moment) return [];
  const { text, stack } = lanes.describe(moment);
  // A wait's many frames in the kernel would leave no room for the program's own.
  const { kinds } = lanes.model.data;
  const firstOutside = stack.findIndex(({ kind }) => kinds[kind].name !== "kernel");
  const skipped = stack.length > FRAMES_IN_TOOLTIP && firstOutside > 2 ? firstOutside - 1 : 0;
  const callers = stack.slice(1 + skipped, FRAMES_IN_TOOLTIP + skipped);
  /** @param {import("../state/types.js").Named} named */
  const frame = (named) => el("div", {}, nameElement(named));
  /** @type {(count: number, where: string) => HTMLElement[]} */
  const more = (count, where) =>
    count > 0 ? [el("div", { class: "aside" }, `${count} more${where}`)] : [];
  return [
    el("div", {}, text),
    ...stack.slice(0, 1).map(frame),
    ...more(skipped, " in the kernel"),
    ...callers.map(frame),
    ...more(stack.length - FRAMES_IN_TOOLTIP - skipped, ""),
  ];
}
