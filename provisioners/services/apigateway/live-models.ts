// What describes a REST API's requests.
import { declare } from "../../backend/provisioner.js";
import { idsUnder, valuesOf } from "../../live/listing.js";
import { allItems, apiGateway, replacing, restApiIds } from "./api.js";

/** Every API comes with these. */
const BUILT_IN_MODELS = ["Empty", "Error"];

export const Model = declare(apiGateway, {
  read: ({ send, id }) => send("getModel", { modelName: id }),
  list: (api) =>
    idsUnder(restApiIds(api), async (restApiId) =>
      (await valuesOf(api, "getModels", "items", "name", { restApiId })).filter(
        (name) => !BUILT_IN_MODELS.includes(name),
      ),
    ),
  create: ({ send, resource }) => send("createModel", { name: resource.name }),
  update: (change) =>
    change.send("updateModel", { modelName: change.id, ...replacing(change, ["Description", "Schema"]) }),
  delete: ({ send, id }) => send("deleteModel", { modelName: id }),
  applies: ["Description", "Schema"],
});

const CHECKS = { ValidateRequestBody: false, ValidateRequestParameters: false };

export const RequestValidator = declare(apiGateway, {
  translate: (properties) => ({ ...CHECKS, ...properties }),
  read: ({ send, id }) => send("getRequestValidator", { requestValidatorId: id }),
  find: async ({ send, resource }) =>
    (await allItems((position) => send("getRequestValidators", { position })))
      .filter(({ name }) => name === resource.name)
      .map(({ id }) => id),
  allowsDuplicates: true,
  list: (api) =>
    idsUnder(restApiIds(api), (restApiId) => valuesOf(api, "getRequestValidators", "items", "id", { restApiId })),
  create: async ({ send, resource }) => (await send("createRequestValidator", { name: resource.name })).id,
  update: (change) =>
    change.send("updateRequestValidator", { requestValidatorId: change.id, ...replacing(change, Object.keys(CHECKS)) }),
  delete: ({ send, id }) => send("deleteRequestValidator", { requestValidatorId: id }),
  applies: Object.keys(CHECKS),
});
