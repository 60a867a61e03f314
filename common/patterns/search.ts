// Searches values for Java regular expressions, as a JSON Schema's `pattern` does. Some patterns
// backtrack for ever on an unlucky value.
import { LRUCache } from "lru-cache";
import { compileJavaSearch } from "./java-pattern.js";
import { finishesWithin, isQuick, type Trial } from "./match.js";

const TIMEOUT_MS = 100;

interface Search {
  expression: RegExp | undefined;
  /** Longer values are not tried, since one has run out of time. */
  maxLength: number;
}

const searches = new LRUCache<string, Search>({
  maxSize: 4 * 1024 * 1024,
  sizeCalculation: (_, pattern) => pattern.length + 256,
});

function searchFor(pattern: string): Search {
  const search = searches.get(pattern) ?? { expression: compileJavaSearch(pattern), maxLength: Infinity };
  searches.set(pattern, search);
  return search;
}

function fails({ pattern, value }: Trial): boolean {
  const { expression, maxLength } = searchFor(pattern);
  if (!expression || value.length > maxLength) return false;
  // Java's `$` also matches before a final line break.
  return !expression.test(value) && !(value.endsWith("\n") && expression.test(value.replace(/\r?\n$/, "")));
}

/**
 * The trials whose value has no match. A pattern in syntax that only Java has is taken to match, and so is one that
 * runs out of time.
 */
export function withoutMatch<T extends Trial>(trials: T[]): T[] {
  // A search starts at every position, like a whole match that begins with `.*`.
  const asWhole = ({ pattern, value }: Trial): Trial => ({ pattern: pattern.replace(/^(?!\^)/, ".*"), value });
  if (isQuick(trials.map(asWhole))) return trials.filter(fails);
  const failed = new Set<T>();
  let next = 0;
  const proceed = (): void => {
    for (let trial = trials[next]; trial; trial = trials[++next]) if (fails(trial)) failed.add(trial);
  };
  for (let first = trials[next]; first; first = trials[next]) {
    const [start, usage] = [next, process.cpuUsage()];
    const outcome = finishesWithin(TIMEOUT_MS, proceed);
    // Blame a trial only if it had all the time to itself, and the machine was not just busy.
    const { user, system } = process.cpuUsage(usage);
    if (next > start || (outcome === "timeout" && user + system < (TIMEOUT_MS * 1000) / 4)) continue;
    searchFor(first.pattern).maxLength = first.value.length / 2;
    next++;
  }
  return [...failed];
}
