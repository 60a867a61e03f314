import { createHash } from "node:crypto";

/** Recorded values depend on no clock, so that a repeated call gives the same answer. */
export const FIXED_TIME = "2025-01-01T00:00:00Z";

const DIGITS = "0123456789";
const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = LOWER.toUpperCase();

const ALPHABETS = {
  digits: DIGITS,
  hex: `${DIGITS}abcdef`,
  lower: LOWER + DIGITS,
  upper: UPPER + DIGITS,
  mixed: UPPER + LOWER + DIGITS,
  base32: `${UPPER}234567`,
};
type Alphabet = keyof typeof ALPHABETS;

/** Values that look random but depend only on the seed. Asking twice gives the same value; use `for` to get another. */
export class Seeded {
  constructor(private readonly seed: string) {}

  for(purpose: string): Seeded {
    return new Seeded(`${this.seed}/${purpose}`);
  }

  text(alphabet: Alphabet, length: number): string {
    const characters = ALPHABETS[alphabet];
    return Array.from(this.bytes(length), (byte) => characters.charAt(byte % characters.length)).join("");
  }

  /** From 0 to `limit` - 1. */
  below(limit: number): number {
    return this.bytes(6).readUIntBE(0, 6) % limit;
  }

  uuid(): string {
    return this.text("hex", 30).replace(/(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-a$4-");
  }

  /** The long form of EC2's ids, which other services share. */
  resourceId(prefix: string): string {
    return `${prefix}-0${this.for(prefix).text("hex", 16)}`;
  }

  accountId(): string {
    return `1${this.text("digits", 11)}`;
  }

  privateIp(): string {
    return `10.0.${this.for("subnet").below(256)}.${4 + this.for("host").below(250)}`;
  }

  /** In the range reserved for benchmarks, so that nobody reaches a stranger's machine through an output. */
  publicIp(): string {
    return `198.${18 + this.below(2)}.${this.for("network").below(256)}.${1 + this.for("address").below(254)}`;
  }

  private bytes(length: number): Buffer {
    return createHash("shake256", { outputLength: length }).update(`${length}/${this.seed}`).digest();
  }
}
