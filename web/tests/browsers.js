// The system's own browsers, named by CHROMIUM and FIREFOX or found on PATH. Neither may use the network.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import playwright from "playwright-core";

/** @param {string[]} names */
function onPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export function launchChromium() {
  return playwright.chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** Playwright's `firefox` needs a patched build. A stock one is driven over WebDriver BiDi. */
export function launchFirefox() {
  /** @type {import("playwright-core").BrowserType} */
  const firefox = Reflect.get(playwright, "_bidiFirefox");
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
    firefoxUserPrefs: {
      "datareporting.policy.dataSubmissionEnabled": false,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "network.dns.disabled": true,
      "toolkit.telemetry.enabled": false,
    },
  });
}
