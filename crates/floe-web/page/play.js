// Starts the game.

import { download, element, fail, findAdapter, lift, stop } from "./curtain.js";

/** @returns {Promise<void>} */
async function main() {
  if (!(await findAdapter())) return;
  const module = await WebAssembly.compileStreaming(download("game_bg.wasm"));
  // Browsers let a page make sound only after a press.
  const start = element("start", HTMLButtonElement);
  stop("");
  start.hidden = false;
  start.focus();
  await new Promise((resolve) => start.addEventListener("click", resolve));
  start.hidden = true;
  lift();
  element("picture", HTMLCanvasElement).addEventListener("contextmenu", (event) => event.preventDefault());
  addEventListener("error", (event) => fail(event.error));
  /** @type {{ default: (options: { module_or_path: WebAssembly.Module }) => Promise<unknown> }} */
  const game = await import(new URL("game.js", import.meta.url).href);
  await game.default({ module_or_path: module });
}

main().catch(fail);
