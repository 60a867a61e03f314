import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const tests = ["**/*.test.ts", "test/**", "**/testing/**", "examples/**", "*.config.*"];

/** Holds the import directions of docs/architecture.md. */
function forbidImports(folder, patterns) {
  return {
    files: [`${folder}/**/*.{ts,tsx,cts}`],
    ignores: tests,
    rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
  };
}

const folders = (...names) => ({
  regex: `^(\\.\\./)+(${names.join("|")})/`,
  message: "See the layout in docs/architecture.md.",
});
const runnerInsides = { regex: "^(\\.\\./)+runner/(?!(protocol|archive)\\.js$)", message: "Code runs in a runner." };
const outermost = ["cli", "console", "hack", "helper", "test"];

export default defineConfig(
  { ignores: ["dist", ".stackyard", "**/cdk.out"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ["**/*.{ts,tsx,cts}"],
    ignores: tests,
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-confusing-void-expression": [
        "error",
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      complexity: ["error", { max: 15, variant: "modified" }],
      eqeqeq: "error",
      "max-depth": ["error", 3],
    },
  },
  forbidImports("console", [
    folders("crds", "operator", "provisioners", "runner", "cli", "hack", "test"),
    { ...folders("api-gateway"), allowTypeImports: true },
  ]),
  forbidImports("helper", [folders("crds", "operator", "provisioners", "api-gateway", "runner", ...outermost)]),
  forbidImports("runner", [folders("crds", "operator", "provisioners", "api-gateway", ...outermost)]),
  forbidImports("crds", [folders("operator", "provisioners", "api-gateway", "runner", ...outermost)]),
  forbidImports("provisioners", [folders("operator", "api-gateway", ...outermost), runnerInsides]),
  forbidImports("operator", [folders("api-gateway", "runner", ...outermost)]),
  forbidImports("operator/engine", [
    folders("provisioners", "api-gateway", "runner", ...outermost),
    { ...folders("crds"), allowTypeImports: true },
    { regex: "^node:(?!(crypto|net|util|vm)$)", message: "The engine does no I/O." },
  ]),
  forbidImports("api-gateway", [
    folders(...outermost),
    runnerInsides,
    { regex: "^(\\.\\./)+operator/(?!engine/)", message: "The gateway shares only the operator's engine." },
    { regex: "^(\\.\\./)+provisioners/(?!registry/)", message: "The gateway shares only the type registry." },
  ]),
);
