import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/node_modules/", "build/", "**/build/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
];
