// Runs a template's transforms in AWS's order: each Fn::Transform from the deepest outward, then the Transform section.
import type { Json, JsonObject } from "../../common/json.js";
import { without } from "../../common/records.js";
import { Budget } from "../budget.js";
import { bracketed, formatError, Refusal } from "../errors.js";
import { textOf } from "../functions/syntax.js";
import { expandModules, type FragmentOf } from "../modules/expand.js";
import { declaredTransforms, transformName } from "../template/parse.js";
import { MAX_TEMPLATE_BYTES, type ReadObject } from "../template/url.js";
import { isObject, MASK } from "../values.js";
import { readSnippet, splice, spliceSections } from "./include.js";
import type { TransformJob } from "./job.js";
import { expandLanguageExtensions, type TraceMember } from "./language-extensions.js";
import { fragmentFrom, type MacroEvent } from "./macro.js";
import { expandServerless, type SamRequest } from "./serverless.js";
import { NO_BINDINGS, Simplifier } from "./simplifier.js";

const MAX_RUNS = 1000;

export const SAM = "AWS::Serverless-2016-10-31";
const LANGUAGE_EXTENSIONS = "AWS::LanguageExtensions";
/** These only add a rotation schedule's function. Stackyard runs no hosted one, as the schedule's status reason says. */
const ROTATION = ["AWS::SecretsManager-2020-07-23", "AWS::SecretsManager-2024-09-16"];
/** The transforms that read nothing from an account. */
export const SELF_CONTAINED = [SAM, LANGUAGE_EXTENSIONS, ...ROTATION];

/** The I/O that transforms need. */
export interface Transformers {
  readObject: ReadObject;
  translateSam: (request: SamRequest) => Promise<JsonObject>;
  /** Resolves to the function's answer, or to undefined if it raised an error. */
  invokeMacro: (name: string, event: MacroEvent) => Promise<string | undefined>;
  fragmentOf?: FragmentOf;
  newRequestId: () => string;
  traceMember?: TraceMember;
}

function asTemplate(fragment: Json): JsonObject {
  if (!isObject(fragment)) throw formatError("unsupported structure.");
  return fragment;
}

class Processing {
  private readonly budget = Budget.forTransforms();
  private readonly values: JsonObject;
  private simplifier?: Simplifier;
  private runs = 0;

  constructor(
    private readonly job: TransformJob,
    private readonly io: Transformers,
  ) {
    this.values = { ...job.parameters, ...job.pseudoParameters };
  }

  async embedded(node: Json): Promise<Json> {
    if (typeof node !== "object" || node === null) return node;
    const members: [string, Json][] = [];
    for (const [key, child] of Object.entries(node)) members.push([key, await this.embedded(child)]);
    if (Array.isArray(node)) return members.map(([, child]) => child);
    const object = Object.fromEntries(members);
    return this.apply(object["Fn::Transform"], without(object, ["Fn::Transform"]), false);
  }

  async apply(transforms: Json | undefined, input: Json, isGlobal: boolean): Promise<Json> {
    let fragment = input;
    for (const transform of [transforms ?? []].flat()) {
      if (++this.runs > MAX_RUNS) throw new Refusal(`Stackyard runs at most ${MAX_RUNS} transforms for a template`);
      const name = transformName(transform);
      const params = this.paramsOf(transform);
      const before = JSON.stringify(fragment).length;
      fragment = name.startsWith("AWS::")
        ? await this.hosted(name, params, fragment, isGlobal).catch((error: unknown) => {
            if (!(error instanceof Refusal)) throw error;
            throw Object.assign(new Refusal(`Transform ${name} failed with: ${error.message}`), { cause: error });
          })
        : await this.macro(name, params, fragment);
      if (isGlobal) asTemplate(fragment);
      this.budget.spend(JSON.stringify(fragment).length - before);
    }
    return fragment;
  }

  private paramsOf(transform: Json): JsonObject {
    if (!isObject(transform) || !isObject(transform.Parameters)) return {};
    this.simplifier ??= new Simplifier(this.job.document, this.values);
    const params = this.simplifier.simplify(transform.Parameters, NO_BINDINGS);
    return isObject(params) ? params : {};
  }

  private async hosted(name: string, params: JsonObject, fragment: Json, isGlobal: boolean): Promise<Json> {
    if (name === "AWS::Include") {
      const snippet = await readSnippet(params.Location, this.io.readObject);
      return isGlobal ? spliceSections(asTemplate(fragment), snippet) : splice(fragment, snippet);
    }
    if (!isGlobal) throw new Refusal("Of AWS's transforms, only AWS::Include can be used in Fn::Transform");
    const template = asTemplate(fragment);
    switch (name) {
      case LANGUAGE_EXTENSIONS:
        return expandLanguageExtensions(template, this.values, this.io.traceMember);
      case SAM: {
        const request = { template, parameters: this.job.parameters, region: textOf(this.values["AWS::Region"]) };
        return expandServerless(request, this.job.withheld, this.io.translateSam);
      }
      default:
        if (ROTATION.includes(name)) return template;
        throw new Refusal("Stackyard has no such transform");
    }
  }

  private async macro(name: string, params: JsonObject, fragment: Json): Promise<Json> {
    const { parameters, withheld } = this.job;
    const accountId = textOf(this.values["AWS::AccountId"]);
    const event: MacroEvent = {
      accountId,
      region: textOf(this.values["AWS::Region"]),
      requestId: this.io.newRequestId(),
      transformId: `${accountId}::${name}`,
      fragment,
      params,
      templateParameterValues: { ...parameters, ...Object.fromEntries(withheld.map((key) => [key, MASK])) },
    };
    return fragmentFrom(await this.io.invokeMacro(name, event), event);
  }
}

/** Returns the text of the Processed template, which has no transforms left. */
export async function processTemplate(job: TransformJob, io: Transformers): Promise<string> {
  const processing = new Processing(job, io);
  const inner = asTemplate(await processing.embedded(without(job.document, ["Transform"])));
  const processed = asTemplate(await processing.apply(job.document.Transform, inner, true));
  const leftOver = declaredTransforms(processed);
  if (leftOver.length > 0) {
    throw formatError(`a transform added the transforms ${bracketed(leftOver)}, but its output is not processed again`);
  }
  return processedText(io.fragmentOf ? expandModules(processed, io.fragmentOf) : processed);
}

export function processedText(processed: JsonObject): string {
  const text = JSON.stringify(processed);
  if (Buffer.byteLength(text) <= MAX_TEMPLATE_BYTES) return text;
  throw new Refusal(`Template may not exceed ${MAX_TEMPLATE_BYTES} bytes in size.`);
}
