// What passes between the evaluator's thread and its caller.

export interface RuleFile {
  name: string;
  content: string;
}

export interface Evaluation {
  rules: RuleFile[];
  /** JSON text. */
  data: string;
}

export interface RuleFailure {
  rule: string;
  message: string;
  /** The resource that it is about, if it is about one. */
  logicalId?: string;
}

export type Evaluated = { failures: RuleFailure[] } | { error: string };
