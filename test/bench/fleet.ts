// An install that fills up, and a stack that grows old.
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { type Install, startInstall } from "../support/install.js";
import { memoryOf, writesOf } from "./meters.js";
import { compare, medians, row, seconds } from "./report.js";
import { Deployer, openAccount, recorded } from "./work.js";

const PARTS = ["operator", "gateway"] as const;
const IDLE_SECONDS = 30;
const megabytes = (value: number) => `${value} MB`;

const read =
  ({ cfn }: Deployer, StackName: string) =>
  () =>
    seconds(() => cfn.describeStacks({ StackName }).then(() => cfn.describeStackEvents({ StackName })));

/** Ten stacks of ten resources in each. */
async function addAccounts(install: Install, count: number) {
  const accounts = Array.from({ length: count }, () => new Deployer(install.endpoint));
  const fill = async (account: Deployer) => {
    for (let index = 0; index < 10; index++) await account.create(recorded(10), `stack${index}`);
  };
  return { accounts, took: await seconds(() => pLimit(10).map(accounts, fill)) };
}

export async function fleet() {
  const install = await startInstall();
  try {
    const [first] = (await addAccounts(install, 1)).accounts;
    const readTime = async () => (await medians(501, { read: read(first!, "stack0") })).read;
    await sleep(IDLE_SECONDS * 1000);
    const idle = PARTS.map((part) => memoryOf(install, part));
    await readTime();
    const few = await readTime();
    const tenth = await addAccounts(install, 19);
    const atTenth = memoryOf(install, "operator", "VmHWM");
    const rest = await addAccounts(install, 180);
    compare("Create 2,000 stacks of 10 resources", tenth.took + rest.took, ["200", (tenth.took * 20) / 19], 10);
    compare("DescribeStacks and a page of events among them", await readTime(), ["among 10", few], 1.5);
    const writes = await writesOf(install, () => sleep(IDLE_SECONDS * 1000));
    row(`Writes in ${IDLE_SECONDS} s of rest`, String(writes), "", "0", writes === 0);
    for (const [index, part] of PARTS.entries()) {
      const peak = memoryOf(install, part, "VmHWM");
      row(`The ${part}'s memory, idle`, megabytes(idle[index]!), "", "250 MB", idle[index]! < 250);
      row("Its peak with 2,000 stacks and 20,000 resources", megabytes(peak), "", "600 MB", peak < 600);
      if (part === "operator") compare("The same, against a tenth as many", peak, ["200", atTenth], 10, megabytes);
    }
    await install.process("operator").stop("SIGKILL");
    const restart = await seconds(() => install.start("operator").then(() => first!.create(recorded(1))));
    const peak = memoryOf(install, "operator", "VmHWM");
    row("Restart the operator among them, and deploy", `${restart.toFixed(1)} s, ${peak} MB`, "", "600 MB", peak < 600);
  } finally {
    await install.stop();
  }
}

export async function history() {
  const install = await startInstall();
  try {
    const account = await openAccount(install.endpoint);
    let version = 0;
    const update = (name: string) => () => account.deploy(recorded(40, ++version), name);
    // Either has a full page of events.
    for (const name of ["old", "new"]) await account.create(recorded(40), name);
    while (version < 1000) await update("old")();
    const took = await medians(41, {
      updateOld: update("old"),
      updateNew: update("new"),
      readOld: read(account, "old"),
      readNew: read(account, "new"),
    });
    compare("Update a stack after 1,000 updates", took.updateOld, ["a new one", took.updateNew], 1.1);
    compare("Read it", took.readOld, ["a new one", took.readNew], 1.1);
  } finally {
    await install.stop();
  }
}
