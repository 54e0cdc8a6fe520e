import { button } from "./dom.js";

const KEY = "proflens-theme";

/**
 * A browser may refuse storage to a local file. The theme then lasts until the next reload.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/**
 * Follows the system's theme until it is pressed, and again once it is pressed back to that.
 * @param {() => void} redraw
 */
export function themeButton(redraw) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");
  let chosen = withStorage((storage) => storage.getItem(KEY));
  const apply = () => (document.documentElement.dataset.theme = chosen || systemTheme());
  apply();
  system.addEventListener("change", () => {
    apply();
    redraw();
  });
  const toggle = () => {
    const theme = apply() === "dark" ? "light" : "dark";
    chosen = theme === systemTheme() ? "" : theme;
    withStorage((storage) => storage.setItem(KEY, chosen ?? ""));
    apply();
    redraw();
  };
  return button({ "aria-label": "Light or dark", title: "Light or dark" }, toggle, "◐");
}
