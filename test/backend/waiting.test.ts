// moto is ready at once, so a proxy in front of it makes a database report other statuses.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CLOUD_RESOURCES } from "../../crds/kinds.js";
import { getAtt } from "../contract/shared.js";
import { dbInstance, startCreate, startUpdate, template } from "../lifecycle/support.js";
import { eventually } from "../support/account.js";
import { type Launched, makeTemporaryDir, type Stackyard, startDev } from "../support/control-plane.js";
import { startStockMoto } from "../support/moto.js";
import { BackendAccount } from "./backend-account.js";

let moto: Awaited<ReturnType<typeof startStockMoto>>;
let stackyard: Stackyard & Launched;
/** By account. */
const statuses = new Map<string, string>();

const proxy = createServer((incoming, outgoing) => {
  const { method, url: path, headers } = incoming;
  const sent = request(moto.url, { method, path, headers }, async (answer) => {
    const status = statuses.get(String(headers["x-moto-account-id"]));
    // moto is stopped at the end, maybe in the middle of an answer.
    const given = await text(answer).catch(() => undefined);
    if (given === undefined) return void outgoing.destroy();
    const body = given.replace(/(?<=<DBInstanceStatus>)[^<]*/g, (real) => status ?? real);
    outgoing.writeHead(answer.statusCode!, { ...answer.headers, "content-length": Buffer.byteLength(body) }).end(body);
  });
  incoming.pipe(sent.on("error", () => outgoing.destroy()));
});

beforeAll(async () => {
  moto = await startStockMoto();
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const backend = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  stackyard = await startDev({ stateDir: makeTemporaryDir(), backend });
});

afterAll(async () => {
  await Promise.all([stackyard.stop(), moto.stop()]);
  proxy.close();
  rmSync(stackyard.stateDir, { recursive: true, force: true });
});

const body = (AllocatedStorage = "20", sections = {}) =>
  template(
    { Database: dbInstance({ AllocatedStorage, MasterUsername: "shop", MasterUserPassword: "long-enough" }) },
    sections,
  );

function reporting(status: string) {
  const account = new BackendAccount({ stackyard });
  statuses.set(account.id, status);
  return account;
}

const waiting = (account: BackendAccount, status: string) =>
  eventually(async () => {
    const [resource] = await account.kube.list(CLOUD_RESOURCES, { namespace: account.namespace });
    expect(resource?.status).toMatchObject({ phase: "Stabilizing", waiting: { cause: `Its status is ${status}.` } });
    return resource!;
  });

test("a create and an update wait through any status that is not an end, in any case", async () => {
  const account = reporting("creating");
  await startCreate(account, body());
  await waiting(account, "creating");
  statuses.set(account.id, "never-heard-of");
  await waiting(account, "never-heard-of");
  expect((await account.describe("app")).StackStatus).toBe("CREATE_IN_PROGRESS");
  statuses.set(account.id, "AVAILABLE");
  expect((await account.settled("app")).StackStatus).toBe("CREATE_COMPLETE");

  statuses.set(account.id, "modifying");
  await startUpdate(account, body("30"));
  await waiting(account, "modifying");
  expect((await account.describe("app")).StackStatus).toBe("UPDATE_IN_PROGRESS");
  statuses.delete(account.id);
  expect((await account.settled("app")).StackStatus).toBe("UPDATE_COMPLETE");
  expect((await account.resources("app")).Database!.ResourceStatusReason).toContain("no server runs");
});

test("a status that ends the wait rolls the stack back, and leaves no snapshot", async () => {
  const account = reporting("incompatible-parameters");
  expect(await account.refused(body().Resources)).toContain(
    "did not stabilize. Its status is incompatible-parameters.",
  );
  expect(await account.kube.list(CLOUD_RESOURCES, { namespace: account.namespace })).toEqual([]);
});

test("the type's timeout ends a wait", async () => {
  const account = reporting("creating");
  await startCreate(account, body());
  const { name } = (await waiting(account, "creating")).metadata;
  // A poll that is under way writes back the time that it read, so this is repeated until the operator has seen it.
  await eventually(
    async () => {
      const resource = await account.kube.get(CLOUD_RESOURCES, account.namespace, name);
      const wait = resource?.status?.waiting;
      if (wait) {
        wait.since = new Date(Date.now() - 31 * 60_000).toISOString();
        await account.kube.updateStatus(CLOUD_RESOURCES, resource!);
      }
      expect(wait).toBeUndefined();
    },
    30_000,
    250,
  );
  expect((await account.settled("app")).StackStatus).toBe("ROLLBACK_COMPLETE");
  expect(await account.failures()).toEqual([
    expect.stringContaining("did not stabilize in 30 minutes. Its status is creating."),
  ]);
});

test("Express mode waits only for a resource that an output needs", async () => {
  const EXPRESS = { DeploymentConfig: { Mode: "EXPRESS" } } as const;
  expect((await reporting("creating").create("app", body(), EXPRESS)).StackStatus).toBe("CREATE_COMPLETE");

  const account = reporting("creating");
  await startCreate(
    account,
    body("20", { Outputs: { Host: { Value: getAtt("Database", "Endpoint.Address") } } }),
    EXPRESS,
  );
  await waiting(account, "creating");
  expect((await account.describe("app")).StackStatus).toBe("CREATE_IN_PROGRESS");
  statuses.delete(account.id);
  expect((await account.settled("app")).StackStatus).toBe("CREATE_COMPLETE");
});
