// Starts the browser that CHROMIUM names.

import { chromium } from "playwright-core";

const QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
export const SOFTWARE_GPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

export const launch = (flags) => chromium.launch({ executablePath: process.env.CHROMIUM, args: [...QUIET, ...flags] });
