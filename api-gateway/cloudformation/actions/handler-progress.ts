// A handler that has answered IN_PROGRESS may tell its outcome through the API, without waiting for its callback.
import type * as api from "@aws-sdk/client-cloudformation";
import { parsedIfJson } from "../../../common/json.js";
import { CLOUD_RESOURCES } from "../../../crds/kinds.js";
import { Refusal } from "../../../engine/errors.js";
import { separate } from "../../../engine/secrets.js";
import { Hidden } from "../../../engine/values.js";
import { retryOnConflict } from "../../../kube/errors.js";
import type { StoreContext } from "../../context.js";

export function RecordHandlerProgress(input: api.RecordHandlerProgressInput, context: StoreContext): Promise<void> {
  const {
    BearerToken = "",
    OperationStatus: status,
    StatusMessage: message,
    ErrorCode: errorCode,
    ResourceModel,
  } = input;
  const { client, hiddenValues, account, location } = context;
  const { namespace } = account;
  return retryOnConflict(async () => {
    const resource = (namespace ? await client.list(CLOUD_RESOURCES, { namespace }) : []).find(
      ({ spec }) => spec.typeVersion !== undefined && spec.region === location.region && spec.task?.id === BearerToken,
    );
    const hasEnded = resource?.status?.taskId === BearerToken && ["Complete", "Failed"].includes(resource.status.phase);
    if (!resource || hasEnded) throw new Refusal(`BearerToken '${BearerToken}' is invalid`);
    if (status !== "SUCCESS" && status !== "FAILED") return;
    const event = { status, message, errorCode, resourceModel: ResourceModel && parsedIfJson(ResourceModel) };
    const sealed = await hiddenValues.seal(resource.metadata.namespace, separate(new Hidden(JSON.stringify(event))));
    const recordedProgress = { taskId: BearerToken, event: sealed };
    await client.updateStatus(CLOUD_RESOURCES, {
      ...resource,
      status: { phase: "Working", ...resource.status, recordedProgress },
    });
  });
}
