import { rewritten } from "./exchange.js";
import type { Interceptor } from "./interceptors.js";

/** moto gives a pipeline's times as text, on which the JavaScript SDK fails. */
export const mendTimestamps: Interceptor = async (_call, forward) =>
  rewritten(await forward(), (text) =>
    text.replace(/(?<="(?:created|updated)": ?)"(\d{4}-[\d-]+T[\d:.]+Z)"/g, (_, time: string) =>
      String(Date.parse(time) / 1000),
    ),
  );
