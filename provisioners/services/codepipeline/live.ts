import type { CodePipeline } from "@aws-sdk/client-codepipeline";
import type { JsonObject } from "../../../common/json.js";
import { asText, objectsIn } from "../../../common/values.js";
import type { ApiContext, Mapping } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { reconcile, without } from "../../backend/values.js";
import { valuesOf } from "../../live/listing.js";

const codePipeline = service("codepipeline", () => import("@aws-sdk/client-codepipeline"), "CodePipeline");

const DISABLED = "DisableInboundStageTransitions";

function pipelineOf({ properties, resource }: ApiContext<CodePipeline>): Mapping {
  const Pipeline = without(properties, ["ArtifactStores", DISABLED, "RestartExecutionOnUpdate", "Tags"]);
  const stores = objectsIn(properties.ArtifactStores).map(
    ({ Region, ArtifactStore = null }) => [asText(Region) ?? "", ArtifactStore] as const,
  );
  return {
    applies: [...Object.keys(Pipeline), "ArtifactStores"],
    from: {
      Pipeline: {
        ...Pipeline,
        Name: resource.name,
        ArtifactStores: stores.length > 0 ? Object.fromEntries(stores) : null,
      },
    },
  };
}

const Pipeline = declare(codePipeline, {
  async read({ api, id }) {
    const { pipeline, metadata } = await api.getPipeline({ name: id });
    return { ...pipeline, metadata };
  },
  list: (api) => valuesOf(api, "listPipelines", "pipelines", "name"),
  create: (context) => context.send("createPipeline", {}, pipelineOf(context)),
  update: (context) => context.send("updatePipeline", {}, pipelineOf(context)),
  updateResetsOmitted: true,
  async configure({ send, ifSupported, id: pipelineName, properties, previous, changed }) {
    if (!changed(DISABLED)) return;
    const inbound = { pipelineName, transitionType: "Inbound" } as const;
    const isStillThere = ({ StageName }: JsonObject): boolean =>
      objectsIn(properties.Stages).some(({ Name }) => Name === StageName);
    const done = reconcile(
      { previous: objectsIn(previous[DISABLED]).filter(isStillThere), wanted: objectsIn(properties[DISABLED]) },
      {
        add: (from) => send("disableStageTransition", inbound, { from }),
        remove: ({ StageName }) =>
          send("enableStageTransition", { ...inbound, stageName: asText(StageName) }, { only: [] }),
      },
    );
    await ifSupported(DISABLED, done);
  },
  applies: [DISABLED],
  delete: ({ api, id }) => api.deletePipeline({ name: id }),
  taggedAs: ({ current }) => current.metadata?.pipelineArn,
  attributes: ({ current }) => ({ Version: current.version?.toString() }),
  accepts: ["RestartExecutionOnUpdate"],
  limits: "It never runs.",
});

export const codePipelineTypes = { Pipeline };
