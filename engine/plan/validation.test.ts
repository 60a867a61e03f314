import { describe, expect, it } from "vitest";
import { MAX_PROBLEMS } from "../../common/max-problems.js";
import type { AccountSettings } from "../../crds/settings.js";
import { PUBLIC_CATALOG } from "../../provisioners/registry/catalog.js";
import type { StackIdentity } from "../identity.js";
import { Deferred, Hidden, type ValueObject } from "../values.js";
import { type Candidate, validate, type ValidationReads } from "./validation.js";

const reads: ValidationReads = {
  settings: { unknownProperties: "fail" } as AccountSettings,
  nameHolders: () => [],
  isMadeUp: (text) => text.includes("made up"),
};

function logGroup(properties: ValueObject, deployed?: ValueObject): Candidate {
  return { logicalId: "Logs", type: PUBLIC_CATALOG.types("AWS::Logs::LogGroup"), properties, deployed, isNew: false };
}

const findings = (...candidates: Candidate[]) => validate(candidates, {} as StackIdentity, reads);

describe("early validation", () => {
  it.each<[string, Candidate]>([
    ["an unknown value", logGroup({ LogGroupName: new Deferred({ Ref: "Other" }) })],
    ["a dynamic reference", logGroup({ LogGroupName: "{{resolve:ssm:name}}" })],
    ["a made-up value", logGroup({ KmsKeyId: "made up" })],
    ["a value that is deployed already", logGroup({ KmsKeyId: "key", RetentionInDays: 1 }, { KmsKeyId: "key" })],
  ])("does not hold %s to a limit", (_, candidate) => expect(findings(candidate)).toEqual([]));

  it("holds a changed value to its limit", () => {
    expect(findings(logGroup({ KmsKeyId: "other" }, { KmsKeyId: "key" }))).toMatchObject([
      { path: "/Resources/Logs/Properties/KmsKeyId" },
    ]);
  });

  it("masks a hidden value, even one too long for the message", () => {
    const [finding] = findings(logGroup({ LogGroupClass: new Hidden("secret".repeat(1000)) }));
    expect(finding!.reason).toMatch(/^\*{4} is not a valid enum value/);
    expect(findings(logGroup({ KmsKeyId: new Hidden("secret") }))[0]!.reason).toMatch(/^string \[\*{4}\] does not/);
  });

  it("stops after the first findings of long lists of the wrong shape", () => {
    const many = logGroup({ Tags: Array.from({ length: 10_000 }, () => "tag") });
    expect(findings(many, many, many)).toHaveLength(MAX_PROBLEMS);
  });
});
