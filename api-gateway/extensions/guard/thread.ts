// The thread in which AWS's Guard evaluator runs. Loading it takes seconds and 250 MB, and a rule may run for ever.
import { parentPort } from "node:worker_threads";
import validate from "@aws/cloudformation-validate";
import { LRUCache } from "lru-cache";
import type { Evaluated, Evaluation } from "./protocol.js";

const { CelEngine, TemplateContent } = validate;

/** An engine is made for one set of rules, in a quarter of a second. */
const engines = new LRUCache<string, InstanceType<typeof CelEngine>>({ max: 4, dispose: (engine) => engine.free() });

function evaluate({ rules, data }: Evaluation): Evaluated {
  const key = JSON.stringify(rules);
  const engine = engines.get(key) ?? new CelEngine({ guardRules: rules });
  engines.set(key, engine);
  const { status, diagnostics } = engine.validateTemplate(new TemplateContent(data), { disableBuiltinRules: true });
  if (status !== "OK") return { error: diagnostics[0]?.message ?? status };
  const failures = diagnostics.filter(({ source }) => source === "GUARD");
  return {
    failures: failures.map(({ ruleId, message, entity }) => ({ rule: ruleId, message, logicalId: entity?.logicalId })),
  };
}

parentPort?.on("message", (evaluation: Evaluation) => {
  try {
    parentPort?.postMessage(evaluate(evaluation));
  } catch (error) {
    // The library throws text for bad input. After anything else it cannot be used again, so the thread ends.
    if (typeof error !== "string") throw error;
    parentPort?.postMessage({ error });
  }
});

// The first evaluation compiles the library, so it is made before the thread says that it is ready.
evaluate({ rules: [{ name: "first.guard", content: "rule first { Resources exists }" }], data: '{"Resources": {}}' });
parentPort?.postMessage("ready");
