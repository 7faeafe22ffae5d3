// The scene picker, the sliders and the figures.

import { element } from "./curtain.js";
import { scenes } from "./demo.js";

const picker = element("scene", HTMLSelectElement);
const tools = element("tools", HTMLFormElement);
const [size, viscosity, cohesion, gravity, detail] = ["size", "viscosity", "cohesion", "gravity", "detail"].map((id) =>
  element(id, HTMLInputElement),
);

/**
 * @param {HTMLInputElement} slider
 * @param {string} text
 * @returns {void}
 */
function caption(slider, text) {
  slider.previousElementSibling?.replaceChildren(text);
}

/** @returns {HTMLInputElement} */
function chosenTool() {
  return /** @type {HTMLInputElement} */ (tools.querySelector(":checked"));
}

/** @returns {{ name: string, size: number }} */
export function tool() {
  return { name: chosenTool().value, size: size.valueAsNumber };
}

/**
 * @param {import("./demo.js").Demo} demo
 * @param {number} frameMs
 * @returns {void}
 */
export function report(demo, frameMs) {
  const status = demo.status();
  element("frame-time", HTMLElement).textContent = `${frameMs.toFixed(1)} ms a frame`;
  // The first report is a few ticks in coming.
  const parts = status.particles === 0 && status.seconds < 0.2 ? [] : [
    `${status.particles.toLocaleString("en")} particles on the ${status.is_on_gpu ? "GPU" : "CPU"}`,
    `${status.seconds.toFixed(1)} s`,
    ...(status.ice_pieces ? [`${status.ice_pieces} ${status.ice_pieces > 1 ? "pieces" : "piece"} of ice`] : []),
  ];
  element("status", HTMLElement).textContent = parts.join(" · ");
  status.free();
}

/**
 * Loads the first scene, and gives the controls their effects.
 * @param {import("./demo.js").Demo} demo
 * @param {number} particles What suits the machine.
 * @param {string | null} first The scene to start with, if there is one of that name.
 * @returns {void}
 */
export function connect(demo, particles, first) {
  const all = scenes();
  picker.append(...all.map(({ name }) => new Option(name[0].toUpperCase() + name.slice(1).replaceAll("_", " "), name)));
  picker.value = all.find(({ name }) => name === first)?.name ?? "crates";

  /** @type {() => void} */
  const describe = () => {
    const status = demo.status();
    caption(size, `× ${size.valueAsNumber.toFixed(1)}`);
    caption(viscosity, `${Number(status.viscosity.toPrecision(2))} Pa s`);
    caption(cohesion, status.cohesion.toFixed(1));
    caption(gravity, `${status.gravity.toFixed(1)} m/s²`);
    caption(detail, `spacing ${(100 * status.spacing).toFixed(1)} cm`);
    element("hint", HTMLElement).textContent = chosenTool().dataset.hint ?? "";
    status.free();
  };
  /** @type {() => void} */
  const tune = () => {
    demo.tune(10 ** viscosity.valueAsNumber, cohesion.valueAsNumber, gravity.valueAsNumber);
    describe();
  };
  /** @type {() => void} */
  const load = () => {
    demo.load(picker.value, Math.round(particles * 2 ** detail.valueAsNumber));
    const status = demo.status();
    viscosity.valueAsNumber = Math.log10(Math.max(status.viscosity, 1e-3));
    cohesion.valueAsNumber = status.cohesion;
    gravity.valueAsNumber = status.gravity;
    element("about", HTMLElement).textContent = all[picker.selectedIndex].about;
    status.free();
    describe();
  };

  for (const slider of [viscosity, cohesion, gravity]) slider.addEventListener("input", tune);
  for (const control of [size, tools]) control.addEventListener("input", describe);
  for (const control of [picker, detail]) control.addEventListener("change", load);
  element("restart", HTMLElement).addEventListener("click", load);
  element("freeze-all", HTMLElement).addEventListener("click", () => demo.freeze_all());
  element("melt-all", HTMLElement).addEventListener("click", () => demo.melt_all());
  element("settings", HTMLDetailsElement).open = innerWidth > 1100;
  element("game", HTMLElement).hidden = document.body.dataset.hasGame !== "true";
  load();
}
