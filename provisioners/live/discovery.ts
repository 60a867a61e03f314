// For a type whose primary identifier is not enough to ask its service about a resource, or can be spelt in several
// ways. Its listing says the rest.
import type { Json, JsonObject } from "../../common/json.js";
import type { Location } from "../../common/regions.js";

/** A resource that has a CloudResource. */
export interface Stored {
  type: string;
  physicalId: string;
  properties: JsonObject;
}

export interface Discovered {
  identifier: string;
  /** The default is `identifier`. */
  physicalId?: string;
  /** The properties that it is read by, such as its parent's id, and any that only the listing tells. */
  properties?: Record<string, Json | undefined>;
  /** Whether that resource of the same type is this one, under another identifier. */
  isSameAs?: (stored: Stored) => boolean;
  /** Whether that resource of another type has made this one, as a topic makes the subscriptions that it lists. */
  isPartOf?: (stored: Stored) => boolean;
}

export type Discover = (location: Location) => Promise<Discovered[]>;

export interface Lister {
  /** The primary identifiers of the type's resources, whoever made them. */
  list?: (location: Location) => Promise<(string | undefined)[]>;
  discover?: Discover;
}

/** The members of a provisioner that list, for a type that has `discover`. */
export function discovering(discover: Discover): Lister {
  return { discover, list: async (location) => (await discover(location)).map(({ identifier }) => identifier) };
}

/** A queue's identifier is a URL, which its stack keeps when the public URL changes. */
export function withoutOrigin(identifier: string): string {
  return identifier.replace(/^https?:\/\/[^/]+/, "");
}

/** Pairs of types that describe the same thing, under the same physical id. */
const TWINS = [
  ["AWS::DynamoDB::GlobalTable", "AWS::DynamoDB::Table"],
  ["AWS::EC2::TransitGatewayAttachment", "AWS::EC2::TransitGatewayVpcAttachment"],
  ["AWS::Elasticsearch::Domain", "AWS::OpenSearchService::Domain"],
];

export function twinOf(type: string): string | undefined {
  return TWINS.find((pair) => pair.includes(type))?.find((other) => other !== type);
}
