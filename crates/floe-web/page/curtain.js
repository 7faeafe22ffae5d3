// What covers the page while it loads or measures, and when it cannot run.

const NO_WEBGPU = `This page simulates and draws water with WebGPU, which this browser does not offer.
Try a recent Chrome, Edge, Firefox or Safari, with hardware acceleration turned on.`;

const INSECURE = "Browsers offer WebGPU only to pages from https:// or from this computer, and this is neither.";

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

const curtain = element("curtain", HTMLElement);
const progress = element("progress", HTMLProgressElement);
const news = element("news", HTMLElement);

/**
 * Says what is under way, and lets the browser show that.
 * @param {string} text
 * @param {number} [share] How much of it is done, from 0 to 1, if that is known.
 * @returns {Promise<void>}
 */
export function announce(text, share) {
  curtain.hidden = false;
  news.textContent = text;
  if (share === undefined) progress.removeAttribute("value");
  else progress.value = share;
  return new Promise((resolve) => setTimeout(resolve));
}

/** @returns {void} */
export function lift() {
  curtain.hidden = true;
}

/**
 * Says why the page goes no further.
 * @param {string} text
 * @returns {void}
 */
export function stop(text) {
  void announce(text);
  progress.hidden = true;
}

/**
 * @param {unknown} error
 * @returns {void}
 */
export function fail(error) {
  console.error(error);
  stop(`It has stopped: ${error instanceof Error ? error.message : error}\nReload the page to start again.`);
}

/**
 * The browser's graphics adapter. Without one, the page explains itself.
 * @returns {Promise<GPUAdapter | null>}
 */
export async function findAdapter() {
  const adapter = (await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" })) ?? null;
  if (!adapter) stop(isSecureContext ? NO_WEBGPU : INSECURE);
  return adapter;
}

/**
 * Fetches the page's program, which the browser compiles as it comes.
 * @param {string} url
 * @returns {Promise<Response>}
 */
export async function download(url) {
  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error(`${url} did not load (${response.status})`);
  let bytes = 0;
  /** @type {TransformStream<Uint8Array, Uint8Array>} */
  const counter = new TransformStream({
    transform(chunk, onward) {
      bytes += chunk.length;
      void announce("Downloading", bytes / Number(document.body.dataset.bytes));
      onward.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
}
