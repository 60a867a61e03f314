// A REST API's deployments, stages and domain names.
import type { APIGateway, PatchOperation } from "@aws-sdk/client-api-gateway";
import { asMap, textAt } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import type { Change, ContextWithId } from "../../backend/declaration.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import type { Discovered } from "../../live/discovery.js";
import { ignoring } from "../../live/errors.js";
import { idsUnder, under, valuesOf } from "../../live/listing.js";
import { noEffectNote } from "../../live/no-effect.js";
import { readBack } from "../../live/read-back.js";
import { afterLast } from "../../registry/rules.js";
import {
  addressTypeChange,
  allItems,
  apiGateway,
  arnAt,
  endpointTypeChange,
  memberOf,
  replacing,
  restApiIds,
} from "./api.js";
import { DEPLOYMENT_CANARY, endCanary, startCanary } from "./canary.js";
import { creationSettings, describedSettings, stageSettings } from "./stage-settings.js";

const CANARY = { rename: { canarySettings: "CanarySetting" } };

/**
 * Deletes the stage that this deployment made for its `StageName`, unless another deployment now uses the stage.
 */
async function removeOwnStage(
  { api, id, text }: ContextWithId<APIGateway>,
  stageName: string | undefined,
): Promise<void> {
  const stage = { restApiId: text("RestApiId"), stageName };
  const found = stageName ? await unlessGone(api.getStage(stage)) : undefined;
  if (found?.deploymentId === id && (found.canarySettings?.deploymentId ?? id) === id) await api.deleteStage(stage);
}

export const Deployment = declare(apiGateway, {
  read: async ({ send, id }) =>
    (await allItems((position) => send("getDeployments", { position }))).find((one) => one.id === id),
  find: async ({ send }) => (await allItems((position) => send("getDeployments", { position }))).map(({ id }) => id),
  allowsDuplicates: true,
  list: (api) =>
    idsUnder(
      restApiIds(api),
      (restApiId) => valuesOf(api, "getDeployments", "items", "id", { restApiId }),
      "child first",
    ),
  create: async ({ send }) =>
    (await send("createDeployment", { stageName: undefined, stageDescription: undefined })).id,
  async update(change) {
    if (!change.changed("Description")) return;
    const request = change.send("updateDeployment", { deploymentId: change.id, ...replacing(change, ["Description"]) });
    await change.ifSupported("Description", request);
  },
  async configure(change) {
    const { api, send, id: deploymentId, properties, previous, text, changed } = change;
    if (!changed("StageName", "StageDescription")) return;
    if (properties[DEPLOYMENT_CANARY]) await endCanary(change, textAt(previous, "StageName"));
    await removeOwnStage(change, textAt(previous, "StageName"));
    const stage = { restApiId: text("RestApiId"), stageName: text("StageName") };
    if (!stage.stageName) return;
    const from = asMap(properties.StageDescription);
    const exists = (await unlessGone(api.getStage(stage))) !== undefined;
    if (!exists) await send("createStage", { ...stage, deploymentId }, { from, ...CANARY });
    else if (Object.keys(asMap(from.Tags)).length > 0) {
      const resourceArn = arnAt(change, `/restapis/${stage.restApiId ?? ""}/stages/${stage.stageName}`);
      await change.ifSupported("StageDescription.Tags", send("tagResource", { resourceArn }, { from }));
    }
    const patchOperations = [...(exists ? creationSettings(from) : []), ...describedSettings(from)];
    if (properties[DEPLOYMENT_CANARY]) await startCanary(change, stage.stageName);
    else patchOperations.unshift({ op: "replace", path: "/deploymentId", value: deploymentId });
    if (patchOperations.length > 0) await api.updateStage({ ...stage, patchOperations });
  },
  async delete(found) {
    if (found.properties[DEPLOYMENT_CANARY]) await endCanary(found, found.text("StageName"));
    await removeOwnStage(found, found.text("StageName"));
    await found.send("deleteDeployment", { deploymentId: found.id });
  },
  applies: [DEPLOYMENT_CANARY, "Description", "StageDescription", "StageName"],
  skips: ({ StageName }) => (StageName ? [] : [DEPLOYMENT_CANARY, "StageDescription"]),
  note: ({ properties }) => noEffectNote(properties, [DEPLOYMENT_CANARY]),
  limits: "As on AWS, a stage serves the API as it was when it was deployed. No request goes to a canary.",
});

