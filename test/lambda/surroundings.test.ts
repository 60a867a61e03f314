// What a function finds around it, and how its threads and programs reach the gateway.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findBubblewrap } from "../../cli/dev/bubblewrap.js";
import { eventually } from "../support/account.js";
import { LambdaAccount, programs, PYTHON, SHELL, statesOf } from "./support.js";

const account = new LambdaAccount();
const { bubblewrap } = await findBubblewrap();

async function layer(LayerName: string, files: Record<string, string>) {
  return (await account.lambda.publishLayerVersion({ LayerName, Content: programs(files) })).LayerVersionArn!;
}

describe.skipIf(!bubblewrap).concurrent("in the sandbox", () => {
  test("code is at /var/task and layers are at /opt, and only /tmp can be written", async () => {
    await account.function("paths", { "index.js": SHELL }, { Layers: [await layer("data", { "data/a": "layered" })] });
    const run = (script: string) => account.value("paths", script);
    expect(await run("echo $PWD $LAMBDA_TASK_ROOT $STACKYARD_LAYERS_ROOT $(ls /var/task) $(cat /opt/data/a)")).toBe(
      "/var/task /var/task /opt index.js layered\n",
    );
    const written = "for folder in / /var /var/task /opt /usr /etc /tmp; do touch $folder/new && echo $folder; done";
    expect(await run(written)).toBe("/tmp\n");
    expect(await run("id -un")).toBe("sbx_user1051\n");
  });

  test("/tmp lasts while the worker does, and is nobody else's", async () => {
    const file = `/tmp/${randomUUID()}`;
    for (const name of ["writer", "reader"]) await account.function(name, { "index.js": SHELL });
    await account.value("writer", `echo kept > ${file}`);
    expect([await account.value("writer", `cat ${file}`), await account.value("reader", `cat ${file}`)]).toEqual([
      "kept\n",
      "",
    ]);
    expect(existsSync(file)).toBe(false);
  });

  test("the state, the home, the workspaces and other processes are out of sight", async () => {
    await account.function("looks", { "index.js": SHELL });
    const { stateDir } = account.stackyard;
    const paths = [stateDir, join(stateDir, "../stackyard-runner-*"), join(homedir(), ".[!.c]*"), "/etc/shadow"];
    expect(await account.value("looks", `ls -d ${paths.join(" ")} /var/task`)).toBe("/var/task\n");
    const names = await account.value("looks", "for one in /proc/[0-9]*; do read name < $one/comm; echo $name; done");
    expect(names.replace("MainThread", "node").trim().split("\n").sort()).toEqual(["bwrap", "node", "sh"]);
  });

  test("programs are suspended between invocations, and all end with the worker", async () => {
    const [grouped, apart] = [randomUUID(), randomUUID()];
    const code = `const start = (mark, detached) => require("child_process").spawn("sh", ["-c", "sleep 600; :", mark], { detached });
      exports.handler = async ({ marks }) => marks ? marks.forEach((mark, index) => start(mark, index > 0)) : process.kill(process.pid, "SIGSEGV")`;
    await account.function("starts", { "index.js": code });
    await account.value("starts", { marks: [grouped, apart] });
    await eventually(() => expect(statesOf(grouped)).toContain("T"));
    expect(statesOf(apart)).not.toEqual([]);
    expect((await account.invoke("starts")).value.errorMessage).toMatch(/Runtime exited with error: signal: SIGSEGV$/);
    await eventually(() => expect([...statesOf(grouped), ...statesOf(apart)]).toEqual([]));
  });

  test("a layer's script runs on /var/lang/bin/python, and reaches the gateway", async () => {
    const script = "#!/var/lang/bin/python\nimport boto3\nprint(boto3.client('sts').get_caller_identity()['Account'])";
    const code = "import subprocess\ndef handler(e, c): return subprocess.check_output(['/opt/tool/run'], text=True)";
    await account.function(
      "scripted",
      { "index.py": code },
      { ...PYTHON, Layers: [await layer("tool", { "tool/run": script })] },
    );
    expect(await account.value("scripted")).toBe(`${account.id}\n`);
  });
});

test.concurrent("worker threads reach the gateway, however they are started", async () => {
  const thread = `const { Worker, parentPort, workerData } = require("worker_threads");
    if (workerData) new Worker("./thread.js").on("message", (text) => parentPort.postMessage(text));
    else fetch("https://127.0.0.1/healthz").then((answer) => answer.text()).then((text) => parentPort.postMessage(text));`;
  const code = `import { Worker } from "node:worker_threads";
    import { once } from "node:events";
    const ways = [["./thread.js"], ["./thread.js", { env: {}, execArgv: [] }], ["./thread.js", { workerData: "nested" }],
      [${JSON.stringify(thread)}, { eval: true }]];
    export const handler = () => Promise.all(ways.map(async (way) => (await once(new Worker(...way), "message"))[0]));`;
  await account.function("threads", { "index.mjs": code, "thread.js": thread });
  expect(await account.value("threads")).toEqual(["ok\n", "ok\n", "ok\n", "ok\n"]);
});

test.concurrent("the SDK v2's requests reach the gateway, and other clients' keep their host", async () => {
  // No name is ever resolved, so nothing can leave this machine.
  const code = `const lookup = (host, _, done) => done(new Error("Would leave for " + host));
    const ask = (host, agent) => new Promise((done) =>
      require("https").request({ host, port: 443, path: "/healthz", lookup, headers: { Host: host, "User-Agent": agent } },
        (answer) => done(answer.resume().statusCode)).on("error", (error) => done(error.message)).end());
    const [aws, sdk] = ["ssm.us-east-1.amazonaws.com", "aws-sdk-nodejs/2.1693.0 linux/v20.19.0 promise"];
    exports.handler = () => Promise.all([ask(aws, sdk), ask(aws, "curl/8"), ask("example.test", sdk)]);`;
  await account.function("old-sdk", { "index.js": code });
  expect(await account.value("old-sdk")).toEqual([
    200,
    "Would leave for ssm.us-east-1.amazonaws.com",
    "Would leave for example.test",
  ]);
});

test.concurrent("a custom runtime, which nothing patches, answers its ResponseURL", async () => {
  const bootstrap = String.raw`#!/bin/bash
    call() {
      local address=${"${2#http://}"}; local host=${"${address%%/*}"}
      exec 5<>"/dev/tcp/${"${host/://}"}"
      printf '%s /%s HTTP/1.0\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s' "$1" "${"${address#*/}"}" "$host" ${"${#3}"} "$3" >&5
      cat <&5
    }
    api=http://$AWS_LAMBDA_RUNTIME_API/2018-06-01/runtime/invocation
    while event=$(call GET $api/next); do
      [[ $event =~ \"ResponseURL\":\"([^\"]*) ]] && url=${"${BASH_REMATCH[1]}"}
      ids=$(grep -oE '"(StackId|RequestId|LogicalResourceId)":"[^"]*"' <<< "$event" | tr '\n' ,)
      call PUT "$url" "{$ids \"Status\": \"SUCCESS\", \"PhysicalResourceId\": \"own\"}"
      [[ $event =~ Request-Id:\ ([0-9a-f-]*) ]] && call POST $api/${"${BASH_REMATCH[1]}"}/response null
    done`;
  await account.function("provider", {}, { Runtime: "provided.al2023", Code: programs({ bootstrap }) });
  const Resources = {
    Own: { Type: "Custom::Own", Properties: { ServiceToken: account.arn("provider"), ServiceTimeout: 60 } },
  };
  expect((await account.create("own", { Resources })).StackStatus).toBe("CREATE_COMPLETE");
});
