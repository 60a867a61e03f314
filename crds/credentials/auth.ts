/** How the install tells its callers apart. */
export interface Auth {
  mode: "open" | "sigv4";
  /** The key that signs temporary credentials. Whoever has it can act as any account. */
  signingKey: string;
}

/** Nothing is verified, so the key need not be secret. */
export const OPEN: Auth = { mode: "open", signingKey: "open" };

/** Marks the gateway's refusal of a key or a token, which neither an error's name nor a HEAD's status tells apart. */
export const UNKNOWN_CALLER_HEADER = "x-stackyard-unknown-caller";

/** Marks the gateway's refusals for want of a permission, whatever error the service gives for that. */
export const PERMISSION_HEADER = "x-stackyard-permission-missing";
