/** Reads the unsigned LEB128 numbers that follow a page's JSON. */
export class Numbers {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  /**
   * @template {Int32Array | Float64Array} Column
   * @param {Column} column
   */
  fill(column) {
    const bytes = this.bytes;
    let at = this.at;
    for (let index = 0; index < column.length; index++) {
      let byte = bytes[at++];
      let value = byte & 127;
      for (let place = 128; byte >= 128; place *= 128) {
        byte = bytes[at++];
        value += (byte & 127) * place;
      }
      column[index] = value;
    }
    this.at = at;
    return column;
  }
}

/**
 * The payload is JSON, a zero byte and numbers: deflated, then in base 64.
 * @returns {Promise<{data: unknown, numbers: Numbers}>}
 */
export async function readPayload() {
  const text = atob(document.getElementById("payload")?.textContent ?? "");
  const packed = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) packed[index] = text.charCodeAt(index);
  const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(0);
  const data = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return { data, numbers: new Numbers(bytes.subarray(end + 1)) };
}

/**
 * Builds the page, or says why it cannot.
 * @param {(payload: {data: unknown, numbers: Numbers}) => void} build
 */
export async function start(build) {
  try {
    build(await readPayload());
    document.body.dataset.ready = String(performance.now());
  } catch (error) {
    document.body.textContent = `This page is damaged, or the browser is too old: ${error}`;
    throw error;
  }
}
