// The import directions of docs/architecture.md. Imports of types count too, unless a rule says otherwise.
const TESTS = "\\.test\\.ts$|/testing/";
const OURS = "^(?!node_modules/|#)[^/]+/.+\\.(ts|tsx|cts|json)$";
const RUNNER_PROTOCOL = "runner/(protocol|archive|output|platform-log|surroundings|variables)\\.ts";

/** What each folder may import besides itself: `code` for anything, `types` for `import type` alone. */
const MAY_IMPORT = {
  common: {},
  kube: { code: ["common/"] },
  crds: { code: ["common/", "kube/"] },
  engine: { code: ["common/"], types: ["crds/"] },
  provisioners: { code: ["common/", "kube/", "crds/", RUNNER_PROTOCOL] },
  operator: { code: ["common/", "kube/", "crds/", "engine/", "provisioners/"] },
  "api-gateway": { code: ["common/", "kube/", "crds/", "engine/", "provisioners/registry/"] },
  services: { code: ["common/", "kube/", "crds/", "api-gateway/", RUNNER_PROTOCOL] },
  runner: { code: ["common/"] },
  console: { types: ["api-gateway/"] },
  helper: {},
};

function directionsOf([folder, { code = [], types = [] }]) {
  const from = { path: `^${folder}/`, pathNot: TESTS };
  const anyOf = (paths) => `^(${paths.join("|")})`;
  return [
    { name: `what-${folder}-may-import`, from, to: { path: OURS, pathNot: anyOf([`${folder}/`, ...code, ...types]) } },
    ...types.map((path) => ({
      name: `only-types-in-${folder}`,
      from,
      to: { path: `^${path}`, dependencyTypesNot: ["type-only"] },
    })),
  ];
}

const rules = [
  { name: "no-import-cycle", from: {}, to: { circular: true } },
  ...Object.entries(MAY_IMPORT).flatMap(directionsOf),
  {
    name: "no-service-imports-another",
    from: { path: "^services/([^/]+)/", pathNot: TESTS },
    to: { path: "^services/", pathNot: "^services/$1/" },
  },
  {
    name: "no-io-in-engine",
    from: { path: "^engine/", pathNot: TESTS },
    to: { dependencyTypes: ["core"], pathNot: "^(crypto|net|util|vm)$" },
  },
  {
    name: "types-come-from-a-catalog",
    from: { path: "^(operator|api-gateway|services|cli)/", pathNot: TESTS },
    to: { path: "^provisioners/registry/type-model", dependencyTypesNot: ["type-only"] },
  },
  { name: "no-tests-in-source", from: { pathNot: `${TESTS}|^test/` }, to: { path: `^test/|${TESTS}` } },
];

export default {
  forbidden: rules.map((rule) => ({ severity: "error", ...rule })),
  options: {
    exclude: { path: "^(node_modules|dist)/" },
    tsPreCompilationDeps: true,
  },
};