export const Stage = declare(apiGateway, {
  read: ({ send, id }) => send("getStage", { stageName: id }),
  aliases: { AccessLogSetting: ["accessLogSettings"], CanarySetting: ["canarySettings"] },
  actual: ({ target, current: { methodSettings = {} } }) => {
    const settings = Object.entries(methodSettings).map(([method, setting]) => ({
      ...setting,
      resourcePath: `/${method.replace(/\/[^/]*$/, "")}`,
      httpMethod: afterLast("/", method),
    }));
    return readBack(target, { methodSettings: settings });
  },
  list: (api) =>
    idsUnder(restApiIds(api), (restApiId) => valuesOf(api, "getStages", "item", "stageName", { restApiId })),
  create: ({ send, resource }) => send("createStage", { stageName: resource.ref }, CANARY),
  update: (change) =>
    change.send("updateStage", { stageName: change.id, ...replacing(change, ["DeploymentId", "Description"]) }),
  async configure({ send, id, properties, changed }) {
    if (changed("AccessLogSetting", "ClientCertificateId", "MethodSettings"))
      await send("updateStage", { stageName: id, patchOperations: stageSettings(properties) });
  },
  recreateOn: [
    "AccessLogSetting",
    "CacheClusterEnabled",
    "CacheClusterSize",
    "CanarySetting",
    "ClientCertificateId",
    "DocumentationVersion",
    "MethodSettings",
    "TracingEnabled",
    "Variables",
  ],
  delete: ({ send, id }) => send("deleteStage", { stageName: id }),
  taggedAs: (found) => arnAt(found, `/restapis/${found.text("RestApiId") ?? ""}/stages/${found.id}`),
  hasSystemTags: true,
  confirms: ["CanarySetting", "ClientCertificateId", "DocumentationVersion"],
  applies: [
    "AccessLogSetting",
    "CanarySetting",
    "ClientCertificateId",
    "DeploymentId",
    "Description",
    "MethodSettings",
  ],
  note: ({ properties }) => noEffectNote(properties, ["CacheClusterEnabled", "CanarySetting"]),
  limits: "No response is cached, there are no execution logs or metrics, and no request goes to a canary.",
});

const OWN_MOTO_SETTINGS = ["EndpointAccessMode", "OwnershipVerificationCertificateArn", "RoutingMode"];
const DOMAIN_SETTINGS = ["CertificateArn", "RegionalCertificateArn", "SecurityPolicy", ...OWN_MOTO_SETTINGS];
const MUTUAL_TLS = "MutualTlsAuthentication";

function truststoreChanges({ text, changed }: Change<APIGateway, unknown>): PatchOperation[] {
  return (changed(MUTUAL_TLS) ? ["TruststoreUri", "TruststoreVersion"] : []).map((name) => ({
    op: "replace",
    path: `/${memberOf(MUTUAL_TLS)}/${memberOf(name)}`,
    value: text(`${MUTUAL_TLS}.${name}`) ?? "",
  }));
}

export const DomainName = declare(apiGateway, {
  read: ({ api, id }) => api.getDomainName({ domainName: id }),
  list: (api) => valuesOf(api, "getDomainNames", "items", "domainName"),
  create: ({ send, tags }) => send("createDomainName", { tags }),
  async update(change) {
    const patchOperations = [
      ...replacing(change, DOMAIN_SETTINGS).patchOperations,
      ...truststoreChanges(change),
      ...endpointTypeChange(change, change.current.endpointConfiguration?.types),
      ...addressTypeChange(change, change.current.endpointConfiguration?.ipAddressType),
    ];
    if (patchOperations.length > 0) await change.api.updateDomainName({ domainName: change.id, patchOperations });
  },
  confirms: [...OWN_MOTO_SETTINGS, MUTUAL_TLS],
  defaults: { RoutingMode: "BASE_PATH_MAPPING_ONLY" },
  applies: [...DOMAIN_SETTINGS, "EndpointConfiguration", MUTUAL_TLS],
  delete: ({ api, id }) => api.deleteDomainName({ domainName: id }),
  taggedAs: (found) => arnAt(found, `/domainnames/${found.id}`),
  createSendsTags: true,
  attributes({ current }) {
    // A moto that is selected by URL describes both targets, whatever the type.
    const types = current.endpointConfiguration?.types ?? ["EDGE"];
    return {
      ...(!types.includes("EDGE") && { DistributionDomainName: null, DistributionHostedZoneId: null }),
      ...(!types.includes("REGIONAL") && { RegionalDomainName: null, RegionalHostedZoneId: null }),
    };
  },
  note: ({ properties }) => noEffectNote(properties, [MUTUAL_TLS]),
  limits: "It is served without TLS.",
});

const mappingOf = ({ text }: ApiContext<APIGateway>): { domainName: string | undefined; basePath: string } => ({
  domainName: text("DomainName"),
  basePath: text("BasePath") ?? "(none)",
});

export const BasePathMapping = declare(apiGateway, {
  // moto fails, instead of answering not found, for a domain that never had a mapping.
  read: (context) => ignoring(["BackendFailure"], context.api.getBasePathMapping(mappingOf(context))),
  discover: (api) =>
    under(valuesOf(api, "getDomainNames", "items", "domainName"), async (domainName) => {
      const paths = await ignoring(
        ["BackendFailure"],
        valuesOf(api, "getBasePathMappings", "items", "basePath", { domainName }),
      );
      return (paths ?? []).map((path): Discovered => ({
        identifier: `${domainName}|${path}`,
        properties: { DomainName: domainName, BasePath: path },
        isSameAs: ({ properties }) =>
          properties.DomainName === domainName && (textAt(properties, "BasePath") || "(none)") === path,
      }));
    }),
  create: ({ send }) => send("createBasePathMapping"),
  recreateOn: "any change",
  delete: (context) => context.api.deleteBasePathMapping(mappingOf(context)),
  // It only describes the mapping.
  accepts: ["Id"],
});
