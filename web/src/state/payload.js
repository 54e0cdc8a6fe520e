/** @typedef {Uint8Array | Uint16Array | Uint32Array | Float64Array} Column */

/** The columns that follow a page's JSON, used where they lie. See src/render/payload.h. */
export class Numbers {
  /**
   * @param {ArrayBuffer} buffer
   * @param {number} at
   */
  constructor(buffer, at) {
    this.buffer = buffer;
    this.at = at;
  }

  /** @returns {Column} */
  next() {
    const [width, count] = new Uint32Array(this.buffer, this.at, 2);
    const Kind = [Uint8Array, Uint16Array, Uint32Array, Float64Array][Math.log2(width)];
    const column = new Kind(this.buffer, this.at + 8, count);
    this.at += 8 + 8 * Math.ceil((width * count) / 8);
    return column;
  }
}

/** @param {string} text with one byte a letter */
function bytesOf(text) {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/**
 * The payload is JSON, a zero byte and numbers.
 * @param {ArrayBuffer} buffer
 * @returns {{data: unknown, numbers: Numbers}}
 */
export function unpack(buffer) {
  const bytes = new Uint8Array(buffer);
  const end = bytes.indexOf(0);
  const data = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return { data, numbers: new Numbers(buffer, end + 1) };
}

/** @param {string} text deflated, then in base 64 */
export async function readPayload(text) {
  const stream = new Response(bytesOf(atob(text))).body;
  const inflated = stream?.pipeThrough(new DecompressionStream("deflate"));
  return unpack(await new Response(inflated).arrayBuffer());
}
