import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/", "target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["web/**"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["npm/**"], languageOptions: { globals: globals["shared-node-browser"] } },
  { files: ["action/**", "scripts/**"], languageOptions: { globals: globals.nodeBuiltin } },
  // These run in Node, and hand functions to a page.
  { files: ["bench/**", "tests/**"], languageOptions: { globals: { ...globals.nodeBuiltin, ...globals.browser } } },
];
