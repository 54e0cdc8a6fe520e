// Prints the milliseconds until an SVG is drawn and takes clicks.

import { pathToFileURL } from "node:url";

import { launchChromium } from "../tests/browsers.js";

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
await page.waitForTimeout(1500); // the browser is still starting, on the same cores
await page.goto(pathToFileURL(process.argv[2]).href);
await page.waitForSelector("[data-ready]", { state: "attached" });
console.log(
  await page.evaluate(
    () =>
      new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
  ),
);
await browser.close();
