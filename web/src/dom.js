/**
 * Strings become text nodes, never markup: that is what keeps names from a profile harmless.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {(Node | string)[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * @param {Record<string, string>} attributes
 * @param {() => void} action
 * @param {(Node | string)[]} children
 */
export function button(attributes, action, ...children) {
  const element = el("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/**
 * Hidden when there is nothing to choose.
 * @param {string} label
 * @param {string[]} choices
 * @param {(index: number) => void} choose
 */
export function picker(label, choices, choose) {
  const options = choices.map((choice) => el("option", {}, choice));
  const select = el("select", { "aria-label": label, title: label }, ...options);
  select.hidden = choices.length < 2;
  select.addEventListener("change", () => choose(select.selectedIndex));
  return select;
}

/** @param {string} color */
export function swatch(color) {
  const element = el("span", { class: "swatch" });
  element.style.background = color;
  return element;
}

/**
 * Shades the element from its edge, as a bar.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {number} percent
 */
export function withBar(element, percent) {
  element.classList.add("bar");
  element.style.setProperty("--share", `${Math.min(100, Math.abs(percent))}%`);
  return element;
}

/**
 * Follows the system's theme until it is pressed.
 * @param {() => void} redraw
 */
export function themeButton(redraw) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  /** @param {boolean} dark */
  const apply = (dark) => (root.dataset.theme = dark ? "dark" : "light");
  apply(system.matches);
  system.addEventListener("change", () => {
    apply(system.matches);
    redraw();
  });
  const toggle = () => {
    apply(root.dataset.theme !== "dark");
    redraw();
  };
  return button({ "aria-label": "Light or dark", title: "Light or dark" }, toggle, "◐");
}

/** @param {string[]} notes */
export function noteList(notes) {
  return el("footer", { id: "notes" }, ...notes.map((note) => el("p", {}, note)));
}
