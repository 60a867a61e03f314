import { asMap, isTrue } from "../../../common/values.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { without } from "../../backend/values.js";
import { every } from "../../live/listing.js";

const codeBuild = service("codebuild", () => import("@aws-sdk/client-codebuild"), "CodeBuild");

const Project = declare(codeBuild, {
  read: async ({ api, id }) => (await api.batchGetProjects({ names: [id] })).projects?.[0],
  list: (api) => every(api, "listProjects", "projects"),
  create: ({ send, resource }) => send("createProject", { name: resource.name }),
  async configure({ send, ifSupported, id: projectName, current, properties, text }) {
    const from = without(asMap(properties.Triggers), ["Webhook"]);
    if (isTrue(text("Triggers.Webhook")))
      await ifSupported("Triggers", send("createWebhook", { projectName }, { from }));
    if (!text("Visibility")) return;
    const mapping = { rename: { projectVisibility: "Visibility" } };
    await ifSupported("Visibility", send("updateProjectVisibility", { projectArn: current.arn }, mapping));
  },
  applies: ["Triggers"],
  recreateOn: "any change",
  delete: ({ api, id }) => api.deleteProject({ name: id }),
  limits: "Nothing is built, and its webhook never fires.",
});

export const codeBuildTypes = { Project };
