// Zoom and search inside the SVG of `proflens flame`. See src/views/flame/flame_svg.cpp.

import { fittedLabel } from "./labels.js";
import { matcher } from "./search.js";

// The widths are estimates, as in the program, since measuring thousands of labels is slow.
const LETTER_PIXELS = 7.25;
const PADDING_PIXELS = 6;

/** @param {string} id */
function part(id) {
  return /** @type {SVGElement} */ (document.querySelector(`#${id}`));
}

const frames = part("frames");
const boxes = [...frames.children].map((group) => {
  const [title, rect, text] = /** @type {SVGElement[]} */ ([...group.children]);
  const [depth, offset, weight] = `${group.getAttribute("data-box")}`.split(" ").map(Number);
  const lines = `${title.textContent}`.split("\n");
  const label = group.getAttribute("data-label") ?? lines[0];
  return { group, rect, text, depth, offset, weight, lines, label };
});
/** @typedef {typeof boxes[number]} SvgBox */
const boxOfGroup = new Map(boxes.map((box) => [box.group, box]));
let widest = boxes[0];
let sought = "";

/** @param {SvgBox} target */
function zoomTo(target) {
  widest = target;
  const pixels = document.documentElement.clientWidth * 0.98;
  for (const box of boxes) {
    const left = Math.max(0, (box.offset - target.offset) / target.weight);
    const right = Math.min(1, (box.offset + box.weight - target.offset) / target.weight);
    const inside = right > left && (box.depth > target.depth || right - left === 1);
    box.group.classList.toggle("hidden", !inside);
    if (!inside) continue;
    box.group.classList.toggle("above", box.depth < target.depth);
    box.rect.setAttribute("x", `${100 * left}%`);
    box.rect.setAttribute("width", `${100 * (right - left)}%`);
    box.text.setAttribute("x", `${100 * left}%`);
    const room = Math.floor(((right - left) * pixels - PADDING_PIXELS) / LETTER_PIXELS);
    box.text.textContent = fittedLabel(box.label, room);
  }
  part("reset").classList.toggle("hidden", target === boxes[0]);
}

/** @param {string} text */
function searchFor(text) {
  sought = text;
  const test = matcher(text);
  let sum = 0;
  let countedUntil = 0; // boxes are in preorder, so nested matches come right after their ancestor
  for (const box of boxes) {
    const found = text !== "" && box.depth > 0 && test(box.lines[0]);
    box.group.classList.toggle("faded", text !== "" && !found);
    if (!found || box.offset < countedUntil) continue;
    sum += box.weight;
    countedUntil = box.offset + box.weight;
  }
  const share = ((100 * sum) / Number(frames.dataset.total)).toFixed(2);
  const bound = frames.dataset.pruned === "true" ? "at least " : "";
  part("matched").textContent = text === "" ? "" : `Matched ${bound}${share}%`;
}

function askForSearch() {
  searchFor(prompt("Search for a regular expression", sought) ?? sought);
}

/** @param {Event} event */
function boxAt(event) {
  return boxOfGroup.get(/** @type {Element} */ (/** @type {Node} */ (event.target).parentNode));
}

frames.addEventListener("click", (event) => zoomTo(boxAt(event) ?? widest));
frames.addEventListener("mouseover", (event) => {
  part("details").textContent = boxAt(event)?.lines.join(" · ") ?? "";
});
part("details").textContent = "Click a box to zoom · / searches · Esc resets";
part("reset").addEventListener("click", () => zoomTo(boxes[0]));
part("search").addEventListener("click", askForSearch);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    searchFor("");
    zoomTo(boxes[0]);
  } else if (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
    event.preventDefault();
    askForSearch();
  }
});
addEventListener("resize", () => zoomTo(widest));
document.documentElement.setAttribute("width", "100%");
part("search").classList.remove("hidden");
zoomTo(widest);
addEventListener("scroll", () => part("header").setAttribute("y", `${scrollY}`));
// A tall graph has only a few thin towers at its top.
addEventListener("load", () =>
  scrollTo(0, Number(boxes[0].rect.getAttribute("y")) + 40 - innerHeight),
);
