// Drives the page as a visitor would, on Chromium's software GPU. `scripts/test-web` runs it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";

import { PNG } from "pngjs";

import { launch, SOFTWARE_GPU } from "./chromium.js";

const [WIDTH, HEIGHT] = [640, 360];
const PATIENCE_MS = 600_000;

let server, address;

before(async () => {
  const command = ["../../scripts/web", "--out", "site", "--port", "0"];
  server = spawn("bash", command, { stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(createInterface(server.stdout), "line");
  address = line.match(/http:\S+/)[0];
});

after(() => server.kill());

/** Frames come only when asked for, half a second apart, so a fast machine sees what a slow one does. */
function holdFrames() {
  const next = window.requestAnimationFrame.bind(window);
  let [waiting, now] = [[], 1e7];
  window.requestAnimationFrame = (callback) => waiting.push(callback);
  window.runFrame = () => new Promise(next).then(() => waiting.splice(0).forEach((callback) => callback((now += 500))));
}

async function visit(context, query, flags) {
  const browser = await launch(flags);
  context.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: WIDTH, height: HEIGHT }, hasTouch: true });
  page.setDefaultTimeout(PATIENCE_MS);
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(String(error)));
  // Chromium gives WebGPU's errors as warnings.
  page.on("console", (said) => ["error", "warning"].includes(said.type()) && complaints.push(said.text()));
  await page.addInitScript(holdFrames);
  await page.goto(address + query);
  return { page, complaints };
}

/** Runs frames until the figures under the frame time satisfy `holds`, and gives them. */
async function until({ page, complaints }, holds) {
  for (const start = Date.now(); ; await page.evaluate(() => window.runFrame())) {
    assert.deepEqual(complaints, []);
    const text = await page.locator("#status").textContent();
    const number = (pattern) => Number(text.match(pattern)?.[1].replaceAll(",", "") ?? 0);
    const figures = { text, particles: number(/([\d,]+) part/), seconds: number(/([\d.]+) s/), ice: number(/(\d+) piece/) };
    if (holds(figures)) return figures;
    assert.ok(Date.now() - start < PATIENCE_MS, `it stayed at: ${text}`);
  }
}

async function picture(page, name) {
  const folder = process.env.FLOE_PICTURES;
  if (folder) mkdirSync(folder, { recursive: true });
  const style = "body > :not(canvas) { visibility: hidden }";
  return PNG.sync.read(await page.screenshot({ style, path: folder && `${folder}/${name}.png` }));
}

/** The second finger lands some frames after the first, but before any timer is due. */
async function touchWithTwoFingers({ page }, first) {
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...points) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map((point, id) => ({ ...point, id })) });
  await page.evaluate(() => void Object.assign(window, { heldTimeout: window.setTimeout, setTimeout: () => 0 }));
  await touch("touchStart", first);
  await page.evaluate(() => void (window.setTimeout = window.heldTimeout));
  for (let frame = 0; frame < 3; frame++) await page.evaluate(() => window.runFrame());
  await touch("touchStart", first, { x: first.x + 40, y: first.y });
  await touch("touchEnd");
}

/** The places of the pixels for which `holds`, which is given the offset of each one's bytes. */
function pixels(holds) {
  const all = Array.from({ length: WIDTH * HEIGHT }, (_, index) => index).filter((index) => holds(4 * index));
  return all.map((index) => ({ x: index % WIDTH, y: Math.floor(index / WIDTH) }));
}

const changed = (a, b) => pixels((at) => [0, 1, 2].some((part) => Math.abs(a.data[at + part] - b.data[at + part]) > 24));

/** The water is all that is much greener than red. */
const wet = ({ data }) => pixels((at) => data[at + 1] > data[at] + 40);

test("the whole site is at most 5 MB compressed", () => {
  const bytes = readdirSync("site").reduce((sum, name) => sum + gzipSync(readFileSync(`site/${name}`)).length, 0);
  assert.ok(bytes > 1e5 && bytes <= 5e6, `it is ${bytes} bytes`);
});

test("without WebGPU the page explains itself", async (context) => {
  const { page, complaints } = await visit(context, "", ["--disable-gpu"]);
  await page.getByText("WebGPU, which this browser does not offer").waitFor();
  assert.equal(await page.locator("#progress").isVisible(), false);
  assert.deepEqual(complaints.filter((text) => !text.includes("No available adapters")), []);
});

for (const [backend, press] of [
  ["gpu", (page, { x, y }) => page.mouse.click(x, y)],
  ["cpu", (page, { x, y }) => page.touchscreen.tap(x, y)],
]) {
  test(`on the ${backend} the water falls, and a press freezes it`, async (context) => {
    const visitor = await visit(context, `?scene=dam_break&backend=${backend}`, SOFTWARE_GPU);
    const { page } = visitor;
    const start = await until(visitor, ({ particles }) => particles > 0);
    assert.match(start.text, new RegExp(`on the ${backend}`, "i"));
    const standing = await picture(page, `${backend}_standing`);

    const fallen = await until(visitor, ({ seconds }) => seconds >= 1);
    const liquid = await picture(page, `${backend}_fallen`);
    const shares = [standing, liquid].map((seen) => {
      const count = (holds) => wet(seen).filter(holds).length;
      return { column: count(({ x, y }) => x < 230 && y < 195), floor: count(({ x, y }) => x > 330 && y > 210) };
    });
    const [before, after] = shares;
    const hasFallen = before.column > 3000 && after.column < 100 && before.floor < 100 && after.floor > 3000;
    assert.ok(hasFallen, JSON.stringify(shares));
    assert.deepEqual([fallen.particles, fallen.ice], [start.particles, 0]);

    await page.getByText("Freeze", { exact: true }).click();
    if (backend === "cpu") {
      await touchWithTwoFingers(visitor, { x: 320, y: 235 });
      const later = await until(visitor, ({ seconds }) => seconds >= fallen.seconds + 0.6);
      assert.equal(later.ice, 0, "two fingers only look around");
    }
    await press(page, { x: 320, y: 235 });
    await until(visitor, ({ ice }) => ice > 0);
    const frozen = await picture(page, `${backend}_frozen`);
    assert.ok(changed(liquid, frozen).filter(({ x, y }) => Math.hypot(x - 320, y - 235) < 40).length > 1000);

    if (backend === "cpu") {
      await page.locator("summary").click();
      await page.getByRole("button", { name: "Benchmark" }).click();
      await page.locator("#result").waitFor();
      assert.match(await page.locator("#line").inputValue(), /^Floe \S+ \| CPU: \d+ particles, [\d.]+ ms a tick \| \d+x\d+ low/);
    }
    assert.deepEqual(visitor.complaints, []);
  });
}
