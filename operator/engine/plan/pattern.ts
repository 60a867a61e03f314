// AllowedPattern is a Java regular expression that must match the whole value.
import { createContext, Script } from "node:vm";
import { LRUCache } from "lru-cache";
import { templateError } from "../errors.js";
import { compileJavaPattern } from "../template/java-pattern.js";

const TIMEOUT_MS = 250;

const compiled = new LRUCache<string, { expression?: RegExp }>({
  maxSize: 256 * 1024,
  sizeCalculation: (_, pattern) => pattern.length + 256,
  memoMethod: (pattern) => ({ expression: compileJavaPattern(pattern) }),
});

const sandbox = createContext();
const test = new Script("expression.test(value)");

/** Two choices, neither of them inside a repetition, take at most the square of the length. */
function isSurelyQuick(pattern: string, value: string): boolean {
  if (value.length > 1024 || /\\[1-9kQc]/.test(pattern)) return false;
  const structure = pattern.replace(/\\[pPu]\{[^}]*\}|\\./gs, "x").replace(/\[[^\]]*\]|\(\?:/g, "x");
  return !/\)[*+{]/.test(structure) && structure.replace(/[^*+?{|]/g, "").length <= 2;
}

/** A pattern in syntax that only Java has is taken to match, rather than refuse what AWS may accept. */
export function matchesPattern(pattern: string, value: string): boolean {
  const { expression } = compiled.memo(pattern);
  if (!expression) return true;
  // A timeout takes a thread of its own, which costs more than a whole request.
  if (isSurelyQuick(pattern, value)) return expression.test(value);
  try {
    return test.runInContext(Object.assign(sandbox, { expression, value }), { timeout: TIMEOUT_MS }) as boolean;
  } catch {
    throw templateError(`the AllowedPattern ${pattern} takes more than ${TIMEOUT_MS} ms to match.`);
  } finally {
    sandbox.value = undefined;
  }
}
