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
  element.addEventListener("click", () => action());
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
 * Unlike `disabled`, this does not take the focus away from a button that was just pressed.
 * @param {HTMLElement} control
 * @param {boolean} isIdle
 */
export function setIdle(control, isIdle) {
  control.setAttribute("aria-disabled", `${isIdle}`);
}

/** @param {string} text */
export function remark(text) {
  return el("p", { class: "remark" }, text);
}

/**
 * Replaces what is in a container. If the focus was there, it goes to the same part if there is
 * one, and else to the fallback.
 * @param {HTMLElement} container
 * @param {() => void} replace
 * @param {HTMLElement} fallback
 */
export function keepingFocus(container, replace, fallback) {
  const hasFocus = () => container.contains(document.activeElement);
  const part = hasFocus() ? document.activeElement?.closest("[id]")?.id : undefined;
  replace();
  if (part === undefined || hasFocus()) return;
  const stops = `#${part}:is(select, button, [tabindex="0"]), #${part} [tabindex="0"]`;
  const next = /** @type {HTMLElement | null} */ (document.querySelector(stops));
  (next ?? fallback).focus({ preventScroll: true });
}

/**
 * Keys that act wherever the focus is, unless the reader is typing.
 * @param {Record<string, () => void>} actions
 */
export function onKeys(actions) {
  addEventListener("keydown", (press) => {
    const typing =
      press.target instanceof HTMLInputElement || press.target instanceof HTMLSelectElement;
    if (typing || press.ctrlKey || press.metaKey || press.altKey) return;
    if (!Object.hasOwn(actions, press.key)) return;
    press.preventDefault();
    actions[press.key]();
  });
}
