// Has Chromium check each WGSL file in a folder. Its rules for uniform control flow are stricter than naga's.

import { readdirSync, readFileSync } from "node:fs";

import { launch, SOFTWARE_GPU } from "./chromium.js";

const folder = process.argv[2];
const names = readdirSync(folder).filter((name) => name.endsWith(".wgsl"));
const files = names.map((name) => [name, readFileSync(`${folder}/${name}`, "utf8")]);
const browser = await launch(SOFTWARE_GPU);
const page = await browser.newPage();
// A file counts as secure, which WebGPU needs.
await page.goto(import.meta.url);
const refusals = await page.evaluate(async (files) => {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const found = [];
  for (const [name, code] of files) {
    const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
    found.push(...messages.map(({ lineNum, type, message }) => `${name}:${lineNum}: ${type}: ${message}`));
  }
  return found;
}, files);
await browser.close();
console.log([...refusals, `Chromium has ${refusals.length} remarks on ${files.length} shaders`].join("\n"));
process.exitCode = Number(refusals.length > 0 || files.length === 0);
