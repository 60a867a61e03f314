import type { Json, JsonObject } from "../../common/json.js";
import { asMap, textAt } from "../../common/values.js";

export interface ParameterDeclaration {
  type: string;
  default?: string;
  noEcho: boolean;
  description?: string;
  allowedValues?: string[];
  allowedPattern?: string;
  constraintDescription?: string;
  minLength?: number;
  maxLength?: number;
  minValue?: number;
  maxValue?: number;
}

export interface ResourceDeclaration {
  type: string;
  condition?: string;
  dependsOn: string[];
  properties: JsonObject;
  metadata?: Json;
  creationPolicy?: Json;
  updatePolicy?: Json;
  deletionPolicy?: Json;
  updateReplacePolicy?: Json;
}

export interface OutputDeclaration {
  value: Json;
  condition?: string;
  description?: Json;
  exportName?: Json;
}

export interface RuleDeclaration {
  condition?: Json;
  assertions: { assert: Json; description?: string }[];
}

/** What can be known of a template before its transforms have run. */
export interface TemplateHeader {
  document: JsonObject;
  description?: string;
  transforms: string[];
  parameters: Map<string, ParameterDeclaration>;
}

/** A template whose structure and references are sound. Functions are as written. */
export interface Template extends TemplateHeader {
  mappings: Map<string, JsonObject>;
  conditions: Map<string, Json>;
  rules: Map<string, RuleDeclaration>;
  resources: Map<string, ResourceDeclaration>;
  outputs: Map<string, OutputDeclaration>;
  /** It makes no sense until its modules are expanded, so it has only its parameters. */
  needsModules?: boolean;
}

/** The type of a member of `Resources`, if that is a module. */
export function moduleTypeOf(resource: Json): string | undefined {
  const type = textAt(asMap(resource), "Type");
  return type?.endsWith("::MODULE") ? type : undefined;
}

export function modulesIn({ document }: Pick<TemplateHeader, "document">): string[] {
  return [...new Set(Object.values(asMap(document.Resources)).flatMap((resource) => moduleTypeOf(resource) ?? []))];
}

export const LIMITS = { resources: 500, parameters: 200, outputs: 200, mappings: 200, nameLength: 255 } as const;
