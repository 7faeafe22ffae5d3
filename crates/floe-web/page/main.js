// Loads the demo, fits it to the machine, and runs its frames.

import { announce, download, element, fail, findAdapter, lift } from "./curtain.js";
import init, { Demo } from "./demo.js";
import { connect, report, tool } from "./panel.js";
import { listen } from "./pointer.js";

/** The frame time is the mean over this long, ms. */
const REPORT_MS = 400;

const MAX_PIXELS = 3840 * 2160;

const canvas = element("picture", HTMLCanvasElement);
let isPaused = false;

/**
 * Gives the canvas the window's shape, with at most so many pixels.
 * @param {number} pixels
 * @returns {void}
 */
function resize(pixels) {
  const scale = Math.min(devicePixelRatio, Math.sqrt(pixels / (canvas.clientWidth * canvas.clientHeight)));
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * scale)));
  if (width !== canvas.width || height !== canvas.height) Object.assign(canvas, { width, height });
}

/**
 * @param {Demo} demo
 * @param {import("./demo.js").Fit} fit
 * @returns {Promise<never>}
 */
async function run(demo, fit) {
  let [last, reported, frames] = [performance.now(), performance.now(), 0];
  for (;;) {
    /** @type {number} */
    const now = await new Promise(requestAnimationFrame);
    if (isPaused) [last, reported, frames] = [now, now, 0];
    if (isPaused || demo.is_behind()) continue;
    const quality = element("quality", HTMLSelectElement).value;
    resize(quality === "high" ? MAX_PIXELS : fit.pixels);
    demo.frame((now - last) / 1000, quality === "suited" ? fit.is_fine : quality === "high");
    [last, frames] = [now, frames + 1];
    if (now - reported > REPORT_MS) {
      report(demo, (now - reported) / frames);
      [reported, frames] = [now, 0];
    }
  }
}

/**
 * @param {Demo} demo
 * @param {GPUAdapterInfo} adapter
 * @returns {Promise<void>}
 */
async function benchmark(demo, { vendor, architecture, description }) {
  isPaused = true;
  await announce("Benchmark");
  const figures = await demo.benchmark((/** @type {string} */ news) => announce(`Benchmark: ${news}`));
  const line = element("line", HTMLTextAreaElement);
  line.value = [figures, description || `${vendor} ${architecture}`, navigator.userAgent].join(" | ");
  const copy = element("copy", HTMLElement);
  copy.textContent = "Copy";
  copy.onclick = async () => {
    line.select();
    const copied = navigator.clipboard.writeText(line.value);
    copy.textContent = await copied.then(() => "Copied", () => "Press Ctrl-C");
  };
  lift();
  element("result", HTMLDialogElement).showModal();
  isPaused = false;
}

/** @returns {Promise<void>} */
async function main() {
  const adapter = await findAdapter();
  if (!adapter) return;
  await init({ module_or_path: download("demo_bg.wasm") });

  await announce("Compiling shaders");
  const asked = new URLSearchParams(location.search);
  const backend = asked.get("backend") ?? (adapter.info.isFallbackAdapter ? "cpu" : "gpu");
  const demo = await Demo.open(canvas, backend === "cpu");
  for (let share = 0; share < 1; share = demo.compile()) await announce("Compiling shaders", share);

  await announce("Measuring this computer");
  const fit = await demo.fit();
  connect(demo, fit.particles, asked.get("scene"));
  listen(canvas, demo, tool);
  element("benchmark", HTMLElement).addEventListener("click", () => benchmark(demo, adapter.info).catch(fail));
  addEventListener("error", (event) => fail(event.error));
  lift();
  await run(demo, fit);
}

main().catch(fail);
