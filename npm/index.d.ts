/**
 * Explains files that belong together: a plan, its state, its sources. Several plans come oldest first.
 * Rejects with an error named `Refusal`, whose message says what would help, if they cannot be read.
 */
export function explain(files: Iterable<Input>): Promise<Report>;

/** The form of a file is told from its content. A `File` is accepted as it is. */
export type Input =
  | { name: string; content: string | ArrayBuffer | ArrayBufferView | Blob }
  | (Blob & { name: string; webkitRelativePath?: string });

/** What `whyplan explain --format json` prints. It holds no secret. */
export interface Report {
  format_version: 1;
  /** One for each plan found. A state, or sources alone, give one with no changes. */
  plans: Plan[];
  findings: Finding[];
  warnings: string[];
}

export interface Plan {
  name: string;
  /** The answer in a sentence or two. */
  headline: string;
  summary: Summary;
  /** The most harmful first. */
  causes: Cause[];
  changes: Change[];
  edges: Edge[];
}

/** `add`, `change` and `destroy` count as Terraform's `Plan:` line does. */
export interface Summary {
  add: number;
  change: number;
  destroy: number;
  /** All the instances that the input knows of, data sources included. */
  resources: number;
}

export interface Cause {
  title: string;
  roots: string[];
  /** How many changes it causes. */
  changes: number;
}

export interface Change {
  address: string;
  /** Present for an old object that an earlier replacement left behind. */
  deposed?: true;
  /** `no-op` is an import or a move that changes nothing else. */
  action: "create" | "update" | "replace" | "delete" | "read" | "forget" | "invoke" | "no-op" | "unrecognised";
  /** Attribute paths, such as `disk[0].size`. */
  forces_replacement: string[];
  /** The addresses at which the chains that end here begin. */
  roots: string[];
}

export interface Edge {
  from: string;
  from_attribute: string;
  to: string;
  to_attribute: string;
  kind: "replacement" | "unknown" | "value" | "deferral" | "trigger";
  evidence: "proven" | "inferred";
}

export interface Finding {
  rule: string;
  /** An index into {@link Report.plans}. */
  plan: number;
  severity: "danger" | "warning" | "note";
  certainty: "certain" | "likely" | "possible";
  addresses: string[];
  message: string;
  fix: string;
}
