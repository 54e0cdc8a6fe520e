import { readPayload } from "../state/payload.js";

/**
 * Builds the page, or says why it cannot.
 * @param {(payload: Awaited<ReturnType<typeof readPayload>>) => void} build
 */
export async function start(build) {
  try {
    build(await readPayload(document.getElementById("payload")?.textContent ?? ""));
    document.body.dataset.ready = String(performance.now());
  } catch (error) {
    document.body.textContent = `This page is damaged, or the browser is too old: ${error}`;
    throw error;
  }
}
