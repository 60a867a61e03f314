// CloudFormation's API. An action validates what AWS validates at the call, and writes a Kubernetes object for the
// operator to act on.
import * as sdk from "@aws-sdk/client-cloudformation";
import { queryHandler } from "../protocols/query/handler.js";
import * as aliases from "./actions/aliases.js";
import * as changeSets from "./actions/change-sets.js";
import { CreateChangeSet } from "./actions/create-change-set.js";
import { DeleteStack } from "./actions/delete.js";
import { CreateStack, UpdateStack } from "./actions/deploy.js";
import * as describeStacks from "./actions/describe-stacks.js";
import * as drift from "./actions/drift.js";
import * as events from "./actions/events.js";
import * as exports from "./actions/exports.js";
import * as generatedTemplates from "./actions/generated-templates.js";
import * as handlerProgress from "./actions/handler-progress.js";
import * as hooks from "./actions/hooks.js";
import * as organizationsAccess from "./actions/organizations-access.js";
import * as protection from "./actions/protection.js";
import * as publishers from "./actions/publishers.js";
import * as refactors from "./actions/refactors.js";
import * as resourceScans from "./actions/resource-scans.js";
import * as resources from "./actions/resources.js";
import * as rollback from "./actions/rollback.js";
import { SignalResource } from "./actions/signal.js";
import * as stackInstances from "./actions/stack-instances.js";
import * as stackSetOperations from "./actions/stack-set-operations.js";
import * as stackSets from "./actions/stack-sets.js";
import * as templates from "./actions/templates.js";
import * as typeActivation from "./actions/type-activation.js";
import * as typeConfiguration from "./actions/type-configuration.js";
import * as typeVersions from "./actions/type-versions.js";
import * as types from "./actions/types.js";
import { CONSTRAINTS } from "./constraints.js";

/** Each action is a function named after it. */
export const ACTIONS = {
  CreateStack,
  UpdateStack,
  DeleteStack,
  CreateChangeSet,
  SignalResource,
  ...changeSets,
  ...describeStacks,
  ...events,
  ...exports,
  ...protection,
  ...resources,
  ...rollback,
  ...drift,
  ...organizationsAccess,
  ...refactors,
  ...stackInstances,
  ...stackSetOperations,
  ...stackSets,
  ...types,
  ...templates,
  ...resourceScans,
  ...generatedTemplates,
  ...aliases,
  ...typeVersions,
  ...typeConfiguration,
  ...typeActivation,
  ...publishers,
  ...hooks,
  ...handlerProgress,
};

export const cloudFormation = queryHandler({
  sdk,
  xmlns: "http://cloudformation.amazonaws.com/doc/2010-05-15/",
  constraints: CONSTRAINTS,
  actions: ACTIONS,
});
