// An account gate that the test answers for: the function asks a server of the test's own what to return.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Lambda } from "@aws-sdk/client-lambda";
import { NODE, zip } from "../lambda/support.js";
import type { Account } from "../support/account.js";
import { SET } from "./support.js";

export const GATE = "AWSCloudFormationStackSetAccountGate";
export const [OPEN, SHUT] = [{ Status: "SUCCEEDED" }, { Status: "FAILED" }];

/** Without an answer, calls are held until there is one. The function throws an answer's `error`. */
export async function makeGate(account: Account, first?: object) {
  let [answer, calls] = [first, 0];
  const held: ServerResponse[] = [];
  const reply = () => {
    if (answer) for (const response of held.splice(0)) response.end(JSON.stringify(answer));
  };
  const server = createServer((_, response) => {
    calls++;
    held.push(response);
    reply();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const code = `exports.handler = async () => {
    const answer = await (await fetch("http://127.0.0.1:${(server.address() as AddressInfo).port}")).json();
    if (answer.error) throw new Error(answer.error);
    return answer;
  }`;
  await account.client(Lambda).createFunction({
    ...NODE,
    FunctionName: GATE,
    Role: `arn:aws:iam::${account.id}:role/gate`,
    Timeout: 120,
    Code: { ZipFile: zip({ "index.js": code }) },
  });
  return {
    calls: () => calls,
    answer(next: object | undefined) {
      answer = next;
      reply();
    },
  };
}

/** The operation's results, by account and then by region. */
export async function resultsOf(admin: Account, { OperationId }: { OperationId?: string }, selector = SET) {
  return (await admin.cfn.listStackSetOperationResults({ ...selector, OperationId })).Summaries!;
}

/** `STATUS/GATE` for each of them. */
export async function verdicts(...given: Parameters<typeof resultsOf>) {
  return (await resultsOf(...given)).map((one) => `${one.Status}/${one.AccountGateResult?.Status ?? "-"}`);
}
