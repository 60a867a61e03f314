// CloudFormation's own types that go through its API. The operator carries out nested stacks, stack sets and waits.
import type { Connection } from "../../live/connection.js";
import type { Provisioner } from "../../provisioner.js";
import { hookTypeConfig, publicTypeVersion, publisher, typeActivation } from "./activations.js";
import { changeSet } from "./change-set.js";
import { guardHook, lambdaHook } from "./hooks.js";
import { defaultVersion, typeVersion } from "./versions.js";

export const cloudFormationTypes: Record<string, (connection: Connection) => Provisioner> = {
  ChangeSet: changeSet,
  GuardHook: guardHook,
  HookDefaultVersion: defaultVersion("HOOK"),
  HookTypeConfig: hookTypeConfig,
  HookVersion: typeVersion("HOOK"),
  LambdaHook: lambdaHook,
  ModuleDefaultVersion: defaultVersion("MODULE"),
  ModuleVersion: typeVersion("MODULE"),
  PublicTypeVersion: publicTypeVersion,
  Publisher: publisher,
  ResourceDefaultVersion: defaultVersion("RESOURCE"),
  ResourceVersion: typeVersion("RESOURCE"),
  TypeActivation: typeActivation,
};
