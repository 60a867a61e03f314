// A database's `AssociatedRoles`.
import type { RDS } from "@aws-sdk/client-rds";
import type { JsonObject } from "../../../crds/json.js";
import type { Change } from "../../backend/declaration.js";
import { ignoring } from "../../live/errors.js";
import { objectsIn, textAt } from "../../registry/values.js";

export interface Role {
  RoleArn: string | undefined;
  FeatureName: string | undefined;
}

type Holder = Change<RDS, { AssociatedRoles?: Partial<Role>[] }>;

const keyOf = ({ RoleArn, FeatureName }: Partial<Role>): string => [RoleArn, FeatureName].join(" ");

/** An instance skips a role or a feature that its list repeats. */
function rolesIn(kind: "Cluster" | "Instance", { AssociatedRoles }: JsonObject): Role[] {
  const roles = objectsIn(AssociatedRoles).map((one) => ({
    RoleArn: textAt(one, "RoleArn"),
    FeatureName: textAt(one, "FeatureName"),
  }));
  const repeats = (role: Role, index: number): boolean =>
    roles
      .slice(0, index)
      .some(({ RoleArn, FeatureName }) => RoleArn === role.RoleArn || FeatureName === role.FeatureName);
  return kind === "Cluster" ? roles : roles.filter((role, index) => !repeats(role, index));
}

/** Leaves alone the roles that were associated from outside. */
export async function associateRoles(kind: "Cluster" | "Instance", change: Holder): Promise<void> {
  const { send, id, properties, previous, current } = change;
  const [before, wanted] = [rolesIn(kind, previous), rolesIn(kind, properties)];
  const actual = current.AssociatedRoles?.map(keyOf) ?? [];
  const address = (role: Role): { from: JsonObject } => ({
    from: { [`DB${kind}Identifier`]: id, RoleArn: role.RoleArn ?? null, FeatureName: role.FeatureName ?? null },
  });
  for (const role of before) {
    const isDropped = actual.includes(keyOf(role)) && !wanted.some((one) => keyOf(one) === keyOf(role));
    if (isDropped) await ignoring(["BackendFailure"], send(`removeRoleFromDB${kind}`, {}, address(role)));
  }
  for (const role of wanted) if (!actual.includes(keyOf(role))) await send(`addRoleToDB${kind}`, {}, address(role));
}
