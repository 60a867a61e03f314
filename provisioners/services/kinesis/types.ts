import { generatedName } from "../../registry/generated-names.js";
import type { ServiceOverrides } from "../../registry/override.js";
import { afterLast } from "../../registry/rules.js";
import { FIXED_TIME } from "../../registry/seeded.js";

export const kinesis: ServiceOverrides = {
  Stream: {
    naming: { generate: generatedName({ maxLength: 128 }) },
    refusal: (r) =>
      r.text("StreamModeDetails.StreamMode") === "ON_DEMAND" && r.text("ShardCount")
        ? "ShardCount is not expected when StreamMode=ON_DEMAND"
        : undefined,
  },
  StreamConsumer: {
    naming: { scope: ["StreamARN"] },
    arn: (r) =>
      r.arnOf(
        "kinesis",
        `stream/${afterLast("/", r.text("StreamARN"))}/consumer/${r.name}:${Date.parse(FIXED_TIME) / 1000}`,
      ),
  },
};
