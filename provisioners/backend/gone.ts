import { isRefusal } from "../live/errors.js";

const GONE = /NotFound|NoSuch|Non[Ee]xistent|DoesNotExist|\.Unknown$/;

export function saysGone(error: unknown): boolean {
  return isRefusal(error) && (GONE.test(error.name) || error.$metadata?.httpStatusCode === 404);
}

/** Resolves to undefined where the service says that something is not there. */
export async function unlessGone<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (saysGone(error)) return undefined;
    throw error;
  }
}
