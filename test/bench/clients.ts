// `stackyard dev`, with the real AWS CLI and CDK.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { ControlPlane } from "../../cli/dev/control-plane.js";
import { prepareStateDir } from "../../cli/dev/state-dir.js";
import { Supervisor } from "../../cli/dev/supervisor.js";
import { ensureTools } from "../../cli/dev/tools.js";
import { PACKAGE_ROOT } from "../../cli/package.js";
import { launchDev, makeTemporaryDir, type Stackyard, startDev } from "../support/control-plane.js";
import { startStockMoto } from "../support/moto.js";
import { compare, medians, row, seconds, time } from "./report.js";
import { fresh } from "./work.js";

/** An answer after which the CDK sleeps and asks again. */
const UNSETTLED = /<Describe(Stacks|ChangeSet)Response.*<(Stack)?Status>\w*(?<!REVIEW)_(IN_PROGRESS|PENDING)</s;

function timeProgram({ env, stateDir }: Stackyard, endpoint: string, [program, ...args]: string[], cwd = stateDir) {
  const variables = { ...env, HOME: stateDir, CDK_HOME: stateDir, AWS_ENDPOINT_URL: endpoint };
  return seconds(() => promisify(execFile)(program!, args, { cwd, env: variables }));
}

async function cli(dev: Stackyard) {
  const moto = await startStockMoto();
  writeFileSync(join(dev.stateDir, "queue.json"), JSON.stringify({ Resources: { Q: { Type: "AWS::SQS::Queue" } } }));
  const deploy = (endpoint: string) => () =>
    timeProgram(
      dev,
      endpoint,
      `aws cloudformation deploy --template-file queue.json --stack-name ${fresh("s")}`.split(" "),
    );
  const took = await medians(9, { ours: deploy(dev.endpoint), moto: deploy(moto.url) }).finally(() => moto.stop());
  compare("`aws cloudformation deploy`, one queue", took.ours, ["moto", took.moto], 1.2);
}

async function cdk(dev: Stackyard) {
  let sleeps = 0;
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const forwarded = request(dev.endpoint + url, { method, headers }, (answer) => {
      let body = "";
      answer.on("data", (chunk) => (body += chunk)).on("end", () => (sleeps += Number(UNSETTLED.test(body))));
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers));
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  const run = (command: string) =>
    timeProgram(
      dev,
      `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
      [join(PACKAGE_ROOT, "node_modules/.bin/cdk"), ...command.split(" "), "--output", join(dev.stateDir, "out")],
      join(PACKAGE_ROOT, "examples/cdk-app"),
    );
  try {
    await run("bootstrap");
    const synth = `\`cdk synth\` takes ${time(await run("synth"))}`;
    for (const command of ["deploy --all --require-approval=never", "destroy --all --force"]) {
      sleeps = 0;
      const measured = `${time(await run(command))}, ${sleeps} polls that sleep`;
      row(`\`cdk ${command.split(" ")[0]}\` of the example`, measured, synth, "none", sleeps === 0);
    }
  } finally {
    proxy.close();
  }
}

export async function clients() {
  const dev = await startDev({ stateDir: makeTemporaryDir(), backend: "moto" });
  try {
    await cli(dev);
    await cdk(dev);
  } finally {
    await dev.stop();
    rmSync(dev.stateDir, { recursive: true });
  }
}

export async function start() {
  const tools = await ensureTools();
  const inNewDir = (trial: (dir: string) => Promise<number>) => () => {
    const dir = makeTemporaryDir();
    return trial(dir).finally(() => rmSync(dir, { recursive: true }));
  };
  const took = await medians(5, {
    bare: inNewDir(async (dir) => {
      const supervisor = await Supervisor.start();
      const plane = new ControlPlane({
        tools,
        state: prepareStateDir(dir),
        supervisor,
        lifetime: new AbortController(),
      });
      return seconds(() => plane.start()).finally(() => supervisor.stop());
    }),
    dev: inNewDir((stateDir) => {
      const dev = launchDev({ stateDir, backend: "moto" });
      return seconds(() => dev.printed(/Stackyard is ready/)).finally(() => dev.stop());
    }),
  });
  compare("`stackyard dev` until ready", took.dev, ["the bare API server", took.bare], 2);
}
