import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the browser's and Node's names
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Names from a profile must never be parsed as markup.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
  {
    // The state knows nothing of how it is drawn, and runs in Node.js as it does in a browser.
    files: ["src/state/*.js"],
    rules: {
      "no-restricted-globals": ["error", "document", "window", "location", "history"],
      "no-restricted-imports": ["error", { patterns: ["../*"] }],
    },
  },
];
