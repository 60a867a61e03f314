import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/package.js";
import { Account, refusal } from "../support/account.js";
import { expectNoDrift } from "../support/drift.js";
import { greet, projectDir } from "./support.js";

test("new code moves a SAM function's alias, and keeps the old version", { timeout: 300_000 }, async () => {
  const account = new Account();
  const cwd = projectDir();
  cpSync(join(PACKAGE_ROOT, "examples/sam-app"), cwd, { recursive: true });
  const aws = (command: string) => account.run("aws", command.split(" "), { cwd });
  const deploy = async () => {
    await aws("cloudformation package --template-file template.yaml --s3-bucket code --output-template-file out.yaml");
    return aws("cloudformation deploy --template-file out.yaml --stack-name app --capabilities CAPABILITY_IAM");
  };
  await aws("s3 mb s3://code");

  await deploy();
  expect(await greet(account, "greeter:live")).toEqual(["Hello, Ada", "1"]);
  await expectNoDrift(account);
  expect(await deploy()).toContain("No changes to deploy");

  const source = join(cwd, "src/app.py");
  writeFileSync(source, readFileSync(source, "utf8").replace("Hello", "Howdy"));
  await deploy();
  expect(await greet(account, "greeter:live")).toEqual(["Howdy, Ada", "2"]);
  expect(await greet(account, "greeter:1")).toEqual(["Hello, Ada", "1"]);
  const skipped = (await account.events("app")).filter(({ ResourceStatus }) => ResourceStatus === "DELETE_SKIPPED");
  expect(skipped.map(({ ResourceType }) => ResourceType)).toEqual(["AWS::Lambda::Version"]);

  expect((await account.delete("app")).StackStatus).toBe("DELETE_COMPLETE");
  expect((await refusal(greet(account, "greeter"))).code).toBe("ResourceNotFoundException");
});
