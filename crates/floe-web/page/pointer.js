// Turns the mouse and fingers into strokes of a tool, and moves of the camera.

/** Radians for a drag over the picture's height. */
const TURN = 3;

/** Two fingers never land at once, so the first waits this long before it uses a tool; ms. */
const SECOND_FINGER_MS = 150;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./demo.js").Demo} demo
 * @param {() => { name: string, size: number }} tool
 * @returns {void}
 */
export function listen(canvas, demo, tool) {
  /** @type {Map<number, PointerEvent>} */
  const held = new Map();
  let isLooking = false;
  /** @type {number | undefined} */
  let delay;

  /** @type {() => void} */
  const stopWaiting = () => {
    clearTimeout(delay);
    delay = undefined;
  };

  /** @type {() => void} */
  const press = () => {
    stopWaiting();
    const { name, size } = tool();
    demo.press(name, size);
  };

  /** @type {(event: PointerEvent) => void} */
  const point = (event) =>
    demo.point((2 * event.clientX) / canvas.clientWidth - 1, 1 - (2 * event.clientY) / canvas.clientHeight);

  /** @type {() => number} */
  const span = () => {
    const [a, b] = held.values();
    return b ? Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY)) : 1;
  };

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    held.set(event.pointerId, event);
    stopWaiting();
    isLooking = held.size > 1 || event.button !== 0 || tool().name === "look";
    if (isLooking) return demo.cancel();
    point(event);
    if (event.pointerType === "touch") delay = window.setTimeout(press, SECOND_FINGER_MS);
    else press();
  });

  canvas.addEventListener("pointermove", (event) => {
    const [last, before] = [held.get(event.pointerId), span()];
    if (!last) return;
    held.set(event.pointerId, event);
    if (!isLooking) return point(event);
    const rate = TURN / canvas.clientHeight / held.size;
    demo.turn((last.clientX - event.clientX) * rate, (event.clientY - last.clientY) * rate, before / span());
  });

  canvas.addEventListener("lostpointercapture", (event) => {
    held.delete(event.pointerId);
    if (delay !== undefined) press();
    demo.release();
  });

  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      demo.turn(0, 0, Math.exp(Math.max(-120, Math.min(120, event.deltaY)) / 1000));
    },
    { passive: false },
  );
}
