// The console's API. It is served under the signing name `stackyard`, so in `sigv4` mode a request must be signed, and
// sees only its own account.
import { roleNameOf } from "../../common/iam/roles.js";
import { own } from "../../common/records.js";
import { labelledAccountId } from "../../crds/accounts.js";
import { STACK_SETS, STACKS } from "../../crds/kinds.js";
import type { Stack } from "../../crds/schemas/stack.js";
import { instanceStatus, setNameOf } from "../../engine/stack-sets/state.js";
import { stackResource } from "../cloudformation/access.js";
import { liveSets, requireSet } from "../cloudformation/stack-sets/sets.js";
import { listStacks, MISSING, requireStack } from "../cloudformation/stacks.js";
import type { AccountContext, InstallContext } from "../context.js";
import { AwsError } from "../errors.js";
import type { Handler } from "../handler.js";
import { authorize } from "../iam/authorize.js";
import { beginAction, type RequestContext } from "../request-context.js";
import { changeSetsView } from "./change-set-views.js";
import { driftView, resourcesView, stackView, templateView, toStackRow } from "./stack-views.js";
import type { InstanceCell, Overview, Views } from "./views.js";

function accountsFor({ auth, directory, location, account }: AccountContext & InstallContext): Overview["accounts"] {
  if (auth.mode === "sigv4") return [{ id: location.accountId, namespace: account.namespace ?? "" }];
  return directory.namespaces.all().flatMap((namespace) => {
    const id = labelledAccountId(namespace);
    return id ? { id, namespace: namespace.metadata.name } : [];
  });
}

async function overview(context: RequestContext): Promise<Overview> {
  const { client, account, location } = context;
  const { namespace } = account;
  const everywhere = namespace
    ? await Promise.all([client.list(STACKS, { namespace }), client.list(STACK_SETS, { namespace })])
    : [];
  return {
    accountId: location.accountId,
    accounts: accountsFor(context),
    regions: [...new Set(everywhere.flat().map(({ spec }) => spec.region))].sort(),
    stacks: (await listStacks(context, { withDeleted: true })).map((stack) => toStackRow(context, stack)),
    stackSets: (await liveSets(context)).map(setNameOf),
  };
}

async function stackSet(context: RequestContext, StackSetName: string): Promise<InstanceCell[]> {
  const { state } = await requireSet(context, { StackSetName });
  return state.instances.map((instance) => {
    const { account, region, detailed, drift, reason, stackId } = instance;
    return {
      account,
      region,
      status: instanceStatus(instance, state),
      detailed,
      drift: drift?.status,
      reason,
      stackId,
    };
  });
}

type View<T> = (context: RequestContext, id: string) => Promise<T>;

function ofStack<T>(view: (context: RequestContext, stack: Stack) => Promise<T>): View<T> {
  return async (context, id) => view(context, await requireStack(context, id, MISSING.withId));
}

const VIEWS: { [Name in keyof Views]: View<Views[Name]> } = {
  overview,
  stack: ofStack(stackView),
  resources: ofStack(resourcesView),
  template: ofStack(templateView),
  drift: ofStack(driftView),
  "change-sets": ofStack(changeSetsView),
  "stack-set": stackSet,
  denials: async (context) => ({
    mode: context.account.settings.iam,
    denials: await context.iam.activity.denials(context),
  }),
  uses: (context, role) => context.iam.activity.uses(context, roleNameOf(role)),
};

/** What a role or a user needs in order to see a view: the action that would tell it the same. */
const ACTIONS: Record<keyof Views, string> = {
  overview: "cloudformation:ListStacks",
  stack: "cloudformation:DescribeStackEvents",
  resources: "cloudformation:DescribeStackResources",
  template: "cloudformation:GetTemplate",
  drift: "cloudformation:DescribeStackResourceDrifts",
  "change-sets": "cloudformation:DescribeChangeSet",
  "stack-set": "cloudformation:ListStackInstances",
  denials: "iam:GetAccountAuthorizationDetails",
  uses: "iam:GetAccountAuthorizationDetails",
};

async function authorizeView(context: RequestContext, name: keyof Views, id: string): Promise<void> {
  // No service control policy shuts the account's own key out of its console.
  if (context.principal.kind === "root") return;
  const isOfStack = !["overview", "stack-set", "denials", "uses"].includes(name);
  await authorize(context, context.principal, [
    { action: ACTIONS[name], ...(isOfStack && (await stackResource(context, id))) },
  ]);
}

export const consoleApi: Handler = {
  isPolled: true,
  async handle({ method, path, query }, response, incoming) {
    const name = /^\/_stackyard\/api\/([\w-]+)$/.exec(path)?.[1] ?? "";
    const view = own<View<unknown>>(VIEWS, name);
    if (!view) throw new AwsError("NotFound", "The console has no such view.", 404);
    if (method !== "GET") throw new AwsError("MethodNotAllowed", "The console only reads.", 405);
    const context = beginAction(incoming, name);
    const id = typeof query.id === "string" ? query.id : "";
    await authorizeView(context, name as keyof Views, id);
    response.set("Cache-Control", "no-store").json(await view(context, id));
  },
  sendError: (response, { status, code, message }) => void response.status(status).json({ code, message }),
};
