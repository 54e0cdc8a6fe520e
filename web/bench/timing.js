// What the benchmarks of pages share.

import { pathToFileURL } from "node:url";

import { launchChromium } from "../tests/browsers.js";

/** @typedef {(actions: (() => void)[]) => Promise<number>} Slowest in milliseconds, until painted */

/** Runs in the page. */
async function timer() {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  await painted();
  /** @type {Slowest} */
  const slowest = async (actions) => {
    let most = 0;
    for (const action of actions) {
      await new Promise((done) => setTimeout(done, 200));
      const start = performance.now();
      action();
      await painted();
      most = Math.max(most, performance.now() - start);
    }
    return most;
  };
  return { draw: performance.now(), slowest };
}

/**
 * Opens the page that the command line names, and prints as JSON what `measure` finds in it.
 * @param {(timer: {draw: number, slowest: Slowest}) => Promise<Record<string, number>>} measure
 */
export async function printTimes(measure) {
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
  await page.waitForTimeout(1500); // the browser is still starting, on the same cores
  await page.goto(pathToFileURL(process.argv[2]).href);
  await page.waitForSelector("body[data-ready]");
  console.log(JSON.stringify(await page.evaluate(measure, await page.evaluateHandle(timer))));
  await browser.close();
}
