// Holds a Cloud Control request back until the hooks on its resource have passed it. Until then it is PENDING, and
// nothing has been changed.
import type { HookAction, HookReport } from "../../crds/schemas/hook-result.js";
import type { ResourceRequest } from "../../crds/schemas/resource-request.js";
import { bracketed } from "../../engine/errors.js";
import { blocks } from "../../engine/lifecycle/hooks.js";
import type { ValueObject } from "../../engine/values.js";
import type { HookRunner } from "../hooks/index.js";
import { resourceModel } from "../hooks/resources.js";
import type { ResourceScope } from "../resources/locating.js";

/** Called with what the resource is to be, once that has been validated. It throws to stop the request. */
export type Admit = (properties: ValueObject, previous?: ValueObject) => void;

/** The request goes no further, for now if `until` is set. */
export class HeldByHooks extends Error {
  constructor(
    message: string,
    readonly until?: Promise<void>,
  ) {
    super(message);
  }
}

export class Admission {
  reports?: HookReport[];

  constructor(
    private readonly scope: ResourceScope<HookRunner>,
    private readonly request: ResourceRequest,
  ) {}

  readonly admit: Admit = (properties, previous) => {
    const [{ deps, namespace, location, model }, { metadata, spec }] = [this.scope, this.request];
    const [action, requestToken] = [spec.operation as HookAction, metadata.name];
    const { reports, until } = deps.hooks.poll({
      ...{ namespace, location, occasion: metadata.uid },
      target: { operation: "CLOUD_CONTROL", action, name: spec.type, logicalId: requestToken, requestToken },
      load: () => Promise.resolve(resourceModel(model, properties, previous)),
    });
    this.reports = reports.length > 0 ? reports : undefined;
    const failed = bracketed(reports.filter(blocks).map(({ typeName }) => typeName));
    if (until ?? reports.some(blocks))
      throw new HeldByHooks(
        `Request [${requestToken}] failed due to the following failed invocations: ${failed}`,
        until,
      );
  };
}
