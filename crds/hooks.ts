// A hook's configuration, and which of an account's hooks an operation has to pass.
import { z } from "zod";
import { isLike } from "../common/iam/patterns.js";
import { parsedIfJson } from "../common/json.js";
import { configurationOf, isLive } from "./registry.js";
import { hookActionSchema, hookOperationSchema, type HookTarget } from "./schemas/hook-result.js";
import type { RegistryType } from "./schemas/registry.js";

export const GUARD_HOOK = "AWS::Hooks::GuardHook";
export const LAMBDA_HOOK = "AWS::Hooks::LambdaHook";
export const HOOKS_PUBLISHER = "aws-hooks";

const names = z.array(z.string().max(2048)).max(50);
const point = z.literal("PRE_PROVISION");
const stackFilter = z.strictObject({ Include: names.optional(), Exclude: names.optional() });

const hookConfiguration = z
  .strictObject({
    HookInvocationStatus: z.enum(["ENABLED", "DISABLED"]).optional(),
    /** The older way to say the same. */
    TargetStacks: z.enum(["ALL", "NONE"]).optional(),
    TargetOperations: z.array(hookOperationSchema).default(["RESOURCE"]),
    FailureMode: z.enum(["FAIL", "WARN"]),
    Properties: z.record(z.string(), z.json()).default({}),
    EncryptionConfiguration: z.json().optional(),
    TargetFilters: z
      .strictObject({
        TargetNames: names.optional(),
        Actions: z.array(hookActionSchema).optional(),
        InvocationPoints: z.array(point).optional(),
        Targets: z
          .array(z.strictObject({ TargetName: z.string(), Action: hookActionSchema, InvocationPoint: point }))
          .max(50)
          .optional(),
      })
      .optional(),
    StackFilters: z
      .strictObject({
        FilteringCriteria: z.enum(["ALL", "ANY"]).default("ALL"),
        StackNames: stackFilter.optional(),
        StackRoles: stackFilter.optional(),
      })
      .optional(),
  })
  .refine((given) => given.HookInvocationStatus ?? given.TargetStacks, "HookInvocationStatus is required");
type HookConfiguration = z.infer<typeof hookConfiguration>;

export const hookDocument = z.object({
  CloudFormationConfiguration: z.object({ HookConfiguration: hookConfiguration }),
});

/** A hook that is turned on. */
export interface Hook {
  type: RegistryType;
  versionId: string;
  configuration: HookConfiguration;
  configurationRevision: number;
}

export interface HookSubject extends Pick<HookTarget, "operation" | "action" | "name"> {
  /** Absent for Cloud Control. */
  stack?: { name: string; roleArn: string | undefined };
}

const parsed = new WeakMap<RegistryType, Hook | undefined>();

function parseHook(type: RegistryType): Hook | undefined {
  const stored = type.spec.kind === "HOOK" && isLive(type) ? configurationOf(type) : undefined;
  const { data } = hookDocument.safeParse(parsedIfJson(stored?.document.json ?? ""));
  if (!stored || !data) return undefined;
  const configuration = data.CloudFormationConfiguration.HookConfiguration;
  const { HookInvocationStatus: status = configuration.TargetStacks } = configuration;
  if (status !== "ENABLED" && status !== "ALL") return undefined;
  return { type, versionId: type.spec.defaultVersionId ?? "", configuration, configurationRevision: stored.revision };
}

export function enabledHook(type: RegistryType): Hook | undefined {
  if (!parsed.has(type)) parsed.set(type, parseHook(type));
  return parsed.get(type);
}

function isAmong(patterns: string[], name: string): boolean {
  return patterns.some((pattern) => isLike(pattern, name));
}

function passesStackFilters({ StackFilters: filters }: HookConfiguration, { stack }: HookSubject): boolean {
  if (!filters || !stack) return true;
  const tried = [
    [filters.StackNames, stack.name],
    [filters.StackRoles, stack.roleArn ?? ""],
  ] as const;
  const outcomes = tried.flatMap(([filter, value]) =>
    filter
      ? [(!filter.Include?.length || isAmong(filter.Include, value)) && !isAmong(filter.Exclude ?? [], value)]
      : [],
  );
  return filters.FilteringCriteria === "ANY" && outcomes.length > 0
    ? outcomes.includes(true)
    : !outcomes.includes(false);
}

const isWhole = (name: string): boolean => name === "STACK" || name === "CHANGE_SET";

function passesTargetFilters(
  { TargetFilters: filters = {} }: HookConfiguration,
  { name, action }: HookSubject,
): boolean {
  const { TargetNames = [], Actions = [], Targets = [] } = filters;
  // Filters that name only resource types say nothing of stacks and change sets.
  const admits = (all: string[], matching: string[]): boolean =>
    (isWhole(name) ? !all.some(isWhole) : all.length === 0) || isAmong(matching, name);
  const namesIn = (targets: typeof Targets): string[] => targets.map(({ TargetName }) => TargetName);
  return (
    (Actions.length === 0 || Actions.includes(action)) &&
    admits(TargetNames, TargetNames) &&
    admits(namesIn(Targets), namesIn(Targets.filter(({ Action }) => Action === action)))
  );
}

/** A registered hook has handlers only for some actions and targets. AWS's own take any. */
function hasHandler({ type: { spec }, versionId }: Hook, { name, action }: HookSubject): boolean {
  if (spec.activation) return true;
  const patterns = spec.versions.find(({ id }) => id === versionId)?.hookTargets?.[action] ?? [];
  return isWhole(name) ? patterns.includes(name) : isAmong(patterns, name);
}

/** `types` are those of one account and region. */
export function hooksFor(types: RegistryType[], subject: HookSubject): Hook[] {
  return types
    .flatMap((type) => enabledHook(type) ?? [])
    .filter((hook) => {
      const { configuration } = hook;
      return (
        configuration.TargetOperations.includes(subject.operation) &&
        hasHandler(hook, subject) &&
        passesTargetFilters(configuration, subject) &&
        passesStackFilters(configuration, subject)
      );
    })
    .sort((a, b) => a.type.spec.typeName.localeCompare(b.type.spec.typeName));
}
