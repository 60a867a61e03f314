import { asMap, isTrue } from "../../../common/values.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { textOrJson } from "../../backend/values.js";
import { valuesOf } from "../../live/listing.js";
import { parsedDocument } from "../../registry/differences.js";

const ecr = service("ecr", () => import("@aws-sdk/client-ecr"), "ECR");

const MUTABILITY = ["ImageTagMutability", "ImageTagMutabilityExclusionFilters"];

const renameNested = {
  filter: "ImageTagMutabilityExclusionFilterValue",
  filterType: "ImageTagMutabilityExclusionFilterType",
};

const Repository = declare(ecr, {
  aliases: { [renameNested.filter]: ["filter"], [renameNested.filterType]: ["filterType"] },
  read: async ({ api, id }) => (await api.describeRepositories({ repositoryNames: [id] })).repositories?.[0],
  list: (api) => valuesOf(api, "describeRepositories", "repositories", "repositoryName"),
  async actual({ api, id: repositoryName, properties }) {
    const { lifecyclePolicyText } = (await unlessGone(api.getLifecyclePolicy({ repositoryName }))) ?? {};
    const { policyText } = (await unlessGone(api.getRepositoryPolicy({ repositoryName }))) ?? {};
    return {
      LifecyclePolicy: lifecyclePolicyText
        ? { ...asMap(properties.LifecyclePolicy), LifecyclePolicyText: lifecyclePolicyText }
        : null,
      RepositoryPolicyText: parsedDocument(policyText) ?? null,
    };
  },
  create: ({ send, resource }) => send("createRepository", { repositoryName: resource.name }, { renameNested }),
  async update({ send, id: repositoryName, changed }) {
    if (changed("ImageScanningConfiguration")) await send("putImageScanningConfiguration", { repositoryName });
    if (changed(...MUTABILITY))
      await send("putImageTagMutability", { repositoryName }, { only: MUTABILITY, renameNested });
  },
  async configure({ api, id: repositoryName, properties, text, changed }) {
    const lifecyclePolicyText = text("LifecyclePolicy.LifecyclePolicyText");
    const policyText = textOrJson(properties.RepositoryPolicyText);
    if (changed("LifecyclePolicy")) {
      await (lifecyclePolicyText
        ? api.putLifecyclePolicy({ repositoryName, lifecyclePolicyText })
        : unlessGone(api.deleteLifecyclePolicy({ repositoryName })));
    }
    if (changed("RepositoryPolicyText")) {
      await (policyText
        ? api.setRepositoryPolicy({ repositoryName, policyText })
        : unlessGone(api.deleteRepositoryPolicy({ repositoryName })));
    }
  },
  delete: ({ api, id, text }) => api.deleteRepository({ repositoryName: id, force: isTrue(text("EmptyOnDelete")) }),
  taggedAs: ({ current }) => current.repositoryArn,
  defaults: { ImageScanningConfiguration: { ScanOnPush: false }, ImageTagMutability: "MUTABLE" },
  applies: ["LifecyclePolicy", "RepositoryPolicyText"],
  // The registry can only be the repository's own.
  accepts: ["EmptyOnDelete", "LifecyclePolicy.RegistryId"],
  limits: "The ECR API only: `docker push` has no registry to talk to.",
});

export const ecrTypes = { Repository };
