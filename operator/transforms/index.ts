import { randomUUID } from "node:crypto";
import { digest } from "../../crds/names.js";
import type { TransformJob } from "../../engine/transforms/job.js";
import { processTemplate } from "../../engine/transforms/process.js";
import { Background } from "../background.js";
import { moduleFragment, placeOf } from "../catalogs.js";
import type { Accounts, AwsAccess, Cached, HiddenValues, Registry, StackContext, Templates } from "../deps.js";
import { objectReader } from "../service-reads.js";
import { invokeMacro } from "./macros.js";
import { SamTranslator, TRANSFORM_TIMEOUT_MS } from "./sam.js";

type Deps = AwsAccess & Accounts & HiddenValues & Templates & Registry & Cached<"resources">;

/** Runs transforms in the background, and remembers each outcome, so that a repeated step does not run them again. */
export class Transforms {
  private readonly outcomes = new Background<string>();
  private readonly sam: SamTranslator;

  constructor(python = "python3") {
    this.sam = new SamTranslator(python);
  }

  /** The name of the Processed template, or undefined if `wake` will be called when there is an outcome. */
  poll(context: StackContext<Deps>, runId: string, job: TransformJob, wake: () => void): string | undefined {
    const polled = this.outcomes.poll(digest([runId, job], 40), () => this.process(context, job));
    if ("value" in polled) return polled.value;
    void polled.until.then(wake);
    return undefined;
  }

  /** Waits for the name of the Processed template. */
  async run(context: StackContext<Deps>, runId: string, job: TransformJob): Promise<string> {
    const ref = await new Promise<string | undefined>((resolve) => {
      const known = this.poll(context, runId, job, () => resolve(undefined));
      if (known !== undefined) resolve(known);
    });
    return ref ?? this.run(context, runId, job);
  }

  stop(): void {
    this.sam.stop();
  }

  private async process(context: StackContext<Deps>, job: TransformJob): Promise<string> {
    const { deps, stack, identity } = context;
    const text = await processTemplate(job, {
      readObject: objectReader(deps.connection, identity),
      translateSam: (request) => this.sam.translate(request),
      invokeMacro: (name, event) => invokeMacro(context, name, event, TRANSFORM_TIMEOUT_MS),
      fragmentOf: (typeName) => moduleFragment(deps, placeOf(stack), typeName),
      newRequestId: randomUUID,
    });
    return deps.templates.put(stack.metadata.namespace, text);
  }
}

export interface TransformRunner {
  transforms: Transforms;
}
