// A backend knows nothing of recorded resources, and refuses what refers to one. That is not the template's fault.
import { textsWithin } from "../../crds/json.js";
import { isRefusal } from "../live/errors.js";
import type { Target } from "../provisioner.js";
import { saysGone } from "./gone.js";

/** Why the resource is to be recorded too, if that is what the error comes down to. */
export function recordedCause(error: unknown, { properties, records }: Target): string | undefined {
  if (!isRefusal(error)) return undefined;
  const texts = textsWithin(properties);
  const blames = (id: string): boolean =>
    saysGone(error) || error.name === "BackendFailure" || error.message.includes(id);
  const isMentioned = (id: string): boolean =>
    texts.some(
      (text) => text === id || (text.startsWith("arn:") && [`/${id}`, `:${id}`].some((end) => text.endsWith(end))),
    );
  const cause = records?.recorded().find(({ physicalId }) => isMentioned(physicalId) && blames(physicalId));
  return cause && `It refers to an ${cause.type} that the backend does not have, because that is recorded only.`;
}

export function refusalCause(error: unknown): string | undefined {
  return isRefusal(error)
    ? `The backend would not take it: ${error.message.replace(/^Stackyard: /, "").slice(0, 300)}`
    : undefined;
}
