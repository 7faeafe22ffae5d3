import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["site"] },
  js.configs.recommended,
  { files: ["page/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
